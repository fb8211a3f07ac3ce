//! Decides which primitives to decode, once each, and where their copies stand.

use std::collections::{BTreeSet, HashMap};

use glam::{DAffine3, Vec4};
use rayon::prelude::*;

use super::buffers::Buffers;
use super::claims::Claims;
use super::nodes::{self, NodeTree};
use super::primitive::{self, DecodedPrimitive, Pose, Topology};
use super::schema::{Primitive, get};
use super::skin;
use crate::data::mesh::{Vertex, saturate};
use crate::data::{MeshModel, MeshModelBuilder};
use crate::error::mesh::{Result, at_most};
use crate::import::mesh::limits;

/// A mesh in one pose, and the nodes that draw it so.
struct PosedMesh<'a> {
    mesh: usize,
    primitives: &'a [Primitive],
    weights: &'a [f32],
    skin: Option<usize>,
    nodes: Vec<usize>,
    copies: usize,
}

pub(super) struct DecodePlan<'a> {
    buffers: &'a Buffers<'a>,
    tree: &'a NodeTree,
    posed: Vec<PosedMesh<'a>>,
}

impl<'a> DecodePlan<'a> {
    /// Refuses a file that is past a limit, or claims more than its `file_bytes` can hold, before any data is decoded.
    pub fn new(buffers: &'a Buffers<'a>, tree: &'a NodeTree, file_bytes: usize) -> Result<Self> {
        let document = buffers.document;
        let mut posed: Vec<PosedMesh> = Vec::new();
        let mut places = HashMap::new();
        for &index in &tree.drawn {
            let node = &document.nodes[index];
            let Some(mesh) = node.mesh else { continue };
            let in_node = |error: super::MeshError| error.within(format!("node {index}"));
            let source = get(&document.meshes, mesh, "mesh").map_err(in_node)?;
            let own_weights = node.weights.as_ref().map(|weights| bytemuck::cast_slice::<f32, u32>(weights));
            let place = *places.entry((mesh, node.skin, own_weights)).or_insert_with(|| {
                let primitives = &source.primitives;
                let weights = node.weights.as_ref().unwrap_or(&source.weights);
                posed.push(PosedMesh { mesh, primitives, weights, skin: node.skin, nodes: Vec::new(), copies: 0 });
                posed.len() - 1
            });
            posed[place].nodes.push(index);
            posed[place].copies += nodes::copy_count(document, node).map_err(in_node)?;
        }
        posed.retain(|posed| posed.copies > 0 && !posed.primitives.is_empty());
        let plan = Self { buffers, tree, posed };
        plan.claims()?.check(buffers, file_bytes)?;
        Ok(plan)
    }

    fn claims(&self) -> Result<Claims> {
        let document = self.buffers.document;
        let mut claims = Claims::default();
        for posed in &self.posed {
            let active_targets = posed.weights.iter().filter(|&&weight| weight != 0.0).count();
            at_most(active_targets, limits::MORPH_TARGETS, "morph targets in use in one mesh")?;
            for &node in &posed.nodes {
                claims.add_node(document, &document.nodes[node])?;
            }
            for primitive in posed.primitives {
                claims
                    .add_primitive(document, primitive, posed.copies)
                    .map_err(|error| error.within(format!("mesh {}", posed.mesh)))?;
            }
        }
        Ok(claims)
    }

    /// The materials that are drawn.
    pub fn materials(&self) -> BTreeSet<usize> {
        self.posed.iter().flat_map(|posed| posed.primitives).filter_map(|primitive| primitive.material).collect()
    }

    /// The primitives of each posed mesh. Of several faults, the first in the file is reported.
    pub fn decode(&self) -> Result<Vec<Vec<DecodedPrimitive>>> {
        let decode = |posed: &PosedMesh| {
            let joints = posed.skin.map(|skin| skin::joints(self.buffers, self.tree, skin)).transpose()?;
            let morphs = posed.weights.iter().copied().enumerate().filter(|&(_, weight)| weight != 0.0).collect();
            let pose = Pose { morphs, joints };
            let each = posed.primitives.par_iter().enumerate().map(|(index, source)| {
                primitive::decode(self.buffers, source, &pose)
                    .map_err(|error| error.within(format!("mesh {}, primitive {index}", posed.mesh)))
            });
            each.collect::<Vec<_>>().into_iter().collect()
        };
        self.posed.par_iter().map(decode).collect::<Vec<_>>().into_iter().collect()
    }

    pub fn place(&self, decoded: Vec<Vec<DecodedPrimitive>>, builder: &mut MeshModelBuilder) -> Result<()> {
        for (posed, primitives) in self.posed.iter().zip(decoded) {
            let mut copies = Vec::new();
            for &node in &posed.nodes {
                let node_from_copies = nodes::node_from_copies(self.buffers, &self.buffers.document.nodes[node])
                    .map_err(|error| error.within(format!("node {node}")))?;
                copies.extend(node_from_copies.into_iter().map(|copy| self.tree.file_from_node[node] * copy));
            }
            for geometry in primitives {
                // A skin's joints place its vertices, wherever its node is.
                let skinned = geometry.skinned_origin.map(DAffine3::from_translation);
                let placements = copies.iter().map(|&copy| skinned.unwrap_or(copy));
                if matches!(geometry.topology, Topology::Triangles) {
                    builder.push_mesh(geometry.mesh, placements);
                } else {
                    for placement in placements {
                        add_points_or_lines(&geometry, placement, &mut builder.model)?;
                    }
                }
            }
        }
        Ok(())
    }
}

fn add_points_or_lines(geometry: &DecodedPrimitive, file_from_mesh: DAffine3, model: &mut MeshModel) -> Result<()> {
    let mesh = &geometry.mesh;
    let base_color = model.materials[mesh.material as usize].base_color();
    let vertex = |index: u32| {
        let color = base_color * saturate(mesh.colors.get(index as usize).copied().unwrap_or(Vec4::ONE));
        let position = file_from_mesh.transform_point3(mesh.positions[index as usize].as_dvec3());
        Vertex { position, color: color.truncate() }
    };
    let all = &mut model.points_and_lines;
    match &geometry.topology {
        Topology::Lines(lines) => lines.iter().try_for_each(|ends| all.add_line(ends.map(vertex)))?,
        _ => (0..mesh.positions.len() as u32).try_for_each(|index| all.add_point(vertex(index)))?,
    }
    Ok(())
}
