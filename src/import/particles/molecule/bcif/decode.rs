//! The encodings of BinaryCIF's columns, which are undone from the last to the first.

use std::io::Write;

use serde::Deserialize;

use crate::import::particles::{NO_LINE, ReadError};
use crate::io::memory;

#[derive(Deserialize)]
pub struct Encoded<'a> {
    #[serde(borrow)]
    encoding: Vec<Encoding<'a>>,
    data: &'a [u8],
}

/// One step. Each kind has only some of the fields.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Encoding<'a> {
    kind: &'a str,
    #[serde(rename = "type")]
    number_type: u8,
    factor: f64,
    min: f64,
    max: f64,
    num_steps: f64,
    origin: f64,
    byte_count: u8,
    is_unsigned: bool,
    #[serde(borrow)]
    data_encoding: Vec<Encoding<'a>>,
    string_data: &'a str,
    #[serde(borrow)]
    offset_encoding: Vec<Encoding<'a>>,
    offsets: &'a [u8],
}

#[derive(Debug)]
pub enum Values {
    /// Each is a whole number divided by ten to the power of `decimals`.
    Decimals {
        digits: Vec<i32>,
        decimals: u32,
    },
    Singles(Vec<f32>),
    Doubles(Vec<f64>),
    /// A negative index stands for no word.
    Words {
        words: Vec<String>,
        indices: Vec<i32>,
    },
}

impl Values {
    fn whole(digits: Vec<i32>) -> Self {
        Self::Decimals { digits, decimals: 0 }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Decimals { digits: values, .. } | Self::Words { indices: values, .. } => values.len(),
            Self::Singles(values) => values.len(),
            Self::Doubles(values) => values.len(),
        }
    }

    /// Adds a value to `text` as a text CIF file could spell it.
    pub fn write(&self, row: usize, text: &mut Vec<u8>) {
        // Writing to memory cannot fail.
        _ = match self {
            Self::Decimals { digits, decimals: 0 } => write!(text, "{}", digits[row]),
            Self::Decimals { digits, decimals } => write!(text, "{}e-{decimals}", digits[row]),
            Self::Singles(values) => write!(text, "{}", values[row]),
            Self::Doubles(values) => write!(text, "{}", values[row]),
            Self::Words { words, indices } => {
                text.write_all(usize::try_from(indices[row]).map_or(&[], |index| words[index].as_bytes()))
            }
        };
    }

    pub fn into_integers(self) -> Result<Vec<i32>, ReadError> {
        let Self::Decimals { digits, decimals: 0 } = self else { return Err(fault("an encoding needs whole numbers")) };
        Ok(digits)
    }
}

pub fn fault(message: impl Into<String>) -> ReadError {
    ReadError::malformed(NO_LINE, message)
}

impl Encoded<'_> {
    /// Fails unless there are so many `rows`.
    pub fn decode(&self, rows: usize) -> Result<Values, ReadError> {
        let values = decode(self.data, &self.encoding, rows)?;
        let found = values.len();
        if found == rows { Ok(values) } else { Err(fault(format!("it has {found} values for {rows} rows"))) }
    }
}

