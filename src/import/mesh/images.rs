//! Decodes a model's images, and makes new ones from them.

use std::borrow::Cow;
use std::io::Cursor;

use image::{ColorType, ImageDecoder, ImageFormat, ImageReader};
use rayon::prelude::*;

use super::gltf::BasisImage;
use super::{NamedFiles, limits};
use crate::data::{Image, MeshModel, Texture};
use crate::error::mesh::{AssetProblem, MeshError, Result, at_most, malformed};
use crate::io::memory;

const KTX2_SIGNATURE: &[u8] = b"\xabKTX 20\xbb";
/// The most texels that a byte of a file can describe: Deflate's best ratio on a PNG of one bit a texel.
const TEXELS_PER_BYTE: usize = 1032 * 8;
/// The same for JPEG, which spends at least a bit on each block of 8 by 8.
const JPEG_TEXELS_PER_BYTE: usize = 64 * 8;

/// What an image's header says.
#[derive(Clone, Copy)]
struct TextureHeader {
    width: u32,
    height: u32,
    /// About what the decoder holds beside the finished texels.
    working_bytes: usize,
    /// The most texels that a file of its length can describe.
    described: usize,
}

impl TextureHeader {
    fn texels(&self) -> usize {
        self.width as usize * self.height as usize
    }
}

/// An image file's bytes.
pub(super) struct EncodedImage<'a> {
    /// For messages, and for the extension of a format that has no signature.
    pub name: String,
    pub bytes: Cow<'a, [u8]>,
}

impl EncodedImage<'_> {
    fn reader(&self) -> Result<ImageReader<Cursor<&[u8]>>> {
        let format = image::guess_format(&self.bytes).or_else(|_| ImageFormat::from_path(&self.name));
        let format = format.map_err(|_| self.broken("it is not PNG, JPEG, WebP, KTX2, BMP, TGA or TIFF"))?;
        let mut reader = ImageReader::with_format(Cursor::new(&*self.bytes), format);
        let mut allowed = image::Limits::default();
        allowed.max_alloc = Some(u64::from(Image::MAX_SIDE).pow(2) * 8);
        reader.limits(allowed);
        Ok(reader)
    }

    /// The image, if the file is KTX2.
    fn basis(&self) -> Result<Option<BasisImage<'_>>> {
        let opened = self.bytes.starts_with(KTX2_SIGNATURE).then(|| BasisImage::open(&self.bytes));
        opened.transpose().map_err(|reason| self.broken(reason))
    }

    fn broken(&self, reason: impl std::fmt::Display) -> MeshError {
        malformed(format!("the image {:?} cannot be decoded: {reason}", self.name))
    }

    fn header(&self) -> Result<TextureHeader> {
        let mut texels_per_byte = TEXELS_PER_BYTE;
        let mut working_bytes_per_texel = 2;
        let (width, height) = match self.basis()? {
            Some(basis) => basis.size(),
            None => {
                let reader = self.reader()?;
                let format = reader.format();
                let decoder = reader.into_decoder().map_err(|error| self.broken(error))?;
                let stored = usize::from(decoder.color_type().bytes_per_pixel());
                // Any other layout is converted, and most decoders hold a second copy of the image.
                let converted = if decoder.color_type() == ColorType::Rgba8 { 0 } else { stored };
                working_bytes_per_texel = if format == Some(ImageFormat::Png) { converted } else { converted + stored };
                if format == Some(ImageFormat::Jpeg) {
                    texels_per_byte = JPEG_TEXELS_PER_BYTE;
                }
                decoder.dimensions()
            }
        };
        at_most(width.max(height) as usize, Image::MAX_SIDE as usize, "texels along one side of an image")?;
        let working_bytes = width as usize * height as usize * working_bytes_per_texel;
        Ok(TextureHeader { width, height, working_bytes, described: self.bytes.len().saturating_mul(texels_per_byte) })
    }

    fn decode(&self, TextureHeader { width, height, .. }: TextureHeader) -> Result<Image> {
        let bytes = match self.basis()? {
            Some(basis) => basis.to_rgba8().map_err(|reason| self.broken(reason))?,
            None => self.reader()?.decode().map_err(|error| self.broken(error))?.into_rgba8().into_raw(),
        };
        if bytes.is_empty() || bytes.len() != width as usize * height as usize * 4 {
            return Err(self.broken("its texels do not fill its size"));
        }
        let texels = bytemuck::try_cast_vec(bytes).unwrap_or_else(|(_, bytes)| bytes.as_chunks().0.to_vec());
        Ok(Image { width, height, texels })
    }
}

