//! The structs that both kernels' path tracers read. Their twins are in `shaders/shading/emitters/` and
//! `shaders/integrator/path/`.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// What is the same for every path of a picture.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PathSettings {
    /// The most that one sample of indirect light adds, or `FAR`.
    pub clamp: f32,
    /// The least GGX alpha of a broad lobe after a broad bounce (path regularisation).
    pub min_alpha: f32,
    /// The chance that a sample of distant light is taken from the sky map.
    pub sky_probability: f32,
    pub has_distant_lights: u32,
}

/// How one of the packed lights is sampled.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct LightChoice {
    /// The chance that a sample of distant light is taken from it; 0 unless it is directional.
    pub probability: f32,
    /// Its index among the emitters, or `Emitter::NONE` if it is directional.
    pub emitter: u32,
    /// Whether it is directional, and photons carry its caustics.
    pub sends_photons: u32,
    pub padding: u32,
}

/// A light with a position, or a piece of a glowing surface.
///
/// | shape | `origin` | `a` | `b` |
/// |---|---|---|---|
/// | sphere, of any `radius` from 0 on | centre | | |
/// | tube, of that `radius` | centre | half its axis | |
/// | triangle | a corner | the edge to the second corner | the edge to the third |
/// | rectangle, or the ellipse within it | centre | half a side | half the other side |
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Emitter {
    pub origin: Vec3,
    /// A shape, and flags.
    pub kind: u32,
    pub a: Vec3,
    pub radius: f32,
    pub b: Vec3,
    pub area: f32,
    /// The front of a flat shape.
    pub normal: Vec3,
    /// The index of its packed light, or of its appearance.
    pub source: u32,
    /// How a ray's hit finds it: the primitive's id, then a triangle's vertices or the number of a solid's face.
    pub key: [u32; 4],
    /// For a triangle of a mesh, the indices of the instance and of the triangle.
    pub instance: u32,
    pub triangle: u32,
    pub padding: [u32; 2],
}

impl Emitter {
    pub const SPHERE: u32 = 0;
    pub const TUBE: u32 = 1;
    pub const TRIANGLE: u32 = 2;
    pub const RECTANGLE: u32 = 3;
    pub const ELLIPSE: u32 = 4;
    pub const SHAPE_BITS: u32 = 7;

    /// Its `source` is a light.
    pub const OF_LIGHT: u32 = 8;
    pub const TWO_SIDED: u32 = 16;
    /// Photons carry its caustics.
    pub const SENDS_PHOTONS: u32 = 32;
    /// A mesh's textures or alpha vary its radiance.
    pub const VARIES: u32 = 64;

    pub const NONE: u32 = u32::MAX;

    #[inline(always)]
    pub fn shape(&self) -> u32 {
        self.kind & Self::SHAPE_BITS
    }

    #[inline(always)]
    pub fn has(&self, flag: u32) -> bool {
        self.kind & flag != 0
    }

    pub fn key_of_light(slot: u32) -> [u32; 4] {
        [Self::NONE, slot, 0, 0]
    }
}

/// A node of the light BVH: bounds on where its emitters are and which way they shine (Conty and Kulla 2018).
///
/// Nodes are stored depth first, with one emitter in each leaf. So the left child follows its parent, and the right
/// child is twice the left one's emitters further on.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct LightNode {
    pub center: Vec3,
    pub radius: f32,
    pub axis: Vec3,
    /// The cosine of the widest angle between `axis` and an emitter's normal.
    pub cos_spread: f32,
    /// The intensity of the emitters that fade with the square of the distance, and of those that do not.
    pub fading: f32,
    pub steady: f32,
    /// The cosine of the widest angle from a normal at which light leaves.
    pub cos_emission: f32,
    /// The number of emitters under the left child, which is 0 in a leaf, and flags.
    pub link: u32,
}

impl LightNode {
    /// Light also leaves against the normals.
    pub const BOTH_WAYS: u32 = 1 << 31;
    /// It is a flat leaf, and all its light is in front of its plane.
    pub const FRONT_ONLY: u32 = 1 << 30;
    pub const LEFT_COUNT_BITS: u32 = Self::FRONT_ONLY - 1;
}

/// One hashed grid of a photon map.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PhotonGrid {
    /// The box around all that its photons light.
    pub low: Vec3,
    /// How far a photon's light spreads, which is half the side of a cell. It is 0 if the grid is empty.
    pub radius: f32,
    pub high: Vec3,
    /// Where its buckets start among the map's.
    pub first_bucket: u32,
    /// One less than its number of buckets, which is a power of two.
    pub bucket_mask: u32,
    pub padding: [u32; 3],
}

/// Where a photon landed.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PhotonPlace {
    pub position: Vec3,
    /// The surface's normal in three bytes, then the number of bounces before this hit.
    pub normal_and_depth: u32,
}

/// What a photon brought.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PhotonLight {
    /// Negative in the layer of another light: it then takes part in every choice, and adds nothing.
    pub flux: Vec3,
    /// The direction that it came from, in ten bits an axis.
    pub direction: u32,
}
