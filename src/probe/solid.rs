//! A scene's shapes one by one, and which points they enclose.

use glam::{DAffine3, DVec2, DVec3};

use super::Cut;
use crate::assets::Assets;
use crate::data::MeshModel;
use crate::error::Invalid;
use crate::math::{Color, rotation};
use crate::pack::Part;
use crate::scene::{Material, Scene, Shape};

/// Visits every object, and every shape of every model, in the scene's coordinates.
pub(super) fn each_shape(scene: &Scene, assets: &Assets, mut visit: impl FnMut(Cut)) -> Result<(), Invalid> {
    for (index, object) in scene.objects.iter().enumerate() {
        let material = object.material.as_ref().map_or(Ok(Material::default()), |given| scene.material(given))?;
        visit(Cut { part: Part::Object(index), shape: object.shape, color: material.color });
    }
    for (model, (placed, loaded)) in scene.models.iter().zip(&assets.models).enumerate() {
        let shapes = &loaded.shapes;
        let scene_from_file = placed.scene_from_file();
        let place = |point: glam::Vec3| scene_from_file.transform_point3(shapes.origin + point.as_dvec3());
        let color = |swatch: u32| loaded.swatches[swatch as usize].color;
        for (sphere, (ball, &swatch)) in shapes.spheres.iter().zip(&shapes.sphere_swatches).enumerate() {
            let shape = Shape::sphere(place(ball.truncate()), f64::from(ball.w) * placed.scale);
            visit(Cut { part: Part::ModelSphere { model, sphere }, shape, color: color(swatch) });
        }
        for (index, rod) in shapes.rods.iter().enumerate().filter(|(_, rod)| rod.from != rod.to) {
            let shape = Shape::cylinder(place(rod.from), place(rod.to), f64::from(rod.radius) * placed.scale);
            visit(Cut { part: Part::ModelRod { model, rod: index }, shape, color: color(rod.swatch) });
        }
        if let Some(meshes) = loaded.drawn_meshes() {
            let common = placed.material.as_ref().map(|given| scene.material(given)).transpose()?;
            let of_instance = |instance: usize| match &loaded.swatched_meshes {
                Some(swatched) => Some(color(swatched.instance_swatches[instance])),
                None => common.map(|material| material.color),
            };
            each_triangle(model, meshes, scene_from_file, of_instance, &mut visit);
        }
    }
    Ok(())
}

fn each_triangle(
    model: usize,
    meshes: &MeshModel,
    scene_from_file: DAffine3,
    color_of_instance: impl Fn(usize) -> Option<Color>,
    visit: &mut impl FnMut(Cut),
) {
    for (instance, placed) in meshes.instances.iter().enumerate() {
        let mesh = &meshes.meshes[placed.mesh as usize];
        let scene_from_mesh = scene_from_file * placed.file_from_mesh;
        let color = color_of_instance(instance).unwrap_or(meshes.materials[mesh.material as usize].base.color);
        let is_mirrored = scene_from_mesh.matrix3.determinant() < 0.0;
        for &[a, b, c] in &mesh.triangles {
            let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
            let vertices =
                corners.map(|corner| scene_from_mesh.transform_point3(mesh.positions[corner as usize].as_dvec3()));
            visit(Cut { part: Part::ModelMesh { model, instance }, shape: Shape::Triangle { vertices }, color });
        }
    }
}

/// How far inside a solid the point is; negative outside, and for a shape that encloses nothing.
pub(super) fn depth_inside(shape: &Shape, point: DVec3) -> f64 {
    match *shape {
        Shape::Sphere { center, radius } => radius - point.distance(center),
        Shape::Box { center, size, rotate } => {
            (size / 2.0 - (rotation(rotate).transpose() * (point - center)).abs()).min_element()
        }
        Shape::Cylinder { from, to, radius } => {
            let (axis, length) = (to - from).normalize_and_length();
            let offset = point - from.midpoint(to);
            let room = DVec2::new(length / 2.0 - offset.dot(axis).abs(), radius - offset.cross(axis).length());
            room.min_element()
        }
        Shape::Plane { .. } | Shape::Triangle { .. } => f64::NEG_INFINITY,
    }
}

/// The ends of the line along which a plane cuts a triangle, given each corner's height above the plane.
pub(super) fn crossing(vertices: [DVec3; 3], heights: [f64; 3]) -> Option<[DVec3; 2]> {
    let edges = [(0, 1), (1, 2), (2, 0)].into_iter().filter(|&(a, b)| (heights[a] > 0.0) != (heights[b] > 0.0));
    let mut ends = edges.map(|(a, b)| vertices[a].lerp(vertices[b], heights[a] / (heights[a] - heights[b])));
    Some([ends.next()?, ends.next()?])
}
