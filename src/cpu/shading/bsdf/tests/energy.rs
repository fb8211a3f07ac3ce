//! White furnaces and reciprocity.

use glam::Vec3;

use super::cases::{Case, cases, direction, mean, pbr, phong, sample, scattering, simd_test};
use crate::cpu::math::*;
use crate::cpu::shading::bsdf::scattering::Scattering;

const ROUGHNESSES: [f32; 5] = [0.0, 0.15, 0.4, 0.7, 1.0];
const EYE_COSINES: [f32; 3] = [0.95, 0.6, 0.25];

fn albedo<S: Simd>(simd: S, bsdf: &Scattering<S>) -> Vec3 {
    mean(simd, |packet| sample(simd, bsdf, packet).weight)
}

simd_test! {
    fn white_materials_vanish_in_a_furnace(simd) {
        let converted = [phong("lacquer", 0.5, 0.3, 0.0), phong("ice", 1.0, 0.0, 0.9)];
        for case in ROUGHNESSES.into_iter().flat_map(cases).chain(converted) {
            let (loss, gain) = case.furnace_bounds();
            for cos in EYE_COSINES {
                let found = albedo(simd, &scattering(simd, &[case], direction(cos, 0.15))).max_element();
                let roughness = case.material.roughness;
                assert!((1.0 - loss..=1.0 + gain).contains(&found), "{} of {roughness} at {cos}: {found}", case.name);
            }
        }
    }
}

simd_test! {
    fn plain_phong_materials_are_lambert_a_mirror_and_smooth_glass(simd) {
        let color = Vec3::new(0.9, 0.6, 0.3);
        let to_eye = direction(0.3, 0.15);
        let bsdf = |case| scattering(simd, &[Case { color, ..case }], to_eye);

        let mut matte = phong("", 0.0, 0.0, 0.0);
        matte.material.diffuse *= 0.7;
        let lobes = bsdf(matte).eval(Vector::splat(simd, direction(0.1, 0.6)), Mask::splat(simd, true));
        assert!(lobes.broad.value.first().abs_diff_eq(color * 0.7 * 0.1 / std::f32::consts::PI, 1e-7));

        let mirror = bsdf(phong("", 0.0, 1.0, 0.0));
        let scatter = sample(simd, &mirror, 0);
        assert!(mirror.is_all_delta().all_true() && !mirror.has_broad().any_true());
        assert!(scatter.direction.first().abs_diff_eq(direction(0.3, 0.65), 1e-6));
        assert!(scatter.weight.first().abs_diff_eq(Vec3::ONE.lerp(color, 0.5), 1e-6));

        // Fresnel's equations give this reflectance for an index of 1.5.
        let glass = bsdf(phong("", 0.0, 0.0, 1.0));
        assert!(glass.is_all_delta().all_true() && !glass.has_broad().any_true());
        assert!(albedo(simd, &glass).abs_diff_eq(color.lerp(Vec3::ONE, 0.2078), 3e-3));
    }
}

simd_test! {
    fn light_may_change_places_with_the_eye(simd) {
        let bsdf = |case, to_eye, to_light: Vec3| {
            let lobes = scattering(simd, &[case], to_eye).eval(Vector::splat(simd, to_light), Mask::splat(simd, true));
            (lobes.broad.value + lobes.sharp.value).first() / to_light.z.abs()
        };
        let mut random = fastrand::Rng::with_seed(1);
        for roughness in [0.15, 0.4, 1.0] {
            // Solid glass has its own test.
            for case in cases(roughness).into_iter().filter(|case| !case.name.contains("glass")) {
                let case = Case { color: Vec3::new(0.9, 0.6, 0.3), ..case };
                for _ in 0..16 {
                    let [a, b] = [(); 2].map(|()| direction(0.05 + 0.95 * random.f32(), random.f32()));
                    let are_near = |x: Vec3, y: Vec3| x.abs_diff_eq(y, 1e-3 * x.max_element());
                    assert!(are_near(bsdf(case, a, b), bsdf(case, b, a)), "{}", case.name);
                    let below = |v: Vec3| v.with_z(-v.z);
                    let is_reciprocal = are_near(bsdf(case, a, below(b)), bsdf(case, b, below(a)));
                    assert!(is_reciprocal || case.name == "everything", "through {}", case.name);
                }
            }
        }
    }
}

simd_test! {
    fn refraction_is_reciprocal_but_for_its_gain(simd) {
        let glass = |inside, roughness| Case { inside, ..pbr("", 0.0, 1.0, roughness) };
        for (roughness, tolerance) in [(0.1, 0.002), (0.3, 0.03), (0.5, 0.15)] {
            for cos in [0.95, 0.7, 0.5] {
                let outside = direction(cos, 0.15);
                let inside = direction((1.0 - (1.0 - cos * cos) / 2.25_f32).sqrt(), 0.65);
                let value = |case, to_eye: Vec3, beyond: Vec3| {
                    let to_light = Vector::splat(simd, beyond.with_z(-beyond.z));
                    let lobes = scattering(simd, &[case], to_eye).eval(to_light, Mask::splat(simd, true));
                    (lobes.broad.value + lobes.sharp.value).first().x / beyond.z
                };
                let entering = value(glass(false, roughness), outside, inside);
                let ratio = entering / (2.25 * value(glass(true, roughness), inside, outside));
                assert!((ratio - 1.0).abs() < tolerance, "roughness {roughness} at {cos}: {ratio}");
            }
        }
    }
}
