//! Splits a PLY file into its header and its rows of numbers.

use ply_rs_bw::parser::Parser;
use ply_rs_bw::ply::{DefaultElement, ElementDef, Encoding, Header, PropertyType, ScalarType};

use crate::import::mesh::error::{MeshError, Result, malformed};
use crate::import::mesh::text::{self, Lines, Words};

/// One element's values.
#[derive(Default)]
pub(super) struct Row {
    values: Vec<f64>,
    /// Where each property starts in `values`, and where the last one ends.
    starts: Vec<usize>,
}

impl Row {
    /// A list's items, or a scalar alone.
    pub fn list(&self, property: usize) -> &[f64] {
        &self.values[self.starts[property]..self.starts[property + 1]]
    }

    pub fn scalar(&self, property: usize) -> f64 {
        self.list(property).first().copied().unwrap_or_default()
    }
}

/// What follows the header.
pub(super) struct Payload<'a> {
    encoding: Encoding,
    lines: Lines<'a>,
    words: Words<'a>,
}

pub(super) fn open(bytes: &[u8]) -> Result<(Header, Payload<'_>)> {
    let mut lines = Lines::new(text::without_mark(bytes)?);
    let parser = Parser::<DefaultElement>::new();
    let mut header = String::new();
    while !header.ends_with("\nend_header\n") {
        let (number, line) = lines.next().ok_or_else(|| malformed("the file ends before `end_header`"))?;
        let text = String::from_utf8_lossy(line);
        if header.is_empty() && !text.eq_ignore_ascii_case("ply") {
            return Err(malformed("a PLY file starts with `ply`").on_line(number));
        }
        let is_comment = text.get(..8).is_some_and(|start| start.eq_ignore_ascii_case("comment "));
        let text = if is_comment { format!("comment {}", &text[8..]) } else { text.to_ascii_lowercase() };
        if parser.read_header_line(&text).is_err() {
            return Err(malformed(format!("{} is not a line of a PLY header", text::quoted(line))).on_line(number));
        }
        header.extend([&text, "\n"]);
    }
    let header = parser.read_ply_header(&mut header.as_bytes()).map_err(malformed)?;
    let payload = Payload { encoding: header.encoding, lines, words: Words::default() };
    Ok((header, payload))
}

impl Payload<'_> {
    /// Reads all of an element's rows.
    pub fn for_each_row(&mut self, element: &ElementDef, mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let types: Vec<&PropertyType> = element.properties.values().map(|property| &property.data_type).collect();
        let mut row = Row::default();
        for index in 0..if types.is_empty() { 0 } else { element.count } {
            self.read_row(&types, &mut row).and_then(|()| visit(&row)).map_err(|error| {
                let error = error.within(format!("{} {} of {}", element.name, index + 1, element.count));
                if self.encoding == Encoding::Ascii { error.on_line(self.lines.number) } else { error }
            })?;
        }
        Ok(())
    }

    fn read_row(&mut self, types: &[&PropertyType], row: &mut Row) -> Result<()> {
        if self.encoding == Encoding::Ascii {
            self.words = Words(self.lines.next().ok_or_else(cut_short)?.1);
        }
        row.values.clear();
        row.starts.clear();
        row.starts.push(0);
        for property in types {
            match property {
                PropertyType::Scalar(kind) => row.values.push(self.value(kind)?),
                PropertyType::List(count_kind, kind) => {
                    for _ in 0..self.value(count_kind)? as usize {
                        row.values.push(self.value(kind)?);
                    }
                }
            }
            row.starts.push(row.values.len());
        }
        match self.words.next() {
            None => Ok(()),
            Some(word) => Err(malformed(format!("{} is one value more than the header declares", text::quoted(word)))),
        }
    }

    #[inline]
    fn value(&mut self, kind: &ScalarType) -> Result<f64> {
        if self.encoding == Encoding::Ascii {
            return self.words.number();
        }
        Ok(match kind {
            ScalarType::Char => i8::from_le_bytes(self.take()?).into(),
            ScalarType::UChar => u8::from_le_bytes(self.take()?).into(),
            ScalarType::Short => i16::from_le_bytes(self.take()?).into(),
            ScalarType::UShort => u16::from_le_bytes(self.take()?).into(),
            ScalarType::Int => i32::from_le_bytes(self.take()?).into(),
            ScalarType::UInt => u32::from_le_bytes(self.take()?).into(),
            ScalarType::Float => f32::from_le_bytes(self.take()?).into(),
            ScalarType::Double => f64::from_le_bytes(self.take()?),
        })
    }

    /// The next bytes, with the least significant first.
    #[inline]
    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (&(mut bytes), rest) = self.lines.rest.split_first_chunk().ok_or_else(cut_short)?;
        self.lines.rest = rest;
        if self.encoding == Encoding::BinaryBigEndian {
            bytes.reverse();
        }
        Ok(bytes)
    }
}

fn cut_short() -> MeshError {
    malformed("the file is cut short")
}
