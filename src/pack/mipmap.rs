//! Textures with their mipmaps: ever smaller copies of an image, averaged in linear light.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use glam::{Vec4, Vec4Swizzles};
use rayon::prelude::*;

use crate::assets::LoadedModel;
use crate::data::{AlphaMode, Image, Mesh, MeshMaterial, MeshModel, Texture, Textures};
use crate::error::OutOfMemory;
use crate::io::memory;
use crate::math::{Color, LINEAR_FROM_SRGB8};
use crate::scene::Model;

/// A texel with no alpha keeps this much weight, so that a wholly clear region still has a colour.
pub const LEAST_WEIGHT: f32 = 1e-3;
/// A job filters three rows of the source more than its share, so it must not be too short.
const ROWS_IN_JOB: usize = 64;
/// Fine enough that each sRGB byte is found again from its own linear value.
const LINEAR_STEPS: usize = 1 << 13;

/// How an image's bytes stand for colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TexelEncoding {
    Linear,
    Srgb,
    /// Colours are weighted by their alpha in a mean, so that those of clear texels do not show.
    SrgbWithAlpha,
}

/// A material's textures, in the order of `Textures::slots`.
#[derive(Clone, Copy)]
pub enum TextureSlot {
    BaseColor,
    MetallicRoughness,
    Normal,
    Occlusion,
    Emissive,
    Transmission,
    Specular,
    SpecularColor,
    Clearcoat,
    ClearcoatRoughness,
    ClearcoatNormal,
    Sheen,
    SheenRoughness,
    Anisotropy,
    Iridescence,
    IridescenceThickness,
    DiffuseTransmission,
    DiffuseTransmissionColor,
}

pub type PackedTextures = [Option<PackedTexture>; Textures::COUNT];

#[derive(Debug)]
pub struct PackedTexture {
    pub texture: Texture,
    pub mipmap: Arc<Mipmap>,
}

impl PartialEq for PackedTexture {
    fn eq(&self, other: &Self) -> bool {
        self.texture == other.texture && Arc::ptr_eq(&self.mipmap, &other.mipmap)
    }
}

/// Level 0 is the image itself. Each next one has half the sides, rounded down, and the last has one texel.
#[derive(Debug)]
pub struct Mipmap {
    pub encoding: TexelEncoding,
    source: ImageSource,
    smaller: Vec<Image>,
}

#[derive(Debug)]
enum ImageSource {
    /// An index into the model's images.
    InModel(Arc<MeshModel>, usize),
    Alone(Arc<Image>),
}

impl ImageSource {
    #[inline]
    fn image(&self) -> &Image {
        match self {
            Self::InModel(model, index) => &model.images[*index],
            Self::Alone(image) => image,
        }
    }
}

impl Mipmap {
    fn new(source: ImageSource, encoding: TexelEncoding) -> Self {
        let mut smaller: Vec<Image> = Vec::new();
        while let Some(next) = next_level(smaller.last().unwrap_or(source.image()), encoding) {
            smaller.push(next);
        }
        Self { encoding, source, smaller }
    }

    pub fn last_level(&self) -> usize {
        self.smaller.len()
    }

    #[inline]
    pub fn level(&self, level: usize) -> &Image {
        if level == 0 { self.source.image() } else { &self.smaller[level - 1] }
    }

    pub fn levels(&self) -> impl Iterator<Item = &Image> {
        (0..=self.last_level()).map(|level| self.level(level))
    }
}

/// The most textures that a hit on a model reads: none if the model's `material` replaces its meshes' own.
pub fn texture_lookups(model: &Model, loaded: &LoadedModel) -> usize {
    let Some(data) = loaded.meshes().filter(|_| model.material.is_none()) else { return 0 };
    let count = |mesh: &Mesh| data.materials[mesh.material as usize].textures.slots().iter().flatten().count();
    data.meshes.iter().map(count).max().unwrap_or(0)
}

/// The textures of each of a model's materials. Those that read an image alike share its mipmap.
pub fn pack_textures(model: &Arc<MeshModel>) -> Result<Vec<Arc<PackedTextures>>, OutOfMemory> {
    let key = |(texture, encoding): (Texture, TexelEncoding)| (texture.image as usize, encoding);
    let mut keys: Vec<_> = model.materials.iter().flat_map(encoded_textures).flatten().map(key).collect();
    keys.sort_by_key(|&(image, encoding)| (image, encoding as u8));
    keys.dedup();
    memory::claim(keys.iter().map(|&(image, _)| bytes_of_levels(&model.images[image])).sum(), "the mipmaps")?;

    let source = |image| ImageSource::InModel(Arc::clone(model), image);
    let build = |(image, encoding)| ((image, encoding), Arc::new(Mipmap::new(source(image), encoding)));
    let mipmaps: HashMap<_, _> = keys.into_par_iter().with_max_len(1).map(build).collect();
    let pack =
        |used: (Texture, TexelEncoding)| PackedTexture { texture: used.0, mipmap: Arc::clone(&mipmaps[&key(used)]) };
    Ok(model.materials.iter().map(|material| Arc::new(encoded_textures(material).map(|slot| slot.map(pack)))).collect())
}

