//! Decodes one primitive, in one pose.

use glam::{DAffine3, DVec3, Vec4};
use rayon::prelude::*;

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::codecs::DracoMesh;
use super::schema::{Document, Primitive, get};
use super::{materials, skin};
use crate::data::{Mesh, check};
use crate::error::mesh::{Result, malformed};
use crate::import::mesh::BATCH;

#[derive(Clone, Copy)]
pub(super) enum PrimitiveMode {
    Points,
    Lines,
    LineLoop,
    LineStrip,
    Triangles,
    TriangleStrip,
    TriangleFan,
}

impl PrimitiveMode {
    /// By glTF's number.
    const ALL: [Self; 7] = [
        Self::Points,
        Self::Lines,
        Self::LineLoop,
        Self::LineStrip,
        Self::Triangles,
        Self::TriangleStrip,
        Self::TriangleFan,
    ];

    /// `None` for points and lines.
    pub fn triangle_count(self, corners: usize) -> Option<usize> {
        match self {
            Self::Triangles => Some(corners / 3),
            Self::TriangleStrip | Self::TriangleFan => Some(corners.saturating_sub(2)),
            _ => None,
        }
    }

    fn triangles(self, corners: &[u32]) -> Vec<[u32; 3]> {
        let windows = corners.array_windows().copied();
        match self {
            Self::Triangles => corners.as_chunks().0.to_vec(),
            Self::TriangleStrip => {
                windows.enumerate().map(|(at, [a, b, c])| if at % 2 == 0 { [a, b, c] } else { [a, c, b] }).collect()
            }
            Self::TriangleFan => windows.map(|[_, b, c]| [b, c, corners[0]]).collect(),
            _ => Vec::new(),
        }
    }

    fn topology(self, corners: &[u32]) -> Topology {
        let strip = corners.array_windows().copied();
        match (self, corners) {
            (Self::Points, _) => Topology::Points,
            (Self::Lines, _) => Topology::Lines(corners.as_chunks().0.to_vec()),
            (Self::LineLoop, &[first, _, .., last]) => Topology::Lines(strip.chain([[last, first]]).collect()),
            (Self::LineLoop | Self::LineStrip, _) => Topology::Lines(strip.collect()),
            _ => Topology::Triangles,
        }
    }
}

pub(super) enum Topology {
    Triangles,
    Lines(Vec<[u32; 2]>),
    /// Every vertex is one.
    Points,
}

pub(super) struct DecodedPrimitive {
    pub mesh: Mesh,
    pub topology: Topology,
    /// Where in the file a skinned mesh's positions are measured from.
    pub skinned_origin: Option<DVec3>,
}

pub(super) struct Pose {
    /// The morph targets in use, with their weights.
    pub morphs: Vec<(usize, f32)>,
    /// What each joint of the skin does to the mesh.
    pub joints: Option<Vec<DAffine3>>,
}

/// A primitive's mode and the number of its corners, as the document declares them.
pub(super) fn mode_and_corner_count(document: &Document, primitive: &Primitive) -> Result<(PrimitiveMode, usize)> {
    let code = primitive.mode.unwrap_or(4);
    let mode = *PrimitiveMode::ALL
        .get(code as usize)
        .ok_or_else(|| malformed(format!("{code} is not a primitive's `mode`")))?;
    let Some(&positions) = primitive.attributes.get("POSITION") else { return Ok((mode, 0)) };
    Ok((mode, get(&document.accessors, primitive.indices.unwrap_or(positions), "accessor")?.count as usize))
}

pub(super) fn decode(buffers: &Buffers, primitive: &Primitive, pose: &Pose) -> Result<DecodedPrimitive> {
    let document = buffers.document;
    let material = primitive.material.map(|index| get(&document.materials, index, "material")).transpose()?;
    let (mode, vertices, corners) = UsedVertices::open(buffers, primitive, pose)?;

    let mut mesh = Mesh {
        positions: vertices.read("POSITION", 3, [0.0; 3])?,
        normals: vertices.read("NORMAL", 3, [0.0; 3])?,
        colors: vertices.read("COLOR_0", 3, [1.0; 4])?,
        triangles: mode.triangles(&corners),
        // The material after the file's own is for primitives that name none.
        material: primitive.material.unwrap_or(document.materials.len()) as u32,
        ..Mesh::EMPTY
    };
    if let Some(material) = material {
        for (uvs, set) in mesh.uvs.iter_mut().zip(materials::uv_sets(material)) {
            *uvs = vertices.read(&format!("TEXCOORD_{set}"), 2, [0.0; 2])?;
        }
        if material.normal_texture.is_some() || material.extensions.layers.needs_tangents() {
            mesh.tangents = vertices.read("TANGENT", 3, [1.0; 4])?;
        }
    }
    if material.is_none_or(|material| materials::uv_sets(material).is_empty()) {
        // Anisotropy or a scene's texture may follow these, but the file can be drawn without them.
        mesh.uvs[0] = vertices.read("TEXCOORD_0", 2, [0.0; 2]).unwrap_or_default();
    }
    let mut skinned_origin = None;
    if let Some(joints) = &pose.joints {
        skinned_origin = skin::apply(&mut mesh, joints, &vertices.influences()?)?;
    }
    mesh.positions.iter().try_for_each(|position| check::position(position.as_dvec3()).map(drop))?;
    Ok(DecodedPrimitive { mesh, topology: mode.topology(&corners), skinned_origin })
}

