//! A scene's meshes on the device. Moving an instance rewrites only the ends of two buffers.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, Mat4, UVec4, Vec2, Vec4};
use rayon::prelude::*;

use super::atlas::{Atlas, AtlasRegion};
use crate::data::{Mesh, TextureFilter, Wrap};
use crate::error::GpuError;
use crate::gpu::Context;
use crate::gpu::bindings::layout::{self, Instance};
use crate::pack::bvh::{Bvh4Builder, Bvh4Node, RefinedBvh};
use crate::pack::layout::Sphere;
use crate::pack::mesh::{PackedInstance, PackedMesh};
use crate::pack::mipmap::{Mipmap, PackedTexture, TexelEncoding};

const TRIANGLES_IN_LEAF: usize = 3;
const TRIANGLE_ROWS: usize = 4;

/// The row of each mipmap's first level, by its address.
type FirstLevels = HashMap<*const Mipmap, u32>;

#[derive(Debug)]
pub struct MeshBuffers {
    /// The meshes' triangles, attributes and texture settings in `row_count` rows, then the instances.
    pub rows: wgpu::Buffer,
    pub row_count: u32,
    /// The textures of the scene's own materials are in the rows from here to `row_count`.
    pub first_texture_row: u32,
    pub atlas: wgpu::TextureView,
    /// The meshes' BVHs in `node_count` nodes, then the top-level BVH.
    pub nodes: wgpu::Buffer,
    pub node_count: u32,
    pub bvh_depth: u32,
    /// What all instances of each mesh have in common.
    templates: Vec<Instance>,
}

impl MeshBuffers {
    /// Leaves room for `instance_count` instances, so that adding them copies no mesh.
    pub fn new(
        context: &Context,
        meshes: &[Arc<PackedMesh>],
        shape_textures: &[Arc<PackedTexture>],
        instance_count: usize,
    ) -> Result<Self, GpuError> {
        let triangle_count: usize = meshes.iter().map(|mesh| mesh.triangles.len()).sum();
        context.ensure_fits("meshes", (triangle_count * size_of::<[UVec4; TRIANGLE_ROWS]>()) as u64)?;
        let mut mipmaps = mipmaps_of(meshes);
        mipmaps.extend(shape_textures.iter().map(|texture| &*texture.mipmap));
        let atlas = Atlas::new(context, &mipmaps)?;
        let refined: Vec<_> = meshes.par_iter().map(|mesh| refined_bvh(mesh)).collect();

        let mut builder = Bvh4Builder::default();
        let mut bvh_depth = 0;
        let mut rows = Vec::with_capacity(triangle_count * TRIANGLE_ROWS);
        let mut templates = vec![Instance::default(); meshes.len()];
        for ((mesh, bvh), template) in meshes.iter().zip(&refined).zip(&mut templates) {
            let first = rows.len();
            let Some(root) = builder.add(bvh, (first / TRIANGLE_ROWS) as u32) else { continue };
            let root = builder.store(root);
            template.root = root.link;
            bvh_depth = bvh_depth.max(root.depth);
            rows.resize(first + mesh.triangles.len() * TRIANGLE_ROWS, UVec4::ZERO);
            let added = rows[first..].as_chunks_mut().0.par_iter_mut();
            added.zip(bvh.reorder(&mesh.triangles)).for_each(|(rows, vertices)| *rows = triangle_rows(mesh, vertices));
        }
        drop(refined);
        let mut first_levels = FirstLevels::new();
        for mipmap in mipmaps {
            first_levels.insert(mipmap, append(&mut rows, mipmap.levels().map(|image| level_row(atlas.region(image)))));
        }
        for (mesh, template) in meshes.iter().zip(&mut templates) {
            add_attributes(&mut rows, mesh, &first_levels, template);
            if mesh.has_textures() || !shape_textures.is_empty() && !mesh.mesh().uvs[0].is_empty() {
                template.uvs = append(&mut rows, uv_rows(mesh.mesh()));
            }
        }
        let first_texture_row = rows.len() as u32;
        rows.extend(shape_textures.iter().flat_map(|texture| texture_rows(texture, &first_levels)));
        let bytes = size_of_val(&rows[..]) + instance_count.max(1) * size_of::<Instance>();
        let buffer = context.storage("meshes", bytes as u64)?;
        context.write(&buffer, 0, bytemuck::cast_slice(&rows))?;
        Ok(Self {
            rows: buffer,
            row_count: rows.len() as u32,
            first_texture_row,
            atlas: atlas.view,
            nodes: context.upload("BVH nodes", &[&builder.nodes])?,
            node_count: builder.nodes.len() as u32,
            bvh_depth,
            templates,
        })
    }

