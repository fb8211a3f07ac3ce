//! Decodes a model's images, and makes new ones from them.

use std::borrow::Cow;
use std::io::Cursor;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::{ImageFormat, ImageReader};
use rayon::prelude::*;

use super::error::{MeshError, Result, at_most, malformed};
use super::resolver::{Resolver, read_or_beside};
use super::{Image, MeshModel, Texture, limits};

const KTX2_SIGNATURE: &[u8] = b"\xabKTX 20\xbb";

/// An image file's bytes.
pub(super) struct Encoded<'a> {
    /// For messages, and for the extension of a format that has no signature.
    pub name: String,
    pub bytes: Cow<'a, [u8]>,
}

impl Encoded<'_> {
    fn reader(&self) -> Result<ImageReader<Cursor<&[u8]>>> {
        let format = image::guess_format(&self.bytes).or_else(|_| ImageFormat::from_path(&self.name));
        let format = format.map_err(|_| self.broken("it is not PNG, JPEG, WebP, KTX2, BMP or TGA"))?;
        let mut reader = ImageReader::with_format(Cursor::new(&*self.bytes), format);
        let mut allowed = image::Limits::default();
        allowed.max_alloc = Some(limits::IMAGE_SIDE.pow(2) as u64 * 8);
        reader.limits(allowed);
        Ok(reader)
    }

    fn transcoder(&self) -> Option<Result<Transcoder<'_>>> {
        let open = || {
            if !is_one_plain_ktx2_image(&self.bytes) {
                return Err(self.broken("its header does not describe one flat image"));
            }
            Transcoder::new(&self.bytes).map_err(|error| self.not_basis(&error))
        };
        self.bytes.starts_with(KTX2_SIGNATURE).then(open)
    }

    fn not_basis(&self, error: &basisu::Error) -> MeshError {
        self.broken(format!("it is not sound ETC1S or UASTC data ({error:?})"))
    }

    fn broken(&self, reason: impl std::fmt::Display) -> MeshError {
        malformed(format!("the image {:?} cannot be decoded: {reason}", self.name))
    }

    /// The width and height, from the header alone.
    fn size(&self) -> Result<(u32, u32)> {
        let (width, height) = match self.transcoder() {
            Some(transcoder) => transcoder?.base_dimensions(),
            None => self.reader()?.into_dimensions().map_err(|error| self.broken(error))?,
        };
        at_most(width.max(height) as usize, limits::IMAGE_SIDE, "texels along one side of an image")?;
        Ok((width, height))
    }

    fn decode(&self, (width, height): (u32, u32)) -> Result<Image> {
        let bytes = match self.transcoder() {
            Some(transcoder) => transcoder?
                .transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE)
                .map_err(|error| self.not_basis(&error))?,
            None => self.reader()?.decode().map_err(|error| self.broken(error))?.into_rgba8().into_raw(),
        };
        if bytes.is_empty() || bytes.len() != width as usize * height as usize * 4 {
            return Err(self.broken("its texels do not fill its size"));
        }
        let texels = bytemuck::try_cast_vec(bytes).unwrap_or_else(|(_, bytes)| bytes.as_chunks().0.to_vec());
        Ok(Image { width, height, texels })
    }
}

/// The transcoder allocates whatever a header claims, so the claims are checked first.
fn is_one_plain_ktx2_image(bytes: &[u8]) -> bool {
    let Some(header) = bytes.as_chunks().0.first_chunk::<26>() else { return false };
    let [width, height, layers, faces, expanded_low, expanded_high] =
        [5, 6, 8, 9, 24, 25].map(|word| u64::from(u32::from_le_bytes(header[word])));
    let blocks = width.div_ceil(4) * height.div_ceil(4);
    layers <= 1 && faces == 1 && (expanded_high << 32 | expanded_low) / 16 <= blocks
}

/// Decodes every file, once their headers have shown that together they are within the limits.
pub(super) fn decode_all(files: &[Encoded]) -> Result<Vec<Result<Image>>> {
    let sizes: Vec<_> = files.par_iter().map(Encoded::size).collect();
    let texels = sizes.iter().flatten().map(|&(width, height)| width as usize * height as usize).sum();
    at_most(texels, limits::TEXELS, "texels in its images")?;
    Ok(files.par_iter().zip(sizes).with_max_len(1).map(|(file, size)| file.decode(size?)).collect())
}

/// Adds the named images to `model` and gives each one's index. One that cannot be had costs only a warning.
pub(super) fn add_named(model: &mut MeshModel, names: &[&str], resolver: &dyn Resolver) -> Result<Vec<Option<u32>>> {
    at_most(names.len(), limits::IMAGES, "images")?;
    let (mut files, mut places, mut total_bytes) = (Vec::new(), Vec::new(), 0);
    for (place, &name) in names.iter().enumerate() {
        match read_or_beside(resolver, name) {
            Ok(bytes) => {
                total_bytes += bytes.len();
                at_most(total_bytes, limits::FILE_BYTES, "bytes of images")?;
                files.push(Encoded { name: name.to_owned(), bytes: bytes.into() });
                places.push(place);
            }
            Err(problem) => model.warnings.push(format!("a texture is left out: {name:?} {problem}")),
        }
    }
    let mut indices = vec![None; names.len()];
    for (place, decoded) in places.into_iter().zip(decode_all(&files)?) {
        match decoded {
            Ok(image) => {
                indices[place] = Some(model.images.len() as u32);
                model.images.push(image);
            }
            Err(error @ MeshError::TooLarge { .. }) => return Err(error),
            Err(error) => model.warnings.push(format!("a texture is left out: {error}")),
        }
    }
    Ok(indices)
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
    let (width, height) = (a.width.max(b.width), a.height.max(b.height));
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
    let texels = (0..width * height).into_par_iter().map(|index| texel(index % width, index / width)).collect();
    Ok(Image { width, height, texels })
}

/// The nearest byte to a value from 0 to 1.
pub(super) fn byte(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}
