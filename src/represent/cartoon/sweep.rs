//! Sweeps a cross-section along a line, into a closed mesh with round ends.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Vec2, Vec3};

use super::path::Frame;
use crate::represent::DrawnMesh;

/// A rectangle whose corners are quarters of an ellipse. Its x is across the ribbon.
#[derive(Clone, Copy, PartialEq)]
pub struct Section {
    pub half_size: Vec2,
    /// The ellipse's semi-axes.
    pub corner: Vec2,
}

impl Section {
    pub fn circle(radius: f32) -> Self {
        Self { half_size: Vec2::splat(radius), corner: Vec2::splat(radius) }
    }

    pub fn lerp(self, other: Self, share: f32) -> Self {
        Self { half_size: self.half_size.lerp(other.half_size, share), corner: self.corner.lerp(other.corner, share) }
    }

    pub fn scaled(self, factor: f32) -> Self {
        Self { half_size: self.half_size * factor, corner: self.corner * factor }
    }
}

/// A cross-section in its place.
#[derive(Clone, Copy)]
pub struct Ring {
    pub frame: Frame,
    pub section: Section,
    pub swatch: u32,
}

impl Ring {
    fn in_space(&self, vector: Vec2) -> Vec3 {
        self.frame.across * vector.x + self.frame.tangent.cross(self.frame.across) * vector.y
    }

    /// The point of the outline that has this `direction` within its corner.
    fn point(&self, direction: Vec2) -> Vec3 {
        let Section { half_size, corner } = self.section;
        self.frame.center + self.in_space(direction.signum() * (half_size - corner) + direction * corner)
    }

    /// A ring of the round end that follows this one, at `angle` from it. A negative angle is before it.
    fn of_cap(&self, angle: f32) -> Self {
        let Section { half_size, corner } = self.section;
        let depth = half_size.min_element();
        // A section with no area would have no normals.
        let shrink = angle.cos().max(1e-3);
        let half_size = half_size - depth * (1.0 - shrink);
        let center = self.frame.center + self.frame.tangent * depth * angle.sin();
        let section = Section { half_size, corner: (corner * shrink).min(half_size) };
        Self { frame: Frame { center, ..self.frame }, section, swatch: self.swatch }
    }
}

/// Adds the surface through the `rings` to `mesh`. Where a ring repeats, the surface has a crease.
pub fn sweep(rings: &[Ring], sides: usize, mesh: &mut DrawnMesh) {
    let (Some(first), Some(last)) = (rings.first(), rings.last()) else { return };
    let cap_rings = (sides / 4).min(4);
    let angles = (1..=cap_rings).map(|ring| FRAC_PI_2 * ring as f32 / cap_rings as f32);
    let start = angles.clone().rev().map(|angle| first.of_cap(-angle));
    let rings = Vec::from_iter(start.chain(rings.iter().copied()).chain(angles.map(|angle| last.of_cap(angle))));
    // No direction is along an axis, so each belongs to one corner.
    let directions = Vec::from_iter((0..sides).map(|side| Vec2::from_angle((side as f32 + 0.5) * TAU / sides as f32)));

    let first_vertex = mesh.positions.len();
    let vertex = |ring: usize, side: usize| first_vertex + ring * sides + side % sides;
    mesh.positions.extend(rings.iter().flat_map(|ring| directions.iter().map(|&direction| ring.point(direction))));
    for (index, ring) in rings.iter().enumerate() {
        let next = (index + 1).min(rings.len() - 1);
        for (side, &direction) in directions.iter().enumerate() {
            let around = ring.in_space(direction.perp() * ring.section.corner).normalize_or_zero();
            let along = mesh.positions[vertex(next, side)] - mesh.positions[vertex(index.saturating_sub(1), side)];
            mesh.normals.push(around.cross(along).try_normalize().unwrap_or_else(|| ring.in_space(direction)));
            mesh.swatches.push(ring.swatch);
        }
        if ring.frame.center != rings[next].frame.center || ring.section != rings[next].section {
            for side in 0..sides {
                let corners =
                    [vertex(index, side), vertex(index, side + 1), vertex(next, side + 1), vertex(next, side)];
                add_quad(corners, mesh);
            }
        }
    }
}

/// The corners run counter-clockwise.
pub fn add_quad(corners: [usize; 4], mesh: &mut DrawnMesh) {
    let [a, b, c, d] = corners.map(|corner| corner as u32);
    mesh.triangles.extend([[a, b, c], [a, c, d]]);
}