/// The texture of a scene's material. It is one of the `earlier` ones, if that has the same image.
pub fn pack_image(image: &Arc<Image>, earlier: &[Arc<PackedTexture>]) -> Result<Arc<PackedTexture>, OutOfMemory> {
    if let Some(known) = earlier.iter().find(|known| std::ptr::eq(known.mipmap.level(0), &**image)) {
        return Ok(Arc::clone(known));
    }
    memory::claim(bytes_of_levels(image), "the mipmaps")?;
    let mipmap = Arc::new(Mipmap::new(ImageSource::Alone(Arc::clone(image)), TexelEncoding::Srgb));
    Ok(Arc::new(PackedTexture { texture: Texture::new(0), mipmap }))
}

fn encoded_textures(material: &MeshMaterial) -> [Option<(Texture, TexelEncoding)>; Textures::COUNT] {
    let mut encodings = [TexelEncoding::Linear; Textures::COUNT];
    for slot in
        [TextureSlot::Emissive, TextureSlot::SpecularColor, TextureSlot::Sheen, TextureSlot::DiffuseTransmissionColor]
    {
        encodings[slot as usize] = TexelEncoding::Srgb;
    }
    encodings[TextureSlot::BaseColor as usize] =
        if material.alpha_mode == AlphaMode::Opaque { TexelEncoding::Srgb } else { TexelEncoding::SrgbWithAlpha };
    let slots = material.textures.slots();
    std::array::from_fn(|slot| Some((slots[slot]?, encodings[slot])))
}

fn next_size([width, height]: [u32; 2]) -> Option<[u32; 2]> {
    (width > 1 || height > 1).then(|| [width, height].map(|side| (side / 2).max(1)))
}

/// Of all levels but the first.
fn bytes_of_levels(image: &Image) -> usize {
    let sizes = std::iter::successors(next_size([image.width, image.height]), |&size| next_size(size));
    sizes.map(|[width, height]| width as usize * height as usize * size_of::<[u8; 4]>()).sum()
}

fn next_level(source: &Image, encoding: TexelEncoding) -> Option<Image> {
    static SRGB8_FROM_LINEAR: LazyLock<[u8; LINEAR_STEPS]> = LazyLock::new(|| {
        std::array::from_fn(|step| Color::from([step as f32 / (LINEAR_STEPS - 1) as f32; 3]).to_srgb8()[0])
    });
    let size = next_size([source.width, source.height])?;
    let linear_from_srgb: &[f32; 256] = &LINEAR_FROM_SRGB8;
    let srgb_from_linear = &*SRGB8_FROM_LINEAR;
    let decode = |[red, green, blue, alpha]: [u8; 4]| {
        let linear = |byte: u8| linear_from_srgb[usize::from(byte)];
        Vec4::new(linear(red), linear(green), linear(blue), f32::from(alpha))
    };
    let encode = |texel: Vec4| {
        let most = (LINEAR_STEPS - 1) as f32;
        let [red, green, blue, alpha] = round(texel * Vec4::new(most, most, most, 1.0));
        let srgb = |step: u32| srgb_from_linear[step as usize % LINEAR_STEPS];
        [srgb(red), srgb(green), srgb(blue), alpha as u8]
    };
    let weight = |texel: Vec4| (texel.wwww() * ((1.0 - LEAST_WEIGHT) / 255.0) + LEAST_WEIGHT).with_w(1.0);
    Some(match encoding {
        TexelEncoding::Linear => {
            let widen =
                |[red, green, blue, alpha]: [u8; 4]| Vec4::new(red.into(), green.into(), blue.into(), alpha.into());
            shrink(source, size, widen, |texel| round(texel).map(|value| value as u8))
        }
        TexelEncoding::Srgb => shrink(source, size, decode, encode),
        TexelEncoding::SrgbWithAlpha => {
            let premultiply = |texel: Vec4| texel * weight(texel);
            shrink(source, size, |bytes| premultiply(decode(bytes)), |texel| encode(texel / weight(texel)))
        }
    })
}

/// The nearest whole numbers, in the low bits. Ties go to the even one, so that levels do not drift upwards.
#[inline]
fn round(values: Vec4) -> [u32; 4] {
    // A float of this size has no bits for a fraction.
    bytemuck::cast(values + (1 << 23) as f32)
}