/// The vertices that a primitive uses. Many primitives may each use a few of one accessor's.
struct UsedVertices<'a> {
    buffers: &'a Buffers<'a>,
    primitive: &'a Primitive,
    morphs: &'a [(usize, f32)],
    draco: Option<DracoMesh>,
    /// Their indices in the accessors, in order.
    used: Vec<u32>,
}

impl<'a> UsedVertices<'a> {
    /// Also gives the mode, and the corners as indices of the vertices that are used.
    fn open(buffers: &'a Buffers, primitive: &'a Primitive, pose: &'a Pose) -> Result<(PrimitiveMode, Self, Vec<u32>)> {
        let (mut mode, count) = mode_and_corner_count(buffers.document, primitive)?;
        let mut vertices = Self { buffers, primitive, morphs: &pose.morphs, draco: None, used: Vec::new() };
        let mut corners = match (&primitive.extensions.draco, primitive.indices) {
            _ if count == 0 => Vec::new(),
            (Some(draco), _) => {
                mode = PrimitiveMode::Triangles;
                vertices.draco.insert(DracoMesh::decode(buffers.view(draco.buffer_view)?, count)?).indices()
            }
            (None, Some(indices)) => Accessor::new(buffers, indices)?.indices()?,
            (None, None) => {
                // The count is only a claim until its accessor has been opened.
                vertices.accessor("POSITION")?;
                (0..count as u32).collect()
            }
        };
        if matches!(mode, PrimitiveMode::Triangles) {
            corners.truncate(corners.len() / 3 * 3);
        }
        vertices.used = Mesh::renumber(&mut corners);
        Ok((mode, vertices, corners))
    }

    fn accessor(&self, name: &str) -> Result<Option<Accessor<'a>>> {
        let Some(&index) = self.primitive.attributes.get(name) else { return Ok(None) };
        let compressed = self.primitive.extensions.draco.as_ref().and_then(|draco| draco.attributes.get(name));
        Ok(Some(match self.draco.as_ref().zip(compressed) {
            Some((draco, &id)) => draco.attribute(id, get(&self.buffers.document.accessors, index, "accessor")?)?,
            None => Accessor::new(self.buffers, index)?,
        }))
    }

    /// An attribute of at least `width` components, with the morph targets added. It is empty if there is none.
    fn read<T: From<[f32; N]>, const N: usize>(&self, name: &str, width: usize, padding: [f32; N]) -> Result<Vec<T>> {
        let Some(&last) = self.used.last() else { return Ok(Vec::new()) };
        let check = |accessor: &Accessor| {
            let fits = match accessor.count {
                count if count > last as usize => accessor.require(0, width),
                count => Err(malformed(format!("the index {last} is out of range for {count} vertices"))),
            };
            fits.map_err(|error| error.within(name))
        };
        let Some(base) = self.accessor(name)? else { return Ok(Vec::new()) };
        check(&base)?;
        let mut values: Vec<[f32; N]> =
            self.used.par_iter().with_min_len(BATCH).map(|&vertex| base.get(vertex, padding)).collect();
        for &(target, weight) in self.morphs {
            let Some(&index) = self.primitive.targets.get(target).and_then(|target| target.get(name)) else { continue };
            let shifts = Accessor::new(self.buffers, index)?;
            check(&shifts)?;
            for (value, &vertex) in values.iter_mut().zip(&self.used) {
                value.iter_mut().zip(shifts.get(vertex, [0.0; N])).for_each(|(value, shift)| *value += weight * shift);
            }
        }
        Ok(values.into_iter().map(T::from).collect())
    }

    /// Each set of four joints and their weights.
    fn influences(&self) -> Result<Vec<[Vec<Vec4>; 2]>> {
        let mut sets = Vec::new();
        loop {
            let [joints, weights] =
                ["JOINTS", "WEIGHTS"].map(|name| self.read(&format!("{name}_{}", sets.len()), 1, [0.0; 4]));
            let set = [joints?, weights?];
            if set.iter().any(Vec::is_empty) || sets.len() == skin::MOST_SETS {
                return Ok(sets);
            }
            sets.push(set);
        }
    }
}
