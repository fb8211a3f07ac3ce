//! Encodes a picture to any writer, as the bands of a render arrive.

use std::io::{self, Write};
use std::path::Path;

use super::{exr, jpeg_webp, png, tiff};
use crate::error::Error;
use crate::film::{Band, Developer, Film, Sink};
use crate::io::{AtomicFile, has_extension, memory};
use crate::scene::{PNG_KEYWORD, Scene};

/// The format of a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageFormat {
    /// 8-bit sRGB, with straight alpha if the scene is transparent.
    Png,
    /// 32-bit floats with premultiplied alpha. Only the exposure is applied.
    Exr,
    /// 8-bit sRGB, lossy and with no alpha.
    Jpeg,
    /// As PNG, and lossless too.
    WebP,
    /// As PNG, compressed with LZW.
    Tiff,
}

impl ImageFormat {
    /// The extensions that name a format, with the usual one first.
    pub(crate) const EXTENSIONS: [(&str, Self); 7] = [
        ("png", Self::Png),
        ("exr", Self::Exr),
        ("jpg", Self::Jpeg),
        ("jpeg", Self::Jpeg),
        ("webp", Self::WebP),
        ("tif", Self::Tiff),
        ("tiff", Self::Tiff),
    ];

    /// The format that a file's extension names, in any letter case.
    pub fn of_path(path: impl AsRef<Path>) -> Option<Self> {
        let named = Self::EXTENSIONS.into_iter().find(|(extension, _)| has_extension(path.as_ref(), extension));
        named.map(|(_, format)| format)
    }
}

/// What a format's encoder knows before the first pixel.
pub(super) struct ImageHeader {
    pub size: [u32; 2],
    pub developer: Developer,
    pub dpi: Option<f64>,
    /// A PNG's text chunks, each with its keyword.
    pub texts: Vec<(&'static str, String)>,
}

impl ImageHeader {
    /// Runs the render, and returns the whole picture with `N` bytes a pixel.
    pub fn gather<const N: usize>(&self, feed: &mut Feed<'_>) -> io::Result<Vec<u8>> {
        let count = self.size[0] as usize * self.size[1] as usize;
        memory::claim(count * N, "the picture")?;
        let mut developed = Vec::<[u8; N]>::with_capacity(count);
        feed(&mut |pixels| {
            let start = developed.len();
            developed.resize(start + pixels.len(), [0; N]);
            self.developer.develop(pixels, &mut developed[start..]);
            Ok(())
        })?;
        Ok(developed.into_flattened())
    }
}

/// Runs the render, and hands whole rows of pixels to a format's encoder, from the top down.
pub(super) type Feed<'a> = dyn FnMut(&mut dyn FnMut(&[[f32; 4]]) -> io::Result<()>) -> io::Result<()> + 'a;

/// Where the encoded bytes go.
pub(super) enum ByteTarget<'a> {
    File(&'a mut AtomicFile),
    Writer(&'a mut (dyn Write + Send)),
}

impl ByteTarget<'_> {
    fn writer(&mut self) -> &mut (dyn Write + Send) {
        match self {
            Self::File(file) => *file,
            Self::Writer(writer) => *writer,
        }
    }
}

/// Encodes a picture to any writer, such as a `Vec` or a socket. The bytes are those of an [`ImageFile`](super::ImageFile).
///
/// A PNG is written as its rows finish. An EXR begins with the places of its rows, so it waits in memory, or if it is
/// large in a temporary file, until the last is known. JPEG, WebP and TIFF hold the whole picture in 8 bits.
///
/// ```
/// use std::ops::ControlFlow;
///
/// use raylume::output::{ImageEncoder, ImageFormat};
/// use raylume::{Assets, PackedScene, Renderer, RendererOptions, Scene};
///
/// let scene = Scene::from_toml("render = { width = 32, height = 18 }\n[[spheres]]\nradius = 1")?;
/// let packed = PackedScene::new(&scene, &Assets::default())?;
/// let mut renderer = Renderer::new(&RendererOptions::default())?;
/// let mut bytes = Vec::new();
/// ImageEncoder::new(ImageFormat::Png).write(&mut bytes, &scene, |sink| {
///     renderer.stream(&packed, 0..packed.samples(), &mut |_| ControlFlow::Continue(()), sink)
/// })?;
/// assert!(bytes.starts_with(b"\x89PNG"));
/// # Ok::<(), raylume::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ImageEncoder {
    format: ImageFormat,
    texts: Vec<(&'static str, String)>,
}

impl ImageEncoder {
    /// An encoder for one picture, which carries no metadata.
    pub fn new(format: ImageFormat) -> Self {
        Self { format, texts: Vec::new() }
    }

