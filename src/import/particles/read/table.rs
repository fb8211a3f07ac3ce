//! Rows of fields become columns. Every format reads its particles through this.

use glam::DVec3;
use indexmap::IndexSet;

use super::text::{Line, Piece, Text};
use super::words::{number, quoted, text, words};
use super::{Fault, Rows, Want};
use crate::import::particles::column::{Column, Labels, Values};
use crate::import::particles::frame::Frame;
use crate::import::particles::limits;
use crate::scene::limits::MAGNITUDE;

/// What one field of a row holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Field {
    Axis(usize),
    Number(String),
    /// A number that may be missing, or spelt in a way that is no number.
    Loose(&'static str),
    Label(String),
    /// A label that the reader itself needs, whatever was asked for.
    Key(&'static str),
}

#[derive(Clone, Copy, Debug)]
enum Slot {
    Unused,
    Axis(usize),
    Numbers(usize),
    LooseNumbers(usize),
    Labels(usize),
}

/// Where each field of a row goes.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    slots: Vec<Slot>,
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
        layout
    }

    fn add(&mut self, field: Field, want: &Want) -> Slot {
        let is_key = matches!(field, Field::Key(_));
        let (name, slot, names): (String, fn(usize) -> Slot, _) = match field {
            Field::Axis(axis) => return Slot::Axis(axis),
            Field::Number(name) => (name, Slot::Numbers, &mut self.number_names),
            Field::Loose(name) => (name.to_owned(), Slot::LooseNumbers, &mut self.number_names),
            Field::Label(name) => (name, Slot::Labels, &mut self.label_names),
            Field::Key(name) => (name.to_owned(), Slot::Labels, &mut self.label_names),
        };
        self.all_names.extend((!is_key).then(|| name.clone()));
        if !is_key && !want.includes(&name) {
            return Slot::Unused;
        }
        names.push(name);
        slot(names.len() - 1)
    }
}

#[derive(Clone, Debug, Default)]
struct Interner {
    names: IndexSet<Box<[u8]>, foldhash::fast::RandomState>,
    /// Short names that were met lately, each as one number that is not 0, with their codes.
    recent: [(u64, u32); 32],
    codes: Vec<u32>,
}

impl Interner {
    #[inline]
    fn code(&mut self, name: &[u8]) -> u32 {
        let mut look_up =
            || self.names.get_index_of(name).unwrap_or_else(|| self.names.insert_full(name.into()).0) as u32;
        if name.len() >= size_of::<u64>() {
            return look_up();
        }
        let key = name.iter().fold(1, |key, &byte| key << 8 | u64::from(byte));
        let slot = &mut self.recent[(key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 59) as usize];
        if slot.0 != key {
            *slot = (key, look_up());
        }
        slot.1
    }
}

/// The rows read so far.
#[derive(Debug)]
pub struct Table<'a> {
    layout: &'a Layout,
    positions: Vec<DVec3>,
    numbers: Vec<Vec<f64>>,
    labels: Vec<Interner>,
}

impl<'a> Table<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        let numbers = vec![Vec::new(); layout.number_names.len()];
        Self { layout, positions: Vec::new(), numbers, labels: vec![Interner::default(); layout.label_names.len()] }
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
                Slot::Labels(column) => {
                    let code = self.labels[column].code(field);
                    self.labels[column].codes.push(code);
                }
            }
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
        let kept = match rows {
            Rows::All => 0..count,
            Rows::One(row) => row.min(count)..(row + 1).min(count),
            Rows::None => count..count,
        };
        self.read_run(text, kept.start, false, &push)?;
        self.read_run(text, kept.len(), true, &push)?;
        self.read_run(text, count - kept.end, false, &push)
    }

    fn read_run(
        &mut self,
        text: &mut Text,
        mut left: usize,
        keep: bool,
        push: &(impl Fn(&mut Self, &[u8]) -> Result<(), String> + Sync),
    ) -> Result<(), Fault> {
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
        while left > 0 {
            let parts = text.parse(left, parse, || parsed.drain(..).for_each(|part| self.append(part)))?;
            if parts.is_empty() {
                return Err(text.cut_short());
            }
            for part in parts {
                let (rows, part) = part?;
                left -= rows;
                parsed.extend(keep.then_some(part));
            }
        }
        parsed.into_iter().for_each(|part| self.append(part));
        Ok(())
    }

    /// Adds the rows of another table of the same layout.
    pub fn append(&mut self, part: Self) {
        self.positions.extend(part.positions);
        self.numbers.iter_mut().zip(part.numbers).for_each(|(whole, part)| whole.extend(part));
        for (whole, part) in self.labels.iter_mut().zip(part.labels) {
            let codes: Vec<u32> = part.names.iter().map(|name| whole.code(name)).collect();
            whole.codes.extend(part.codes.iter().map(|&code| codes[code as usize]));
        }
    }

    /// A frame whose types are still to be set.
    pub fn into_frame(self) -> Frame {
        let numbers = self.layout.number_names.iter().zip(self.numbers.into_iter().map(Values::Numbers));
        let labels = self.labels.into_iter().map(|Interner { names, codes, .. }| {
            Values::Labels(Labels::new(names.iter().map(|name| text(name)).collect(), codes))
        });
        let columns = numbers.chain(self.layout.label_names.iter().zip(labels));
        Frame {
            positions: self.positions,
            columns: columns.map(|(name, values)| Column { name: name.clone(), values }).collect(),
            column_names: self.layout.all_names.clone(),
            ..Frame::default()
        }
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
