//! The node tree: where each node stands, and which are drawn.

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::schema::{self, Document, Instancing, Node, get};
use crate::error::mesh::{Result, malformed};

pub(super) struct NodeTree {
    /// One for each of the document's nodes.
    pub file_from_node: Vec<DAffine3>,
    /// The visible nodes of the default scene, parents first.
    pub drawn: Vec<usize>,
    /// Its other nodes.
    pub hidden: Vec<usize>,
}

impl NodeTree {
    pub fn new(document: &Document) -> Result<Self> {
        let nodes = &document.nodes;
        let parents = parents(nodes)?;
        let roots: Vec<usize> = (0..nodes.len()).filter(|&node| parents[node].is_none()).collect();

        // No node has two parents, so those that no root leads to hang from a cycle.
        let mut placed = vec![None; nodes.len()];
        for node in descend(nodes, &roots, |_| true) {
            let parent = parents[node].and_then(|parent| placed[parent]).unwrap_or(DAffine3::IDENTITY);
            placed[node] = Some(parent * parent_from_node(&nodes[node]));
        }
        if let Some(node) = placed.iter().position(Option::is_none) {
            return Err(malformed(format!("the ancestors of node {node} form a cycle; nodes must form trees")));
        }

        let scene_roots = match document.scene.or((!document.scenes.is_empty()).then_some(0)) {
            Some(scene) => &get(&document.scenes, scene, "scene")?.nodes,
            None => &roots,
        };
        scene_roots.iter().try_for_each(|&node| get(nodes, node, "node").map(drop))?;
        let is_visible = |node: &Node| node.extensions.visibility.as_ref().is_none_or(|it| it.visible != Some(false));
        let drawn = descend(nodes, scene_roots, is_visible);
        let mut is_drawn = vec![false; nodes.len()];
        drawn.iter().for_each(|&node| is_drawn[node] = true);
        let mut hidden = descend(nodes, scene_roots, |_| true);
        hidden.retain(|&node| !is_drawn[node]);
        Ok(Self { file_from_node: placed.into_iter().flatten().collect(), drawn, hidden })
    }

    /// A warning, if only the file's other scenes show some meshes.
    pub fn other_scenes(&self, document: &Document) -> Option<String> {
        let roots = Vec::from_iter(
            document.scenes.iter().flat_map(|scene| &scene.nodes).copied().filter(|&node| node < document.nodes.len()),
        );
        let count_meshes = |nodes: &[usize]| nodes.iter().filter(|&&node| document.nodes[node].mesh.is_some()).count();
        let count = document.scenes.len();
        let shown = document.scene.unwrap_or(0);
        let has_others = count > 1
            && count_meshes(&descend(&document.nodes, &roots, |_| true))
                > count_meshes(&self.drawn) + count_meshes(&self.hidden);
        has_others.then(|| format!("the file has {count} scenes, and only its default, scene {shown}, is drawn"))
    }
}

fn parents(nodes: &[Node]) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; nodes.len()];
    for (parent, node) in nodes.iter().enumerate() {
        for &child in &node.children {
            get(nodes, child, "node").map_err(|error| error.within(format!("the children of node {parent}")))?;
            if let Some(other) = parents[child].replace(parent).filter(|&other| other != parent) {
                return Err(malformed(format!(
                    "node {child} is a child of both node {other} and node {parent}; nodes must form trees, with no cycle"
                )));
            }
        }
    }
    Ok(parents)
}

/// The nodes at and below `roots`, depth first and once each, down to any that is not `wanted`.
fn descend(nodes: &[Node], roots: &[usize], wanted: impl Fn(&Node) -> bool) -> Vec<usize> {
    let mut is_seen = vec![false; nodes.len()];
    let mut pending: Vec<usize> = roots.iter().rev().copied().collect();
    let mut order = Vec::new();
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut is_seen[node], true) && wanted(&nodes[node]) {
            order.push(node);
            pending.extend(nodes[node].children.iter().rev());
        }
    }
    order
}

fn parent_from_node(node: &Node) -> DAffine3 {
    match &node.matrix {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(matrix)),
        None => compose(node.translation, node.rotation.unwrap_or_default(), node.scale.unwrap_or([1.0; 3])),
    }
}

fn compose(translation: [f64; 3], rotation: [f64; 4], scale: [f64; 3]) -> DAffine3 {
    let rotation = DQuat::from_vec4(DVec4::from(rotation).normalize_or(DVec4::W));
    DAffine3::from_scale_rotation_translation(DVec3::from(scale), rotation, DVec3::from(translation))
}

/// The accessor whose count is the number of copies of its mesh that a node draws. With none, it draws one.
pub(super) fn copies<'a>(document: &'a Document, node: &Node) -> Result<Option<&'a schema::GltfAccessor>> {
    let first = node.extensions.instancing.as_ref().and_then(|instancing| instancing.attributes.values().next());
    first.map(|&accessor| get(&document.accessors, accessor, "accessor")).transpose()
}

pub(super) fn copy_count(document: &Document, node: &Node) -> Result<usize> {
    Ok(copies(document, node)?.map_or(1, |accessor| accessor.count as usize))
}

/// Where each of those copies stands in the node.
pub(super) fn node_from_copies(buffers: &Buffers, node: &Node) -> Result<Vec<DAffine3>> {
    let Some(Instancing { attributes }) = &node.extensions.instancing else { return Ok(vec![DAffine3::IDENTITY]) };
    let count = copy_count(buffers.document, node)?;
    let open = |name: &str, width| -> Result<Option<Accessor>> {
        let Some(&index) = attributes.get(name) else { return Ok(None) };
        let accessor = Accessor::new(buffers, index)?;
        accessor.require(count, width).map_err(|error| error.within(format!("the instances' {name}")))?;
        Ok(Some(accessor))
    };
    fn read<const N: usize>(accessor: &Option<Accessor>, copy: u32, absent: [f32; N]) -> [f64; N] {
        accessor.as_ref().map_or(absent, |accessor| accessor.get(copy, absent)).map(f64::from)
    }
    let moves = open("TRANSLATION", 3)?;
    let turns = open("ROTATION", 4)?;
    let scales = open("SCALE", 3)?;
    let place =
        |copy| compose(read(&moves, copy, [0.0; 3]), read(&turns, copy, [0.0; 4]), read(&scales, copy, [1.0; 3]));
    Ok((0..count as u32).map(place).collect())
}
