//! Splits a PLY file into its header and its rows of numbers.

use ply_rs_bw::parser::Parser;
use ply_rs_bw::ply::{DefaultElement, ElementDef, Encoding, Header, PropertyType, ScalarType};

use crate::import::mesh::error::{MeshError, Result, malformed};
use crate::import::mesh::text::{self, Lines, Words};
use crate::pipeline;

/// Rows that are decoded at a time.
const BATCH: usize = 1 << 11;

/// Some rows' values.
#[derive(Default)]
struct Rows {
    values: Vec<f64>,
    /// Where each property of each row starts in `values`, and where the last one ends.
    starts: Vec<usize>,
    /// Each whole row's line, in a text file.
    lines: Vec<usize>,
    /// What is wrong with the row after those, and its line.
    fault: Option<(MeshError, usize)>,
}

/// One element's values.
pub(super) struct Row<'a> {
    values: &'a [f64],
    starts: &'a [usize],
}

impl Row<'_> {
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
}

pub(super) fn open(bytes: &[u8]) -> Result<(Header, Payload<'_>)> {
    let mut lines = Lines::new(bytes);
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
    pub fn for_each_row(
        &mut self,
        element: &ElementDef,
        mut visit: impl FnMut(&Row) -> Result<()> + Send,
    ) -> Result<()> {
        let types: Vec<&PropertyType> = element.properties.values().map(|property| &property.data_type).collect();
        let (is_text, total) = (self.encoding == Encoding::Ascii, if types.is_empty() { 0 } else { element.count });
        let mut done = 0;
        let take = |rows: Rows| {
            let locate = |error: MeshError, index: usize, line| {
                let error = error.within(format!("{} {} of {total}", element.name, done + index + 1));
                if is_text { error.on_line(line) } else { error }
            };
            for (index, &line) in rows.lines.iter().enumerate() {
                let row = Row { values: &rows.values, starts: &rows.starts[index * types.len()..] };
                visit(&row).map_err(|error| locate(error, index, line))?;
            }
            rows.fault.map_or(Ok(()), |(error, line)| Err(locate(error, rows.lines.len(), line)))?;
            done += rows.lines.len();
            Ok(())
        };
        let counts = (0..total).step_by(BATCH).map(|first| BATCH.min(total - first));
        if !is_text {
            // Finding where a binary row ends takes as long as reading it.
            return counts.map(|count| self.read_rows(&types, count)).try_for_each(take);
        }
        let batches = counts.map(|count| {
            let start = self.clone();
            self.lines.nth(count - 1);
            (start, count)
        });
        pipeline::in_order(batches, |(mut start, count)| start.read_rows(&types, count), take)
    }

    fn read_rows(&mut self, types: &[&PropertyType], count: usize) -> Rows {
        let mut rows = Rows { starts: vec![0], ..Rows::default() };
        let read =
            (0..count).try_for_each(|_| self.read_row(types, &mut rows).map(|()| rows.lines.push(self.lines.number)));
        Rows { fault: read.err().map(|error| (error, self.lines.number)), ..rows }
    }

    #[inline]
    fn read_row(&mut self, types: &[&PropertyType], rows: &mut Rows) -> Result<()> {
        if self.encoding == Encoding::Ascii {
            self.words = Words(self.lines.next().ok_or_else(cut_short)?.1);
        }
        for property in types {
            match property {
                PropertyType::Scalar(kind) => rows.values.push(self.value(kind)?),
                PropertyType::List(count_kind, kind) => {
                    for _ in 0..self.value(count_kind)? as usize {
                        rows.values.push(self.value(kind)?);
                    }
                }
            }
            rows.starts.push(rows.values.len());
        }
        match self.words.next() {
            None => Ok(()),
            Some(word) => Err(malformed(format!("{} is one value more than the header declares", text::quoted(word)))),
        }
    }

    #[inline(always)]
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
