//! Dispersion. A path takes one wavelength when it first enters dispersive glass, and the colour that goes with it.

use crate::cpu::math::*;

/// In nanometres.
const SHORTEST: f32 = 380.0;
const SPAN: f32 = 310.0;
/// The share of the red channel that lies at the violet end.
const VIOLET: f32 = 0.1;

#[inline(always)]
pub fn sample_wavelength<S: Simd>(even: Float<S>) -> Float<S> {
    even.mul_add(SPAN, SHORTEST)
}

/// A wavelength's colour, over its pdf. The mean over all wavelengths is exactly white.
#[inline(always)]
pub fn wavelength_color<S: Simd>(wavelength: Float<S>) -> Vector<S> {
    Vector {
        x: bump(wavelength, 620.0, 70.0).mul_add(1.0 - VIOLET, bump(wavelength, 415.0, 35.0) * VIOLET),
        y: bump(wavelength, 540.0, 75.0),
        z: bump(wavelength, 450.0, 70.0),
    }
}

/// A smooth peak that ends `half_width` from its middle, and whose mean over the span is 1.
#[inline(always)]
fn bump<S: Simd>(wavelength: Float<S>, middle: f32, half_width: f32) -> Float<S> {
    let offset = (wavelength - middle) * half_width.recip();
    let height = (-offset * offset + 1.0).max(0.0);
    height * height * (15.0 / 16.0 * SPAN / half_width)
}
