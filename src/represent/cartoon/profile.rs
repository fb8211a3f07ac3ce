//! How a ribbon's cross-section changes along it.

use std::ops::Range;

use arrayvec::ArrayVec;
use glam::Vec2;

use super::sweep::Section;
use super::{Form, Node, path};

/// In ångström.
const HELIX: Section = Section { half_size: Vec2::new(1.2, 0.27), corner: Vec2::new(0.6, 0.27) };
const STRAND: Section = Section { half_size: Vec2::new(1.1, 0.26), corner: Vec2::splat(0.14) };
const ARROWHEAD: Section = Section { half_size: Vec2::new(1.9, 0.26), ..STRAND };
const NUCLEIC: Section = Section { half_size: Vec2::new(1.15, 0.55), corner: Vec2::new(0.9, 0.55) };
/// The residues over which a helix and a strand widen from a loop.
const HELIX_TAPER: f32 = 1.2;
const STRAND_TAPER: f32 = 0.6;

pub struct Profiles<'a> {
    nodes: &'a [Node],
    runs: Vec<Range<usize>>,
    steps: usize,
    coil: Section,
}

impl<'a> Profiles<'a> {
    /// `radius` is a loop's.
    pub fn new(nodes: &'a [Node], steps: usize, radius: f32) -> Self {
        Self { nodes, runs: path::runs(nodes), steps, coil: Section::circle(radius) }
    }

    /// The cross-section at a step. The back of an arrowhead has four, since a section that repeats makes a crease.
    pub fn at(&self, step: usize) -> ArrayVec<Section, 4> {
        let steps = self.steps;
        let node = (step + steps / 2) / steps;
        let run = &self.runs[node];
        // In residues, from the run's ends. Where the chain ends too, nothing tapers.
        let along = step as f32 / steps as f32 + 0.5;
        let from_start = if run.start == 0 { f32::MAX } else { along - run.start as f32 };
        let to_end = if run.end == self.nodes.len() { f32::MAX } else { run.end as f32 - along };
        let widened = |full: Section, share: f32| {
            let share = share.clamp(0.0, 1.0);
            self.coil.lerp(full, share * share * (3.0 - 2.0 * share))
        };
        let section = match self.nodes[node].form {
            Form::Coil => self.coil,
            Form::Nucleic => NUCLEIC,
            Form::Helix => widened(HELIX, from_start.min(to_end) / HELIX_TAPER),
            Form::Strand => {
                let tip = ((run.end - 1) * steps + steps / 4).min((self.nodes.len() - 1) * steps);
                let shaft = widened(STRAND, from_start / STRAND_TAPER);
                match (step + steps).checked_sub(tip) {
                    None => shaft,
                    Some(0) => return [shaft, shaft, ARROWHEAD, ARROWHEAD].into(),
                    Some(past) => ARROWHEAD.lerp(self.coil, (past as f32 / steps as f32).min(1.0)),
                }
            }
        };
        ArrayVec::from_iter([section])
    }
}
