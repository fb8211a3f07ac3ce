//! A mesh file as a scene shows it: its points, lights and cameras follow the model's keys.

use std::sync::Arc;

use super::{Assets, LoadedModel, ModelData};
use crate::data::MeshModel;
use crate::error::{DataError, Invalid, check};
use crate::represent::ModelShapes;
use crate::scene::{Camera, Falloff, Light, LightKind, Model, Scene, limits};

/// Refuses the keys of particle files, but for `radius`, which sizes points.
pub(super) fn check_keys(model: &Model) -> Result<(), Invalid> {
    let stray = model.particle_keys().into_iter().find(|key| key != "radius");
    stray.map_or(Ok(()), |key| Err(Invalid::new(&key, "is for particle files, and this is a mesh; remove it")))
}

/// Takes over the shapes of `old` if they still hold.
pub(super) fn place(model: &Model, meshes: Arc<MeshModel>, old: Option<&LoadedModel>) -> Result<LoadedModel, Invalid> {
    let radius_of = |shapes: &ModelShapes| shapes.spheres.first().map(|sphere| sphere.w);
    let (given, own) = (model.particles.radius.map(|radius| radius as f32), radius_of(&meshes.shapes));
    check::require(given.is_none() || own.is_some(), "radius", "sizes points, and this file has none; use `scale`")?;
    let radius = given.or(own);
    let still_holds = |old: &&LoadedModel| {
        old.meshes().is_some_and(|old| Arc::ptr_eq(old, &meshes)) && radius_of(&old.shapes) == radius
    };
    let shapes = old.filter(still_holds).map(|old| Arc::clone(&old.shapes)).unwrap_or_else(|| {
        let mut shapes = meshes.shapes.clone();
        shapes.spheres.iter_mut().for_each(|sphere| sphere.w = radius.unwrap_or(sphere.w));
        Arc::new(shapes)
    });
    let warnings =
        meshes.warnings.iter().map(|text| DataError::new(model.source.label(), None, text).to_string()).collect();
    Ok(LoadedModel { shapes, swatches: meshes.swatches.clone(), warnings, source: ModelData::Meshes(meshes) })
}

impl Assets {
    /// Each mesh file of `scene`, with its index among the models.
    fn mesh_files<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = (usize, &'a Model, &'a MeshModel)> {
        let models = scene.models.iter().zip(&self.models).enumerate();
        models.filter_map(|(index, (model, loaded))| Some((index, model, &**loaded.meshes()?)))
    }

    /// The scene's listed lights, then those of its models. `lights = []` leaves none at all.
    pub fn lights(&self, scene: &Scene) -> Result<Vec<Light>, Invalid> {
        let mut lights = scene.lights.as_slice().to_vec();
        let is_dark = lights.is_empty() && !scene.lights.follow_camera();
        for (index, model, meshes) in self.mesh_files(scene).filter(|(_, model, _)| model.lights && !is_dark) {
            let blame = |key, reason| Invalid::new(key, reason).under(index).under("models");
            if lights.len() + meshes.lights.len() > limits::LIGHTS {
                let (count, most) = (meshes.lights.len(), limits::LIGHTS);
                let cure = format!("leave them out with `models.{index}.lights = false`");
                return Err(blame("file", format!("brings {count} lights, and a scene holds at most {most}; {cure}")));
            }
            for light in &meshes.lights {
                let unfit = |error| blame("scale", format!("does not suit the file's lights, whose {error}"));
                lights.push(place_light(light, model).map_err(unfit)?);
            }
        }
        Ok(lights)
    }

    /// The cameras of the scene's models, in the order in which `from_model` counts them.
    pub fn cameras<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = Camera> {
        self.mesh_files(scene)
            .flat_map(|(_, model, meshes)| meshes.cameras.iter().map(move |camera| place_camera(camera, model)))
    }

    /// The scene's camera, or the model's that it names.
    pub(crate) fn camera(&self, scene: &Scene) -> Result<Camera, Invalid> {
        let Camera { from_model, aperture, focus_distance, near, far, .. } = scene.camera;
        let Some(index) = from_model else { return Ok(scene.camera.clone()) };
        let camera = self.cameras(scene).nth(index as usize).ok_or_else(|| {
            let reason = match self.cameras(scene).count() {
                0 => "names a model's camera, but no model has one; remove it".to_owned(),
                count => format!("must be from 0 to {}, the models' last camera, not {index}", count - 1),
            };
            Invalid::new("from_model", reason).under("camera")
        })?;
        camera.validate().map_err(|error| Invalid::new("from_model", format!("names a camera whose {error}")))?;
        let camera = Camera { aperture, focus_distance, near: near.or(camera.near), far: far.or(camera.far), ..camera };
        camera.validate().map_err(|error| error.under("camera"))?;
        Ok(camera)
    }
}

/// A scaled model looks as it did, so distances to its lights are measured in the file's units.
fn place_light(light: &Light, model: &Model) -> Result<Light, Invalid> {
    use LightKind::{Directional, Point, Spot};
    let (scene_from_file, scale, mut kind) = (model.scene_from_file(), model.scale, light.kind());
    if let Point { position, radius, falloff } | Spot { position, radius, falloff, .. } = &mut kind {
        let [constant, linear, quadratic] = falloff.coefficients();
        let attenuation = Some([constant, linear / scale, quadratic / (scale * scale)]);
        *falloff = Falloff { attenuation, range: falloff.range.map(|range| range * scale) };
        (*position, *radius) = (scene_from_file.transform_point3(*position), *radius * scale);
    }
    if let Spot { direction, .. } | Directional { direction, .. } = &mut kind {
        *direction = scene_from_file.transform_vector3(*direction) / scale;
    }
    Light::new(kind, light.color(), light.intensity())
}

fn place_camera(camera: &Camera, model: &Model) -> Camera {
    let scene_from_file = model.scene_from_file();
    Camera {
        position: camera.position.map(|point| scene_from_file.transform_point3(point)),
        target: camera.target.map(|point| scene_from_file.transform_point3(point)),
        up: scene_from_file.transform_vector3(camera.up) / model.scale,
        ortho_height: camera.ortho_height.map(|height| height * model.scale),
        near: camera.near.map(|near| near * model.scale),
        far: camera.far.map(|far| far * model.scale).filter(|&far| far <= limits::MAGNITUDE),
        ..camera.clone()
    }
}
