//! Rows of fields become columns. Every format reads its particles through this.

use glam::DVec3;

use super::interner::{Interner, SEPARATOR};
use super::lines::{Chunk, Line, LineReader};
use super::words::{number, quoted, text, words};
use crate::data::particles::{
    AXES, Column, ColumnValues, Labels, NameField, NameOrigin, Naming, ParticleKind, Particles, limits,
};
use crate::error::OutOfMemory;
use crate::error::check::MAGNITUDE;
use crate::import::particles::{KeptRows, ReadError, ReadRequest};
use crate::io::memory;

/// A row has each [`NameField`] at most once.
const MAX_KEY_PARTS: usize = 4;
/// About as many kinds of atom as a protein has. Room for them saves each chunk from growing its table step by step.
const USUAL_KINDS: usize = 224;

/// What one field of a row holds.
#[derive(Clone, Debug, PartialEq)]
pub enum RowField {
    Axis(usize),
    Number(String),
    /// A number that is NaN where it is missing or cannot be parsed.
    Optional(&'static str),
    Label(String),
    /// A number that is read whatever was asked for.
    Required(String),
    /// Says what the particle is. A row's keys together are its kind.
    Key(NameField),
}

/// Where one field goes: an index is that of an axis, a column or a part of the key.
#[derive(Clone, Copy, Debug)]
enum Slot {
    Unused,
    Axis(usize),
    Numbers(usize),
    OptionalNumbers(usize),
    Labels(usize),
    OnlyKey,
    KeyPart(usize),
}

/// Where each field of a row goes.
#[derive(Clone, Debug, Default)]
pub struct RowLayout {
    slots: Vec<Slot>,
    name_fields: Vec<NameField>,
    number_names: Vec<String>,
    label_names: Vec<String>,
    all_names: Vec<String>,
}

impl RowLayout {
    pub fn new(fields: impl IntoIterator<Item = RowField>, request: &ReadRequest) -> Self {
        let mut layout = Self::default();
        for field in fields {
            let slot = layout.add(field, request);
            layout.slots.push(slot);
        }
        if layout.name_fields.len() == 1 {
            layout
                .slots
                .iter_mut()
                .filter(|slot| matches!(slot, Slot::KeyPart(_)))
                .for_each(|slot| *slot = Slot::OnlyKey);
        }
        layout
    }

    fn add(&mut self, field: RowField, request: &ReadRequest) -> Slot {
        let is_required = matches!(field, RowField::Required(_));
        let (name, slot, names): (String, fn(usize) -> Slot, _) = match field {
            RowField::Axis(axis) => return Slot::Axis(axis),
            RowField::Number(name) | RowField::Required(name) => (name, Slot::Numbers, &mut self.number_names),
            RowField::Optional(name) => (name.to_owned(), Slot::OptionalNumbers, &mut self.number_names),
            RowField::Label(name) => (name, Slot::Labels, &mut self.label_names),
            RowField::Key(name_field) => {
                self.name_fields.push(name_field);
                return Slot::KeyPart(self.name_fields.len() - 1);
            }
        };
        self.all_names.push(name.clone());
        if !is_required && !request.includes(&name) {
            return Slot::Unused;
        }
        names.push(name);
        slot(names.len() - 1)
    }
}

/// The rows read so far.
#[derive(Debug)]
pub struct Table<'a> {
    layout: &'a RowLayout,
    positions: Vec<DVec3>,
    numbers: Vec<Vec<f64>>,
    labels: Vec<Interner>,
    kinds: Interner,
}

impl<'a> Table<'a> {
    pub fn new(layout: &'a RowLayout) -> Self {
        let numbers = vec![Vec::new(); layout.number_names.len()];
        let labels = vec![Interner::default(); layout.label_names.len()];
        let kinds = Interner::with_capacity(if layout.name_fields.len() > 2 { USUAL_KINDS } else { 0 });
        Self { layout, positions: Vec::new(), numbers, labels, kinds }
    }

