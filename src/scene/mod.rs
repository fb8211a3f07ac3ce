//! What a user describes: camera, lights, materials, shapes and settings, in the file's own coordinates.

pub(crate) mod file;
pub(crate) mod format;
mod isosurface;
mod lights;
pub mod limits;
mod material_ref;
mod model;
mod model_source;
mod object;
mod particles;
mod representation;
mod settings;

use std::collections::BTreeMap;

pub use file::{Override, Preset};
pub(crate) use file::{PNG_KEYWORD, PngTexts, SourceText, StatedKeys, TextOrigin};
pub(crate) use format::{Format, MeshFormat, ParticleFormat};
pub use isosurface::Isosurface;
pub use lights::Lights;
pub use material_ref::MaterialRef;
pub use model::{AssetRoot, Model};
pub use model_source::ModelSource;
pub use object::{Object, Pattern, PatternKind, Shape};
pub use particles::{
    ColorMap, ElementRadii, Filter, Legend, LegendPlace, Outline, ParticleOptions, ParticleStyle, ScaleBar, Slice,
    Switch, TypeOptions,
};
use rayon::prelude::*;
pub use representation::RepresentationOptions;
pub(crate) use representation::ShowEntry;
pub use settings::{Integrator, RenderSettings, Sky, SkySource, Tonemap};

pub use crate::data::{AreaShape, Camera, Falloff, Light, LightKind, Material, MaterialKind};
use crate::error::Invalid;
use crate::io::SharedStorage;

/// Objects that one thread checks or writes at a time.
pub(crate) const BATCH: usize = 1 << 12;

/// Everything that decides a picture. It is cheap to clone, because files are only named here and data in memory is shared.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    /// Asks for a bare data file's camera, sky and settings, wherever the scene states none. Opening the scene writes
    /// them out, and clears this.
    pub auto: bool,
    /// Asks for a plane just below everything else. Opening the scene adds it to the objects, or moves the one there.
    pub floor: bool,
    /// Where the picture is taken from.
    pub camera: Camera,
    /// Size, quality and exposure.
    pub render: RenderSettings,
    /// What a ray sees when it hits nothing.
    pub sky: Sky,
    /// The lights.
    pub lights: Lights,
    /// Materials that objects refer to by name. These hide presets of the same name.
    pub materials: BTreeMap<String, Material>,
    /// Shapes, in file order. Where two surfaces coincide, the earlier one wins.
    pub objects: Vec<Object>,
    /// Particles and meshes to draw.
    pub models: Vec<Model>,
    /// Where the files that models name may lie. It is the user's choice, so no scene file holds it.
    pub asset_root: AssetRoot,
    /// Where the scene's files are read from, by default the disk. No scene file holds this either.
    pub storage: SharedStorage,
}

impl Scene {
    /// Adds a shape and returns its index in [`Scene::objects`].
    pub fn add(&mut self, shape: Shape, material: impl Into<MaterialRef>) -> usize {
        self.objects.push(Object { shape, material: Some(material.into()), name: None });
        self.objects.len() - 1
    }

    /// Changes the integrator as its key in a scene file does: `max_depth` and the sky's `light`, where they are at
    /// their defaults, take the new integrator's.
    pub fn set_integrator(&mut self, integrator: Integrator) {
        let earlier = std::mem::replace(&mut self.render.integrator, integrator);
        if self.render.max_depth == RenderSettings::of_integrator(earlier).max_depth {
            self.render.max_depth = RenderSettings::of_integrator(integrator).max_depth;
        }
        if self.sky.light == self.sky.default_light(earlier) {
            self.sky.light = self.sky.default_light(integrator);
        }
    }

    /// Lists `lights`. Where none were listed, they take the place of the rig or of the models' own.
    pub fn pin_lights(&mut self, lights: Lights) {
        let earlier = std::mem::replace(&mut self.lights, lights);
        let may_have_lights = |model: &&mut Model| {
            let format = model.stated_format().or_else(|| model.source.path().and_then(Format::from_path));
            earlier.follow_camera() && format.is_none_or(|format| format == Format::Mesh(MeshFormat::Gltf))
        };
        self.models.iter_mut().filter(may_have_lights).for_each(|model| model.lights = false);
    }

    /// Looks a reference up among the scene's materials, then among the presets.
    pub fn material(&self, reference: &MaterialRef) -> Result<Material, Invalid> {
        match reference {
            MaterialRef::Inline(material) => Ok(*material),
            MaterialRef::Named(name) => {
                let found = self.materials.get(name).copied().or_else(|| Material::preset(name));
                found.ok_or_else(|| {
                    let known = self.materials.keys().map(String::as_str).chain(Material::PRESETS);
                    Invalid::unknown_name("material", "material", name, known)
                })
            }
        }
    }

    /// Checks every value. Rendering does this too.
    pub fn validate(&self) -> Result<(), Invalid> {
        self.camera.validate().map_err(|error| error.under("camera"))?;
        self.render.validate().map_err(|error| error.under("render"))?;
        self.sky.validate().map_err(|error| error.under("sky"))?;
        for (name, material) in &self.materials {
            material.validate().map_err(|error| error.under(name).under("materials"))?;
        }
        self.validate_objects(&self.objects)?;
        for (index, model) in self.models.iter().enumerate() {
            let checked = model.validate().and_then(|()| self.validate_materials_of(model));
            checked.map_err(|error| error.under(index).under("models"))?;
        }
        Ok(())
    }

    fn validate_materials_of(&self, model: &Model) -> Result<(), Invalid> {
        self.validate_material(model.material.as_ref())?;
        for (name, own) in &model.particles.types {
            self.validate_material(own.material.as_ref()).map_err(|error| error.under(name).under("types"))?;
        }
        for (index, own) in model.particles.show.iter().enumerate() {
            self.validate_material(own.material.as_ref()).map_err(|error| error.under(index).under("show"))?;
        }
        for (index, own) in model.particles.isosurfaces.iter().flatten().enumerate() {
            self.validate_material(own.material.as_ref()).map_err(|error| error.under(index).under("isosurfaces"))?;
        }
        Ok(())
    }

    fn validate_objects(&self, objects: &[Object]) -> Result<(), Invalid> {
        let fault = |(place, object): (usize, &Object)| {
            let error =
                object.shape.validate().and_then(|()| self.validate_material(object.material.as_ref())).err()?;
            let table = object.shape.table();
            Some(error.under(Object::count_in(table, &objects[..place])).under(table))
        };
        let in_batch = |(batch, objects): (usize, &[Object])| (batch * BATCH..).zip(objects).find_map(fault);
        objects.par_chunks(BATCH).enumerate().find_map_first(in_batch).map_or(Ok(()), Err)
    }

    /// A copy of all but the objects, of which there may be very many.
    #[cfg(feature = "viewer")]
    pub(crate) fn without_objects(&self) -> Self {
        Self {
            auto: self.auto,
            floor: self.floor,
            camera: self.camera.clone(),
            render: self.render.clone(),
            sky: self.sky.clone(),
            lights: self.lights.clone(),
            materials: self.materials.clone(),
            objects: Vec::new(),
            models: self.models.clone(),
            asset_root: self.asset_root.clone(),
            storage: self.storage.clone(),
        }
    }

    fn validate_material(&self, reference: Option<&MaterialRef>) -> Result<(), Invalid> {
        match reference {
            Some(MaterialRef::Inline(material)) => material.validate().map_err(|error| error.under("material")),
            Some(named) => self.material(named).map(drop),
            None => Ok(()),
        }
    }
}
