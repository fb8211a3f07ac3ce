//! What OBJ and PLY share: faces whose corners pick a position, a normal, a UV and a colour separately.

use std::collections::HashMap;
use std::ops::Range;

use foldhash::fast::RandomState;
use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::origin::recentre;
use super::polygon::Triangulator;
use super::smoothing::{self, SmoothingGroups};
use super::{BATCH, limits};
use crate::data::mesh::Vertex;
use crate::data::{Mesh, MeshModel, MeshModelBuilder};
use crate::error::mesh::{Result, at_most};
use crate::io::memory;

/// The index of an attribute that a corner lacks.
pub(super) const NONE: u32 = u32::MAX;

/// About the most memory that making normals and welding corners take for a triangle.
const WORK_BYTES_PER_TRIANGLE: usize = 60;

/// Indices into a soup's lists. The position's is in range; any other that is not means "none".
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Corner {
    pub position: u32,
    pub normal: u32,
    pub uv: u32,
    pub color: u32,
}

impl Corner {
    /// Takes every attribute from the same vertex.
    pub fn of_vertex(vertex: u32) -> Self {
        Self { position: vertex, normal: vertex, uv: vertex, color: vertex }
    }
}

/// Consecutive triangles of one material.
struct Run {
    material: u32,
    triangles: Range<usize>,
}

/// A line, or with no second end, a point.
struct Segment {
    from: Corner,
    to: Option<Corner>,
    material: u32,
}

#[derive(Default)]
pub(super) struct PolygonSoup {
    pub positions: Vec<DVec3>,
    /// Unit vectors, or zero where the file's is useless.
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    /// Linear, once the reader is done.
    pub colors: Vec<Vec4>,
    /// The material of the elements that are added next.
    pub material: u32,
    smoothing: SmoothingGroups,
    triangles: Vec<[Corner; 3]>,
    runs: Vec<Run>,
    segments: Vec<Segment>,
    triangulator: Triangulator,
}

impl PolygonSoup {
    #[inline]
    pub fn add_position(&mut self, position: DVec3) -> Result<()> {
        push(&mut self.positions, position)
    }

    /// Both formats put v = 0 at an image's bottom.
    #[inline]
    pub fn add_uv(&mut self, u: f64, v: f64) -> Result<()> {
        push(&mut self.uvs, Vec2::new(u as f32, (1.0 - v) as f32))
    }

    #[inline]
    pub fn add_normal(&mut self, normal: DVec3) -> Result<()> {
        push(&mut self.normals, normal.normalize_or_zero().as_vec3())
    }

    #[inline]
    pub fn add_color(&mut self, color: Vec4) -> Result<()> {
        push(&mut self.colors, color)
    }

    /// Puts the faces that are added next in a smoothing group. Those of group 0 are flat.
    pub fn set_smoothing_group(&mut self, group: u32) {
        self.smoothing.start(self.triangles.len(), group);
    }

    /// The material of each run of faces, and of each line and point.
    pub fn materials_in_use(&self) -> impl Iterator<Item = u32> {
        self.runs.iter().map(|run| run.material).chain(self.segments.iter().map(|segment| segment.material))
    }

    pub fn add_face(&mut self, corners: &[Corner]) -> Result<()> {
        if corners.len() < 3 {
            return self.add_polyline(corners);
        }
        at_most(corners.len(), limits::FACE_CORNERS, "corners in one face")?;
        let point = |corner: usize| self.positions[corners[corner].position as usize];
        let first = self.triangles.len();
        memory::reserve(&mut self.triangles, corners.len() - 2, "the triangles")?;
        for &[a, b, c] in self.triangulator.cut(corners.len(), point) {
            self.triangles.push([corners[a as usize], corners[b as usize], corners[c as usize]]);
        }
        match self.runs.last_mut() {
            Some(run) if run.material == self.material => run.triangles.end = self.triangles.len(),
            _ => self.runs.push(Run { material: self.material, triangles: first..self.triangles.len() }),
        }
        at_most(self.triangles.len(), limits::TRIANGLES, "triangles")
    }

    /// A single corner makes a point.
    pub fn add_polyline(&mut self, corners: &[Corner]) -> Result<()> {
        memory::reserve(&mut self.segments, corners.len(), "the points and lines")?;
        let segment = |from, to| Segment { from, to, material: self.material };
        match corners {
            [point] => self.segments.push(segment(*point, None)),
            _ => self.segments.extend(corners.windows(2).map(|ends| segment(ends[0], Some(ends[1])))),
        }
        at_most(self.segments.len(), limits::TRIANGLES, "points and lines")
    }