/// Filters along the rows, then along the columns. `decode` gives values that can be averaged.
fn shrink(
    source: &Image,
    [width, height]: [u32; 2],
    decode: impl Fn([u8; 4]) -> Vec4 + Sync,
    encode: impl Fn(Vec4) -> [u8; 4] + Sync,
) -> Image {
    let source_width = source.width as usize;
    let row_length = width as usize;
    let slide_across = slide_step(source.width);
    let slide_down = slide_step(source.height);
    let mut texels = bytemuck::zeroed_vec(row_length * height as usize);
    texels.par_chunks_mut(row_length * ROWS_IN_JOB).enumerate().for_each(|(job, texels)| {
        // Rows and columns are counted from one before the image, whose edges are repeated outwards.
        let mut padded = vec![Vec4::ZERO; 2 * row_length + 3];
        let mut filter_row = |row: usize, filtered: &mut [Vec4]| {
            let y = row.clamp(1, source.height as usize) - 1;
            for (value, &bytes) in padded[1..].iter_mut().zip(&source.texels[y * source_width..][..source_width]) {
                *value = decode(bytes);
            }
            padded[0] = padded[1];
            let edge = padded[source_width];
            padded[source_width..].fill(edge);
            for (x, value) in filtered.iter_mut().enumerate() {
                let near = &padded[2 * x..][..5];
                *value = tent([near[0], near[1], near[2], near[3], near[4]], x, slide_across);
            }
        };

        let mut rows = [(); 5].map(|()| vec![Vec4::ZERO; row_length]);
        let mut kept = 0;
        for (texels, y) in texels.chunks_mut(row_length).zip(job * ROWS_IN_JOB..) {
            for (index, row) in rows.iter_mut().enumerate().skip(kept) {
                filter_row(2 * y + index, row);
            }
            let [a, b, c, d, e] = rows.each_ref().map(|row| &row[..texels.len()]);
            for (x, texel) in texels.iter_mut().enumerate() {
                *texel = encode(tent([a[x], b[x], c[x], d[x], e[x]], y, slide_down));
            }
            rows.rotate_left(2);
            kept = 3;
        }
    });
    Image { width, height, texels }
}

/// An odd side does not halve exactly, so the filter shifts by one texel from end to end. This is its shift per texel.
fn slide_step(side: u32) -> Option<f32> {
    (side % 2 == 1).then(|| ((side / 2).max(1) as f32).recip())
}

/// The next level's texel `index`, from the five texels that start at `2 · index − 1`.
///
/// A box filter would let the finest stripes through whole, as moiré.
#[inline(always)]
fn tent([a, b, c, d, e]: [Vec4; 5], index: usize, slide_step: Option<f32>) -> Vec4 {
    let first = (a + d) * 0.125 + (b + c) * 0.375;
    match slide_step {
        Some(step) => first.lerp((b + e) * 0.125 + (c + d) * 0.375, (index as f32 + 0.5) * step),
        None => first,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mipmap(width: u32, height: u32, encoding: TexelEncoding, texel: impl Fn(u32, u32) -> [u8; 4]) -> Mipmap {
        let texels = (0..width * height).map(|index| texel(index % width, index / width)).collect();
        Mipmap::new(ImageSource::Alone(Arc::new(Image { width, height, texels })), encoding)
    }

    #[test]
    fn an_even_image_of_any_size_keeps_its_bytes() {
        let mut random = fastrand::Rng::with_seed(1);
        for byte in 0..=255 {
            let texel = [byte, 255 - byte, byte, random.u8(..)];
            for encoding in [TexelEncoding::Linear, TexelEncoding::Srgb, TexelEncoding::SrgbWithAlpha] {
                let mipmap = mipmap(random.u32(1..20), random.u32(1..20), encoding, |_, _| texel);
                let smaller: Vec<_> = mipmap.smaller.iter().flat_map(|level| &level.texels).collect();
                assert!(smaller.iter().all(|&&other| other == texel), "{texel:?} as {encoding:?}");
                assert_eq!(smaller.len() * 4, bytes_of_levels(mipmap.level(0)));
                assert_eq!(mipmap.level(mipmap.last_level()).texels.len(), 1);
            }
        }
    }

    #[test]
    fn a_ramp_stays_in_place_along_odd_and_even_sides() {
        for [width, height] in [[9, 255], [8, 256]] {
            let mipmap = mipmap(width, height, TexelEncoding::Linear, |x, y| [(x * 28) as u8, y as u8, 0, 0]);
            let level = mipmap.level(1);
            for (x, y) in (1..level.height - 1).flat_map(|y| [(1, y), (2, y)]) {
                let [red, green, ..] = level.texels[(y * level.width + x) as usize].map(f32::from);
                let middle = |index: u32, side: u32| (index as f32 + 0.5) * side as f32 / (side / 2) as f32 - 0.5;
                assert!((red - middle(x, width) * 28.0).abs() <= 0.501 && (green - middle(y, height)).abs() <= 0.501);
            }
        }
    }
}
