//! A model of particles: the frame that it shows, loaded, styled and cached.

mod frames;
mod inspect;
mod load;
mod placement;
mod representations;

use std::sync::{Arc, Mutex, MutexGuard};

use frames::ModelFrames;
pub use inspect::{ColumnSummary, ParticleValue};
pub(super) use load::{load_files, load_source};
pub(crate) use representations::{PickedAtom, ShapeIndex, StyledRepresentation};

use crate::analysis::bonds::BondRule;
use crate::data::{Cell, Grid};
use crate::error::Error;
use crate::import::particles::Revision;
use crate::math::{Aabb, Color};
use crate::represent::atoms::{StyledFrame, label};
use crate::represent::surface::isosurface::DrawnIsosurface;
use crate::represent::{ColorKey, Composite};

/// The frame of particles that a model shows. No other frame is loaded.
#[derive(Debug)]
pub struct ParticleModel {
    /// Shared with the model's earlier and later states, so that a file's index of frames is built once.
    frames: Arc<Mutex<ModelFrames>>,
    revision: Option<Revision>,
    /// The frame with the model's own options.
    pub(crate) styled: StyledFrame,
    /// There is at least one. They are the first components of `composite`.
    pub(crate) representations: Vec<StyledRepresentation>,
    /// They are the other components.
    pub(crate) isosurfaces: Vec<DrawnIsosurface>,
    pub(crate) composite: Composite,
}

impl ParticleModel {
    /// Particles in the frame, hidden ones included.
    pub fn atoms(&self) -> usize {
        self.styled.particles().positions.len()
    }

    /// The box around their centres, in the data's own axes.
    pub fn bounds(&self) -> Aabb {
        self.styled.frame.bounds
    }

    /// The frame's volumes.
    pub fn grids(&self) -> &[Grid] {
        self.styled.particles().grids()
    }

    /// The frame's cell, with the model's `periodic` applied.
    pub fn cell(&self) -> Option<Cell> {
        self.styled.cell
    }

    /// The name of the format that the file was read as, if the particles are from a file.
    pub fn format(&self) -> Option<&'static str> {
        self.frames().format().map(|format| format.name())
    }

    /// Counts the whole frames. The first call reads a file to its end, and later ones only what was added.
    pub fn frame_count(&self) -> Result<usize, Error> {
        let mut frames = self.frames();
        frames.refresh()?;
        frames.count_up_to(usize::MAX)
    }

    /// Like [`ParticleModel::frame_count`], but it reads no further than to frame `most`, and counts no more.
    pub(crate) fn frame_count_up_to(&self, most: u32) -> Result<u32, Error> {
        Ok(self.frames().count_up_to(most.min(i32::MAX as u32) as usize)? as u32)
    }

    /// Says which frame is shown, if there are others. Of a long file, little more is read.
    pub(crate) fn frame_remark(&self) -> Result<Option<String>, Error> {
        let mut frames = self.frames();
        let frame = self.styled.options.frame;
        let among = match frames.count_if_known()? {
            Some(..=1) => return Ok(None),
            Some(count) => count.to_string(),
            None => "several".to_owned(),
        };
        Ok(Some(frames.remark(format!("drawing frame {frame} of {among}, counted from 0"))))
    }

    /// Whether the file has changed since this frame was read, other than by growing.
    pub(crate) fn is_rewritten(&self) -> Result<bool, Error> {
        let mut frames = self.frames();
        frames.refresh()?;
        Ok(frames.file().zip(self.revision).is_some_and(|(file, revision)| file.is_rewritten_since(revision)))
    }

    /// The frame's types, as `types` names them.
    pub fn type_names(&self) -> &[String] {
        &self.styled.frame.types.names
    }

    /// Every name that `color_by`, `radius_by` and filters take. Nothing is read or computed.
    pub fn column_names(&self) -> Vec<&str> {
        self.styled.column_names()
    }

    /// The values at the ends of the first representation's colour map, if a column of numbers gives its colours.
    pub fn color_range(&self) -> Option<[f64; 2]> {
        if let ColorKey::Scale(_, range) = self.representations[0].color_key() { Some(range) } else { None }
    }

    /// The labels or types that give the first representation its colours: those shown, and those in `color_labels`.
    pub fn color_labels(&self) -> Vec<(String, Color)> {
        if let ColorKey::Labels(labels) = self.representations[0].color_key() { labels } else { Vec::new() }
    }

    /// The mean radius of the first representation's atoms, in the file's units.
    pub fn typical_radius(&self) -> f64 {
        self.representations[0].built.typical_radius
    }

    /// The model's `label`, with the frame's facts filled in.
    pub fn label(&self) -> Option<String> {
        label::fill(&self.styled, &mut Vec::new())
    }

    /// The one distance within which particles are bonded, unless that depends on their elements.
    pub fn cutoff(&self) -> Option<f64> {
        let mut real = self.styled.bond_rules().into_iter().filter(|&rule| rule != BondRule::Virtual);
        let first = real.next()?;
        real.all(|rule| rule == first).then(|| first.cutoff())
    }

    /// A cutoff that takes in the nearest neighbours of most particles.
    #[cfg(feature = "viewer")]
    pub(crate) fn cutoff_by_spacing(&self) -> f64 {
        self.styled.cutoff_by_spacing()
    }

    /// Whether it shows nothing, the cell's edges apart.
    pub(crate) fn is_blank(&self) -> bool {
        self.composite.meshes.is_none() && self.representations.iter().all(|it| it.shown_count() == 0)
    }

    fn frames(&self) -> MutexGuard<'_, ModelFrames> {
        frames::lock(&self.frames)
    }
}