    /// Adds a row. Fields past the layout's are passed over.
    #[inline]
    pub fn push<'f>(&mut self, mut fields: impl Iterator<Item = &'f [u8]>) -> Result<(), String> {
        let mut position = DVec3::ZERO;
        let mut key: [&[u8]; MAX_KEY_PARTS] = Default::default();
        for (index, slot) in self.layout.slots.iter().enumerate() {
            let too_few = || format!("a particle needs {} values here, and this has {index}", self.layout.slots.len());
            let field = fields.next().ok_or_else(too_few)?;
            match *slot {
                Slot::Unused => {}
                Slot::Axis(axis) => {
                    let coordinate = number(field).filter(|value| value.abs() <= MAGNITUDE);
                    position[axis] = coordinate.ok_or_else(|| not_a_number(AXES[axis], field))?;
                }
                Slot::Numbers(column) => {
                    let name = &self.layout.number_names[column];
                    self.numbers[column].push(number(field).ok_or_else(|| not_a_number(name, field))?);
                }
                Slot::OptionalNumbers(column) => self.numbers[column].push(number(field).unwrap_or(f64::NAN)),
                Slot::Labels(column) => self.labels[column].push(field),
                Slot::OnlyKey => self.kinds.push(field),
                Slot::KeyPart(part) => key[part] = field,
            }
        }
        if self.layout.name_fields.len() > 1 {
            self.kinds.push_joined(&key[..self.layout.name_fields.len()]);
        }
        self.positions.push(position);
        Ok(())
    }

    /// Adds a row of words.
    #[inline]
    pub fn push_words(&mut self, line: &[u8]) -> Result<(), String> {
        self.push(words(line))
    }

    /// Reads `count` rows of one line each, in parallel, and keeps those that are wanted.
    pub fn read(
        &mut self,
        text: &mut LineReader,
        count: usize,
        rows: KeptRows,
        push: impl Fn(&mut Self, &[u8]) -> Result<(), String> + Sync,
    ) -> Result<(), ReadError> {
        if self.read_up_to(text, count, rows, push)? < count { Err(text.cut_short()) } else { Ok(()) }
    }

    /// Like [`Table::read`], but the file may end first. Tells how many rows there were.
    pub fn read_up_to(
        &mut self,
        text: &mut LineReader,
        count: usize,
        rows: KeptRows,
        push: impl Fn(&mut Self, &[u8]) -> Result<(), String> + Sync,
    ) -> Result<usize, ReadError> {
        let kept = match rows {
            KeptRows::All => 0..count,
            KeptRows::One(row) => row.min(count)..(row + 1).min(count),
            KeptRows::None => count..count,
        };
        let before = self.read_run(text, kept.start, false, &push)?;
        let within = self.read_run(text, kept.len(), true, &push)?;
        Ok(before + within + self.read_run(text, count - kept.end, false, &push)?)
    }

    fn read_run(
        &mut self,
        text: &mut LineReader,
        count: usize,
        keep: bool,
        push: &(impl Fn(&mut Self, &[u8]) -> Result<(), String> + Sync),
    ) -> Result<usize, ReadError> {
        let layout = self.layout;
        let parse = |chunk: Chunk<'_>| -> Result<(usize, Self), ReadError> {
            let mut rows = 0;
            let mut part = Self::new(layout);
            for line in chunk.lines().filter(|line| !line.is_blank()) {
                if keep || line.is_unterminated {
                    push(&mut part, line.bytes).map_err(|message| line.error(message))?;
                }
                rows += 1;
            }
            Ok((rows, part))
        };
        let mut parsed = Vec::new();
        let mut left = count;
        while left > 0 {
            let parts = text.parse(left, parse, || parsed.drain(..).for_each(|part| self.append(part)))?;
            if parts.is_empty() {
                break;
            }
            for part in parts {
                let (rows, part) = part?;
                left -= rows;
                parsed.extend(keep.then_some(part));
            }
            self.make_room(if keep { count - left } else { 0 }, count)?;
        }
        parsed.into_iter().for_each(|part| self.append(part));
        Ok(count - left)
    }

    /// Makes room for `rows` that have been read, of at most `most`. A count that a header claims only bounds it.
    pub fn make_room(&mut self, rows: usize, most: usize) -> Result<(), OutOfMemory> {
        if rows <= self.positions.capacity() {
            return Ok(());
        }
        let more = (2 * self.positions.capacity()).min(most).max(rows) - self.positions.len();
        let row_bytes =
            size_of::<DVec3>() + self.numbers.len() * size_of::<f64>() + (self.labels.len() + 1) * size_of::<u32>();
        memory::claim(more.saturating_mul(row_bytes), "the particles")?;
        self.positions.reserve_exact(more);
        self.numbers.iter_mut().for_each(|column| column.reserve_exact(more));
        self.labels.iter_mut().chain([&mut self.kinds]).for_each(|column| column.codes.reserve_exact(more));
        Ok(())
    }

    /// Adds the rows of another table of the same layout.
    pub fn append(&mut self, part: Self) {
        self.positions.extend(part.positions);
        self.numbers.iter_mut().zip(part.numbers).for_each(|(whole, part)| whole.extend(part));
        self.labels.iter_mut().zip(part.labels).for_each(|(whole, part)| whole.append(part));
        self.kinds.append(part.kinds);
    }

    pub fn into_particles(self, origin: NameOrigin) -> Particles {
        let name_fields = &self.layout.name_fields;
        let naming = if name_fields.is_empty() {
            Naming::untyped(self.positions.len())
        } else {
            let kind = |name: Vec<u8>| {
                let parts = name.split(|&byte| byte == SEPARATOR).map(text);
                ParticleKind::new(name_fields.iter().copied().zip(parts), origin)
            };
            Naming { origin, kinds: self.kinds.names().map(kind).collect(), codes: self.kinds.codes }
        };
        let numbers = self.layout.number_names.iter().zip(self.numbers.into_iter().map(ColumnValues::Numbers));
        let labels = self.labels.into_iter().map(|column| {
            let names = column.names().map(|name| text(&name)).collect();
            ColumnValues::Labels(Labels::new(names, column.codes))
        });
        let columns = numbers.chain(self.layout.label_names.iter().zip(labels));
        Particles {
            positions: self.positions,
            naming,
            columns: columns.map(|(name, values)| Column { name: name.clone(), values }).collect(),
            column_names: self.layout.all_names.clone(),
            ..Particles::default()
        }
    }
}

#[cold]
fn not_a_number(name: &str, field: &[u8]) -> String {
    let cure = if field.contains(&b',') { "; use a point for decimals, and spaces between values" } else { "" };
    format!("{} must be a finite number, not {}{cure}", name.escape_debug(), quoted(field))
}

/// The number of particles that a header line announces.
pub fn particle_count(line: Line<'_>) -> Result<usize, ReadError> {
    let first = words(line.bytes).next().and_then(number).filter(|count| *count >= 0.0 && count.fract() == 0.0);
    let is_a_row = words(line.bytes).skip(1).take(3).filter_map(number).count() == 3;
    match first.filter(|_| !is_a_row) {
        Some(count) if count <= limits::PARTICLES as f64 => Ok(count as usize),
        Some(_) => Err(line.error(format!("a frame may hold at most {} particles", limits::PARTICLES))),
        None => Err(ReadError::malformed(
            line.number,
            format!("expected the number of particles, found {}", quoted(line.bytes)),
        )),
    }
}
