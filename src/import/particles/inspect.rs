//! What a frame holds, for `info` and for a click on an atom. These read the columns that the picture left out.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;

use super::column::{View, finite_range};
use super::read::{Rows, Want};
use super::subject::{AXES, COMPUTED, Snapshot, Subject};
use super::{Conclusion, Particles};
use crate::error::Error;

/// What is in a column.
#[derive(Clone, Debug, PartialEq)]
pub enum Contents {
    /// The least and greatest finite value, if there is one.
    Range(Option<[f64; 2]>),
    /// Each label, and how many particles have it.
    Labels(Vec<(String, usize)>),
}

/// One particle's value in a column.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// NaN where the file gives none.
    Number(f64),
    /// A word.
    Label(String),
}

impl std::fmt::Display for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) if *number == 0.0 || (1e-4..1e12).contains(&number.abs()) => number.fmt(out),
            Self::Number(number) => write!(out, "{number:e}"),
            Self::Label(label) => label.fmt(out),
        }
    }
}

/// One particle of a frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Atom {
    /// Its row in the frame, from 0.
    pub index: usize,
    /// Its columns, and those computed ones that the picture uses.
    pub values: Vec<(String, Value)>,
}

impl Particles {
    /// Facts about the whole frame, such as `timestep`, which a label can name.
    pub fn attributes(&self) -> &BTreeMap<String, String> {
        &self.subject.frame().attributes
    }

    /// What the file's particles were taken to be, and why.
    pub fn conclusion(&self) -> &Conclusion {
        &self.subject.frame().conclusion
    }

    /// Every column of the frame, and those computed ones that the picture uses. It may read the frame again.
    pub fn columns(&self) -> Result<Vec<(String, Contents)>, Error> {
        let frame = self.subject.frame();
        let whole = (frame.columns.len() < frame.column_names.len()).then(|| self.reread(Rows::All)).transpose()?;
        let whole = whole.as_ref().unwrap_or(&self.subject);
        let columns = own_columns(whole).chain(self.subject.computed().map(|(name, column)| (name as &str, column)));
        Ok(columns.map(|(name, column)| (name.to_owned(), contents(column, whole.snapshot.bounds))).collect())
    }

    /// The particle that a sphere of the model stands for, if there is such a sphere. Its row is read from the file.
    pub fn atom(&self, sphere: usize) -> Result<Option<Atom>, Error> {
        if sphere >= self.drawing.selection.len() {
            return Ok(None);
        }
        let index = self.drawing.selection.number(sphere) % self.atoms();
        let row = self.reread(Rows::One(index))?;
        if row.frame().positions.is_empty() {
            return Ok(None);
        }
        let is_read = |name: &str| !["type", "element"].contains(&name) && !AXES.contains(&name);
        let position = self.subject.frame().positions[index];
        let value = |(name, column): (&str, View<'_>), index| (name.to_owned(), value(column, index, position));
        let known = own_columns(&self.subject).filter(|(name, _)| !is_read(name)).map(|it| value(it, index));
        let read = own_columns(&row).filter(|(name, _)| is_read(name)).map(|it| value(it, 0));
        let computed = self.subject.computed().map(|it| value(it, index));
        Ok(Some(Atom { index, values: known.chain(read).chain(computed).collect() }))
    }

    /// Reads every other frame in full. It fails at the first fault, and tells of a last frame that is cut short.
    pub fn check_frames(&self) -> Result<Option<String>, Error> {
        self.trajectory().check(self.subject.options.frame as usize)
    }

    /// The number of particles in the file's first frame, and the box around their centres.
    pub fn first_frame(&self) -> Result<(usize, [DVec3; 2]), Error> {
        if self.subject.options.frame == 0 {
            return Ok((self.atoms(), self.bounds()));
        }
        let positions = self.trajectory().read(0, &Want::default())?.positions;
        Ok((positions.len(), super::frame::bounds(&positions)))
    }

    fn reread(&self, rows: Rows) -> Result<Subject, Error> {
        let want = Want { rows, every_column: true, ..Want::default() };
        let frame = self.trajectory().read(self.subject.options.frame as usize, &want)?;
        Ok(Subject::new(Arc::new(Snapshot::new(frame, want)), &self.subject.options, None))
    }
}

/// The columns that are there with nothing computed.
fn own_columns(subject: &Subject) -> impl Iterator<Item = (&str, View<'_>)> {
    let is_own = |name: &&str| !COMPUTED.contains(name) || subject.frame().columns.iter().any(|it| it.name == *name);
    subject.column_names().into_iter().filter(is_own).filter_map(|name| Some((name, subject.column("", name).ok()?)))
}

fn contents(column: View<'_>, [low, high]: [DVec3; 2]) -> Contents {
    match column {
        View::Axis(axis) => Contents::Range((low[axis] <= high[axis]).then_some([low[axis], high[axis]])),
        View::Numbers(numbers) => Contents::Range(finite_range(numbers.par_iter().copied())),
        View::Labels { names, codes } => {
            let mut counts = vec![0; names.len()];
            codes.iter().for_each(|&code| counts[code as usize] += 1);
            let mut merged = indexmap::IndexMap::<String, usize>::new();
            names.iter().zip(counts).for_each(|(name, count)| *merged.entry(name.clone()).or_default() += count);
            Contents::Labels(merged.into_iter().collect())
        }
    }
}

fn value(column: View<'_>, index: usize, position: DVec3) -> Value {
    match column {
        View::Axis(axis) => Value::Number(position[axis]),
        View::Numbers(numbers) => Value::Number(numbers[index]),
        View::Labels { names, codes } => Value::Label(names[codes[index] as usize].clone()),
    }
}