    /// Adds one mesh for each material. With no elements at all, the vertices are a point cloud.
    pub fn add_to(mut self, builder: &mut MeshModelBuilder) -> Result<()> {
        let MeshModel { materials, points_and_lines, .. } = &mut builder.model;
        let vertex = |corner: Corner, material: u32| {
            let own = self.colors.get(corner.color as usize).copied();
            let color = own.unwrap_or_else(|| materials[material as usize].base_color()).truncate();
            Vertex { position: self.positions[corner.position as usize], color }
        };
        if self.triangles.is_empty() && self.segments.is_empty() {
            let cloud = (0..self.positions.len() as u32).map(|index| vertex(Corner::of_vertex(index), self.material));
            // Depth cameras write NaN where they saw nothing.
            for point in cloud.filter(|point| !point.position.is_nan()) {
                points_and_lines.add_point(point)?;
            }
        }
        for &Segment { from, to, material } in &self.segments {
            match to {
                None => points_and_lines.add_point(vertex(from, material))?,
                Some(to) => points_and_lines.add_line([from, to].map(|end| vertex(end, material)))?,
            }
        }
        if !self.triangles.is_empty() {
            memory::claim(self.triangles.len() * WORK_BYTES_PER_TRIANGLE, "the triangles")?;
            smoothing::fill_in(&self.positions, &mut self.triangles, &self.smoothing, &mut self.normals);
            self.runs.sort_by_key(|run| run.material);
            self.add_meshes(builder)?;
        }
        Ok(())
    }

    fn add_meshes(&self, builder: &mut MeshModelBuilder) -> Result<()> {
        // One origin for all the meshes, so that no crack opens between them. Unused vertices must not move it.
        let mut is_used = vec![false; self.positions.len()];
        self.triangles.as_flattened().iter().for_each(|corner| is_used[corner.position as usize] = true);
        let stand_in = self.triangles[0][0].position as usize;
        let (origin, positions) =
            recentre(is_used.len(), |vertex| self.positions[if is_used[vertex] { vertex } else { stand_in }])?;

        let mut first_vertex = vec![NONE; positions.len()];
        for group in self.runs.chunk_by(|a, b| a.material == b.material) {
            let (corners, triangles) = self.weld(group, &mut first_vertex);
            let mesh = Mesh {
                positions: gather(&positions, &corners, |corner| corner.position, Vec3::ZERO),
                normals: gather(&self.normals, &corners, |corner| corner.normal, Vec3::ZERO),
                uvs: [gather(&self.uvs, &corners, |corner| corner.uv, Vec2::ZERO), Vec::new()],
                colors: gather(&self.colors, &corners, |corner| corner.color, Vec4::ONE),
                tangents: Vec::new(),
                triangles,
                material: group[0].material,
            };
            builder.push_mesh(mesh, [DAffine3::from_translation(origin)]);
        }
        Ok(())
    }

    /// Makes one vertex of equal corners. Most positions have just one, which `first_vertex` finds without hashing.
    fn weld(&self, group: &[Run], first_vertex: &mut [u32]) -> (Vec<Corner>, Vec<[u32; 3]>) {
        let mut vertices: Vec<Corner> = Vec::new();
        let mut others = HashMap::with_hasher(RandomState::default());
        let mut vertex_of = |corner: Corner| {
            let first = &mut first_vertex[corner.position as usize];
            let next = vertices.len() as u32;
            let vertex = match vertices.get(*first as usize) {
                Some(known) if *known == corner => *first,
                Some(known) if known.position == corner.position => *others.entry(corner).or_insert(next),
                _ => {
                    *first = next;
                    next
                }
            };
            if vertex == next {
                vertices.push(corner);
            }
            vertex
        };
        let mut triangles = Vec::with_capacity(group.iter().map(|run| run.triangles.len()).sum());
        for &[a, b, c] in group.iter().flat_map(|run| &self.triangles[run.triangles.clone()]) {
            triangles.push([vertex_of(a), vertex_of(b), vertex_of(c)]);
        }
        (vertices, triangles)
    }
}

#[inline]
fn push<T>(attributes: &mut Vec<T>, value: T) -> Result<()> {
    memory::reserve(attributes, 1, "the vertices")?;
    attributes.push(value);
    Ok(())
}

/// The value that each corner has the `index` of, or nothing if none is there.
fn gather<T: Copy + Send + Sync>(
    values: &[T],
    corners: &[Corner],
    index: impl Fn(&Corner) -> u32 + Sync,
    missing: T,
) -> Vec<T> {
    let value = |corner| values.get(index(corner) as usize);
    if values.is_empty() || corners.iter().all(|corner| value(corner).is_none()) {
        return Vec::new();
    }
    corners.par_iter().with_min_len(BATCH).map(|corner| value(corner).copied().unwrap_or(missing)).collect()
}
