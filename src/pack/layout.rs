//! The structs that both kernels read. Their twins of the same names are in `shaders/types.wgsl`.
//!
//! Positions are in packed space: the scene's axes and units, measured from `Geometry::origin`.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// Farther than anything in a scene, yet finite: WGSL does not promise infinities.
pub const FAR: f32 = 1e30;

/// A microfacet lobe whose alpha is below this is sharp: photons carry its caustics.
pub const SHARP_ALPHA: f32 = 0.03;

/// What is the same for every ray of a picture: the camera, the sky and the settings.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Uniforms {
    pub eye: Vec3,
    pub width: u32,
    pub forward: Vec3,
    pub height: u32,
    pub right: Vec3,
    /// A pixel's side: at distance 1 in perspective, anywhere in an orthographic view.
    pub pixel_size: f32,
    pub down: Vec3,
    pub orthographic: u32,
    pub sky_up: Vec3,
    pub aperture: f32,
    /// The sky at the horizon.
    pub sky_level: Vec3,
    pub focus_distance: f32,
    /// What the sky gains from the horizon to the zenith.
    pub sky_rise: Vec3,
    pub sky_light: f32,
    /// The sum of the ambient lights.
    pub ambient_light: Vec3,
    pub ao_distance: f32,
    /// Whether camera rays are jittered over their pixel.
    pub jitter: u32,
    /// The side of the part of a pixel that one sample stands for.
    pub sample_size: f32,
    pub max_depth: u32,
    /// Rays with a lower throughput are dropped.
    pub min_weight: f32,
    pub shadow_samples: u32,
    pub shadow_floor: f32,
    pub ao_samples: u32,
    pub light_count: u32,
    pub seed: u32,
    /// Whether rays that miss, straight or by refraction alone, lower alpha instead of adding sky.
    pub hide_sky: u32,
    /// The depths of the clipping planes: 0 and `FAR` where there are none.
    pub near: f32,
    pub far: f32,
    /// The direction opposite the middle of a sky map.
    pub sky_front: Vec3,
    pub sky_intensity: f32,
}

/// A point, spot, area or directional light.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PackedLight {
    /// For a directional light, the unit vector towards it.
    pub position: Vec3,
    pub flags: u32,
    /// Colour times intensity.
    pub color: Vec3,
    /// For a directional light, the radius of its disk at distance 1. For an area light, that of the sphere around it.
    pub radius: f32,
    pub attenuation: Vec3,
    /// 0 when unbounded.
    pub inverse_range: f32,
    /// A spot's direction, or the normal on the side of an area light that shines.
    pub axis: Vec3,
    pub cos_outer: f32,
    /// From an area light's centre to the middle of its side. Like `radius`, it is 0 without soft shadows.
    pub half_width: Vec3,
    /// `1 / (cos inner − cos outer)`.
    pub cone_scale: f32,
    /// Likewise to the middle of its top.
    pub half_height: Vec3,
    /// Its index in the scene's list, which seeds its sample points.
    pub index: u32,
}

impl PackedLight {
    pub const DIRECTIONAL: u32 = 1;
    pub const FADES: u32 = 2;
    pub const SPOT: u32 = 4;
    pub const AREA: u32 = 8;
    /// An area light that is the ellipse within its rectangle.
    pub const DISK: u32 = 16;

    #[inline(always)]
    pub fn is_directional(&self) -> bool {
        self.flags & Self::DIRECTIONAL != 0
    }
}

/// A material without its colour, so that any number of colours can share it.
///
/// In a PBR material, `diffuse` scales the diffuse albedo, and `specular` the dielectric's Fresnel term, whose value at
/// normal incidence is `reflectivity`. `tint` colours that term and the coat's.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct PackedMaterial {
    pub emission: Vec3,
    pub ambient: f32,
    pub diffuse: f32,
    pub specular: f32,
    pub shininess: f32,
    /// Exactly 0 where there is no mirror term.
    pub reflectivity: f32,
    pub tint: f32,
    pub transparency: f32,
    pub ior: f32,
    pub flags: u32,
    /// A volume's transmittance is `exp(−absorption · distance)` (Beer-Lambert).
    pub absorption: Vec3,
    pub alpha: f32,
    pub metallic: f32,
    pub roughness: f32,
    pub alpha_cutoff: f32,
    /// 1 unless it is a ghost.
    pub opacity: f32,
    pub priority: u32,
    pub dispersion: f32,
    /// An index into `MaterialTable::layers`: 0 if it has none.
    pub layers: u32,
    /// If it is `TEXTURED`, an index into `MaterialTable::textures`.
    pub texture: u32,
    /// One over `texture_scale`.
    pub texture_repeats: f32,
    pub padding: [u32; 3],
}

