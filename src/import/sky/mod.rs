//! Reads environment maps from Radiance HDR and OpenEXR files.

mod color_space;
mod open_exr;
mod radiance;

use std::io::{BufRead, Seek, SeekFrom};
use std::path::Path;

use glam::{Mat3, Vec3, Vec4};
use rayon::prelude::*;

use crate::data::SkyMap;
use crate::error::{Error, IN_MEMORY, SkyError};
use crate::io::{Input, SharedStorage, memory};

/// Room for the largest map with four channels of 32 bits.
const MAX_FILE_BYTES: usize = 3 << 30;
/// Values that one thread cleans at a time.
const BATCH: usize = 1 << 16;
/// The texels that a file of any length may claim.
const FREE_TEXELS: u64 = 4_096 * 2_048;
/// Those that it may claim beyond that for each of its bytes: eight times what Deflate gets from an even grey.
const TEXELS_PER_BYTE: u64 = 4_096;

impl SkyMap {
    /// Reads a Radiance HDR or OpenEXR file.
    pub fn load(storage: &SharedStorage, path: &Path) -> Result<Self, Error> {
        let input = Input::open(storage, path).map_err(|error| SkyError::Io(error).in_file(path))?;
        Self::load_from(&input)
    }

    pub(crate) fn load_from(input: &Input) -> Result<Self, Error> {
        let data = input.bytes().and_then(|bytes| bytes.seekable(MAX_FILE_BYTES));
        let map =
            data.map_err(|error| error.downcast().map_or_else(SkyError::Io, SkyError::Memory)).and_then(Self::decode);
        map.map_err(|cause| cause.in_file(input.path()))
    }

    /// Reads Radiance HDR or OpenEXR data, and converts it from the colour space and exposure that it states.
    ///
    /// Negative values and NaN become 0, and infinite ones the greatest of the rest.
    pub fn read(data: impl BufRead + Seek) -> Result<Self, Error> {
        Self::decode(data).map_err(|cause| cause.in_file(IN_MEMORY.as_ref()))
    }

    fn decode(mut data: impl BufRead + Seek) -> Result<Self, SkyError> {
        let start = data.stream_position()?;
        let file_bytes = data.seek(SeekFrom::End(0))?.saturating_sub(start);
        data.seek(SeekFrom::Start(start))?;
        let (mut map, srgb_from_file) = match data.fill_buf()? {
            start if start.starts_with(open_exr::SIGNATURE) => open_exr::read(data, file_bytes),
            start if start.starts_with(radiance::SIGNATURE) => radiance::read(data, file_bytes),
            _ => Err(SkyError::Format),
        }?;
        if srgb_from_file != Mat3::IDENTITY {
            convert(&mut map.texels, srgb_from_file);
        }
        clean(bytemuck::cast_slice_mut(&mut map.texels));
        Ok(map)
    }

    /// The map for a file of `file_bytes` to fill.
    fn black(width: u32, height: u32, file_bytes: u64) -> Result<Self, SkyError> {
        if Self::is_too_large(width, height) {
            return Err(SkyError::TooLarge(width, height));
        }
        if !Self::is_equirectangular(width, height) {
            return Err(SkyError::Shape(width, height));
        }
        let count = width as usize * height as usize;
        check_claim(count, file_bytes)?;
        // A renderer makes a second copy, with each texel's pdf.
        memory::claim(count * (size_of::<Vec3>() + size_of::<Vec4>()), "the sky map")?;
        Ok(Self { width, height, texels: bytemuck::zeroed_vec(count) })
    }
}

fn check_claim(texels: usize, file_bytes: u64) -> Result<(), SkyError> {
    if (texels as u64).saturating_sub(FREE_TEXELS) / TEXELS_PER_BYTE > file_bytes {
        return Err(malformed(format!(
            "it claims {texels} texels, which is far more than its {file_bytes} bytes hold"
        )));
    }
    Ok(())
}

/// Negative values are converted too, since they stand for colours outside the file's gamut.
fn convert(texels: &mut [Vec3], srgb_from_file: Mat3) {
    // An infinite channel would make NaN of the others.
    if !texels.par_chunks(BATCH).all(|batch| batch.iter().all(|texel| texel.is_finite())) {
        clean(bytemuck::cast_slice_mut(texels));
    }
    texels.par_chunks_mut(BATCH).for_each(|batch| batch.iter_mut().for_each(|texel| *texel = srgb_from_file * *texel));
}

fn clean(values: &mut [f32]) {
    let is_light = |value: &f32| value.to_bits() <= SkyMap::MAX_RADIANCE.to_bits();
    // The test has no early exit, so that the compiler can vectorise it.
    if values.par_chunks(BATCH).all(|batch| batch.iter().fold(true, |all, value| all & is_light(value))) {
        return;
    }
    // A sun that overflowed 16 bits is still the brightest thing in the sky.
    let finite_bits = |value: &f32| Some(value.to_bits()).filter(|&bits| bits < f32::INFINITY.to_bits()).unwrap_or(0);
    let brightest = values.par_chunks(BATCH).map(|batch| batch.iter().map(finite_bits).fold(0, u32::max)).max();
    let ceiling = f32::from_bits(brightest.unwrap_or(0)).min(SkyMap::MAX_RADIANCE);
    values.par_chunks_mut(BATCH).for_each(|batch| {
        batch.iter_mut().for_each(|value| *value = if *value > 0.0 { value.min(ceiling) } else { 0.0 });
    });
}

fn malformed(error: impl ToString) -> SkyError {
    SkyError::Malformed(error.to_string())
}
