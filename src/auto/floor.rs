//! The floor that a scene's `floor` key puts under all that it holds.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use crate::assets::{Assets, LoadedModel};
use crate::math::{Aabb, Color};
use crate::scene::{Material, Model, Object, Scene, Shape};

const NAME: &str = "floor";
/// The gap below the subject, as a share of its height, so that no face of it coincides with the floor.
const CLEARANCE: f64 = 1e-3;

impl Scene {
    /// The index of the plane that `floor` moves: the one named so, or else the first that faces up.
    pub(crate) fn floor_plane(&self) -> Option<usize> {
        let up = self.camera.up.normalize();
        let is_named =
            |object: &Object| matches!(object.shape, Shape::Plane { .. }) && object.name.as_deref() == Some(NAME);
        let is_level = |object: &Object| matches!(object.shape, Shape::Plane { normal, .. } if normal.normalize().dot(up) > 0.999_999);
        self.objects.iter().position(is_named).or_else(|| self.objects.iter().position(is_level))
    }
}

impl Assets {
    /// If `scene` asks for a floor, moves its floor to just below everything else, or adds one there.
    pub(crate) fn lay_floor(&self, scene: &mut Scene) {
        if !scene.floor {
            return;
        }
        let up = scene.camera.up.normalize();
        let reach = |direction: DVec3| {
            let objects = scene.objects.iter().filter_map(|object| support_of_shape(object.shape, direction));
            let models = scene.models.iter().zip(&self.models).map(|(model, loaded)| support(model, loaded, direction));
            objects.chain(models).fold(f64::NEG_INFINITY, f64::max)
        };
        let depth = reach(-up);
        let level = if depth.is_finite() { -depth - CLEARANCE * (depth + reach(up)) } else { 0.0 };
        let point = up * level + 0.0;
        match scene.floor_plane().map(|index| &mut scene.objects[index].shape) {
            Some(Shape::Plane { point: own, normal, .. }) => {
                *own = own.reject_from_normalized(up) + point;
                *normal = scene.camera.up;
            }
            _ => {
                // Before a plain background, a floor that showed would be a grey sheet up to the horizon.
                let is_plain = scene.sky.background.is_some() || scene.render.transparent;
                let material =
                    if is_plain { Material::shadow_catcher() } else { Material::matte(Color::new(0.6, 0.6, 0.6)) };
                let shape = Shape::plane(point, scene.camera.up);
                scene.objects.push(Object { shape, material: Some(material.into()), name: Some(NAME.to_owned()) });
            }
        }
    }
}

/// The greatest `direction · p` over a shape's points. A plane has none.
fn support_of_shape(shape: Shape, direction: DVec3) -> Option<f64> {
    let farthest = |points: &[DVec3]| points.iter().map(|point| point.dot(direction)).reduce(f64::max);
    match shape {
        Shape::Sphere { center, radius } => Some(center.dot(direction) + radius),
        Shape::Triangle { vertices } => farthest(&vertices),
        _ => shape.bounds().and_then(|bounds: Aabb| farthest(&bounds.corners())),
    }
}

/// The same for a model, less its strays.
fn support(model: &Model, loaded: &LoadedModel, direction: DVec3) -> f64 {
    let scene_from_file = model.scene_from_file();
    let in_file = scene_from_file.matrix3.transpose() * direction / model.scale;
    let shapes = &loaded.shapes;
    let of_ball = |center: Vec3, radius: f32| (shapes.origin + center.as_dvec3()).dot(in_file) + f64::from(radius);
    let spheres = shapes.spheres.par_iter().enumerate().filter(|(index, _)| !shapes.strays.has_sphere(*index));
    let rods = shapes.rods.par_iter().enumerate().filter(|(index, _)| !shapes.strays.has_rod(*index));
    let instances = loaded.drawn_meshes().map_or(&[][..], |meshes| &meshes.instances).par_iter();
    let of_instances = instances.filter_map(|instance| {
        let positions = &loaded.drawn_meshes()?.meshes[instance.mesh as usize].positions;
        let in_mesh = instance.file_from_mesh.matrix3.transpose() * in_file;
        let farthest = positions.iter().map(|position| position.as_dvec3().dot(in_mesh)).reduce(f64::max)?;
        Some(farthest + instance.file_from_mesh.translation.dot(in_file))
    });
    let farthest = (spheres.map(|(_, sphere)| of_ball(sphere.truncate(), sphere.w)))
        .chain(rods.map(|(_, rod)| of_ball(rod.from, rod.radius).max(of_ball(rod.to, rod.radius))))
        .chain(of_instances)
        .reduce(|| f64::NEG_INFINITY, f64::max);
    farthest * model.scale + scene_from_file.translation.dot(direction)
}
