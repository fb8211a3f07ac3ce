//! Rows of fields become columns. Every format reads its particles through this.

use glam::DVec3;

use super::interner::Interner;
use super::text::{Line, Piece, Text};
use super::words::{number, quoted, text, words};
use super::{Fault, Rows, Want};
use crate::error::OutOfMemory;
use crate::import::particles::column::{Column, Labels, Values};
use crate::import::particles::frame::Frame;
use crate::import::particles::limits;
use crate::import::particles::species::{Clue, Evidence, Kind, Origin, Reading};
use crate::io::memory;
use crate::scene::limits::MAGNITUDE;

/// No field holds a line's end.
const KEY_END: u8 = b'\n';

/// What one field of a row holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Field {
    Axis(usize),
    Number(String),
    /// A number that may be missing, or spelt in a way that is no number.
    Loose(&'static str),
    Label(String),
    /// A number that is read whatever was asked for.
    Needed(String),
    /// Says what the particle is. A row's keys together are its kind.
    Key(Clue),
}

#[derive(Clone, Copy, Debug)]
enum Slot {
    Unused,
    Axis(usize),
    Numbers(usize),
    LooseNumbers(usize),
    Labels(usize),
    OnlyKey,
    KeyPart,
}

/// Where each field of a row goes.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    slots: Vec<Slot>,
    clues: Vec<Clue>,
    number_names: Vec<String>,
    label_names: Vec<String>,
    all_names: Vec<String>,
}

impl Layout {
    pub fn new(fields: impl IntoIterator<Item = Field>, want: &Want) -> Self {
        let mut layout = Self::default();
        for field in fields {
            let slot = layout.add(field, want);
            layout.slots.push(slot);
        }
        if layout.clues.len() == 1 {
            layout.slots.iter_mut().filter(|slot| matches!(slot, Slot::KeyPart)).for_each(|slot| *slot = Slot::OnlyKey);
        }
        layout
    }

    fn add(&mut self, field: Field, want: &Want) -> Slot {
        let is_needed = matches!(field, Field::Needed(_));
        let (name, slot, names): (String, fn(usize) -> Slot, _) = match field {
            Field::Axis(axis) => return Slot::Axis(axis),
            Field::Number(name) | Field::Needed(name) => (name, Slot::Numbers, &mut self.number_names),
            Field::Loose(name) => (name.to_owned(), Slot::LooseNumbers, &mut self.number_names),
            Field::Label(name) => (name, Slot::Labels, &mut self.label_names),
            Field::Key(clue) => {
                self.clues.push(clue);
                return Slot::KeyPart;
            }
        };
        self.all_names.push(name.clone());
        if !is_needed && !want.includes(&name) {
            return Slot::Unused;
        }
        names.push(name);
        slot(names.len() - 1)
    }
}

/// The rows read so far.
#[derive(Debug)]
pub struct Table<'a> {
    layout: &'a Layout,
    positions: Vec<DVec3>,
    numbers: Vec<Vec<f64>>,
    labels: Vec<Interner>,
    kinds: Interner,
    /// The keys of the row being read, each followed by [`KEY_END`].
    key: Vec<u8>,
}

