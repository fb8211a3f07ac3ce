//! A model as a reader leaves it, and the steps that make it keep [`MeshModel`]'s promises.

use std::collections::BTreeSet;

use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::marks::Marks;
use super::{BATCH, limits, normals, tangents, text};
use crate::data::{Mesh, MeshMaterial, MeshModel};
use crate::error::mesh::{MeshError, Result, at_most};
use crate::io::memory;
use crate::scene::Camera;

/// Past this many vertices after instancing, bounds come from each mesh's box.
const MOST_VERTICES_BOUNDED: usize = 200_000_000;
/// What a flattened instance keeps of its thickness, since rays enter a mesh by the inverse of its transform.
const FLATTENED: f64 = 1e-4;
const NOWHERE: [DVec3; 2] = [DVec3::INFINITY, DVec3::NEG_INFINITY];

pub(super) struct Draft {
    /// Its indices are in range and its positions finite. The rest is not yet checked.
    pub model: MeshModel,
    pub marks: Marks,
}

impl Draft {
    pub fn new(up: DVec3) -> Self {
        Self { model: MeshModel { up, ..MeshModel::default() }, marks: Marks::default() }
    }

    pub fn finish(self) -> Result<MeshModel> {
        let Self { mut model, marks } = self;
        for instance in model.instances.iter_mut().filter(|instance| !is_invertible(instance.file_from_mesh)) {
            thicken(&mut instance.file_from_mesh.matrix3);
        }
        let meshes = &model.meshes;
        model.instances.retain(|instance| {
            !meshes[instance.mesh as usize].triangles.is_empty() && is_invertible(instance.file_from_mesh)
        });
        keep_used(&mut model.meshes, model.instances.iter_mut().map(|instance| &mut instance.mesh));
        keep_used(&mut model.materials, model.meshes.iter_mut().map(|mesh| &mut mesh.material));
        let textures = model.materials.iter_mut().flat_map(|material| material.textures.slots_mut()).flatten();
        keep_used(&mut model.images, textures.map(|texture| &mut texture.image));
        at_most(model.meshes.iter().map(|mesh| mesh.triangles.len()).sum(), limits::TRIANGLES, "triangles")?;
        model.meshes.par_iter_mut().for_each(|mesh| complete(mesh, &model.materials[mesh.material as usize]));

        let bounds = union(instance_bounds(&model), bounds_of(marks.positions()));
        if bounds == NOWHERE {
            return Err(MeshError::Empty);
        }
        model.bounds = [text::position(bounds[0])?, text::position(bounds[1])?];
        (model.shapes, model.swatches) = marks.into_shapes(bounds);
        model.cameras.iter_mut().for_each(|camera| aim_at(camera, bounds));
        let mut seen = BTreeSet::new();
        model.warnings.retain(|warning| seen.insert(warning.clone()));
        Ok(model)
    }
}

/// The middle of `count` points, and each as measured from there, so that 32 bits are enough.
pub(super) fn recentre(count: usize, point: impl Fn(usize) -> DVec3 + Sync) -> Result<(DVec3, Vec<Vec3>)> {
    memory::claim(count * size_of::<Vec3>(), "the vertices")?;
    let of_batch = |start: usize| {
        let mut points = (start..count.min(start + BATCH)).map(&point);
        points.try_fold(NOWHERE, |bounds, point| Ok(union(bounds, [text::position(point)?; 2])))
    };
    let batches: Vec<Result<_>> = (0..count).into_par_iter().step_by(BATCH).map(of_batch).collect();
    let bounds = batches.into_iter().try_fold(NOWHERE, |bounds, batch| batch.map(|batch| union(bounds, batch)))?;
    let (origin, indices) = (bounds[0].midpoint(bounds[1]), (0..count).into_par_iter().with_min_len(BATCH));
    Ok((origin, indices.map(|index| (point(index) - origin).as_vec3()).collect()))
}

/// Slides a camera's target along its line of sight to the model's depth, where focus and orbiting belong.
fn aim_at(camera: &mut Camera, [least, greatest]: [DVec3; 2]) {
    if let (Some(position), Some(target)) = (camera.position, &mut camera.target) {
        let forward = (*target - position).normalize_or_zero();
        let depth = forward.dot(least.midpoint(greatest) - position).max(least.distance(greatest) / 10.0);
        if let Ok(moved) = text::position(position + forward * depth)
            && depth > position.length() * 1e-9
        {
            *target = moved;
        }
    }
}

fn is_invertible(transform: DAffine3) -> bool {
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
fn complete(mesh: &mut Mesh, material: &MeshMaterial) {
    for texture in material.textures.slots().into_iter().flatten() {
        mesh.uvs[texture.uv_set as usize].resize(mesh.positions.len(), Vec2::ZERO);
    }
    mesh.uvs.iter_mut().flatten().filter(|uv| !uv.is_finite()).for_each(|uv| *uv = Vec2::ZERO);
    mesh.colors.iter_mut().for_each(|color| *color = unit_color(*color));
    normals::repair(mesh);
    match &material.textures.normal {
        Some(texture) => tangents::provide(mesh, texture),
        None => mesh.tangents = Vec::new(),
    }
}

/// Brings each channel within 0 to 1, even NaN.
pub(super) fn unit_color(color: Vec4) -> Vec4 {
    Vec4::select(color.is_nan_mask(), Vec4::ZERO, color).clamp(Vec4::ZERO, Vec4::ONE)
}

fn instance_bounds(model: &MeshModel) -> [DVec3; 2] {
    let mut outlines: Vec<&[Vec3]> = model.meshes.iter().map(|mesh| mesh.positions.as_slice()).collect();
    let boxes: Vec<[Vec3; 8]>;
    let placed: usize = model.instances.iter().map(|instance| outlines[instance.mesh as usize].len()).sum();
    if placed > MOST_VERTICES_BOUNDED {
        boxes = outlines.iter().map(|positions| box_corners(positions)).collect();
        outlines = boxes.iter().map(|corners| corners.as_slice()).collect();
    }
    let each = model.instances.par_iter().map(|instance| {
        let place = |point: &Vec3| instance.file_from_mesh.transform_point3(point.as_dvec3());
        outlines[instance.mesh as usize]
            .par_chunks(BATCH)
            .map(|points| bounds_of(points.iter().map(place)))
            .reduce(|| NOWHERE, union)
    });
    each.reduce(|| NOWHERE, union)
}

fn box_corners(positions: &[Vec3]) -> [Vec3; 8] {
    let ends = bounds_of(positions.iter().map(|point| point.as_dvec3())).map(|corner| corner.as_vec3());
    std::array::from_fn(|bits| Vec3::new(ends[bits & 1].x, ends[bits >> 1 & 1].y, ends[bits >> 2].z))
}

fn bounds_of(points: impl Iterator<Item = DVec3>) -> [DVec3; 2] {
    points.fold(NOWHERE, |bounds, point| union(bounds, [point; 2]))
}

fn union(a: [DVec3; 2], b: [DVec3; 2]) -> [DVec3; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}
