//! An image file that appears whole or not at all.

use std::path::Path;

use super::encoder::{ByteTarget, ImageEncoder, ImageFormat};
use crate::error::Error;
use crate::film::{Film, Sink};
use crate::io::{AtomicFile, refusal};
use crate::scene::Scene;

/// A place for a PNG, EXR, JPEG, WebP or TIFF file, known to be writable before any work is done.
#[derive(Debug)]
pub struct ImageFile {
    file: AtomicFile,
    encoder: ImageEncoder,
}

impl ImageFile {
    /// Picks the format by the extension. A device such as `/dev/null` gets PNG.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let file = AtomicFile::create(path)?;
        match ImageFormat::of_path(file.path()).or(file.is_device().then_some(ImageFormat::Png)) {
            Some(format) => Ok(Self { file, encoder: ImageEncoder::new(format) }),
            None => {
                Err(file.error(refusal("the name must end in .png, .exr, .jpg, .webp or .tif, which picks the format")))
            }
        }
    }

    /// The extensions that pick a format, with the usual one first.
    #[cfg(feature = "viewer")]
    pub(crate) fn extensions() -> impl Iterator<Item = &'static str> {
        ImageFormat::EXTENSIONS.into_iter().map(|(extension, _)| extension)
    }

    /// Makes a PNG carry the settings of `scene`, as [`ImageEncoder::carrying`] does.
    #[must_use]
    pub fn carrying(self, scene: &Scene) -> Self {
        Self { encoder: self.encoder.carrying(scene), ..self }
    }

    /// Gives a PNG a text chunk. Other formats carry none.
    pub(crate) fn with_text(self, keyword: &'static str, text: String) -> Self {
        Self { encoder: self.encoder.with_text(keyword, || text), ..self }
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
        let value = self.encoder.encode(ByteTarget::File(&mut self.file), size, scene, render)?;
        Ok((value, self.file))
    }
}

impl Film {
    /// Writes the format that the extension names, with the exposure, tone map and background of `scene`.
    pub fn save(&self, path: impl AsRef<Path>, scene: &Scene) -> Result<(), Error> {
        let size = [self.width(), self.height()];
        let ((), file) = ImageFile::create(path)?.draft(size, scene, |sink| sink(self.as_band()))?;
        file.commit()
    }
}