impl<'a> Table<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        let numbers = vec![Vec::new(); layout.number_names.len()];
        let labels = vec![Interner::default(); layout.label_names.len()];
        Self { layout, positions: Vec::new(), numbers, labels, kinds: Interner::default(), key: Vec::new() }
    }

    /// Adds a row. Fields past the layout's are passed over.
    #[inline]
    pub fn push<'f>(&mut self, mut fields: impl Iterator<Item = &'f [u8]>) -> Result<(), String> {
        let mut position = DVec3::ZERO;
        for (index, slot) in self.layout.slots.iter().enumerate() {
            let too_few = || format!("a particle needs {} values here, and this has {index}", self.layout.slots.len());
            let field = fields.next().ok_or_else(too_few)?;
            match *slot {
                Slot::Unused => {}
                Slot::Axis(axis) => {
                    let coordinate = number(field).filter(|value| value.abs() <= MAGNITUDE);
                    position[axis] = coordinate.ok_or_else(|| not_a_number(["x", "y", "z"][axis], field))?;
                }
                Slot::Numbers(column) => {
                    let name = &self.layout.number_names[column];
                    self.numbers[column].push(number(field).ok_or_else(|| not_a_number(name, field))?);
                }
                Slot::LooseNumbers(column) => self.numbers[column].push(number(field).unwrap_or(f64::NAN)),
                Slot::Labels(column) => self.labels[column].push(field),
                Slot::OnlyKey => self.kinds.push(field),
                Slot::KeyPart => {
                    // Keys are a few bytes, for which a call to copy them costs more than a loop.
                    field.iter().for_each(|&byte| self.key.push(byte));
                    self.key.push(KEY_END);
                }
            }
        }
        if let Some((_, key)) = self.key.split_last() {
            self.kinds.push(key);
            self.key.clear();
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
        text: &mut Text,
        count: usize,
        rows: Rows,
        push: impl Fn(&mut Self, &[u8]) -> Result<(), String> + Sync,
    ) -> Result<(), Fault> {
        if self.read_up_to(text, count, rows, push)? < count { Err(text.cut_short()) } else { Ok(()) }
    }

    /// Like [`Table::read`], but the file may end first. Tells how many rows there were.
    pub fn read_up_to(
        &mut self,
        text: &mut Text,
        count: usize,
        rows: Rows,
        push: impl Fn(&mut Self, &[u8]) -> Result<(), String> + Sync,
    ) -> Result<usize, Fault> {
        let kept = match rows {
            Rows::All => 0..count,
            Rows::One(row) => row.min(count)..(row + 1).min(count),
            Rows::None => count..count,
        };
        let before = self.read_run(text, kept.start, false, &push)?;
        let within = self.read_run(text, kept.len(), true, &push)?;
        Ok(before + within + self.read_run(text, count - kept.end, false, &push)?)
    }

    fn read_run(
        &mut self,
        text: &mut Text,
        count: usize,
        keep: bool,
        push: &(impl Fn(&mut Self, &[u8]) -> Result<(), String> + Sync),
    ) -> Result<usize, Fault> {
        let layout = self.layout;
        let parse = |piece: Piece<'_>| -> Result<(usize, Self), Fault> {
            let (mut rows, mut part) = (0, Self::new(layout));
            for line in piece.lines().filter(|line| !line.is_blank()) {
                if keep || line.is_open {
                    push(&mut part, line.bytes).map_err(|message| line.fault(message))?;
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

    pub fn into_reading(mut self, origin: Origin) -> Reading {
        let clues = &self.layout.clues;
        let origin = if clues.is_empty() { Origin::TypeIds } else { origin };
        if clues.is_empty() && !self.positions.is_empty() {
            self.kinds.codes = vec![self.kinds.code(b""); self.positions.len()];
        }
        let kind = |key: &[u8]| Kind::new(clues.iter().copied().zip(key.split(|&it| it == KEY_END).map(text)), origin);
        let kinds = self.kinds.names().map(kind).collect();
        let numbers = self.layout.number_names.iter().zip(self.numbers.into_iter().map(Values::Numbers));
        let labels = |column: Interner| Values::Labels(Labels::new(column.names().map(text).collect(), column.codes));
        let labels = self.labels.into_iter().map(labels);
        let columns = numbers.chain(self.layout.label_names.iter().zip(labels));
        let frame = Frame {
            positions: self.positions,
            columns: columns.map(|(name, values)| Column { name: name.clone(), values }).collect(),
            column_names: self.layout.all_names.clone(),
            ..Frame::default()
        };
        Reading { frame, evidence: Evidence { origin, kinds, codes: self.kinds.codes, unit: None } }
    }
}

#[cold]
fn not_a_number(name: &str, field: &[u8]) -> String {
    let cure = if field.contains(&b',') { "; use a point for decimals, and spaces between values" } else { "" };
    format!("{} must be a finite number, not {}{cure}", name.escape_debug(), quoted(field))
}

/// The number of particles that a header line announces.
pub fn particle_count(line: Line<'_>) -> Result<usize, Fault> {
    let first = words(line.bytes).next().and_then(number).filter(|count| *count >= 0.0 && count.fract() == 0.0);
    let is_a_row = words(line.bytes).skip(1).take(3).filter_map(number).count() == 3;
    match first.filter(|_| !is_a_row) {
        Some(count) if count <= limits::PARTICLES as f64 => Ok(count as usize),
        Some(_) => Err(line.fault(format!("a frame may hold at most {} particles", limits::PARTICLES))),
        None => {
            Err(Fault::broken(line.number, format!("expected the number of particles, found {}", quoted(line.bytes))))
        }
    }
}

/// Takes a column of labels out of a frame.
pub fn take_labels(frame: &mut Frame, name: &str) -> Option<Labels> {
    let index = frame.columns.iter().position(|column| column.name == name)?;
    match frame.columns.remove(index).values {
        Values::Labels(labels) => Some(labels),
        Values::Numbers(_) => None,
    }
}
