//! One frame of a particle file, as the file has it.

use std::collections::BTreeMap;

use glam::DVec3;
use rayon::prelude::*;

use super::cell::Cell;
use super::column::{Column, Labels};
use super::element::Element;
use super::species::Conclusion;

/// The particles at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Frame {
    pub positions: Vec<DVec3>,
    pub types: Labels,
    /// One for each type.
    pub elements: Vec<Option<Element>>,
    /// Why the types have those elements, or none.
    pub conclusion: Conclusion,
    /// The types, by index and in order, that are virtual sites: points of a force field that are no atoms.
    pub virtual_types: Vec<u32>,
    /// The types are beads of a coarse-grained model. They have no elements.
    pub has_beads: bool,
    /// Each particle's own colour in sRGB, as in a scanner's point cloud.
    pub colors: Option<Vec<[u8; 3]>>,
    /// Those of the file's columns that were asked for.
    pub columns: Vec<Column>,
    /// All that could be asked for.
    pub column_names: Vec<String>,
    pub cell: Option<Cell>,
    /// The format or the file says so. Other files may be in any unit.
    pub is_in_angstrom: bool,
    /// Where the format can list bonds, and they were asked for.
    pub bonds: Option<ListedBonds>,
    /// Facts about the whole frame, such as `timestep`. The keys are in lower case.
    pub attributes: BTreeMap<String, String>,
}

/// The bonds that a file lists.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct ListedBonds {
    /// Sorted, with the lesser particle first.
    pub pairs: Vec<[u32; 2]>,
    /// For each particle, whether it has no bonds but these.
    pub is_complete: Vec<bool>,
}

/// The least and greatest corners of the box around the points.
pub(super) fn bounds(points: &[DVec3]) -> [DVec3; 2] {
    let empty = [DVec3::INFINITY, DVec3::NEG_INFINITY];
    let union = |a: [DVec3; 2], b: [DVec3; 2]| [a[0].min(b[0]), a[1].max(b[1])];
    let of_chunk = |chunk: &[DVec3]| chunk.iter().fold(empty, |around, &point| union(around, [point; 2]));
    points.par_chunks(1 << 14).map(of_chunk).reduce(|| empty, union)
}
