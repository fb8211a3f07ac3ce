//! Sequences: a trajectory's frames, a turn around the scene, or both.
//!
//! ```
//! use raylume::scene::{Preset, Source};
//! use raylume::sequence::{Motion, Sequence};
//!
//! let opened = Source::Preset(Preset::default()).open(&[])?;
//! let motion = Motion { turntable: Some(36.try_into()?), ..Motion::default() };
//! let mut sequence = Sequence::new(opened.scene, opened.assets, motion, u32::MAX)?;
//! assert_eq!(sequence.frame_count(), 36);
//! let start = sequence.frame(0)?;
//! let opposite = sequence.frame(18)?;
//! assert!(opposite.packed.shares_geometry_with(&start.packed));
//! assert!(opposite.packed.view().right.dot(start.packed.view().right) < -0.999);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod extremes;
mod fit;
mod sources;

use std::f64::consts::TAU;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use glam::DQuat;

use crate::assets::Assets;
use crate::error::Error;
use crate::pack::PackedScene;
use crate::scene::{ModelSource, Scene, SkySource};

/// What changes from frame to frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Motion {
    /// Each particle file shows its frame of that number, or its last if it has fewer.
    pub trajectory: bool,
    /// The camera circles its target once in this many frames, about the scene's up.
    pub turntable: Option<NonZeroU32>,
}

/// The frames of a video. Each depends on its number alone, so any of them can be made anywhere and in any order.
#[derive(Debug)]
pub struct Sequence {
    scene: Scene,
    assets: Assets,
    turntable: Option<NonZeroU32>,
    /// Each model's number of frames, as far as they were counted; 1 for a model that stands still.
    lengths: Vec<u32>,
    is_fitted: bool,
    /// Whether fitting read every frame.
    is_surveyed: bool,
    packed: Option<PackedScene>,
}

/// One frame, ready to render.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SequenceFrame {
    /// The scene that gives this frame as a still.
    pub scene: Scene,
    /// The scene, packed.
    pub packed: PackedScene,
    /// What the user should know of its data.
    pub warnings: Vec<String>,
    /// Reading the data, and for the first frame fitting the sequence.
    pub load_time: Duration,
    /// Packing.
    pub pack_time: Duration,
}

impl Sequence {
    /// Counts the frames, but no more than `most`, so that a part of a long file costs only its share.
    pub fn new(scene: Scene, assets: Assets, motion: Motion, most: u32) -> Result<Self, Error> {
        let playing = assets.models.iter().map(|model| model.particles().filter(|_| motion.trajectory));
        // At least two frames must be counted to tell a trajectory from a still.
        let lengths = playing.map(|particles| particles.map_or(Ok(1), |it| it.frame_count_up_to(most.max(2))));
        let lengths = lengths.collect::<Result<_, _>>()?;
        Ok(Self {
            scene,
            assets,
            turntable: motion.turntable,
            lengths,
            is_fitted: false,
            is_surveyed: false,
            packed: None,
        })
    }

    /// The length of the longest trajectory as far as it was counted, or with none, that of one turn.
    pub fn frame_count(&self) -> u32 {
        let longest = self.lengths.iter().copied().max().filter(|&length| length > 1);
        longest.or(self.turntable.map(u32::from)).unwrap_or(1)
    }

    /// The scene with every automatic choice fixed, and fitted to all the frames.
    ///
    /// The first call reads the whole trajectory, unless the scene has a camera position, and its ranges or
    /// its legend's labels, already.
    pub fn fitted(&mut self) -> Result<&Scene, Error> {
        if !self.is_fitted {
            let fit =
                self.reading(|this| fit::fit(&this.scene, &mut this.assets, &this.lengths, this.turntable.is_some()))?;
            self.scene = fit.scene;
            self.is_surveyed = fit.is_surveyed;
            self.is_fitted = true;
        }
        Ok(&self.scene)
    }

    /// The trajectories whose every frame the fit depends on. This also counts their frames to the end.
    pub(crate) fn surveyed_sources(&mut self) -> Result<Vec<ModelSource>, Error> {
        self.fitted()?;
        let mut surveyed = Vec::new();
        for ((model, loaded), length) in self.scene.models.iter().zip(&self.assets.models).zip(&mut self.lengths) {
            if let Some(particles) = loaded.particles().filter(|_| self.is_surveyed && *length > 1) {
                *length = particles.frame_count_up_to(u32::MAX)?;
                surveyed.push(model.source.clone());
            }
        }
        Ok(surveyed)
    }

    /// Runs `read`, and fails if a file is then no longer the one that the sequence began with.
    fn reading<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        let before = self.assets.clone();
        let outcome = read(self);
        // If the file was rewritten, that is the cause of any other error, and so is reported in its place.
        sources::require_unchanged(&self.scene, &before, &self.assets).inspect_err(|_| self.assets = before.clone())?;
        outcome
    }

    /// The scene that gives a frame as a still.
    pub(crate) fn scene(&mut self, number: u32) -> Result<Scene, Error> {
        let mut scene = self.fitted()?.clone();
        show_frame(&mut scene, &self.lengths, number);
        if let Some((steps, eye)) = self.turntable.zip(scene.camera.position) {
            let target = scene.camera.target.unwrap_or_default();
            let share = f64::from(number % steps) / f64::from(steps.get());
            scene.camera.position = Some(eye + (turn(&scene, share) * (eye - target) - (eye - target)));
            // The studio lights the front, and would leave the back of a model dark.
            if scene.sky.map == Some(SkySource::Studio) {
                scene.sky.rotation += share * 360.0;
            }
        }
        Ok(scene)
    }

    /// Reads a frame's data into [`Sequence::assets`], and returns its scene.
    pub(crate) fn load(&mut self, number: u32) -> Result<Scene, Error> {
        let scene = self.scene(number)?;
        self.reading(|this| this.assets.update(&scene))?;
        Ok(scene)
    }

    /// The data of the frame that was read last.
    pub(crate) fn assets(&self) -> &Assets {
        &self.assets
    }

    /// Reads and packs a frame. Whatever it has in common with the previous one is reused.
    ///
    /// It fails if a file has changed since the sequence began, other than by growing.
    pub fn frame(&mut self, number: u32) -> Result<SequenceFrame, Error> {
        let start = Instant::now();
        let scene = self.load(number)?;
        let load_time = start.elapsed();
        let packed = match self.packed.take() {
            Some(mut packed) => packed.update(&scene, &self.assets).map(|()| packed),
            None => PackedScene::new(&scene, &self.assets),
        };
        let packed = self.packed.insert(packed?).clone();
        let warnings = self.assets.warnings().map(String::from).collect();
        Ok(SequenceFrame { scene, packed, warnings, load_time, pack_time: start.elapsed() - load_time })
    }
}

fn show_frame(scene: &mut Scene, lengths: &[u32], number: u32) {
    for (model, length) in scene.models.iter_mut().zip(lengths).filter(|(_, length)| **length > 1) {
        model.particles.frame = number.min(length - 1) as i32;
    }
}

/// A `share` of a full turn about the scene's up, counter-clockwise as seen from above.
fn turn(scene: &Scene, share: f64) -> DQuat {
    DQuat::from_axis_angle(scene.camera.up.normalize(), share * TAU)
}