    /// Makes a PNG carry the settings of `scene`, for [`Scene::from_png`]: no comments, and file names without their
    /// folders. Other formats carry none.
    #[must_use]
    pub fn carrying(self, scene: &Scene) -> Self {
        self.with_text(PNG_KEYWORD, || scene.to_embedded())
    }

    /// Gives a PNG a text chunk. For other formats, `text` is not called.
    pub(super) fn with_text(mut self, keyword: &'static str, text: impl FnOnce() -> String) -> Self {
        if self.format == ImageFormat::Png {
            self.texts.retain(|(earlier, _)| *earlier != keyword);
            self.texts.push((keyword, text()));
        }
        self
    }

    /// Writes the picture of `scene` that `render` streams to its sink, and flushes the writer.
    ///
    /// The writer must be `Send`, because it is written to while other threads compress. If anything fails, it may
    /// have received a part of the picture.
    pub fn write<T>(
        self,
        mut writer: impl Write + Send,
        scene: &Scene,
        render: impl FnOnce(&mut Sink<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.encode(ByteTarget::Writer(&mut writer), [scene.render.width, scene.render.height], scene, render)
    }

    pub(super) fn encode<T>(
        self,
        mut destination: ByteTarget<'_>,
        size: [u32; 2],
        scene: &Scene,
        render: impl FnOnce(&mut Sink<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let path = if let ByteTarget::File(file) = &destination { Some(file.path().to_owned()) } else { None };
        let blame = |source| match path.clone() {
            Some(path) => Error::Write { path, source },
            None => Error::Encode(source),
        };
        // The encoders know only `io::Error`, so the render's own result is kept here.
        let mut rendered = None;
        let mut render = Some(render);
        let feed: &mut Feed<'_> = &mut |encode_rows| {
            let render = render.take().ok_or_else(incomplete)?;
            let mut rows = RowCounter { size, done: 0 };
            let result = render(&mut |band| rows.add(band).and_then(|()| encode_rows(band.pixels)).map_err(blame));
            if rendered.insert(result).is_ok() && rows.done == size[1] { Ok(()) } else { Err(incomplete()) }
        };
        let header = ImageHeader { size, developer: Developer::new(scene), dpi: scene.render.dpi, texts: self.texts };
        let encoded = match (self.format, &mut destination) {
            (ImageFormat::Png, destination) => png::encode(destination.writer(), &header, feed),
            (ImageFormat::Exr, ByteTarget::File(file)) => exr::encode(file, &header, feed),
            (ImageFormat::Exr, ByteTarget::Writer(writer)) => exr::encode_without_seeking(writer, &header, feed),
            (ImageFormat::Jpeg, destination) => jpeg_webp::encode_jpeg(destination.writer(), &header, feed),
            (ImageFormat::WebP, destination) => jpeg_webp::encode_webp(destination.writer(), &header, feed),
            (ImageFormat::Tiff, destination) => tiff::encode(destination.writer(), &header, feed),
        };
        let value = rendered.transpose()?;
        encoded.and_then(|()| destination.writer().flush()).and_then(|()| value.ok_or_else(incomplete)).map_err(blame)
    }
}

/// Checks that bands follow one another from the top down, and stay within the picture.
struct RowCounter {
    size: [u32; 2],
    done: u32,
}

impl RowCounter {
    fn add(&mut self, band: Band<'_>) -> io::Result<()> {
        let [width, height] = self.size;
        let rows = band.pixels.len().checked_div(width as usize).ok_or_else(incomplete)?;
        let is_next = band.width == width && band.top == self.done;
        let fits = band.pixels.len() == rows * width as usize && rows <= (height - self.done) as usize;
        if !(is_next && fits) {
            return Err(incomplete());
        }
        self.done += rows as u32;
        Ok(())
    }
}

fn incomplete() -> io::Error {
    io::Error::other("the bands do not make up the picture, from the top down")
}

impl Film {
    /// Writes the bytes of the file that [`Film::save`] would write in that format.
    pub fn encode(&self, format: ImageFormat, mut writer: impl Write + Send, scene: &Scene) -> Result<(), Error> {
        let size = [self.width(), self.height()];
        ImageEncoder::new(format).encode(ByteTarget::Writer(&mut writer), size, scene, |sink| sink(self.as_band()))
    }

    /// The pixels of the PNG that [`Film::save`] writes: 8-bit sRGB with straight alpha.
    pub fn to_rgba8(&self, scene: &Scene) -> Vec<u8> {
        let mut pixels = vec![[0; 4]; self.pixels().len()];
        Developer::new(scene).develop(self.pixels(), &mut pixels);
        pixels.into_flattened()
    }

    pub(crate) fn as_band(&self) -> Band<'_> {
        Band { top: 0, width: self.width(), pixels: self.pixels() }
    }
}
