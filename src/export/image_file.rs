//! An image file that is written as the bands of a render arrive.

use std::io;
use std::path::Path;

use super::{compact, exr, png};
use crate::error::Error;
use crate::film::{Band, Developer, Film, Sink};
use crate::io::{AtomicFile, refusal};
use crate::scene::Scene;

/// Hands each band's pixels to an encoder. It fails only if the picture is not whole, and keeps the reason itself.
pub(super) type Feed<'a> = dyn FnMut(&mut dyn FnMut(&[[f32; 4]]) -> io::Result<()>) -> io::Result<()> + 'a;

/// What an encoder knows before the first pixel.
pub(super) struct Picture {
    pub size: [u32; 2],
    pub developer: Developer,
    pub settings: Option<String>,
}

type Encode = fn(&mut AtomicFile, &Picture, &mut Feed<'_>) -> io::Result<()>;

const FORMATS: [(&str, Encode); 5] = [
    ("png", png::encode),
    ("exr", exr::encode),
    ("jpg", compact::encode_jpeg),
    ("jpeg", compact::encode_jpeg),
    ("webp", compact::encode_webp),
];

/// A place for a PNG, EXR, JPEG or WebP file, known to be writable before any work is done.
#[derive(Debug)]
pub struct ImageFile {
    file: AtomicFile,
    format: (&'static str, Encode),
    settings: Option<String>,
}

impl ImageFile {
    /// Picks the format by the extension. A device such as `/dev/null` gets PNG.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let file = AtomicFile::create(path)?;
        let extension = file.path().extension().unwrap_or_default();
        let named = FORMATS.into_iter().find(|(name, _)| extension.eq_ignore_ascii_case(name));
        match named.or(file.is_device().then_some(FORMATS[0])) {
            Some(format) => Ok(Self { file, format, settings: None }),
            None => Err(file.error(refusal("the name must end in .png, .exr, .jpg or .webp, which picks the format"))),
        }
    }

    /// The extensions that pick a format, with the usual one first.
    #[cfg(feature = "viewer")]
    pub(crate) fn extensions() -> impl Iterator<Item = &'static str> {
        FORMATS.into_iter().map(|(extension, _)| extension)
    }

    /// Makes a PNG carry the settings of `scene`, for [`Scene::from_png`]: no comments, and file names without their
    /// folders. Other formats carry none.
    #[must_use]
    pub fn carrying(self, scene: &Scene) -> Self {
        Self { settings: (self.format.0 == "png").then(|| scene.to_embedded()), ..self }
    }

    /// Writes the picture of `scene` that `render` streams to its sink. If anything fails, no file is touched.
    pub fn write<T>(self, scene: &Scene, render: impl FnOnce(&mut Sink<'_>) -> Result<T, Error>) -> Result<T, Error> {
        let (value, file) = self.draft([scene.render.width, scene.render.height], scene, render)?;
        file.commit().map(|()| value)
    }

    /// [`ImageFile::write`], up to the moment at which the file would take its name.
    pub(crate) fn draft<T>(
        mut self,
        size: [u32; 2],
        scene: &Scene,
        render: impl FnOnce(&mut Sink<'_>) -> Result<T, Error>,
    ) -> Result<(T, AtomicFile), Error> {
        let path = self.file.path().to_owned();
        let fail = |source| Error::Write { path: path.clone(), source };
        let broken = || io::Error::other("the bands do not make up the picture, from the top down");
        let (mut render, mut outcome) = (Some(render), None);
        let picture = Picture { size, developer: Developer::new(scene), settings: self.settings.take() };
        let encoded = (self.format.1)(&mut self.file, &picture, &mut |encode| {
            let (width, mut done) = (size[0] as usize, 0);
            let total = width * size[1] as usize;
            let rendered = render.take().ok_or_else(broken)?(&mut |band| {
                let in_order = band.width == size[0] && band.top as usize * width == done;
                done += band.pixels.len();
                let fits = in_order && done <= total && done.is_multiple_of(width);
                if fits { encode(band.pixels) } else { Err(broken()) }.map_err(fail)
            });
            if outcome.insert(rendered).is_ok() && done == total { Ok(()) } else { Err(broken()) }
        });
        let value = outcome.transpose()?;
        let value = encoded.and_then(|()| value.ok_or_else(broken)).map_err(fail)?;
        Ok((value, self.file))
    }
}

impl Film {
    /// Writes the format that the extension names, with the exposure, tone map and background of `scene`.
    pub fn save(&self, path: impl AsRef<Path>, scene: &Scene) -> Result<(), Error> {
        let band = Band { top: 0, width: self.width(), pixels: self.pixels() };
        ImageFile::create(path)?.draft([self.width(), self.height()], scene, |sink| sink(band))?.1.commit()
    }

    /// The pixels of the PNG that [`Film::save`] writes: 8-bit sRGB with straight alpha.
    pub fn to_rgba8(&self, scene: &Scene) -> Vec<u8> {
        let mut pixels = vec![[0; 4]; self.pixels().len()];
        Developer::new(scene).develop(self.pixels(), &mut pixels);
        pixels.into_flattened()
    }
}