/// No step may give much more than `most` values.
fn decode(data: &[u8], steps: &[Encoding<'_>], most: usize) -> Result<Values, ReadError> {
    let (last, steps) = steps.split_last().ok_or_else(|| fault("it has no encoding"))?;
    let mut values = match last.kind {
        "ByteArray" => numbers(data, last.number_type)?,
        "StringArray" => words(data, last, most)?,
        kind => return Err(fault(format!("the encoding {kind:?} cannot come last"))),
    };
    for step in steps.iter().rev() {
        let mut integers = values.into_integers()?;
        let scaled =
            |scale: &dyn Fn(f64) -> f64| Values::Doubles(integers.iter().map(|&it| scale(it.into())).collect());
        values = match step.kind {
            "FixedPoint" => match (0..10).find(|&decimals| f64::from(10_i32.pow(decimals)) == step.factor) {
                Some(decimals) => Values::Decimals { digits: integers, decimals },
                None => scaled(&|value| value / step.factor),
            },
            "IntervalQuantization" => {
                scaled(&|value| step.min + value * (step.max - step.min) / (step.num_steps - 1.0))
            }
            "RunLength" => Values::whole(expand_runs(&integers, most)?),
            "IntegerPacking" => Values::whole(unpack(&integers, step)),
            "Delta" => {
                integers.iter_mut().fold(step.origin as i32, |sum, value| {
                    *value = value.wrapping_add(sum);
                    *value
                });
                Values::whole(integers)
            }
            kind => return Err(fault(format!("the encoding {kind:?} is unknown"))),
        };
    }
    Ok(values)
}

fn numbers(data: &[u8], number_type: u8) -> Result<Values, ReadError> {
    fn each<const N: usize, T>(data: &[u8], convert: fn([u8; N]) -> T) -> Result<Vec<T>, ReadError> {
        let (chunks, []) = data.as_chunks() else { return Err(fault("its bytes end inside a number")) };
        memory::claim(chunks.len() * size_of::<T>(), "the file's columns")?;
        Ok(chunks.iter().copied().map(convert).collect())
    }
    Ok(match number_type {
        1 => Values::whole(each(data, |bytes| i8::from_le_bytes(bytes).into())?),
        2 => Values::whole(each(data, |bytes| i16::from_le_bytes(bytes).into())?),
        3 | 6 => Values::whole(each(data, i32::from_le_bytes)?),
        4 => Values::whole(each(data, |bytes| u8::from_le_bytes(bytes).into())?),
        5 => Values::whole(each(data, |bytes| u16::from_le_bytes(bytes).into())?),
        32 => Values::Singles(each(data, f32::from_le_bytes)?),
        33 => Values::Doubles(each(data, f64::from_le_bytes)?),
        _ => return Err(fault(format!("the type of number {number_type} is unknown"))),
    })
}

/// The words are cut from one string. Its offsets count UTF-16 units as JavaScript does, or characters, which agree in
/// all but the rarest of them.
fn words(data: &[u8], step: &Encoding<'_>, most: usize) -> Result<Values, ReadError> {
    let starts =
        Vec::from_iter(step.string_data.char_indices().map(|(start, _)| start).chain([step.string_data.len()]));
    let offsets = decode(step.offsets, &step.offset_encoding, most + starts.len())?.into_integers()?;
    let start = |offset: i32| Some(starts[usize::try_from(offset).ok()?.min(starts.len() - 1)]);
    let word = |pair: &[i32]| Some(step.string_data.get(start(pair[0])?..start(pair[1])?)?.to_owned());
    let words = offsets.windows(2).map(word).collect::<Option<Vec<_>>>();
    let words = words.ok_or_else(|| fault("the offsets of its words are out of order"))?;
    let indices = decode(data, &step.data_encoding, most)?.into_integers()?;
    if indices.iter().any(|&index| usize::try_from(index).is_ok_and(|index| index >= words.len())) {
        return Err(fault("it names a word that it does not have"));
    }
    Ok(Values::Words { words, indices })
}

/// `pairs` holds each value, and how often it repeats.
fn expand_runs(pairs: &[i32], most: usize) -> Result<Vec<i32>, ReadError> {
    let runs = pairs.as_chunks().0.iter().map(|&[value, count]| std::iter::repeat_n(value, count.max(0) as usize));
    let total = runs.clone().fold(0_usize, |total, run| total.saturating_add(run.len()));
    if total > most {
        return Err(fault(format!("it has {total} values for {most} rows")));
    }
    memory::claim(total * size_of::<i32>(), "the file's columns")?;
    Ok(runs.flatten().collect())
}

/// A value at either end of the packed range is added to the next.
fn unpack(packed: &[i32], step: &Encoding<'_>) -> Vec<i32> {
    let bits = if step.byte_count == 1 { 8 } else { 16 };
    let ends = if step.is_unsigned { [(1 << bits) - 1; 2] } else { [-(1 << (bits - 1)), (1 << (bits - 1)) - 1] };
    let sum = |parts: &[i32]| parts.iter().copied().fold(0, i32::wrapping_add);
    packed.split_inclusive(|value| !ends.contains(value)).map(sum).collect()
}
