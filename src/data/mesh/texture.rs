//! Textures: which image a material reads, and how it is mapped and sampled.

use glam::Affine2;

/// A material's textures.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Textures {
    /// sRGB colour and linear alpha.
    pub base_color: Option<Texture>,
    /// Linear: roughness in green and metallic in blue.
    pub metallic_roughness: Option<Texture>,
    /// Linear: a tangent-space normal, as `2 * texel - 1`.
    pub normal: Option<Texture>,
    /// Linear, in red.
    pub occlusion: Option<Texture>,
    /// sRGB.
    pub emissive: Option<Texture>,
    /// Linear, in red.
    pub transmission: Option<Texture>,
    /// Linear, in alpha.
    pub specular: Option<Texture>,
    /// sRGB.
    pub specular_color: Option<Texture>,
    /// Linear, in red.
    pub clearcoat: Option<Texture>,
    /// Linear, in green.
    pub clearcoat_roughness: Option<Texture>,
    /// Like `normal`, for the coat.
    pub clearcoat_normal: Option<Texture>,
    /// sRGB.
    pub sheen: Option<Texture>,
    /// Linear, in alpha.
    pub sheen_roughness: Option<Texture>,
    /// Linear: a tangent-space direction in red and green, as `2 * texel - 1`, and the strength in blue.
    pub anisotropy: Option<Texture>,
    /// Linear, in red.
    pub iridescence: Option<Texture>,
    /// Linear, in green: from the material's least thickness to its greatest.
    pub iridescence_thickness: Option<Texture>,
    /// Linear, in alpha.
    pub diffuse_transmission: Option<Texture>,
    /// sRGB.
    pub diffuse_transmission_color: Option<Texture>,
}

impl Textures {
    /// The number of slots.
    pub const COUNT: usize = 18;

    /// Every slot, in the order of the fields.
    pub fn slots(&self) -> [Option<Texture>; Self::COUNT] {
        { *self }.slots_mut().map(|slot| *slot)
    }

    pub(crate) fn slots_mut(&mut self) -> [&mut Option<Texture>; Self::COUNT] {
        [
            &mut self.base_color,
            &mut self.metallic_roughness,
            &mut self.normal,
            &mut self.occlusion,
            &mut self.emissive,
            &mut self.transmission,
            &mut self.specular,
            &mut self.specular_color,
            &mut self.clearcoat,
            &mut self.clearcoat_roughness,
            &mut self.clearcoat_normal,
            &mut self.sheen,
            &mut self.sheen_roughness,
            &mut self.anisotropy,
            &mut self.iridescence,
            &mut self.iridescence_thickness,
            &mut self.diffuse_transmission,
            &mut self.diffuse_transmission_color,
        ]
    }
}

/// An image, and how it is mapped onto a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// An index into the model's images.
    pub image: u32,
    /// Which of a mesh's sets of coordinates to read: 0 or 1.
    pub uv_set: u32,
    /// Applied to the coordinates before wrapping.
    pub image_from_uv: Affine2,
    /// Along u, then along v.
    pub wrap: [Wrap; 2],
    /// How texels are blended.
    pub filter: TextureFilter,
}

impl Texture {
    /// The image with this index, repeated and filtered, on the first set of coordinates.
    pub fn new(image: u32) -> Self {
        Self {
            image,
            uv_set: 0,
            image_from_uv: Affine2::IDENTITY,
            wrap: [Wrap::Repeat; 2],
            filter: TextureFilter::Linear,
        }
    }
}

/// What lies beyond an image's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// Its mirror image.
    Mirror,
    /// The edge's texels.
    Clamp,
}

/// How texels are blended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureFilter {
    /// Not at all.
    Nearest,
    /// Between the four nearest.
    Linear,
}
