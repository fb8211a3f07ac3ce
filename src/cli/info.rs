//! `raylume info`.

use glam::{BVec3, DVec3};
use serde::Serialize;

use super::args::SceneArgs;
use super::particle_info::ParticleInfo;
use super::{Outcome, console};
use crate::assets::LoadedModel;
use crate::error::Error;
use crate::job::Opened;
use crate::scene::{Model, Shape};

#[derive(clap::Args)]
#[command(group = SceneArgs::required())]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Info {
    spheres: usize,
    boxes: usize,
    cylinders: usize,
    planes: usize,
    triangles: usize,
    atoms: usize,
    frames: usize,
    lights: usize,
    cameras: usize,
    /// None if nothing is finite.
    bounds: Option<[[f64; 3]; 2]>,
    /// Of the first particle file.
    #[serde(flatten)]
    particles: Option<ParticleInfo>,
    /// Further facts about the models, as a label and a value.
    #[serde(skip)]
    details: Vec<(String, String)>,
}

pub fn run(args: &Args) -> Outcome {
    let Opened { scene, assets, text } = args.scene.open()?;
    let (lights, cameras) = (assets.lights(&scene).map_err(Error::from)?.len(), assets.cameras(&scene).count());
    let mut info = Info { frames: 1, lights, cameras, ..Info::default() };
    // The ground under a bare model is not in its file.
    scene.objects.iter().filter(|_| text.is_some()).for_each(|object| info.add_shape(&object.shape));
    for (model, loaded) in scene.models.iter().zip(&assets.models) {
        info.add_model(model, loaded)?;
    }
    if args.json { console::print_json(&info) } else { info.print() }
}

impl Info {
    fn add_shape(&mut self, shape: &Shape) {
        *match shape {
            Shape::Sphere { .. } => &mut self.spheres,
            Shape::Box { .. } => &mut self.boxes,
            Shape::Cylinder { .. } => &mut self.cylinders,
            Shape::Plane { .. } => &mut self.planes,
            Shape::Triangle { .. } => &mut self.triangles,
        } += 1;
        shape.bounds().into_iter().flat_map(|bounds| [bounds.min, bounds.max]).for_each(|corner| self.include(corner));
    }

    fn add_model(&mut self, model: &Model, loaded: &LoadedModel) -> Outcome {
        self.details.push(("model".to_owned(), model.source.to_string()));
        self.spheres += loaded.shapes.spheres.len();
        self.cylinders += loaded.shapes.rods.len();
        if let Some(meshes) = loaded.meshes() {
            self.triangles += meshes.triangle_count() as usize;
            self.include_box(model, meshes.bounds);
        }
        if let Some(particles) = loaded.particles() {
            let cut_short = particles.check_frames()?.filter(|warning| !loaded.warnings.contains(warning));
            cut_short.into_iter().for_each(console::warn);
            let (atoms, bounds) = particles.first_frame()?;
            self.atoms += atoms;
            self.frames = self.frames.max(particles.frame_count()?);
            if atoms > 0 {
                self.include_box(model, [bounds.min, bounds.max]);
            }
            let info = ParticleInfo::new(particles)?;
            self.details.extend(info.rows());
            self.particles.get_or_insert(info);
        }
        Ok(())
    }

    /// Takes in a box that is given in the axes of a model's file.
    fn include_box(&mut self, model: &Model, [low, high]: [DVec3; 2]) {
        for corner in 0..8 {
            let side = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            self.include(model.scene_from_file().transform_point3(DVec3::select(side, high, low)));
        }
    }

    fn include(&mut self, point: DVec3) {
        let [low, high] = self.bounds.map_or([point; 2], |corners| corners.map(DVec3::from));
        self.bounds = Some([low.min(point).to_array(), high.max(point).to_array()]);
    }

    fn print(&self) -> Outcome {
        let row = |label: &str, value: &dyn std::fmt::Display| console::print(format_args!("{label:10} {value}"));
        let counts = [
            ("spheres", self.spheres),
            ("boxes", self.boxes),
            ("cylinders", self.cylinders),
            ("planes", self.planes),
            ("triangles", self.triangles),
            ("atoms", self.atoms),
        ];
        counts.iter().filter(|(_, count)| *count > 0).try_for_each(|(label, count)| row(label, count))?;
        row("frames", &self.frames)?;
        row("lights", &self.lights)?;
        if self.cameras > 0 {
            row("cameras", &self.cameras)?;
        }
        if let Some([low, high]) = self.bounds.map(|corners| corners.map(|corner| corner.map(|value| value as f32))) {
            row("bounds", &format_args!("{low:?} to {high:?}"))?;
        }
        self.details.iter().try_for_each(|(label, value)| row(label, value))
    }
}
