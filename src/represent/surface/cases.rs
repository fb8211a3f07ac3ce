//! The triangles for each of the 256 ways in which a cube's corners can be inside a surface.
//!
//! They are worked out from the cube's faces. Two cubes cut the face that they share alike, so the surface has no holes.

use std::sync::LazyLock;

use arrayvec::ArrayVec;

/// An edge of the cube. A corner's number has a bit for each axis, with x lowest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    /// Its lower end.
    pub corner: u8,
    pub axis: u8,
}

/// Triangles that run counter-clockwise as seen from outside, with a vertex on each of three edges.
pub type Case = ArrayVec<[Edge; 3], 5>;

/// By the corners that are inside, with a bit for each.
pub static CASES: LazyLock<[Case; 256]> = LazyLock::new(|| std::array::from_fn(case));

impl Edge {
    fn between(a: u8, b: u8) -> Self {
        Self { corner: a.min(b), axis: (a ^ b).trailing_zeros() as u8 }
    }

    fn shares_a_face_with(self, other: Self) -> bool {
        (0..3).any(|axis| axis != self.axis && axis != other.axis && (self.corner ^ other.corner) >> axis & 1 == 0)
    }
}

fn case(inside: usize) -> Case {
    let mut cuts = cuts(inside);
    let mut triangles = Case::new();
    while let Some([start, mut next]) = cuts.pop() {
        let mut ring = vec![start];
        while let Some(place) = cuts.iter().position(|cut| cut[0] == next) {
            ring.push(next);
            next = cuts.swap_remove(place)[1];
        }
        // A diagonal that lay in a face could coincide with one of the next cube's.
        let sides = ring.len();
        let is_clear =
            |&apex: &usize| (2..sides - 1).all(|step| !ring[apex].shares_a_face_with(ring[(apex + step) % sides]));
        let apex = (0..sides).find(is_clear).unwrap_or(0);
        ring.rotate_left(apex);
        triangles.extend(ring[1..].windows(2).map(|pair| [ring[0], pair[0], pair[1]]));
    }
    triangles
}

/// The lines in which the surface meets the faces. Each cuts off one run of corners that are inside.
fn cuts(inside: usize) -> Vec<[Edge; 2]> {
    let mut cuts = Vec::new();
    for (axis, side) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
        let [u, v] = [1, 2].map(|step| 1 << ((axis + step) % 3));
        // Counter-clockwise as seen from outside the cube.
        let corners: [u8; 4] = if side == 1 { [0, u, u | v, v] } else { [0, v, u | v, u] };
        let corner = |place: usize| corners[place % 4] | side << axis;
        let is_inside = |place: usize| inside >> corner(place) & 1 == 1;
        let edge_after = |place: usize| Edge::between(corner(place), corner(place + 1));
        for before in (0..4).filter(|&place| !is_inside(place) && is_inside(place + 1)) {
            let length = (before + 1..).take_while(|&place| is_inside(place)).count();
            cuts.push([edge_after(before), edge_after(before + length)]);
        }
    }
    cuts
}
