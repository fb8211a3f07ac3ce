//! What a frame holds, for `info` and for a click on an atom. These read the columns that the picture left out.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;

use super::{ParticleModel, ShapeIndex};
use crate::analysis::Species;
use crate::data::particles::{AXES, ColumnView, SECONDARY_STRUCTURE, finite_range};
use crate::error::Error;
use crate::import::particles::{KeptRows, ReadRequest};
use crate::math::Aabb;
use crate::represent::atoms::{COMPUTED, StyledFrame};

/// What is in a column.
#[derive(Clone, Debug, PartialEq)]
pub enum ColumnSummary {
    /// The least and greatest finite value, if there is one.
    Range(Option<[f64; 2]>),
    /// Each label, and how many particles have it.
    Labels(Vec<(String, usize)>),
}

/// What a frame holds, shown or not.
pub(crate) struct FrameContents {
    pub columns: Vec<(String, ColumnSummary)>,
    /// Those that the file or its topology lists.
    pub bonds: usize,
}

/// One particle's value in a column.
#[derive(Clone, Debug, PartialEq)]
pub enum ParticleValue {
    /// NaN where the file gives none.
    Number(f64),
    /// A word.
    Label(String),
}

impl std::fmt::Display for ParticleValue {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) if *number == 0.0 || (1e-4..1e12).contains(&number.abs()) => number.fmt(out),
            Self::Number(number) => write!(out, "{number:e}"),
            Self::Label(label) => label.fmt(out),
        }
    }
}

impl ParticleModel {
    /// Facts about the whole frame, such as `timestep`, which a label can name.
    pub fn attributes(&self) -> &BTreeMap<String, String> {
        &self.styled.particles().attributes
    }

    /// What the particles were taken to be. It holds for every frame.
    pub fn species(&self) -> Species {
        self.styled.frame.conclusion.species
    }

    /// The evidence for [`ParticleModel::species`], as a phrase for people, which may change between releases.
    pub fn species_reason(&self) -> &str {
        &self.styled.frame.conclusion.reason
    }

