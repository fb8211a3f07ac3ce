//! A scene's models and sky map, loaded, styled and cached.

mod files;
mod meshes;
mod particles;
mod textures;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use files::FileCache;
use indexmap::IndexMap;
pub use particles::{ColumnSummary, ParticleModel, ParticleValue};
pub(crate) use particles::{PickedAtom, ShapeIndex, StyledRepresentation};

pub use crate::analysis::Species;
use crate::data::{Image, MeshModel, SkyMap, TextureFile};
use crate::error::Error;
use crate::import::particles::{FrameFiles, ParticleInput};
use crate::io::pattern;
#[doc(hidden)]
pub use crate::represent::ModelShapes;
use crate::represent::{Swatch, SwatchedMeshes};
use crate::scene::{Format, Model, ModelSource, Scene, SkySource};

/// One of a scene's models, read and styled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoadedModel {
    /// What is drawn. It stays the same allocation while only colours and materials change.
    #[doc(hidden)]
    pub shapes: Arc<ModelShapes>,
    /// The looks that the shapes refer to.
    #[doc(hidden)]
    pub swatches: Vec<Swatch>,
    /// What the user should know of the file, though it can be drawn.
    pub warnings: Vec<String>,
    /// The meshes of its representations, if it is a model of particles that has any.
    pub(crate) swatched_meshes: Option<Arc<SwatchedMeshes>>,
    pub(crate) source: ModelData,
}

/// What a model's shapes were made from.
#[derive(Clone, Debug)]
pub(crate) enum ModelData {
    /// A frame of a simulation or structure file.
    Particles(Arc<ParticleModel>),
    /// Meshes, and the `radius` that the model gave their points.
    Meshes(Arc<MeshModel>, Option<f64>),
}

impl LoadedModel {
    /// The triangle meshes, if it is that kind of model.
    pub fn meshes(&self) -> Option<&Arc<MeshModel>> {
        if let ModelData::Meshes(meshes, _) = &self.source { Some(meshes) } else { None }
    }

    /// The meshes that are drawn: a mesh model's own, or the cartoons and surfaces of particles.
    pub fn drawn_meshes(&self) -> Option<&Arc<MeshModel>> {
        self.meshes().or(self.swatched_meshes.as_ref().map(|meshes| &meshes.model))
    }

    /// The particles behind the shapes, if it is that kind of model.
    pub fn particles(&self) -> Option<&ParticleModel> {
        if let ModelData::Particles(particles) = &self.source { Some(particles) } else { None }
    }
}

/// The loaded form of each of a scene's models, in the scene's order.
#[derive(Clone, Debug, Default)]
pub struct Assets {
    pub(crate) models: Vec<LoadedModel>,
    pub(crate) sky: Option<Arc<SkyMap>>,
    pub(crate) textures: IndexMap<TextureFile, Arc<Image>>,
    files: FileCache,
}

impl Assets {
    /// Reads every model of `scene`, its textures and its sky map.
    pub fn load(scene: &Scene) -> Result<Self, Error> {
        let mut assets = Self::default();
        assets.update(scene)?;
        Ok(assets)
    }

    /// Follows an edited scene or file, and redoes only the work that the edit touches. An error changes nothing.
    pub fn update(&mut self, scene: &Scene) -> Result<(), Error> {
        if self.files.storage != scene.storage {
            // The same path names another file there, so nothing can be kept.
            let mut other = Self { files: FileCache::new(&scene.storage), ..Self::default() };
            return other.update(scene).map(|()| *self = other);
        }
        let mut fresh = Self { files: FileCache::new(&scene.storage), ..Self::default() };
        for (index, model) in scene.models.iter().enumerate() {
            let loaded = self.load_model(scene, index, model, &mut fresh.files).map_err(|error| match error {
                Error::Invalid(invalid) => invalid.under(index).under("models").into(),
                other => other,
            });
            fresh.models.push(loaded?);
        }
        fresh.sky = scene.sky.map.as_ref().map(|source| self.load_sky(source, &mut fresh.files)).transpose()?;
        fresh.load_textures(scene, &self.files)?;
        // Found now, these faults are shown at their line of the scene file.
        fresh.lights(scene)?;
        fresh.camera(scene)?;
        *self = fresh;
        Ok(())
    }

    fn load_model(
        &self,
        scene: &Scene,
        index: usize,
        model: &Model,
        files: &mut FileCache,
    ) -> Result<LoadedModel, Error> {
        model.validate()?;
        let old = self.models.get(index);
        let meshes = match &model.source {
            ModelSource::Mesh(meshes) => {
                meshes::check_keys(model)?;
                Arc::clone(meshes)
            }
            ModelSource::Particles(source) => return particles::load_source(model, source, old),
            ModelSource::File(path) => {
                let input = files.input(&pattern::first(&scene.storage, path)?, &self.files)?;
                match model.stated_format().map_or_else(|| files.format(&input, &self.files), Ok)? {
                    Format::Mesh(format) if input.path() == path => {
                        meshes::check_keys(model)?;
                        files.mesh(&input, format, &scene.asset_root, model.variant.as_deref(), &self.files)?
                    }
                    format => {
                        meshes::check_variant(model, &[])?;
                        let frames = ParticleInput::new(path, input, format)?;
                        let topology =
                            model.topology.as_ref().map(|path| files.topology(path, &self.files)).transpose()?;
                        return particles::load_files(model, FrameFiles { frames, topology }, old);
                    }
                }
            }
        };
        Ok(meshes::load(model, meshes, old)?)
    }

    fn load_sky(&self, source: &SkySource, files: &mut FileCache) -> Result<Arc<SkyMap>, Error> {
        static STUDIO: OnceLock<Arc<SkyMap>> = OnceLock::new();
        match source {
            SkySource::File(path) => files.sky_map(path, &self.files),
            SkySource::Map(map) => Ok(Arc::clone(map)),
            SkySource::Studio => {
                // It is made outside the cell's lock: a rayon thread that held that could take a job that waits for it.
                let studio = STUDIO.get().cloned().unwrap_or_else(|| Arc::new(SkyMap::studio()));
                Ok(Arc::clone(STUDIO.get_or_init(|| studio)))
            }
        }
    }

    /// One for each of [`Scene::models`].
    pub fn models(&self) -> &[LoadedModel] {
        &self.models
    }

    /// The sky's map, if it has one.
    pub fn sky(&self) -> Option<&Arc<SkyMap>> {
        self.sky.as_ref()
    }

    /// The mesh files, the files that those name, textures and the sky map. Missing files that were looked for count too.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.paths()
    }

    /// What the user should know of the files, though they can be drawn.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.models.iter().flat_map(|model| &model.warnings).map(String::as_str)
    }
}
