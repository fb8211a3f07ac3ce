//! Samples against their pdf.

use std::f32::consts::TAU;

use glam::Vec3;

use super::cases::{Case, cases, direction, pbr, phong, sample, scattering, simd_test};
use crate::cpu::math::*;
use crate::cpu::shading::bsdf::scattering::Scattering;
use crate::pack::layout::FAR;

const PACKETS: usize = 1 << 12;
/// The sphere is divided into cells of equal solid angle, by the cosine to the normal and by the azimuth.
const RINGS: usize = 16;
const SECTORS: usize = 16;
const CELLS: usize = RINGS * SECTORS;

/// Pearson's statistic for directions against a pdf, in standard deviations above its mean. `samples` gives a
/// packet of directions, and the lanes that count.
pub fn chi_square<S: Simd>(
    simd: S,
    samples: impl Fn(usize) -> (Vector<S>, Mask<S>),
    pdf: impl Fn(Vector<S>) -> Float<S>,
) -> f32 {
    // The last cell is for the samples that do not count.
    let mut observed = [0.0; CELLS + 1];
    for packet in 0..PACKETS {
        let (directions, counts) = samples(packet);
        for lane in 0..LANES {
            let found = directions.lane(lane);
            let ring = (((found.z + 1.0) * 0.5 * RINGS as f32) as usize).min(RINGS - 1);
            let sector = ((found.y.atan2(found.x) / TAU).rem_euclid(1.0) * SECTORS as f32) as usize % SECTORS;
            observed[if counts.test(lane) { ring * SECTORS + sector } else { CELLS }] += 1.0;
        }
    }
    let total = (PACKETS * LANES) as f32;
    let mut expected = Vec::from_iter((0..CELLS).map(|cell| probability(simd, &pdf, cell) * total));
    let rest = total - expected.iter().sum::<f32>();
    assert!(rest > -2e-3 * total, "the pdf integrates to more than 1");
    expected.push(rest.max(0.0));

    // The statistic needs about five samples in a cell, so the emptier cells are pooled with the last. That one also
    // takes the error of the whole integral, so it is padded.
    let mut cells = Vec::from_iter(observed.into_iter().zip(expected));
    let mut pool = cells.pop().unwrap();
    for (observed, expected) in cells.extract_if(.., |(_, expected)| *expected < 5.0) {
        pool = (pool.0 + observed, pool.1 + expected);
    }
    let freedom = cells.len() as f32;
    cells.push((pool.0 + 100.0, pool.1 + 100.0));
    let terms = cells.into_iter().map(|(observed, expected)| (observed - expected).powi(2) / expected);
    (terms.sum::<f32>() - freedom) / (2.0 * freedom).sqrt()
}

/// The integral of the pdf over a cell. The points are a lattice in the polar angle and the azimuth, slanted so that no
/// emitter's edge runs along its rows.
fn probability<S: Simd>(simd: S, pdf: impl Fn(Vector<S>) -> Float<S>, cell: usize) -> f32 {
    const POINTS: usize = 64 * LANES;
    const STRIDE: usize = 633;
    let [low, high] = [1, 0].map(|edge| ((cell / SECTORS + edge) as f32 * 2.0 / RINGS as f32 - 1.0).acos());
    let mut sum = 0.0;
    for first in (0..POINTS).step_by(LANES) {
        let mut directions = Vector::splat(simd, Vec3::ZERO);
        let mut sines = [0.0; LANES];
        for (lane, point) in (first..first + LANES).enumerate() {
            let share = |index: usize| ((index % POINTS) as f32 + 0.5) / POINTS as f32;
            let turn = ((cell % SECTORS) as f32 + share(point * STRIDE)) / SECTORS as f32;
            let (sin, cos) = (low + (high - low) * share(point)).sin_cos();
            directions.set_lane(lane, direction(0.0, turn) * sin + Vec3::Z * cos);
            sines[lane] = sin;
        }
        sum += (pdf(directions) * Float::load_array(simd, sines)).reduce_sum();
    }
    sum * (high - low) * TAU / (SECTORS * POINTS) as f32
}

