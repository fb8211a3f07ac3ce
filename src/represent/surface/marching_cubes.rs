//! Marching cubes (Lorensen and Cline 1987) over one block of samples, with normals from the field's gradient.
//!
//! A vertex depends only on the samples around its edge and on their place in the whole lattice. So blocks that agree on
//! the samples which they share meet exactly.

use glam::{Affine3A, IVec3, USizeVec3, Vec3};

use super::cases::CASES;
use crate::represent::DrawnMesh;

/// The cubes along each side of a block.
pub const BLOCK_CUBES: i32 = 48;

/// A box of a lattice's points, with both ends included. Its samples are stored with x running fastest.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub first: IVec3,
    pub last: IVec3,
}

impl Region {
    pub fn grown(self, points: i32) -> Self {
        Self { first: self.first - points, last: self.last + points }
    }

    pub fn clipped_to(self, other: Self) -> Option<Self> {
        let clipped = Self { first: self.first.max(other.first), last: self.last.min(other.last) };
        clipped.first.cmple(clipped.last).all().then_some(clipped)
    }

    pub fn contains(self, point: IVec3) -> bool {
        point.cmpge(self.first).all() && point.cmple(self.last).all()
    }

    pub fn size(self) -> USizeVec3 {
        (self.last - self.first + 1).as_usizevec3()
    }

    pub fn strides(self) -> [usize; 3] {
        let size = self.size();
        [1, size.x, size.x * size.y]
    }

    #[inline]
    pub fn index(self, point: IVec3) -> usize {
        (point - self.first).as_usizevec3().dot(self.strides().into())
    }

    /// The first point of each row along x, in the order of storage.
    pub fn rows(self) -> impl Iterator<Item = IVec3> {
        let in_layer = move |z| (self.first.y..=self.last.y).map(move |y| IVec3::new(self.first.x, y, z));
        (self.first.z..=self.last.z).flat_map(in_layer)
    }
}

/// Which of a region's points are inside a surface, as one bit each. The region is at most 128 points wide.
pub struct Signs {
    region: Region,
    rows: Vec<u128>,
}

impl Signs {
    /// The points of `region` that have a positive value and lie within `solid`.
    pub fn new(region: Region, values: &[f32], solid: Region) -> Self {
        let of_group = |group: &[f32]| group.iter().rev().fold(0u32, |bits, &value| bits << 1 | u32::from(value > 0.0));
        let of_row = |(start, row): (IVec3, &[f32])| {
            let Some(kept) = (Region { first: start, last: start.with_x(region.last.x) }).clipped_to(solid) else {
                return 0;
            };
            let skipped = (kept.first.x - start.x) as usize;
            let groups = row[skipped..][..kept.size().x].chunks(32).rev();
            groups.fold(0u128, |bits, group| bits << 32 | u128::from(of_group(group))) << skipped
        };
        Self { region, rows: region.rows().zip(values.chunks(region.size().x)).map(of_row).collect() }
    }

    /// The bits of a row, from this point on.
    #[inline]
    fn row(&self, point: IVec3) -> u128 {
        let local = (point - self.region.first).as_usizevec3();
        self.rows[local.z * self.region.size().y + local.y] >> local.x
    }

    /// Visits the lowest corner of each cube in `within` that the surface crosses, and the bits of its corners.
    pub fn each_crossed_cube(&self, within: Region, mut visit: impl FnMut(IVec3, usize)) {
        let cubes = Region { last: within.last - 1, ..within };
        for start in cubes.rows() {
            let rows = [IVec3::ZERO, IVec3::Y, IVec3::Z, IVec3::new(0, 1, 1)].map(|step| self.row(start + step));
            let any = rows[0] | rows[1] | rows[2] | rows[3];
            let all = rows[0] & rows[1] & rows[2] & rows[3];
            for x in ones((any | any >> 1) & !(all & all >> 1), cubes.size().x) {
                let corners = rows.iter().rev().fold(0, |bits, row| bits << 2 | (row >> x) as usize & 3);
                visit(start + IVec3::X * x, corners);
            }
        }
    }
}

/// The places of the set bits among the lowest `count`.
fn ones(bits: u128, count: usize) -> impl Iterator<Item = i32> {
    let mut left = bits & ((1 << count) - 1);
    std::iter::from_fn(move || {
        let place = (left != 0).then(|| left.trailing_zeros() as i32);
        left &= left.wrapping_sub(1);
        place
    })
}

/// A field that is positive inside the surface, sampled around some cubes.
pub struct Block<'a> {
    /// The corners of the cubes.
    pub corners: Region,
    /// The field in `corners` grown by one point, which gradients need.
    pub values: &'a [f32],
    /// All beyond this is outside. Where the inside reaches its faces, flat caps close the surface.
    pub solid: Region,
}