/// Decodes every file, once their headers have shown that together they are within the limits and fit in memory.
fn decode_all(files: &[Result<EncodedImage>]) -> Result<Vec<Result<Image>>> {
    let headers: Vec<_> = files.par_iter().map(|file| file.as_ref().map_err(Clone::clone)?.header()).collect();
    let readable = || headers.iter().flatten();
    let texels = readable().map(TextureHeader::texels).sum();
    at_most(texels, limits::TEXELS, "texels in its images")?;
    let undescribed: usize = readable().map(|header| header.texels().saturating_sub(header.described)).sum();
    if undescribed > limits::UNSTORED_TEXELS {
        return Err(malformed(format!("its images claim {texels} texels, which is far more than their files hold")));
    }
    // Each thread decodes one image at a time.
    let mut working = Vec::from_iter(readable().map(|header| header.working_bytes));
    working.sort_unstable();
    let working: usize = working.iter().rev().take(rayon::current_num_threads()).sum();
    memory::claim(texels * size_of::<[u8; 4]>() + working, "the textures")?;
    let decode = |(file, header): (&Result<EncodedImage>, Result<TextureHeader>)| {
        file.as_ref().map_err(Clone::clone)?.decode(header?)
    };
    Ok(files.par_iter().zip(headers).with_max_len(1).map(decode).collect())
}

/// Decodes one image file. `name` is for messages, and for a format that has no signature.
pub(super) fn decode(name: String, bytes: &[u8]) -> Result<Image> {
    decode_all(&[Ok(EncodedImage { name, bytes: bytes.into() })])?.remove(0)
}

/// Adds images to `model` and gives each one's index. One that was not found, or is broken, costs only a warning.
pub(super) fn add_all(model: &mut MeshModel, files: &[Result<EncodedImage>]) -> Result<Vec<Option<u32>>> {
    let add = |decoded| match decoded {
        Ok(image) => {
            model.images.push(image);
            Ok(Some(model.images.len() as u32 - 1))
        }
        Err(error @ (MeshError::TooLarge { .. } | MeshError::Asset { problem: AssetProblem::Memory(_), .. })) => {
            Err(error)
        }
        Err(error) => {
            model.warnings.push(format!("a texture is left out: {error}"));
            Ok(None)
        }
    };
    decode_all(files)?.into_iter().map(add).collect()
}

/// [`add_all`], for the images that an OBJ or PLY file names.
pub(super) fn add_named(model: &mut MeshModel, names: &[&str], named_files: &NamedFiles) -> Result<Vec<Option<u32>>> {
    at_most(names.len(), limits::IMAGES, "images")?;
    let mut files = Vec::new();
    let mut total_bytes = 0;
    for name in names.iter().map(|&name| name.to_owned()) {
        let bytes = named_files.read_or_beside(&name);
        total_bytes += bytes.as_ref().map_or(0, Vec::len);
        at_most(total_bytes, limits::FILE_BYTES, "bytes of images")?;
        files.push(match bytes {
            Ok(bytes) => Ok(EncodedImage { name, bytes: bytes.into() }),
            Err(problem) => Err(MeshError::Asset { name, problem }),
        });
    }
    add_all(model, &files)
}

/// Adds an image whose every texel is `mix` of those of two textures, and returns a texture that lies as the first.
/// A source that is absent is white. With neither there is no texture.
pub(super) fn combine(
    images: &mut Vec<Image>,
    sources: [Option<Texture>; 2],
    mix: impl Fn([u8; 4], [u8; 4]) -> [u8; 4] + Sync,
) -> Result<Option<Texture>> {
    let Some(placement) = sources[0].or(sources[1]) else { return Ok(None) };
    let white = Image { width: 1, height: 1, texels: vec![[u8::MAX; 4]] };
    let [a, b] = sources.map(|source| source.map_or(&white, |texture| &images[texture.image as usize]));
    let width = a.width.max(b.width);
    let height = a.height.max(b.height);
    let image = generate(images, width, height, |x, y| {
        let [a, b] = [a, b]
            .map(|image| image.texels[(y * image.height / height * image.width + x * image.width / width) as usize]);
        mix(a, b)
    })?;
    images.push(image);
    Ok(Some(Texture { image: images.len() as u32 - 1, ..placement }))
}

/// A new image, if there is room for it beside `others`.
pub(super) fn generate(
    others: &[Image],
    width: u32,
    height: u32,
    texel: impl Fn(u32, u32) -> [u8; 4] + Sync,
) -> Result<Image> {
    let held: usize = others.iter().map(|image| image.texels.len()).sum();
    at_most(others.len() + 1, limits::IMAGES, "images")?;
    at_most(held + (width * height) as usize, limits::TEXELS, "texels in its images")?;
    memory::claim((width * height) as usize * size_of::<[u8; 4]>(), "the textures")?;
    let texels = (0..width * height).into_par_iter().map(|index| texel(index % width, index / width)).collect();
    Ok(Image { width, height, texels })
}

/// The nearest byte to a value from 0 to 1.
pub(super) fn byte(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}
