//! Iridescence: the interference colours of a thin film on a surface (Belcour and Barla 2017).

use glam::{Mat3A, Vec3};

use super::fresnel::schlick;
use crate::cpu::math::*;
use crate::cpu::sampling::cos_sin;

const RGB_FROM_XYZ: Mat3A =
    Mat3A::from_cols_array(&[3.2405, -0.9693, 0.0556, -1.5371, 1.876, -0.204, -0.4985, 0.0416, 1.0572]);

/// One Gaussian of the eye's colour matching functions, after a Fourier transform.
struct Band {
    xyz: Vec3,
    /// Turns in a nanometre of path difference.
    frequency: f32,
    /// Its amplitude halves this often in a square nanometre.
    decay: f32,
}

const BANDS: [Band; 4] = [
    Band { xyz: Vec3::new(0.8466, 0.0, 0.0), frequency: 1.681e-3, decay: 2.465e-7 },
    Band { xyz: Vec3::new(0.1539, 0.0, 0.0), frequency: 2.24e-3, decay: 2.579e-7 },
    Band { xyz: Vec3::Y, frequency: 1.795e-3, decay: 5.3e-7 },
    Band { xyz: Vec3::Z, frequency: 2.208e-3, decay: 3.766e-7 },
];

#[derive(Clone, Copy)]
pub struct ThinFilm<S: Simd> {
    /// The share of the surface that it covers.
    pub weight: Float<S>,
    pub ior: Float<S>,
    /// In nanometres.
    pub thickness: Float<S>,
}

impl<S: Simd> ThinFilm<S> {
    /// The reflectance at this cosine in air: Airy's sum, to its second harmonic. `base_f0` is what the surface
    /// below would reflect without the film, at normal incidence.
    #[simd]
    #[inline(never)]
    pub fn reflectance(&self, cos: Float<S>, base_f0: Vector<S>) -> Vector<S> {
        let cos_inside = safe_sqrt(cos.mul_sub(cos, 1.0) / (self.ior * self.ior) + 1.0);
        let amplitude = (self.ior - 1.0) / (self.ior + 1.0);
        let top = lerp(amplitude * amplitude, splat(cos.simd, 1.0), schlick(cos));
        let path_difference = self.ior * self.thickness * cos_inside * 2.0;
        let first = fringe(path_difference);
        let second = fringe(path_difference * 2.0);
        let rise = schlick(cos_inside);
        Vector {
            x: self.channel(base_f0.x, top, rise, [first.x, second.x]),
            y: self.channel(base_f0.y, top, rise, [first.y, second.y]),
            z: self.channel(base_f0.z, top, rise, [first.z, second.z]),
        }
    }

    /// `top` is the reflectance of the film's outer face, and `rise` is Schlick's factor at its inner one.
    #[inline(always)]
    fn channel(&self, base_f0: Float<S>, top: Float<S>, rise: Float<S>, [first, second]: [Float<S>; 2]) -> Float<S> {
        let root = safe_sqrt(base_f0.min(0.9999));
        let base_ior = (root + 1.0) / (-root + 1.0);
        let amplitude = (self.ior - base_ior) / (self.ior + base_ior);
        let bottom = lerp(amplitude * amplitude, splat(top.simd, 1.0), rise);
        let round_trip = (top * bottom).min(0.9999);
        let passed = -top + 1.0;
        let returned = passed * passed * bottom / (-round_trip + 1.0);
        // Reflection off a denser base shifts the phase by half a turn.
        let ratio = round_trip.sqrt().copysign(amplitude);
        saturate(((returned - passed) * ratio * 2.0).mul_add(ratio.mul_add(second, first), top + returned))
    }
}

/// The colour of `cos(2π · path_difference / λ)` over the spectrum.
#[inline(always)]
fn fringe<S: Simd>(path_difference: Float<S>) -> Vector<S> {
    let mut xyz = Vector::splat(path_difference.simd, Vec3::ZERO);
    for band in &BANDS {
        let turns = path_difference * band.frequency;
        let wave = cos_sin(turns - turns.floor()).0 * exp2(path_difference * path_difference * -band.decay);
        xyz = Vector::gray(wave).mul_add(band.xyz, xyz);
    }
    xyz.transform(&RGB_FROM_XYZ)
}