impl Block<'_> {
    /// The surface in the lattice's own coordinates. `on_vertex` hears of the inside end of each vertex's edge.
    pub fn march(&self, mut on_vertex: impl FnMut(IVec3)) -> DrawnMesh {
        let sampled = self.corners.grown(1);
        let signs = Signs::new(sampled, self.values, self.solid);
        let mut mesh = DrawnMesh::default();
        let mut vertices = Vec::new();
        for (axis, step) in IVec3::AXES.into_iter().enumerate() {
            let edges = Region { last: self.corners.last - step, ..self.corners };
            for start in edges.rows() {
                let row = signs.row(start);
                for x in ones(row ^ signs.row(start + step), edges.size().x) {
                    let lower = start + IVec3::X * x;
                    let [inside, outside] =
                        if row >> x & 1 == 1 { [lower, lower + step] } else { [lower + step, lower] };
                    // Most blocks of a volume are empty, and so never need the table.
                    if vertices.is_empty() {
                        vertices = vec![[0u32; 3]; self.values.len()];
                    }
                    vertices[sampled.index(lower)][axis] = mesh.positions.len() as u32;
                    self.add_vertex(inside, outside, &mut mesh);
                    on_vertex(inside);
                }
            }
        }

        let strides = sampled.strides();
        let offsets: [usize; 8] =
            std::array::from_fn(|corner| (0..3).map(|axis| (corner >> axis & 1) * strides[axis]).sum());
        let cases = &*CASES;
        signs.each_crossed_cube(self.corners, |cube, corners| {
            let index = sampled.index(cube);
            for edges in &cases[corners] {
                mesh.triangles
                    .push(edges.map(|edge| vertices[index + offsets[edge.corner as usize]][edge.axis as usize]));
            }
        });
        if !self.solid.contains(self.corners.first) || !self.solid.contains(self.corners.last) {
            self.flatten_caps(&mut mesh);
        }
        mesh
    }

    #[inline]
    fn add_vertex(&self, inside: IVec3, outside: IVec3, mesh: &mut DrawnMesh) {
        let sampled = self.corners.grown(1);
        let [from, to] = [inside, outside].map(|point| sampled.index(point));
        let share =
            if self.solid.contains(outside) { self.values[from] / (self.values[from] - self.values[to]) } else { 0.0 };
        let share = if share.is_finite() { share } else { 0.5 };
        let descent = |index: usize| {
            Vec3::from(sampled.strides().map(|stride| self.values[index - stride] - self.values[index + stride]))
        };
        let along = (outside - inside).as_vec3();
        let normal = descent(from).lerp(descent(to), share);
        mesh.positions.push(inside.as_vec3() + along * share);
        // In a noisy field the gradient may even point inwards.
        mesh.normals.push(if normal.dot(along) > 0.0 {
            normal
        } else {
            along * 1e-3 * normal.length() + normal.reject_from_normalized(along)
        });
    }

    /// Gives the triangles that lie in a face of the solid their own vertices, so that the rim is sharp.
    fn flatten_caps(&self, mesh: &mut DrawnMesh) {
        for triangle in &mut mesh.triangles {
            let corners = triangle.map(|vertex| mesh.positions[vertex as usize]);
            let faces = [(self.solid.first, -1.0), (self.solid.last, 1.0)].into_iter();
            let mut faces = faces.flat_map(|(end, sign)| (0..3).map(move |axis| (axis, end[axis] as f32, sign)));
            if let Some((axis, _, sign)) = faces.find(|&(axis, level, _)| corners.iter().all(|it| it[axis] == level)) {
                *triangle = [0, 1, 2].map(|corner| mesh.positions.len() as u32 + corner);
                mesh.positions.extend(corners);
                mesh.normals.extend([Vec3::AXES[axis] * sign; 3]);
            }
        }
    }
}

/// Takes a patch from a lattice's coordinates to the model's, and makes its normals unit vectors.
pub fn place(patch: &mut DrawnMesh, model_from_lattice: Affine3A) {
    // Scaled to about 1, so that the inverse neither overflows nor vanishes.
    let axes = model_from_lattice.matrix3 / model_from_lattice.matrix3.x_axis.abs().max_element();
    let for_normals = axes.inverse().transpose();
    patch.positions.iter_mut().for_each(|position| *position = model_from_lattice.transform_point3(*position));
    for normal in &mut patch.normals {
        *normal = (for_normals * (*normal / normal.abs().max_element())).normalize_or_zero();
    }
    if axes.determinant() < 0.0 {
        patch.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
}