impl PackedMaterial {
    pub const PBR: u32 = 1;
    /// Shows only the shadows that fall on it.
    pub const CATCHER: u32 = 2;
    /// It is a mesh's own, so the mesh's textures and vertex colours apply.
    pub const OWN: u32 = 4;
    pub const ONE_SIDED: u32 = 8;
    /// Light goes through it unbent.
    pub const THIN: u32 = 16;
    pub const UNLIT: u32 = 32;
    pub const MASK: u32 = 64;
    pub const BLEND: u32 = 128;
    /// Some light may get through it.
    pub const SEE_THROUGH: u32 = 256;
    /// Only the nearest surface of its object exists, and covers `opacity` of what is behind. It has no transparency.
    pub const GHOST: u32 = 1 << 9;
    /// Light that crosses it from the air goes straight on.
    pub const UNBENDING: u32 = 1 << 10;
    /// It bounds glass that a ray's `Interior` keeps count of.
    pub const MEDIUM: u32 = 1 << 11;
    /// Its `absorption` is not 0.
    pub const ABSORBS: u32 = 1 << 12;
    /// Transmitted light takes its colour from `absorption`, and none at the surface.
    pub const UNTINTED: u32 = 1 << 13;
    /// Its index depends on the wavelength.
    pub const DISPERSES: u32 = 1 << 19;
    /// It has a delta lobe, or one narrower than [`SHARP_ALPHA`], and photons are aimed at it.
    pub const CASTS_CAUSTICS: u32 = 1 << 20;
    /// An image of the scene's multiplies its colour.
    pub const TEXTURED: u32 = 1 << 21;

    pub fn is_phong_mirror(&self) -> bool {
        self.reflectivity > 0.0 && !self.has(Self::PBR)
    }

    /// Whether it has any of `flags`.
    #[inline(always)]
    pub fn has(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }
}

/// The values that few PBR materials have. Most are those of `data::Material`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct PackedLayers {
    pub sheen: Vec3,
    pub sheen_roughness: f32,
    pub specular_color: Vec3,
    pub clearcoat: f32,
    pub diffuse_transmission_color: Vec3,
    pub diffuse_transmission: f32,
    pub clearcoat_roughness: f32,
    /// The coat's reflectance at normal incidence.
    pub clearcoat_f0: f32,
    pub anisotropy: f32,
    /// In turns.
    pub anisotropy_rotation: f32,
    pub iridescence: f32,
    pub iridescence_ior: f32,
    pub iridescence_thickness: f32,
    /// The film's thickness where its texture is 0.
    pub least_iridescence_thickness: f32,
}

impl PackedLayers {
    pub const NONE: Self = Self {
        sheen: Vec3::ZERO,
        sheen_roughness: 0.0,
        specular_color: Vec3::ONE,
        clearcoat: 0.0,
        diffuse_transmission_color: Vec3::ONE,
        diffuse_transmission: 0.0,
        clearcoat_roughness: 0.0,
        clearcoat_f0: 0.04,
        anisotropy: 0.0,
        anisotropy_rotation: 0.0,
        iridescence: 0.0,
        iridescence_ior: 1.3,
        iridescence_thickness: 0.0,
        least_iridescence_thickness: 0.0,
    };
}

/// A colour on a material.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Appearance {
    pub color: Vec3,
    /// An index into `MaterialTable::materials`.
    pub material: u32,
}

/// A sphere, or the bounding sphere of another shape.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Sphere {
    pub center: Vec3,
    pub radius: f32,
}

/// What a primitive has besides its shape.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PrimitiveInfo {
    /// An index into `MaterialTable::appearances`.
    pub appearance: u32,
    /// Its index among all the scene's primitives, in file order. It breaks ties between hits at one distance.
    pub id: u32,
}

/// Any primitive but a sphere.
///
/// | kind | `a` | `b` | `c` | `d` | `size_x`, `size_y` |
/// |---|---|---|---|---|---|
/// | plane, grid, checker | its point, or the pattern's origin | normal | a pattern axis | the other | normal · point, a square's side |
/// | box | centre | its X axis | its Y axis | half edges | |
/// | cylinder | centre | axis | | | half length, radius |
/// | triangle | vertex | vertex | vertex | normal | normal · vertex |
///
/// Normals and axes are unit vectors.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PackedShape {
    pub a: Vec3,
    pub kind: u32,
    pub b: Vec3,
    /// The size of its coordinates, which sets their rounding error.
    pub magnitude: f32,
    pub c: Vec3,
    pub size_x: f32,
    pub d: Vec3,
    pub size_y: f32,
}

impl PackedShape {
    /// A box's three axes, each with its half edge.
    #[inline(always)]
    pub fn slabs(&self) -> [(Vec3, f32); 3] {
        [(self.b, self.d.x), (self.c, self.d.y), (self.b.cross(self.c), self.d.z)]
    }

    pub const BOX: u32 = 0;
    pub const CYLINDER: u32 = 1;
    pub const TRIANGLE: u32 = 2;
    pub const PLANE: u32 = 3;
    /// A plane whose second colour is that of the appearance after its own.
    pub const GRID: u32 = 4;
    /// Like a grid.
    pub const CHECKER: u32 = 5;
}
