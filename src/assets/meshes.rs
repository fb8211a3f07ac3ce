//! A mesh model as a scene shows it: its points, lights and cameras follow the model's keys.

use std::sync::Arc;

use super::{Assets, LoadedModel, ModelData};
use crate::data::MeshModel;
use crate::error::{DataError, Invalid, check};
use crate::represent::points_and_lines;
use crate::scene::{Camera, Falloff, Light, LightKind, Model, Scene, limits};

/// Refuses the keys of particles, but for `radius`, which sizes points.
pub(super) fn check_keys(model: &Model) -> Result<(), Invalid> {
    let stray = model.particle_keys().into_iter().find(|key| key != "radius");
    stray.map_or(Ok(()), |key| Err(Invalid::new(&key, "is for particle files, and this is a mesh; remove it")))
}

/// Refuses a `variant` that is not among the file's.
pub(super) fn check_variant(model: &Model, variants: &[String]) -> Result<(), Invalid> {
    let Some(name) = model.variant.as_ref().filter(|name| !variants.contains(name)) else { return Ok(()) };
    check::require(!variants.is_empty(), "variant", "names a set of materials, and this file has none; remove it")?;
    Err(Invalid::unknown_name("variant", "variant", name, variants.iter().map(String::as_str)))
}

/// Styles `meshes` by the model's keys. It shares the shapes of `old` if they are the same.
pub(super) fn load(model: &Model, meshes: Arc<MeshModel>, old: Option<&LoadedModel>) -> Result<LoadedModel, Invalid> {
    check_variant(model, &meshes.variants)?;
    let point_radius = model.particles.radius;
    let has_use = point_radius.is_none() || meshes.point_count() > 0;
    check::require(has_use, "radius", "sizes points, and this file has none; use `scale`")?;
    let is_unchanged = |old: &&LoadedModel| matches!(&old.source, ModelData::Meshes(old, radius) if Arc::ptr_eq(old, &meshes) && *radius == point_radius);
    let shapes = match old.filter(is_unchanged) {
        Some(old) => Arc::clone(&old.shapes),
        None => Arc::new(points_and_lines::shapes(&meshes, point_radius)),
    };
    let with_name = |text: &String| DataError::new(model.source.label(), None, text).to_string();
    Ok(LoadedModel {
        shapes,
        swatches: points_and_lines::swatches(&meshes),
        warnings: meshes.warnings.iter().map(with_name).collect(),
        swatched_meshes: None,
        source: ModelData::Meshes(meshes, point_radius),
    })
}

impl Assets {
    /// Each mesh model of `scene`, with its index among the models.
    fn mesh_models<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = (usize, &'a Model, &'a MeshModel)> {
        let models = scene.models.iter().zip(&self.models).enumerate();
        models.filter_map(|(index, (model, loaded))| Some((index, model, &**loaded.meshes()?)))
    }

    /// The scene's listed lights, then those of its models. `lights = []` leaves none at all.
    pub fn lights(&self, scene: &Scene) -> Result<Vec<Light>, Invalid> {
        let mut lights = scene.lights.as_slice().to_vec();
        let is_dark = lights.is_empty() && !scene.lights.follow_camera();
        for (index, model, meshes) in self.mesh_models(scene).filter(|(_, model, _)| model.lights && !is_dark) {
            let blame = |key, reason| Invalid::new(key, reason).under(index).under("models");
            if lights.len() + meshes.lights.len() > limits::LIGHTS {
                let count = meshes.lights.len();
                let most = limits::LIGHTS;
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
        self.mesh_models(scene)
            .flat_map(|(_, model, meshes)| meshes.cameras.iter().map(move |camera| place_camera(camera, model)))
    }

    /// The scene's camera, or the model's that it names.
    pub(crate) fn camera(&self, scene: &Scene) -> Result<Camera, Invalid> {
        let Camera { from_model, orthographic, aperture, focus_distance, focus_near, near, far, .. } = scene.camera;
        let Some(index) = from_model else { return Ok(scene.camera.clone()) };
        let camera = self.cameras(scene).nth(index as usize).ok_or_else(|| {
            let reason = match self.cameras(scene).count() {
                0 => "names a model's camera, but no model has one; remove it".to_owned(),
                count => format!("must be from 0 to {}, the models' last camera, not {index}", count - 1),
            };
            Invalid::new("from_model", reason).under("camera")
        })?;
        camera.validate().map_err(|error| Invalid::new("from_model", format!("names a camera whose {error}")))?;
        let camera = Camera {
            orthographic,
            aperture,
            focus_distance,
            focus_near,
            near: near.or(camera.near),
            far: far.or(camera.far),
            ..camera
        };
        camera.validate().map_err(|error| error.under("camera"))?;
        Ok(camera)
    }
}

/// A scaled model looks as it did, so distances to its lights are measured in the file's units.
fn place_light(light: &Light, model: &Model) -> Result<Light, Invalid> {
    use LightKind::{Area, Directional, Point, Spot};
    let scene_from_file = model.scene_from_file();
    let scale = model.scale;
    let mut kind = light.kind();
    if let Point { position, falloff, .. } | Spot { position, falloff, .. } | Area { position, falloff, .. } = &mut kind
    {
        let [constant, linear, quadratic] = falloff.coefficients();
        let attenuation = Some([constant, linear / scale, quadratic / (scale * scale)]);
        *falloff = Falloff { attenuation, range: falloff.range.map(|range| range * scale) };
        *position = scene_from_file.transform_point3(*position);
    }
    if let Point { radius, .. } | Spot { radius, .. } = &mut kind {
        *radius *= scale;
    }
    if let Area { size, up, .. } = &mut kind {
        *size = size.map(|side| side * scale);
        *up = scene_from_file.transform_vector3(*up) / scale;
    }
    if let Spot { direction, .. } | Area { direction, .. } | Directional { direction, .. } = &mut kind {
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