    pub fn has_textures(&self) -> bool {
        self.first_texture_row < self.row_count
            || self.templates.iter().any(|template| template.textures != Instance::ABSENT)
    }

    /// Puts the instances after the meshes' rows, in place of the last ones.
    pub fn set_instances(&mut self, context: &Context, placements: &[PackedInstance]) -> Result<(), GpuError> {
        let instances: Vec<_> = placements.iter().map(|placement| self.instance(placement)).collect();
        let kept = u64::from(self.row_count) * size_of::<UVec4>() as u64;
        self.rows = context.replace_tail("meshes", &self.rows, kept, &instances)?;
        Ok(())
    }

    fn instance(&self, placement: &PackedInstance) -> Instance {
        Instance {
            mesh_from_packed: matrix_rows(placement.mesh_from_packed),
            packed_from_mesh: matrix_rows(placement.packed_from_mesh),
            magnitude: placement.magnitude,
            ..self.templates[placement.mesh as usize]
        }
    }

    /// Puts the top-level BVH after the meshes' BVHs, in place of the last one.
    pub fn set_top_level(&mut self, context: &Context, top: &[Bvh4Node]) -> Result<(), GpuError> {
        let kept = u64::from(self.node_count) * size_of::<Bvh4Node>() as u64;
        let bytes = kept + size_of_val(top) as u64;
        let limit = (size_of::<Bvh4Node>() as u64) << (u32::BITS - Bvh4Node::QUEUE_BITS);
        if bytes > limit {
            return Err(GpuError::TooLarge { what: "BVH nodes", bytes, limit });
        }
        self.nodes = context.replace_tail("BVH nodes", &self.nodes, kept, top)?;
        Ok(())
    }
}

/// The meshes' mipmaps, without repeats.
fn mipmaps_of(meshes: &[Arc<PackedMesh>]) -> Vec<&Mipmap> {
    let textures = meshes.iter().flat_map(|mesh| mesh.textures.iter().flatten());
    let mut mipmaps: Vec<_> = textures.map(|texture| &*texture.mipmap).collect();
    mipmaps.sort_by_key(|mipmap| std::ptr::from_ref(*mipmap));
    mipmaps.dedup_by_key(|mipmap| std::ptr::from_ref(*mipmap));
    mipmaps
}

fn refined_bvh(mesh: &PackedMesh) -> RefinedBvh<'_> {
    let sphere = |index| {
        let bounds = mesh.bounds_of(index);
        Sphere { center: bounds.center().into(), radius: bounds.min.distance(bounds.max) }
    };
    let spheres: Vec<_> = (0..mesh.triangles.len()).into_par_iter().map(sphere).collect();
    RefinedBvh::new(&mesh.nodes, &spheres, TRIANGLES_IN_LEAF, |index| mesh.bounds_of(index))
}

/// The rows of one triangle, as `shaders/accel/triangle.wgsl` reads them.
fn triangle_rows(mesh: &PackedMesh, vertices: [u32; 3]) -> [UVec4; TRIANGLE_ROWS] {
    let [a, b, c] = vertices.map(|vertex| bits(mesh.mesh().positions[vertex as usize].extend(0.0)).with_w(vertex));
    [a, b, c, bits(mesh.plane_of(vertices))]
}

