//! What a scene or a data file holds.

mod particles;
mod text;

use particles::ParticleSummary;
use serde::{Serialize, Serializer};

use super::Opened;
use crate::assets::LoadedModel;
use crate::error::Error;
use crate::math::Aabb;
use crate::scene::{Model, Shape};

/// What a scene or a data file holds. It prints as `raylume info` does, and serialises to that command's JSON.
///
/// Both also describe the particles: their types, columns and cell. A program reads those from
/// [`ParticleModel`](crate::assets::ParticleModel).
///
/// ```
/// use raylume::job::Summary;
/// use raylume::scene::Source;
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("water.xyz");
/// std::fs::write(&path, "3\n\nO 0 0 0\nH 0.76 0.59 0\nH -0.76 0.59 0\n")?;
/// let summary = Summary::of(&Source::File(path).open(&[])?)?;
/// assert_eq!((summary.atoms, summary.frames), (3, 1));
/// assert_eq!(serde_json::to_value(&summary)?["format"], "xyz");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The scene's own spheres, and those that its models show.
    pub spheres: usize,
    /// The scene's boxes.
    pub boxes: usize,
    /// The scene's own cylinders, and the bonds and lines that its models show.
    pub cylinders: usize,
    /// The scene's planes.
    pub planes: usize,
    /// The scene's own triangles, and those of every instance of its meshes, cartoons and surfaces.
    pub triangles: usize,
    /// The particles in each model's first frame.
    pub atoms: usize,
    /// The length of the longest trajectory, or 1.
    pub frames: usize,
    /// The lights that the scene and its models list.
    pub lights: usize,
    /// The cameras in its models.
    pub cameras: usize,
    /// The names of its glTF files' sets of materials.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub variants: Vec<String>,
    /// The box around all finite shapes, vertices and particle centres, if there are any.
    #[serde(serialize_with = "two_corners")]
    pub bounds: Option<Aabb>,
    /// Each of the scene's models. Only the first one with particles is serialised, as keys beside the others.
    #[serde(flatten, serialize_with = "first_particles")]
    models: Vec<ModelSummary>,
    /// What reading all the frames has shown, beyond [`Opened::warnings`].
    #[serde(skip)]
    pub warnings: Vec<String>,
}

/// One of a scene's models.
#[derive(Clone, Debug, PartialEq)]
struct ModelSummary {
    /// Its path, or a few words for data in memory.
    source: String,
    /// The frame that it shows, if it holds particles.
    particles: Option<ParticleSummary>,
}

fn two_corners<S: Serializer>(bounds: &Option<Aabb>, serializer: S) -> Result<S::Ok, S::Error> {
    bounds.map(|bounds| [bounds.min.to_array(), bounds.max.to_array()]).serialize(serializer)
}

fn first_particles<S: Serializer>(models: &[ModelSummary], serializer: S) -> Result<S::Ok, S::Error> {
    models.iter().find_map(|model| model.particles.as_ref()).serialize(serializer)
}

impl Summary {
    /// Sums a scene up. It reads each trajectory to its end, and fails if a frame is broken.
    pub fn of(opened: &Opened) -> Result<Self, Error> {
        let Opened { scene, assets, .. } = opened;
        let lights = assets.lights(scene)?.len();
        let cameras = assets.cameras(scene).count();
        let mut summary = Self { frames: 1, lights, cameras, ..Self::default() };
        // The ground of an automatic scene is no part of the data.
        if !opened.is_automatic {
            scene.objects.iter().for_each(|object| summary.add_shape(&object.shape));
        }
        for (model, loaded) in scene.models.iter().zip(&assets.models) {
            summary.add_model(model, loaded)?;
        }
        Ok(summary)
    }

    fn add_shape(&mut self, shape: &Shape) {
        let count = match shape {
            Shape::Sphere { .. } => &mut self.spheres,
            Shape::Box { .. } => &mut self.boxes,
            Shape::Cylinder { .. } => &mut self.cylinders,
            Shape::Plane { .. } => &mut self.planes,
            Shape::Triangle { .. } => &mut self.triangles,
        };
        *count += 1;
        shape.bounds().into_iter().for_each(|bounds| self.include(bounds));
    }

    fn add_model(&mut self, model: &Model, loaded: &LoadedModel) -> Result<(), Error> {
        self.spheres += loaded.shapes.spheres.len();
        self.cylinders += loaded.shapes.rods.len();
        self.triangles += loaded.drawn_meshes().map_or(0, |meshes| meshes.triangle_count() as usize);
        if let Some(meshes) = loaded.meshes() {
            self.include(meshes.bounds.transformed(model.scene_from_file()));
            self.variants.extend_from_slice(meshes.variants());
        }
        if let Some(particles) = loaded.particles() {
            self.warnings.extend(particles.check_frames()?.filter(|warning| !loaded.warnings.contains(warning)));
            let (atoms, bounds) = particles.first_frame()?;
            self.atoms += atoms;
            self.frames = self.frames.max(particles.frame_count()?);
            if atoms > 0 {
                self.include(bounds.transformed(model.scene_from_file()));
            }
        }
        let particles = loaded.particles().map(ParticleSummary::of).transpose()?;
        self.models.push(ModelSummary { source: model.source.to_string(), particles });
        Ok(())
    }

    fn include(&mut self, bounds: Aabb) {
        self.bounds = Some(self.bounds.map_or(bounds, |earlier| earlier.union(bounds)));
    }
}
