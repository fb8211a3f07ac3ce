//! The lines that mark the selected object.

use glam::DVec3;

use super::projection::{ScreenProjection, circle};
use crate::math::{Aabb, rotation};
use crate::scene::Shape;

/// A sphere's or a cylinder's silhouette, a box's or a triangle's edges, or a circle in a plane.
pub fn of_shape(shape: &Shape, projection: &ScreenProjection) -> Vec<[DVec3; 2]> {
    let view = &projection.view;
    let toward_eye = |point: DVec3| if view.is_orthographic() { -view.forward * 1e30 } else { view.eye - point };
    match *shape {
        Shape::Sphere { center, radius } => {
            let (to_eye, distance) = toward_eye(center).normalize_and_length();
            let sine = (radius / distance).min(1.0);
            circle(center + to_eye * radius * sine, to_eye, radius * (1.0 - sine * sine).sqrt())
        }
        Shape::Box { center, size, rotate } => {
            edges(Aabb::around(DVec3::ZERO, size / 2.0).corners().map(|corner| center + rotation(rotate) * corner))
        }
        Shape::Cylinder { from, to, radius } => {
            let side = (to - from).cross(toward_eye(from)).normalize_or_zero() * radius;
            let sides = vec![[from + side, to + side], [from - side, to - side]];
            [circle(from, to - from, radius), circle(to, to - from, radius), sides].concat()
        }
        Shape::Plane { point, normal, .. } => circle(point, normal, projection.scale_at(point) * 110.0),
        Shape::Triangle { vertices: [a, b, c] } => vec![[a, b], [b, c], [c, a]],
    }
}

/// The edges between a box's [`Aabb::corners`].
pub fn edges(corners: [DVec3; 8]) -> Vec<[DVec3; 2]> {
    let pairs = (0..8).flat_map(|index| [1, 2, 4].map(|bit| (index, index | bit)));
    pairs.filter(|(a, b)| a != b).map(|(a, b)| [corners[a], corners[b]]).collect()
}
