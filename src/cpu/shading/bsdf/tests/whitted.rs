//! The BSDF that samples a reflected and a transmitted ray at once.

use glam::Vec3;

use super::cases::{Case, cases, direction, material, mean, sampler, simd_test, surface};
use super::sampling::chi_square;
use crate::cpu::math::*;
use crate::cpu::shading::bsdf::pbr::PbrBsdf;
use crate::cpu::shading::bsdf::{Bsdf, BsdfSample};
use crate::cpu::shading::surface::Surface;

#[simd]
#[inline(never)]
fn bsdf<S: Simd>(simd: S, case: Case, cos_eye: f32) -> PbrBsdf<S> {
    let surface = Surface { entering: Mask::splat(simd, !case.inside), ..surface(simd) };
    PbrBsdf::new(material(simd, &[case]), &surface, Vector::splat(simd, direction(cos_eye, 0.15)), splat(simd, 0.0))
}

#[simd]
#[inline(never)]
fn sample<S: Simd>(simd: S, bsdf: &PbrBsdf<S>, packet: usize) -> BsdfSample<S> {
    bsdf.sample(&surface(simd), sampler(simd, packet).sample_2d(0), Mask::splat(simd, true))
}

simd_test! {
    fn reflections_follow_their_pdf_and_their_value(simd) {
        for (roughness, cos_eye) in [(1.0, 0.95), (0.5, 0.3)] {
            for case in cases(roughness).into_iter().filter(|case| case.material.roughness > 0.0) {
                let bsdf = bsdf(simd, case, cos_eye);
                let reflection = |packet| sample(simd, &bsdf, packet).reflection;
                let above = |packet| (reflection(packet).direction, reflection(packet).direction.z.simd_gt(0.0));
                let deviations = chi_square(simd, above, |direction| bsdf.pdf(direction));
                assert!(deviations < 4.0, "{} of roughness {roughness}: {deviations}", case.name);

                let sampled = mean(simd, |packet| reflection(packet).throughput(Vector::splat(simd, Vec3::ONE)));
                let evaluated = mean(simd, |packet| {
                    let (direction, lanes) = above(packet);
                    bsdf.eval_specular(lanes, direction) * only(lanes, bsdf.pdf(direction).recip())
                });
                assert!(sampled.abs_diff_eq(evaluated, 0.01), "{}: {sampled} is not {evaluated}", case.name);
            }
        }
    }
}

simd_test! {
    fn white_materials_vanish_in_a_furnace(simd) {
        let white = Vector::splat(simd, Vec3::ONE);
        for roughness in [0.0, 0.4, 1.0] {
            for case in cases(roughness).into_iter().filter(|case| case.name != "highlight") {
                let bsdf = bsdf(simd, case, 0.6);
                let found = mean(simd, |packet| {
                    let sample = sample(simd, &bsdf, packet);
                    let opaque = sample.reflection.throughput(white) + bsdf.ambient_albedo(sample.diffuse_share);
                    sample.transmission.map_or(opaque, |through| opaque + through.lobe.throughput(white))
                });
                let (loss, gain) = case.furnace_bounds();
                let range = 1.0 - loss..=1.0 + gain;
                assert!(range.contains(&found.max_element()), "{} of roughness {roughness}: {found}", case.name);
            }
        }
    }
}
