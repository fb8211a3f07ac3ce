//! A PLY file's rows of numbers.

use exr::prelude::f16;

use super::header::{Encoding, PlyElement, Property, Scalar};
use crate::error::mesh::{MeshError, Result, malformed};
use crate::import::mesh::text::{self, Lines, Words};
use crate::math::parallel;

/// Rows that are decoded at a time.
const BATCH: usize = 1 << 11;

/// Some rows' values.
#[derive(Default)]
struct PlyRows {
    values: Vec<f64>,
    /// Where each property of each row starts in `values`, and where the last one ends.
    starts: Vec<usize>,
    /// Each whole row's line, in a text file.
    lines: Vec<usize>,
    /// The line of the first row that has more values than the header declares.
    overlong: Option<usize>,
    /// What is wrong with the row after those, and its line.
    fault: Option<(MeshError, usize)>,
}

/// One element's values.
pub(super) struct PlyRow<'a> {
    values: &'a [f64],
    starts: &'a [usize],
}

impl PlyRow<'_> {
    /// A list's items, or a scalar alone.
    pub fn list(&self, property: usize) -> &[f64] {
        &self.values[self.starts[property]..self.starts[property + 1]]
    }

    pub fn scalar(&self, property: usize) -> f64 {
        self.list(property).first().copied().unwrap_or_default()
    }
}

/// What follows the header.
#[derive(Clone)]
pub(super) struct Payload<'a> {
    encoding: Encoding,
    lines: Lines<'a>,
    words: Words<'a>,
    /// The line of the first row so far that had more values than the header declares.
    overlong: Option<usize>,
}

impl<'a> Payload<'a> {
    pub fn new(encoding: Encoding, lines: Lines<'a>) -> Self {
        Self { encoding, lines, words: Words::default(), overlong: None }
    }

    fn is_text(&self) -> bool {
        self.encoding == Encoding::Ascii
    }

    /// Once every element is read, says what the file holds beyond its header's declarations.
    pub fn undeclared(mut self) -> impl Iterator<Item = String> {
        let rest = text::without_padding(self.lines.rest);
        self.lines.rest = rest;
        let values = self
            .overlong
            .map(|line| format!("values that the header does not declare are left out, from line {line} on"));
        let (count, unit) = if self.is_text() {
            (self.lines.filter(|(_, line)| !line.starts_with(b"#")).count(), "lines")
        } else {
            (rest.len(), "bytes")
        };
        let rows =
            (count > 0).then(|| format!("the last {count} {unit} are left out, since the header does not count them"));
        values.into_iter().chain(rows)
    }

    /// Reads all of an element's rows.
    pub fn for_each_row(
        &mut self,
        element: &PlyElement,
        mut visit: impl FnMut(&PlyRow) -> Result<()> + Send,
    ) -> Result<()> {
        let types = &element.properties[..];
        let is_text = self.is_text();
        let total = if types.is_empty() { 0 } else { element.count };
        let mut done = 0;
        let mut overlong = self.overlong;
        let take = |rows: PlyRows| {
            let locate = |error: MeshError, index: usize, line| {
                let error = error.within(format!("{} {} of {total}", element.name, done + index + 1));
                if is_text { error.on_line(line) } else { error }
            };
            for (index, &line) in rows.lines.iter().enumerate() {
                let row = PlyRow { values: &rows.values, starts: &rows.starts[index * types.len()..] };
                visit(&row).map_err(|error| locate(error, index, line))?;
            }
            rows.fault.map_or(Ok(()), |(error, line)| Err(locate(error, rows.lines.len(), line)))?;
            done += rows.lines.len();
            overlong = overlong.or(rows.overlong);
            Ok(())
        };
        let counts = (0..total).step_by(BATCH).map(|first| BATCH.min(total - first));
        if !is_text {
            // Finding where a binary row ends takes as long as reading it.
            return counts.map(|count| self.read_rows(types, count)).try_for_each(take);
        }
        let batches = counts.map(|count| {
            let start = self.clone();
            self.lines.nth(count - 1);
            (start, count)
        });
        parallel::in_order(batches, |(mut start, count)| start.read_rows(types, count), take)?;
        self.overlong = overlong;
        Ok(())
    }

    fn read_rows(&mut self, types: &[Property], count: usize) -> PlyRows {
        let mut rows = PlyRows { starts: vec![0], ..PlyRows::default() };
        let read =
            (0..count).try_for_each(|_| self.read_row(types, &mut rows).map(|()| rows.lines.push(self.lines.number)));
        PlyRows { fault: read.err().map(|error| (error, self.lines.number)), ..rows }
    }

    #[inline]
    fn read_row(&mut self, types: &[Property], rows: &mut PlyRows) -> Result<()> {
        if self.encoding == Encoding::Ascii {
            self.words = Words(self.lines.next().ok_or_else(cut_short)?.1);
        }
        for property in types {
            match property.length {
                None => rows.values.push(self.value(property.scalar)?),
                Some(length) => {
                    for _ in 0..self.length(length)? {
                        rows.values.push(self.value(property.scalar)?);
                    }
                }
            }
            rows.starts.push(rows.values.len());
        }
        if self.words.next().is_some() {
            rows.overlong.get_or_insert(self.lines.number);
        }
        Ok(())
    }

    #[inline(always)]
    fn length(&mut self, kind: Scalar) -> Result<u32> {
        let value = self.value(kind)?;
        match value as u32 {
            length if f64::from(length) != value => Err(malformed(format!("{value} is not the length of a list"))),
            length if length as usize > self.lines.rest.len() && !self.is_text() => Err(cut_short()),
            length => Ok(length),
        }
    }

    #[inline(always)]
    fn value(&mut self, kind: Scalar) -> Result<f64> {
        if self.encoding == Encoding::Ascii {
            return self.words.number();
        }
        Ok(match kind {
            Scalar::I8 => i8::from_le_bytes(self.take()?).into(),
            Scalar::U8 => u8::from_le_bytes(self.take()?).into(),
            Scalar::I16 => i16::from_le_bytes(self.take()?).into(),
            Scalar::U16 => u16::from_le_bytes(self.take()?).into(),
            Scalar::I32 => i32::from_le_bytes(self.take()?).into(),
            Scalar::U32 => u32::from_le_bytes(self.take()?).into(),
            Scalar::I64 => i64::from_le_bytes(self.take()?) as f64,
            Scalar::U64 => u64::from_le_bytes(self.take()?) as f64,
            Scalar::F16 => f16::from_le_bytes(self.take()?).to_f64_const(),
            Scalar::F32 => f32::from_le_bytes(self.take()?).into(),
            Scalar::F64 => f64::from_le_bytes(self.take()?),
        })
    }

    /// The next bytes, with the least significant first.
    #[inline]
    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (&(mut bytes), rest) = self.lines.rest.split_first_chunk().ok_or_else(cut_short)?;
        self.lines.rest = rest;
        if self.encoding == Encoding::BigEndian {
            bytes.reverse();
        }
        Ok(bytes)
    }
}

fn cut_short() -> MeshError {
    malformed("the file is cut short")
}