    /// The unit that the file states, if its lengths were converted from that to ångström.
    pub fn converted_from(&self) -> Option<&'static str> {
        self.styled.frame.conclusion.converted_from
    }

    /// Every column of the frame, and those computed ones that the picture uses. It may read the frame again.
    pub fn columns(&self) -> Result<Vec<(String, ColumnSummary)>, Error> {
        self.contents().map(|contents| contents.columns)
    }

    /// The columns and the number of listed bonds, from one read.
    pub(crate) fn contents(&self) -> Result<FrameContents, Error> {
        let whole = self.with_every_column(KeptRows::All)?;
        let whole = whole.as_ref().unwrap_or(&self.styled);
        let columns = own_columns(whole).chain(self.styled.computed().map(|(name, column)| (name as &str, column)));
        let columns = columns.map(|(name, column)| (name.to_owned(), summary(column, self.bounds())));
        Ok(FrameContents { columns: columns.collect(), bonds: whole.particles().bonds().len() })
    }

    /// The row, from 0, of the particle that a sphere of the model stands for, if there is such a sphere.
    pub fn row_of(&self, sphere: usize) -> Option<usize> {
        self.pick(ShapeIndex::Sphere(sphere), DVec3::ZERO).map(|picked| picked.particle)
    }

    /// The columns of the particle in a row, and those computed ones that the picture uses; none if the frame has no
    /// such row. It may read the row again.
    pub fn values(&self, index: usize) -> Result<Vec<(String, ParticleValue)>, Error> {
        let Some(&position) = self.styled.particles().positions.get(index) else { return Ok(Vec::new()) };
        let reread = self.with_every_column(KeptRows::One(index))?;
        let (whole, row) = match &reread {
            Some(one_row) if one_row.particles().positions.is_empty() => return Ok(Vec::new()),
            Some(one_row) => (one_row, 0),
            None => (&self.styled, index),
        };
        let is_read = |name: &str| !["type", "element"].contains(&name) && !AXES.contains(&name);
        let value = |(name, column): (&str, ColumnView<'_>), index| (name.to_owned(), value(column, index, position));
        let known = own_columns(&self.styled).filter(|(name, _)| !is_read(name)).map(|it| value(it, index));
        let read = own_columns(whole).filter(|(name, _)| is_read(name)).map(|it| value(it, row));
        // A file's secondary structure is a column only if it reaches some row that is read.
        let listed = own_columns(&self.styled).filter(|(name, _)| *name == SECONDARY_STRUCTURE);
        let listed = listed.filter(|(name, _)| whole.particles().column(name).is_none());
        let others = listed.chain(self.styled.computed().map(|(name, column)| (name as &str, column)));
        Ok(known.chain(read).chain(others.map(|it| value(it, index))).collect())
    }

    /// Reads every other frame in full. It fails at the first error, and returns a warning if the last is cut short.
    pub fn check_frames(&self) -> Result<Option<String>, Error> {
        self.frames().check(self.styled.options.frame as usize)
    }

    /// The number of particles in the first frame, and the box around their centres as they are stored.
    pub fn first_frame(&self) -> Result<(usize, Aabb), Error> {
        if self.styled.options.frame == 0 {
            return Ok((self.atoms(), self.styled.frame.stored_bounds));
        }
        let frame = self.frames().read(0, &ReadRequest::default())?;
        Ok((frame.particles.positions.len(), frame.bounds))
    }

    /// Reads these `rows` again with every column, unless the picture left none out.
    fn with_every_column(&self, rows: KeptRows) -> Result<Option<StyledFrame>, Error> {
        let bonds = rows == KeptRows::All && self.frames().file().is_some_and(|file| file.lists_bonds());
        if self.styled.particles().has_every_column() && (!bonds || self.styled.particles().bonds.is_some()) {
            return Ok(None);
        }
        let request = ReadRequest { rows, bonds, every_column: true, ..ReadRequest::default() };
        let frame = self.frames().read(self.styled.options.frame as usize, &request)?;
        Ok(Some(StyledFrame::new(Arc::new(frame), &self.styled.options, None)))
    }
}

/// The columns that are there with nothing computed.
fn own_columns(styled: &StyledFrame) -> impl Iterator<Item = (&str, ColumnView<'_>)> {
    let is_own = |name: &&str| !COMPUTED.contains(name) || styled.particles().columns.iter().any(|it| it.name == *name);
    styled.column_names().into_iter().filter(is_own).filter_map(|name| Some((name, styled.column("", name).ok()?)))
}

fn summary(column: ColumnView<'_>, bounds: Aabb) -> ColumnSummary {
    match column {
        ColumnView::Axis(axis) => ColumnSummary::Range(bounds.non_empty().map(|it| [it.min[axis], it.max[axis]])),
        ColumnView::Numbers(numbers) => ColumnSummary::Range(finite_range(numbers.par_iter().copied())),
        ColumnView::Labels { names, codes } => {
            let mut counts = vec![0; names.len()];
            codes.iter().for_each(|&code| counts[code as usize] += 1);
            let mut merged = indexmap::IndexMap::<String, usize>::new();
            names.iter().zip(counts).for_each(|(name, count)| *merged.entry(name.clone()).or_default() += count);
            ColumnSummary::Labels(merged.into_iter().collect())
        }
    }
}

fn value(column: ColumnView<'_>, index: usize, position: DVec3) -> ParticleValue {
    match column {
        ColumnView::Axis(axis) => ParticleValue::Number(position[axis]),
        ColumnView::Numbers(numbers) => ParticleValue::Number(numbers[index]),
        ColumnView::Labels { names, codes } => ParticleValue::Label(names[codes[index] as usize].clone()),
    }
}