fn broad_chi_square<S: Simd>(simd: S, sampled: &Scattering<S>, expected: &Scattering<S>) -> f32 {
    let samples = |packet| {
        let scatter = sample(simd, sampled, packet);
        (scatter.direction, !scatter.sharp & scatter.pdf.simd_gt(0.0))
    };
    chi_square(simd, samples, |direction| expected.eval(direction, Mask::splat(simd, true)).broad.pdf)
}

simd_test! {
    fn samples_follow_the_pdf(simd) {
        for (roughness, cos_eye) in [(1.0, 0.95), (0.7, 0.2), (0.5, 0.7)] {
            let with_deltas = [pbr("polished", 0.3, 0.3, 0.0), phong("lacquer", 0.5, 0.3, 0.0), phong("ice", 1.0, 0.0, 0.9)];
            for case in cases(roughness).into_iter().chain(with_deltas) {
                let bsdf = scattering(simd, &[case], direction(cos_eye, 0.15));
                let deviations = broad_chi_square(simd, &bsdf, &bsdf);
                assert!(deviations < 4.0, "{} of roughness {roughness}: {deviations}", case.name);
            }
        }
    }
}

simd_test! {
    fn the_statistic_tells_a_surface_from_a_slightly_smoother_one(simd) {
        for (metallic, transparency) in [(1.0, 0.0), (0.0, 1.0)] {
            let bsdf = |roughness| scattering(simd, &[pbr("", metallic, transparency, roughness)], direction(0.7, 0.15));
            assert!(broad_chi_square(simd, &bsdf(0.475), &bsdf(0.5)) > 8.0);
        }
    }
}

simd_test! {
    fn a_samples_weight_is_its_groups_value_over_its_pdf(simd) {
        for (roughness, is_sharp) in [(0.0, true), (0.1, true), (0.4, false)] {
            for case in cases(roughness) {
                let case = Case { color: Vec3::new(0.9, 0.6, 0.3), ..case };
                let bsdf = scattering(simd, &[case], direction(0.6, 0.15));
                for packet in 0..16 {
                    let scatter = sample(simd, &bsdf, packet);
                    let lobes = bsdf.eval(scatter.direction, Mask::splat(simd, true));
                    for lane in ones(bits(scatter.pdf.simd_gt(0.0))) {
                        let sharp = scatter.sharp.test(lane);
                        assert!(if sharp { is_sharp } else { bsdf.has_broad().test(0) }, "{}", case.name);
                        assert_eq!(scatter.transmitted.test(lane), scatter.direction.z[lane] < 0.0, "{}", case.name);
                        if scatter.pdf[lane] == FAR {
                            assert!(sharp && roughness == 0.0, "{}", case.name);
                            continue;
                        }
                        let group = if sharp { lobes.sharp } else { lobes.broad };
                        assert!(!bsdf.is_all_delta().test(0), "{}", case.name);
                        assert!((scatter.pdf[lane] / group.pdf[lane] - 1.0).abs() < 1e-3, "{}", case.name);
                        let expected = group.value.lane(lane) / group.pdf[lane];
                        assert!(scatter.weight.lane(lane).abs_diff_eq(expected, 1e-3), "{}", case.name);
                    }
                }
            }
        }
    }
}

simd_test! {
    fn a_lane_scatters_alike_whatever_the_others_hold(simd) {
        let all = [cases(0.0), cases(0.5)].concat().into_iter().filter(|case| !case.inside);
        let to_eye = direction(0.6, 0.15);
        for mixed in Vec::from_iter(all).chunks(LANES) {
            let together = scattering(simd, mixed, to_eye);
            for (lane, case) in mixed.iter().enumerate() {
                let alone = scattering(simd, &[*case], to_eye);
                for packet in 0..32 {
                    let [a, b] = [&together, &alone].map(|bsdf| sample(simd, bsdf, packet));
                    assert!(a.direction.lane(lane).abs_diff_eq(b.direction.lane(lane), 1e-4), "{}", case.name);
                    assert!(a.weight.lane(lane).abs_diff_eq(b.weight.lane(lane), 1e-3), "{}", case.name);
                }
            }
        }
    }
}
