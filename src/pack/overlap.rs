//! Whether any two bodies of glass may meet. Rays in scenes where none do need not know what they are in.

use std::collections::HashMap;

use glam::Vec3A;

use super::layout::{PackedMaterial, PackedShape, PrimitiveInfo, Sphere};
use super::{Geometry, MaterialTable};
use crate::math::Aabb32;

/// Bodies whose bounds are this near, relative to their coordinates, may touch.
const MARGIN: f32 = 1e-5;
/// Pairs that are compared for each body. Past that, the bodies are taken to meet.
const MOST_PAIRS: usize = 256;

struct Body {
    bounds: Aabb32,
    /// `None` unless it is a sphere.
    sphere: Option<Sphere>,
}

impl Body {
    fn new(bounds: Aabb32, sphere: Option<Sphere>) -> Self {
        let margin = Vec3A::splat(bounds.magnitude() * MARGIN);
        Self { bounds: Aabb32 { min: bounds.min - margin, max: bounds.max + margin }, sphere }
    }

    fn may_meet(&self, other: &Self) -> bool {
        let are_near = |(own, other): (Sphere, Sphere)| {
            own.center.distance(other.center) <= own.radius + other.radius + self.bounds.magnitude() * MARGIN
        };
        self.bounds.min.cmple(other.bounds.max).all()
            && other.bounds.min.cmple(self.bounds.max).all()
            && self.sphere.zip(other.sphere).is_none_or(are_near)
    }
}

pub fn glass_may_overlap(geometry: &Geometry, table: &MaterialTable) -> bool {
    if !table.has(PackedMaterial::MEDIUM) {
        return false;
    }
    let mut bodies = bodies(geometry, table);
    bodies.sort_unstable_by(|a, b| a.bounds.min.x.total_cmp(&b.bounds.min.x));
    let mut pairs_left = MOST_PAIRS * bodies.len();
    bodies.iter().enumerate().any(|(index, body)| {
        let mut alongside = bodies[index + 1..].iter().take_while(|other| other.bounds.min.x <= body.bounds.max.x);
        alongside.any(|other| {
            pairs_left -= 1;
            pairs_left == 0 || body.may_meet(other)
        })
    })
}

/// The loose triangles of one medium are one body, and a plane is all of space.
fn bodies(geometry: &Geometry, table: &MaterialTable) -> Vec<Body> {
    let is_medium = |info: &PrimitiveInfo| {
        table.materials[table.appearances[info.appearance as usize].material as usize].has(PackedMaterial::MEDIUM)
    };
    let mut bodies = Vec::new();
    for (group, are_spheres) in [(&geometry.spheres, true), (&geometry.instances.group, false)] {
        for (ball, _) in group.balls.iter().zip(&group.infos).filter(|(_, info)| is_medium(info)) {
            let bounds = Aabb32::around(ball.center.into(), Vec3A::splat(ball.radius));
            bodies.push(Body::new(bounds, are_spheres.then_some(*ball)));
        }
    }
    let mut of_triangles = HashMap::new();
    for (shape, info) in geometry.shapes.iter().zip(&geometry.others.infos).filter(|(_, info)| is_medium(info)) {
        if shape.kind >= PackedShape::PLANE {
            bodies.push(Body::new(Aabb32 { min: Vec3A::splat(-1e30), max: Vec3A::splat(1e30) }, None));
        } else if shape.kind == PackedShape::TRIANGLE {
            let bounds = of_triangles.entry(table.groups[info.appearance as usize]).or_insert(Aabb32::EMPTY);
            *bounds = bounds.union(shape.bounds());
        } else {
            bodies.push(Body::new(shape.bounds(), None));
        }
    }
    bodies.extend(of_triangles.into_values().map(|bounds| Body::new(bounds, None)));
    bodies
}