/// Appends the textures and the other attributes that a mesh has, and notes their first rows in `template`.
fn add_attributes(rows: &mut Vec<UVec4>, packed: &PackedMesh, first_levels: &FirstLevels, template: &mut Instance) {
    let mesh = packed.mesh();
    let material = packed.material();
    template.normals = append(rows, mesh.normals.iter().map(|normal| bits(normal.extend(0.0))));
    template.tangents = append(rows, mesh.tangents.iter().copied().map(bits));
    template.colors = append(rows, mesh.colors.iter().copied().map(bits));

    let slots = &*packed.textures;
    let present = slots.iter().rev().fold(0, |mask, slot| mask << 1 | u32::from(slot.is_some()));
    if present == 0 {
        return;
    }
    let strengths = Vec4::new(0.0, material.normal_scale, material.occlusion_strength, material.clearcoat_normal_scale);
    let header = bits(strengths).with_x(present);
    let textures = slots.iter().flatten().flat_map(|texture| texture_rows(texture, first_levels));
    template.textures = append(rows, std::iter::once(header).chain(textures));
}

/// Both sets of coordinates, a row for each vertex.
fn uv_rows(mesh: &Mesh) -> impl Iterator<Item = UVec4> {
    let row = |vertex| bytemuck::cast(mesh.uvs.each_ref().map(|set| set.get(vertex).copied().unwrap_or(Vec2::ZERO)));
    (0..mesh.uvs[0].len().max(mesh.uvs[1].len())).map(row)
}

/// The rows of one texture, as `shaders/shading/texture.wgsl` reads them.
fn texture_rows(PackedTexture { texture, mipmap }: &PackedTexture, first_levels: &FirstLevels) -> [UVec4; 2] {
    let [along_u, along_v] = texture.wrap.map(|wrap| match wrap {
        Wrap::Repeat => layout::REPEAT,
        Wrap::Mirror => layout::MIRROR,
        Wrap::Clamp => layout::CLAMP,
    });
    let nearest = if texture.filter == TextureFilter::Nearest { layout::NEAREST } else { 0 };
    let encoding = match mipmap.encoding {
        TexelEncoding::Linear => 0,
        TexelEncoding::Srgb => layout::SRGB,
        TexelEncoding::SrgbWithAlpha => layout::SRGB | layout::WEIGHTED_BY_ALPHA,
    };
    let uv_set = texture.uv_set % 2 * layout::SECOND_UV_SET;
    let last_level = (mipmap.last_level() as u32) << layout::LAST_LEVEL_SHIFT;
    let settings = along_u | along_v << 2 | nearest | uv_set | encoding | last_level;
    let shift = texture.image_from_uv.translation;
    [
        bits(texture.image_from_uv.matrix2.to_cols_array().into()),
        UVec4::new(shift.x.to_bits(), shift.y.to_bits(), settings, first_levels[&Arc::as_ptr(mipmap)]),
    ]
}

fn level_row(AtlasRegion { page, corner, size }: AtlasRegion) -> UVec4 {
    UVec4::new(corner.x, corner.y, size.x | size.y << 16, page)
}

/// Returns the first of the new rows, or `ABSENT` if there are none.
fn append(rows: &mut Vec<UVec4>, more: impl Iterator<Item = UVec4>) -> u32 {
    let first = rows.len();
    rows.extend(more);
    if rows.len() > first { first as u32 } else { Instance::ABSENT }
}

fn bits(vector: Vec4) -> UVec4 {
    bytemuck::cast(vector)
}

fn matrix_rows(transform: Affine3A) -> [[f32; 4]; 3] {
    let [x, y, z, _] = Mat4::from(transform).transpose().to_cols_array_2d();
    [x, y, z]
}
