//! The steps that establish the invariants of a [`MeshModel`].

use glam::{DAffine3, DMat3, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::{BATCH, Mesh, MeshMaterial, MeshModel, Texture, Textures, normals, tangents};
use crate::math::Aabb;

/// Past this many vertices after instancing, bounds come from each mesh's box.
const MOST_VERTICES_BOUNDED: usize = 200_000_000;
/// What a flattened instance keeps of its thickness, since rays enter a mesh by the inverse of its transform.
const FLATTENED: f64 = 1e-4;

impl MeshModel {
    /// Drops the instances that show nothing, and then the meshes, materials and images that nothing uses.
    pub(super) fn drop_unused(&mut self) {
        for instance in self.instances.iter_mut().filter(|instance| !is_invertible(instance.file_from_mesh)) {
            thicken(&mut instance.file_from_mesh.matrix3);
        }
        self.instances.retain(|instance| {
            !self.meshes[instance.mesh as usize].triangles.is_empty() && is_invertible(instance.file_from_mesh)
        });
        keep_used(&mut self.meshes, self.instances.iter_mut().map(|instance| &mut instance.mesh));
        keep_used(&mut self.materials, self.meshes.iter_mut().map(|mesh| &mut mesh.material));
        let textures = self.materials.iter_mut().flat_map(|material| material.textures.slots_mut()).flatten();
        keep_used(&mut self.images, textures.map(|texture| &mut texture.image));
    }

    /// Completes each mesh's attributes, and finds the bounds.
    pub(super) fn complete(&mut self) {
        self.meshes.par_iter_mut().for_each(|mesh| complete_attributes(mesh, &self.materials[mesh.material as usize]));
        self.bounds = instance_bounds(self).union(self.points_and_lines.positions().collect());
    }
}

pub(super) fn is_invertible(transform: DAffine3) -> bool {
    let axes = transform.matrix3;
    let largest_volume = axes.x_axis.length() * axes.y_axis.length() * axes.z_axis.length();
    transform.is_finite() && axes.determinant().abs() > largest_volume * 1e-12 && axes.inverse().as_mat3().is_finite()
}

/// A scale of 0 along one axis leaves a sheet to see. The cofactors map that axis alone, onto the sheet's normal.
fn thicken(axes: &mut DMat3) {
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = *axes;
    let cofactors = [y.cross(z), z.cross(x), x.cross(y)];
    let area = cofactors.iter().map(|column| column.length_squared()).sum::<f64>().sqrt();
    if area > 0.0 {
        *axes += DMat3::from_cols(cofactors[0], cofactors[1], cofactors[2]) * (FLATTENED / area.sqrt());
    }
}

/// Drops the items that none of `references` names, and renumbers those.
fn keep_used<'a, T>(items: &mut Vec<T>, references: impl Iterator<Item = &'a mut u32>) {
    let mut old: Vec<_> = items.drain(..).map(|item| (Some(item), 0)).collect();
    for reference in references {
        let (item, new_index) = &mut old[*reference as usize];
        if let Some(item) = item.take() {
            *new_index = items.len() as u32;
            items.push(item);
        }
        *reference = *new_index;
    }
}

/// Cleans a mesh's attributes, and adds those that its material needs.
fn complete_attributes(mesh: &mut Mesh, material: &MeshMaterial) {
    for texture in material.textures.slots().into_iter().flatten() {
        mesh.uvs[texture.uv_set as usize].resize(mesh.positions.len(), Vec2::ZERO);
    }
    mesh.uvs.iter_mut().flatten().filter(|uv| !uv.is_finite()).for_each(|uv| *uv = Vec2::ZERO);
    mesh.colors.iter_mut().for_each(|color| *color = saturate(*color));
    normals::repair(mesh);
    let Textures { normal, clearcoat_normal, anisotropy, .. } = material.textures;
    let has_grain = material.base.anisotropy > 0.0 && !(mesh.uvs[0].is_empty() && mesh.tangents.is_empty());
    match normal.or(clearcoat_normal).or(anisotropy).or(has_grain.then(|| Texture::new(0))) {
        Some(texture) => {
            mesh.uvs[texture.uv_set as usize].resize(mesh.positions.len(), Vec2::ZERO);
            tangents::provide(mesh, &texture);
        }
        None => mesh.tangents = Vec::new(),
    }
}

/// Clamps each channel to the range from 0 to 1. NaN becomes 0.
pub(crate) fn saturate(color: Vec4) -> Vec4 {
    Vec4::select(color.is_nan_mask(), Vec4::ZERO, color).clamp(Vec4::ZERO, Vec4::ONE)
}

fn instance_bounds(model: &MeshModel) -> Aabb {
    let mut hulls: Vec<&[Vec3]> = model.meshes.iter().map(|mesh| mesh.positions.as_slice()).collect();
    let boxes: Vec<[Vec3; 8]>;
    let placed: usize = model.instances.iter().map(|instance| hulls[instance.mesh as usize].len()).sum();
    if placed > MOST_VERTICES_BOUNDED {
        boxes = hulls.iter().map(|positions| box_corners(positions)).collect();
        hulls = boxes.iter().map(|corners| corners.as_slice()).collect();
    }
    let each = model.instances.par_iter().map(|instance| {
        let place = |point: &Vec3| instance.file_from_mesh.transform_point3(point.as_dvec3());
        let batches = hulls[instance.mesh as usize].par_chunks(BATCH);
        batches.map(|points| points.iter().map(place).collect()).reduce(|| Aabb::EMPTY, Aabb::union)
    });
    each.reduce(|| Aabb::EMPTY, Aabb::union)
}

fn box_corners(positions: &[Vec3]) -> [Vec3; 8] {
    let bounds: Aabb = positions.iter().map(|point| point.as_dvec3()).collect();
    bounds.corners().map(|corner| corner.as_vec3())
}
