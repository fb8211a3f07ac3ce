//! An image file that is written as the bands of a render arrive.

use std::io;
use std::path::Path;

use super::{AtomicFile, Band, Developer, Film, exr, png};
use crate::{Error, Scene};

/// Takes a picture's bands, from the top down.
pub type Sink<'a> = dyn FnMut(Band<'_>) -> Result<(), Error> + 'a;

/// Hands each band's pixels to an encoder. It fails only if the picture is not whole, and keeps the reason itself.
pub(super) type Feed<'a> = dyn FnMut(&mut dyn FnMut(&[[f32; 4]]) -> io::Result<()>) -> io::Result<()> + 'a;

/// What an encoder knows before the first pixel.
pub(super) struct Picture {
    pub size: [u32; 2],
    pub developer: Developer,
}

type Encode = fn(&mut AtomicFile, &Picture, &mut Feed<'_>) -> io::Result<()>;

const FORMATS: [(&str, Encode); 2] = [("png", png::encode), ("exr", exr::encode)];

/// A place for a PNG or EXR file, known to be writable before any work is done.
#[derive(Debug)]
pub struct ImageFile {
    file: AtomicFile,
    encode: Encode,
}

impl ImageFile {
    /// Picks the format by the extension. A device such as `/dev/null` gets PNG.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let file = AtomicFile::create(path)?;
        let extension = file.path().extension().unwrap_or_default();
        match FORMATS.iter().find(|(name, _)| extension.eq_ignore_ascii_case(name)) {
            Some(&(_, encode)) => Ok(Self { file, encode }),
            None if file.is_device() => Ok(Self { file, encode: png::encode }),
            None => Err(file.error(io::Error::other("the name must end in .png or .exr, which picks the format"))),
        }
    }

    /// Writes the picture of `scene` that `render` streams to its sink. If anything fails, no file is touched.
    pub fn write<T>(self, scene: &Scene, render: impl FnOnce(&mut Sink<'_>) -> Result<T, Error>) -> Result<T, Error> {
        self.write_sized([scene.render.width, scene.render.height], scene, render)
    }

    fn write_sized<T>(
        mut self,
        size: [u32; 2],
        scene: &Scene,
        render: impl FnOnce(&mut Sink<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let path = self.file.path().to_owned();
        let fail = |source| Error::Write { path: path.clone(), source };
        let broken = || io::Error::other("the bands do not make up the picture, from the top down");
        let (mut render, mut outcome) = (Some(render), None);
        let picture = Picture { size, developer: Developer::new(scene) };
        let encoded = (self.encode)(&mut self.file, &picture, &mut |encode| {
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
        self.file.commit().map(|()| value)
    }
}

impl Film {
    /// Writes a PNG or EXR file, by the extension, with the exposure, tone map and background of `scene`.
    pub fn save(&self, path: impl AsRef<Path>, scene: &Scene) -> Result<(), Error> {
        let band = Band { top: 0, width: self.width(), pixels: self.pixels() };
        ImageFile::create(path)?.write_sized([self.width(), self.height()], scene, |sink| sink(band))
    }

    /// The pixels of the PNG that [`Film::save`] writes: 8-bit sRGB with straight alpha.
    pub fn to_rgba8(&self, scene: &Scene) -> Vec<u8> {
        let mut pixels = vec![[0; 4]; self.pixels().len()];
        Developer::new(scene).develop(self.pixels(), &mut pixels);
        pixels.into_flattened()
    }
}
