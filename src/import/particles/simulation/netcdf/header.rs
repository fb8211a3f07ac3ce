//! The header of a NetCDF file in one of the three classic layouts, which says where each variable's values are.

use crate::import::particles::ReadError;
use crate::import::particles::parse::bytes::ByteReader;
use crate::import::particles::parse::words::text;
use crate::import::particles::simulation::arrays::{ByteOrder, NumberKind, NumberType};

/// The most dimensions, variables or attributes in one list, and the most bytes in a name.
const MAX_LIST: u64 = 4_096;
/// The most bytes of an attribute that are looked at.
const MAX_ATTRIBUTE_BYTES: u64 = 64;
const TEXT_TYPE: u32 = 2;

pub fn is_classic(start: &[u8]) -> bool {
    matches!(start, [b'C', b'D', b'F', 1 | 2 | 5, ..])
}

pub struct Header {
    /// None while the writer streams them.
    pub records: Option<u64>,
    /// The bytes from one record to the next.
    pub record_size: u64,
    pub variables: Vec<Variable>,
}

pub struct Variable {
    pub name: String,
    /// Whether each record has values of its own.
    pub is_in_records: bool,
    /// The dimensions within a record.
    pub dimensions: Vec<Dimension>,
    pub number: NumberType,
    pub is_text: bool,
    pub scale: f64,
    pub units: String,
    pub start: u64,
    /// In bytes, within one record.
    pub size: u64,
}

#[derive(Clone)]
pub struct Dimension {
    pub name: String,
    /// 0 for the dimension that counts records.
    pub length: u64,
}

struct Attribute {
    name: String,
    number: NumberType,
    first_bytes: Vec<u8>,
}

impl Header {
    pub fn read(source: &mut ByteReader) -> Result<Self, ReadError> {
        source.seek(0)?;
        let magic: [u8; 4] = source.array()?;
        if !is_classic(&magic) {
            return Err(source.damaged("the file does not start as a NetCDF-3 file does"));
        }
        let mut fields = Fields { source, has_long_counts: magic[3] == 5, has_long_offsets: magic[3] >= 2 };
        let records = Some(fields.count()?).filter(|&count| count != u64::from(u32::MAX) && count != u64::MAX);
        let dimensions = fields.list(|fields| Ok(Dimension { name: fields.name()?, length: fields.count()? }))?;
        fields.list(Fields::attribute)?;
        let variables = fields.list(|fields| fields.variable(&dimensions))?;
        let sizes = variables.iter().filter(|variable| variable.is_in_records).map(|variable| padded(variable.size));
        Ok(Self { records, record_size: sizes.fold(0, u64::saturating_add), variables })
    }

    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.name == name && !variable.is_text)
    }

    pub fn start_of(&self, variable: &Variable, record: usize) -> u64 {
        let earlier = if variable.is_in_records { self.record_size.saturating_mul(record as u64) } else { 0 };
        variable.start.saturating_add(earlier)
    }
}

fn padded(size: u64) -> u64 {
    size.saturating_add(3) & !3
}

struct Fields<'a> {
    source: &'a mut ByteReader,
    has_long_counts: bool,
    has_long_offsets: bool,
}

impl Fields<'_> {
    fn integer(&mut self, is_long: bool) -> Result<u64, ReadError> {
        if is_long { self.source.array().map(u64::from_be_bytes) } else { self.word().map(u64::from) }
    }

    fn word(&mut self) -> Result<u32, ReadError> {
        self.source.array().map(u32::from_be_bytes)
    }

    fn count(&mut self) -> Result<u64, ReadError> {
        self.integer(self.has_long_counts)
    }

    fn short_count(&mut self) -> Result<u64, ReadError> {
        match self.count()? {
            count @ ..=MAX_LIST => Ok(count),
            count => Err(self
                .source
                .damaged(format!("the header is damaged: it has a count of {count}, past the limit of {MAX_LIST}"))),
        }
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T, ReadError>) -> Result<Vec<T>, ReadError> {
        let _tag = self.word()?;
        (0..self.short_count()?).map(|_| item(self)).collect()
    }

    fn name(&mut self) -> Result<String, ReadError> {
        let length = self.short_count()?;
        Ok(text(&self.source.take(padded(length) as usize)?[..length as usize]))
    }

    fn number_type(&self, code: u32) -> Result<NumberType, ReadError> {
        let (kind, bytes) = match code {
            1 => (NumberKind::Signed, 1),
            TEXT_TYPE | 7 => (NumberKind::Unsigned, 1),
            3 => (NumberKind::Signed, 2),
            4 => (NumberKind::Signed, 4),
            5 => (NumberKind::Float, 4),
            6 => (NumberKind::Float, 8),
            8 => (NumberKind::Unsigned, 2),
            9 => (NumberKind::Unsigned, 4),
            10 => (NumberKind::Signed, 8),
            11 => (NumberKind::Unsigned, 8),
            _ => return Err(self.source.damaged(format!("the header is damaged: there is no type of number {code}"))),
        };
        Ok(NumberType { kind, bytes, order: ByteOrder::Big })
    }

    fn attribute(&mut self) -> Result<Attribute, ReadError> {
        let name = self.name()?;
        let code = self.word()?;
        let number = self.number_type(code)?;
        let size = self.count()?.saturating_mul(number.bytes as u64);
        let first_bytes = self.source.take(size.min(MAX_ATTRIBUTE_BYTES) as usize)?.to_vec();
        self.source.skip(padded(size) - first_bytes.len() as u64)?;
        Ok(Attribute { name, number, first_bytes })
    }

    fn variable(&mut self, all_dimensions: &[Dimension]) -> Result<Variable, ReadError> {
        const MAX_RANK: u64 = 32;
        let name = self.name()?;
        let misfit =
            self.source.damaged(format!("the header is damaged: {name:?} has dimensions that it does not list"));
        let rank = self.count()?;
        let indices: Vec<u64> = (0..rank.min(MAX_RANK)).map(|_| self.count()).collect::<Result<_, _>>()?;
        let dimension = |index: u64| all_dimensions.get(usize::try_from(index).ok()?).cloned();
        let dimensions: Option<Vec<Dimension>> = indices.into_iter().map(dimension).collect();
        let mut dimensions = dimensions.filter(|_| rank <= MAX_RANK).ok_or(misfit)?;
        let is_in_records = dimensions.first().is_some_and(|first| first.length == 0);
        dimensions.drain(..usize::from(is_in_records));

        let attributes = self.list(Self::attribute)?;
        let attribute = |name: &str| attributes.iter().find(|attribute| attribute.name == name);
        let code = self.word()?;
        let number = self.number_type(code)?;
        // The stated size overflows for a large variable, and follows from the dimensions anyway.
        let _size = self.count()?;
        Ok(Variable {
            name,
            is_in_records,
            size: dimensions.iter().map(|dimension| dimension.length).fold(number.bytes as u64, u64::saturating_mul),
            dimensions,
            number,
            is_text: code == TEXT_TYPE,
            scale: attribute("scale_factor").map_or(1.0, |factor| factor.number.decode(&factor.first_bytes)),
            units: attribute("units").map(|units| text(&units.first_bytes).to_lowercase()).unwrap_or_default(),
            start: self.integer(self.has_long_offsets)?,
        })
    }
}
