//! The frame buffer: linear pixels, before exposure and tone map.

use glam::Vec4;
use rayon::prelude::*;

use super::AovBuffers;
use crate::error::Error;

/// A whole picture: linear RGB, premultiplied by the alpha that follows it, and any other channels asked for.
#[derive(Clone, Debug, PartialEq)]
pub struct Film {
    width: u32,
    height: u32,
    pixels: Vec<[f32; 4]>,
    pub(crate) aovs: AovBuffers,
}

/// Whole rows of a picture, as a render finishes them from the top down.
#[derive(Clone, Copy, Debug)]
pub struct Band<'a> {
    /// The first row's number.
    pub top: u32,
    /// Pixels in a row.
    pub width: u32,
    /// Row after row, as in a [`Film`].
    pub pixels: &'a [[f32; 4]],
}

/// A rectangle of a picture.
#[derive(Debug)]
pub(crate) struct FilmPatch {
    pub left: u32,
    pub top: u32,
    pub width: u32,
    pub pixels: Vec<[f32; 4]>,
}

/// Takes a picture's bands, from the top down.
pub(crate) type Sink<'a> = dyn FnMut(Band<'_>) -> Result<(), Error> + 'a;

/// Updates running means. `weight` is the share of all the samples so far that is in `new`.
pub(crate) fn accumulate(means: &mut [[f32; 4]], new: &[[f32; 4]], weight: f32) {
    if weight == 1.0 {
        return means.copy_from_slice(new);
    }
    let pairs = means.par_iter_mut().zip(new).with_min_len(1 << 13);
    pairs.for_each(|(mean, new)| *mean = Vec4::from(*mean).lerp(Vec4::from(*new), weight).into());
}

impl Film {
    pub(crate) fn new(width: u32, height: u32) -> Self {
        Self { width, height, pixels: vec![[0.0; 4]; width as usize * height as usize], aovs: AovBuffers::default() }
    }

    /// [`Film::new`], for a size that may be more than the machine has memory for.
    pub(crate) fn try_new(width: u32, height: u32) -> std::io::Result<Self> {
        crate::io::memory::claim(width as usize * height as usize * size_of::<[f32; 4]>(), "the picture")?;
        Ok(Self::new(width, height))
    }

    pub(crate) fn paste(&mut self, band: Band<'_>) {
        self.under(band).copy_from_slice(band.pixels);
    }

    /// The pixels in the place of `band`.
    pub(crate) fn under(&mut self, band: Band<'_>) -> &mut [[f32; 4]] {
        &mut self.pixels[band.top as usize * self.width as usize..][..band.pixels.len()]
    }

    /// Pixels across.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Pixels down.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Row after row, from the top left.
    pub fn pixels(&self) -> &[[f32; 4]] {
        &self.pixels
    }

    /// The channels beside colour.
    pub fn aovs(&self) -> &AovBuffers {
        &self.aovs
    }

    /// One pixel, if it is inside the picture.
    pub fn pixel(&self, x: u32, y: u32) -> Option<[f32; 4]> {
        (x < self.width && y < self.height).then(|| self.pixels[y as usize * self.width as usize + x as usize])
    }
}
