//! The structs that only the shader reads. Each has a twin of the same name in `shaders/types.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3};

use crate::pack::layout::PackedMaterial;
use crate::pack::lighting::layout::PhotonGrid;
use crate::pack::lighting::photon_map::GRIDS;

/// Pixels across the tile that one workgroup traces.
pub const TILE_WIDTH: u32 = 8;
/// The most primitives that a thread lists as in the way of a light.
pub const MOST_OCCLUDERS: u32 = 16;
/// The bytes of the shader's `Film` that come before its pixels.
pub const FILM_HEADER: usize = 16;

/// The width of the texture that holds a sky map's slots.
pub const SLOTS_IN_ROW: u32 = 2_048;
/// The width of the texture that holds each primitive's `PrimitiveInfo`: the most that WebGPU guarantees.
pub const INFOS_IN_ROW: u32 = 8_192;
/// A row of the texture of layers holds this many `PackedLayers`.
pub const LAYERS_IN_ROW: u32 = 1_024;

/// A texture's settings: two bits for the wrap along u, two for that along v, and two flags.
pub const REPEAT: u32 = 0;
pub const MIRROR: u32 = 1;
pub const CLAMP: u32 = 2;
pub const NEAREST: u32 = 16;
pub const SECOND_UV_SET: u32 = 32;
pub const SRGB: u32 = 64;
pub const WEIGHTED_BY_ALPHA: u32 = 128;
pub const LAST_LEVEL_SHIFT: u32 = 8;

/// An appearance with a copy of its material, which saves a binding and a dependent read.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct GpuAppearance {
    pub color: Vec3,
    /// Its entry in `MaterialTable::groups`.
    pub group: u32,
    pub material: PackedMaterial,
}

/// Where the primitives are. They are numbered through the bounded shapes, the planes, the spheres and the instances.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct WorldLayout {
    /// The link to the top-level BVH.
    pub root: u32,
    /// The primitives outside the BVH: the planes, or all of a tiny scene.
    pub first_loose: u32,
    pub end_loose: u32,
    pub first_sphere: u32,
    pub first_instance: u32,
    /// Where the instances start in `mesh_rows`.
    pub first_instance_row: u32,
    /// Where the textures of the scene's own materials start among the meshes' rows.
    pub first_texture_row: u32,
}

/// One placement of a mesh. The first half is all that traversal reads.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Instance {
    /// Row by row.
    pub mesh_from_packed: [[f32; 4]; 3],
    /// The link to the mesh's BVH.
    pub root: u32,
    /// The size of its coordinates, which sets their rounding error.
    pub magnitude: f32,
    /// The first of the `mesh_rows` that describe its textures.
    pub textures: u32,
    pub padding: u32,
    pub packed_from_mesh: [[f32; 4]; 3],
    /// The first of the `mesh_rows` that hold each attribute, a row for each vertex.
    pub normals: u32,
    pub tangents: u32,
    pub uvs: u32,
    pub colors: u32,
}

impl Instance {
    /// In place of a first row. Row 0 is a triangle's.
    pub const ABSENT: u32 = 0;
}

/// The sizes of a sky map's tables.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct SkyTables {
    pub size: UVec2,
    pub irradiance_size: UVec2,
    pub cells: UVec2,
    pub slot_count: u32,
    pub padding: u32,
}

/// Where the parts of the shader's `emitter_rows` start. The light BVH's nodes come first.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct EmitterLayout {
    pub first_row: u32,
    pub first_slot_row: u32,
    /// One less than the number of slots.
    pub slot_mask: u32,
    pub padding: u32,
}

/// The shader's `Photons`, up to its rows.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct PhotonsHeader {
    pub grids: [PhotonGrid; GRIDS],
    pub first_place: u32,
    pub first_light: u32,
    pub padding: [u32; 2],
}

/// What one dispatch does.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Batch {
    /// The band's place in the picture.
    pub top: u32,
    pub rows: u32,
    /// A pass visits the band's tiles row by row, in steps of `tile_stride` that wrap around.
    pub first_tile: u32,
    pub tile_stride: u32,
    pub sample: u32,
    /// Whether the film holds the sum of earlier passes.
    pub continues: u32,
    /// In the last pass, which turns the sums into means, the number of samples. Otherwise 0.
    pub divisor: u32,
    /// The turns of the loop that proves that no loop was cut off. As a constant it would be compiled away.
    pub proof_turns: u32,
    /// Which of a hit's rays to trace. They are numbered through `ao_rays`, then `light_rays` for each light.
    /// For the path tracer, which of a path's steps to take.
    pub first_ray: u32,
    pub end_ray: u32,
    pub ao_rays: u32,
    pub light_rays: u32,
    /// The lights that those rays go to.
    pub first_light: u32,
    pub end_light: u32,
    /// For how many hits on shadow catchers each pixel has room. 0 if one pass traces all of a hit's rays.
    pub catcher_slots: u32,
    /// The slots in which each pixel keeps its path for the next pass. 0 if one pass takes all its steps.
    pub path_slots: u32,
    /// Whether the pass fills the catchers' slots, and leaves the pixels alone.
    pub measures_catchers: u32,
    /// What each finished tile adds to the film's `receipts`.
    pub receipt: u32,
    /// In a picture that is denoised, only the samples below this one trace guides.
    pub guided_end: u32,
}
