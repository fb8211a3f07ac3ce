//! Linear blend skinning, which bakes a skin's default pose into its mesh.

use glam::{DAffine3, DMat4, DVec3, Mat4, Vec4};

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::nodes::NodeTree;
use super::schema::get;
use crate::data::Mesh;
use crate::error::mesh::{Result, malformed};
use crate::import::mesh::origin::recentre;

/// Sets of four joints that may move one vertex. Exporters put the lightest last.
pub(super) const MOST_SETS: usize = 8;

/// For each joint of a skin, the transform from the mesh to the file's coordinates.
pub(super) fn joints(buffers: &Buffers, tree: &NodeTree, index: usize) -> Result<Vec<DAffine3>> {
    let skin = get(&buffers.document.skins, index, "skin")?;
    let in_skin = |error: super::MeshError| error.within(format!("skin {index}"));
    let binds = skin.inverse_bind_matrices.map(|accessor| Accessor::new(buffers, accessor)).transpose()?;
    binds.as_ref().map_or(Ok(()), |binds| binds.require(skin.joints.len(), 16)).map_err(in_skin)?;
    let joint = |(&node, place)| {
        let bind = binds.as_ref().map_or(Mat4::IDENTITY, |binds| Mat4::from_cols_array(&binds.get(place, [0.0; 16])));
        Ok(*get(&tree.file_from_node, node, "node").map_err(in_skin)? * DAffine3::from_mat4(bind.as_dmat4()))
    };
    skin.joints.iter().zip(0..).map(joint).collect()
}

/// Moves the vertices by their joints and weights, if they have any, and returns the mesh's new origin.
pub(super) fn apply(mesh: &mut Mesh, joints: &[DAffine3], sets: &[[Vec<Vec4>; 2]]) -> Result<Option<DVec3>> {
    if sets.is_empty() {
        return Ok(None);
    }
    let mut positions = Vec::with_capacity(mesh.positions.len());
    let mut mirrored = 0;
    for (vertex, position) in mesh.positions.iter().enumerate() {
        let file_from_mesh = blend(joints, sets, vertex)?;
        positions.push(file_from_mesh.transform_point3(position.as_dvec3()));
        let axes = file_from_mesh.matrix3;
        let handedness = axes.determinant().signum() as f32;
        mirrored += usize::from(handedness < 0.0);
        if let Some(normal) = mesh.normals.get_mut(vertex) {
            *normal = (axes.inverse().transpose() * normal.as_dvec3()).normalize_or_zero().as_vec3();
        }
        if let Some(tangent) = mesh.tangents.get_mut(vertex) {
            *tangent = (axes * tangent.truncate().as_dvec3()).as_vec3().extend(tangent.w * handedness);
        }
    }
    if 2 * mirrored > positions.len() {
        mesh.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    let origin;
    (origin, mesh.positions) = recentre(positions.len(), |vertex| positions[vertex])?;
    Ok(Some(origin))
}

fn blend(joints: &[DAffine3], sets: &[[Vec<Vec4>; 2]], vertex: usize) -> Result<DAffine3> {
    let mut sum = DMat4::ZERO;
    let mut total_weight = 0.0;
    for [indices, weights] in sets {
        let pairs = indices[vertex].to_array().into_iter().zip(weights[vertex].as_dvec4().to_array());
        for (index, weight) in pairs.filter(|&(_, weight)| weight > 0.0) {
            let out_of_range = || malformed(format!("there is no joint {index}; the skin has {}", joints.len()));
            sum += DMat4::from(*joints.get(index as usize).ok_or_else(out_of_range)?) * weight;
            total_weight += weight;
        }
    }
    let unweighted = joints.first().copied().unwrap_or_default();
    Ok(if total_weight > 0.0 { DAffine3::from_mat4(sum / total_weight) } else { unweighted })
}
