//! A particle file as a scene shows it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::DVec3;
use rayon::prelude::*;

use super::frame::{Frame, bounds};
use super::read::{Trajectory, Want};
use super::spacing::spacing;
use crate::import::{LoadedModel, ModelShapes, Source, Swatch};
use crate::scene::{Color, Model, ParticleOptions, TypeOptions};
use crate::{Error, Scene};

/// The frame of a particle file that a model shows.
#[derive(Debug)]
pub struct Particles {
    trajectory: Arc<Mutex<Trajectory>>,
    revision: u64,
    frame: Arc<Frame>,
    model: Model,
}

impl Particles {
    /// Particles in the frame, hidden ones included.
    pub fn atoms(&self) -> usize {
        self.frame.positions.len()
    }

    /// The least and greatest corners of the box around their centres, in the file's axes.
    pub fn bounds(&self) -> [DVec3; 2] {
        bounds(&self.frame.positions)
    }

    /// Counts the file's whole frames. The first call reads to its end, and later ones only what was added.
    pub fn frame_count(&self) -> Result<usize, Error> {
        let mut trajectory = lock(&self.trajectory);
        trajectory.refresh()?;
        Ok(trajectory.count()?)
    }

    pub(in crate::import) fn dress(&self, scene: &mut Scene) {
        scene.camera.up = DVec3::Z;
        scene.sky.background = Some(Color::WHITE);
        scene.render.ao_samples = 2;
        scene.render.ao_distance = Some(6.0 * spacing(&self.frame.positions));
    }
}

fn lock(trajectory: &Mutex<Trajectory>) -> MutexGuard<'_, Trajectory> {
    trajectory.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Reads and draws `model`, taking from `old` whatever still holds.
pub(in crate::import) fn load(model: &Model, old: Option<&LoadedModel>) -> Result<LoadedModel, Error> {
    let old = old.and_then(|old| Some((old, old.particles().filter(|it| it.model.file == model.file)?)));
    let trajectory = match old {
        Some((_, particles)) => Arc::clone(&particles.trajectory),
        None => Arc::new(Mutex::new(Trajectory::open(&model.file)?)),
    };
    let revision = lock(&trajectory).refresh()?;
    let old = old.filter(|(_, particles)| particles.revision == revision);
    let frame = match old {
        Some((_, particles)) => Arc::clone(&particles.frame),
        None => Arc::new(lock(&trajectory).read(0, &Want::default())?),
    };
    let options = &model.particles;
    let shapes = match old {
        Some((old, particles)) if sizes(&frame, &particles.model.particles) == sizes(&frame, options) => {
            Arc::clone(&old.shapes)
        }
        _ => Arc::new(spheres(&frame, options)),
    };
    let color = |(name, element): (&String, &Option<super::element::Element>)| {
        let color = options.types.get(name).and_then(|it| it.color).or(element.map(|it| it.color()));
        Swatch { color: color.unwrap_or(Color::BLUE), material: None }
    };
    let swatches = frame.types.names.iter().zip(&frame.elements).map(color).collect();
    let particles = Particles { trajectory, revision, frame, model: model.clone() };
    Ok(LoadedModel { shapes, swatches, warnings: Vec::new(), source: Source::Particles(Arc::new(particles)) })
}

/// Each type's radius, or none if it is hidden.
fn sizes(frame: &Frame, options: &ParticleOptions) -> Vec<Option<f32>> {
    let plain = TypeOptions::default();
    let types = frame.types.names.iter().zip(&frame.elements);
    types
        .map(|(name, element)| {
            let own = options.types.get(name).unwrap_or(&plain);
            let radius = own.radius.or(options.radius).or(element.map(|it| it.radius()));
            (!own.hide).then(|| radius.unwrap_or_else(|| spacing(&frame.positions) / 2.0) as f32)
        })
        .collect()
}

fn spheres(frame: &Frame, options: &ParticleOptions) -> ModelShapes {
    let [low, high] = bounds(&frame.positions);
    let (origin, sizes) = (low.midpoint(high), sizes(frame, options));
    let particles = frame.positions.par_iter().zip(&frame.types.codes);
    let (spheres, sphere_swatches) = particles
        .filter_map(|(&center, &code)| Some(((center - origin).as_vec3().extend(sizes[code as usize]?), code)))
        .unzip();
    ModelShapes { origin, spheres, sphere_swatches, rods: Vec::new() }
}
