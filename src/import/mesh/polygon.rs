//! Triangulates polygons.

use earcut::Earcut;
use glam::{DVec2, DVec3};

/// Keeps its buffers from one face to the next.
#[derive(Default)]
pub(super) struct Triangulator {
    earcut: Earcut<f64>,
    outline: Vec<DVec2>,
    corners: Vec<u32>,
}

impl Triangulator {
    /// Triangles that cover a face of three or more corners and wind as it does, as indices of its corners.
    #[inline]
    pub fn cut(&mut self, count: usize, point: impl Fn(usize) -> DVec3) -> &[[u32; 3]] {
        let spoke = |corner| point(corner) - point(0);
        let blade = |corner| spoke(corner - 1).cross(spoke(corner));
        match count {
            3 => return &[[0, 1, 2]],
            4 if blade(2).dot(blade(3)) > 0.0 => return &[[0, 1, 2], [0, 2, 3]],
            _ => {}
        }
        // Seen along its mean normal, the face winds counter-clockwise.
        let normal: DVec3 = (2..count).map(blade).sum();
        let normal = normal.normalize_or(DVec3::Z);
        let across = normal.any_orthonormal_vector();
        let along = normal.cross(across);
        self.outline.clear();
        self.outline.extend((0..count).map(spoke).map(|spoke| DVec2::new(spoke.dot(across), spoke.dot(along))));

        let outline = &self.outline;
        let winds_right =
            |a: usize, b: usize, c: usize| (outline[b] - outline[a]).perp_dot(outline[c] - outline[a]) >= 0.0;
        self.corners.clear();
        if !(2..count).all(|corner| winds_right(0, corner - 1, corner)) {
            self.earcut.earcut(outline.iter().map(DVec2::to_array), &[], &mut self.corners);
            for triangle in self.corners.as_chunks_mut::<3>().0 {
                if !winds_right(triangle[0] as usize, triangle[1] as usize, triangle[2] as usize) {
                    triangle.swap(1, 2);
                }
            }
        }
        if self.corners.is_empty() {
            self.corners.extend((2..count as u32).flat_map(|corner| [0, corner - 1, corner]));
        }
        self.corners.as_chunks().0
    }
}
