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
}

impl Textures {
    /// Every slot, in the order of the fields.
    pub fn slots(&self) -> [Option<Texture>; 6] {
        { *self }.slots_mut().map(|slot| *slot)
    }

    pub(crate) fn slots_mut(&mut self) -> [&mut Option<Texture>; 6] {
        let Self { base_color, metallic_roughness, normal, occlusion, emissive, transmission } = self;
        [base_color, metallic_roughness, normal, occlusion, emissive, transmission]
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
