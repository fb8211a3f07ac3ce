//! Geometric normals, and the repair of shading normals.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::{BATCH, Mesh};

/// A triangle's geometric normal and its angles, which are zero if it has no area.
pub(crate) struct Face {
    pub normal: Vec3,
    pub angles: [f32; 3],
}

impl Face {
    #[inline]
    pub fn new([a, b, c]: [DVec3; 3]) -> Self {
        let Some(normal) = (b - a).cross(c - a).try_normalize() else {
            return Self { normal: Vec3::ZERO, angles: [0.0; 3] };
        };
        let unit = |edge: DVec3| edge.normalize_or_zero().as_vec3();
        let [ab, bc, ca] = [b - a, c - b, a - c].map(unit);
        let angle = |arriving: Vec3, leaving: Vec3| (-arriving.dot(leaving)).clamp(-1.0, 1.0).acos();
        Self { normal: normal.as_vec3(), angles: [angle(ca, ab), angle(ab, bc), angle(bc, ca)] }
    }

    pub fn of(mesh: &Mesh, triangle: [u32; 3]) -> Self {
        Self::new(triangle.map(|vertex| mesh.positions[vertex as usize].as_dvec3()))
    }
}

/// Makes every normal a unit vector. One that has no direction counts as absent, so its faces are flat there.
pub(super) fn repair(mesh: &mut Mesh) {
    mesh.normals.par_iter_mut().with_min_len(BATCH).for_each(|normal| *normal = normal.normalize_or_zero());
    if mesh.normals.iter().all(|normal| *normal == Vec3::ZERO) {
        mesh.normals = Vec::new();
    } else if mesh.normals.contains(&Vec3::ZERO) {
        take_from_faces(mesh);
    }
}

/// Gives each corner whose normal is zero a vertex of its own, with its triangle's normal.
pub(super) fn take_from_faces(mesh: &mut Mesh) {
    let lacks = Vec::from_iter(mesh.normals.iter().map(|normal| *normal == Vec3::ZERO));
    for corner in 0..mesh.triangles.len() * 3 {
        let triangle = mesh.triangles[corner / 3];
        let mut vertex = triangle[corner % 3] as usize;
        if lacks[vertex] {
            if mesh.normals[vertex] != Vec3::ZERO {
                vertex = mesh.split(corner) as usize;
            }
            mesh.normals[vertex] = Face::of(mesh, triangle).normal.normalize_or(Vec3::Z);
        }
    }
}
