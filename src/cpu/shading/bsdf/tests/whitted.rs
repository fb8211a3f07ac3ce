//! Checks that `sample`, `pdf` and `eval` describe the same BSDF.

use std::f32::consts::{PI, TAU};

use bytemuck::Zeroable;
use glam::Vec3;

use crate::cpu::shading::bsdf::pbr::PbrBsdf;
use crate::cpu::shading::bsdf::{Bsdf, BsdfSample, Incident};
use crate::cpu::level::{SimdLevel, SimdTask};
use crate::cpu::math::*;
use crate::cpu::sampling::{BSDF_DIMENSION, Sampler};
use crate::cpu::shading::material::SurfaceMaterial;
use crate::cpu::shading::surface::Surface;
use crate::pack::layout::PackedMaterial;

const SAMPLES: usize = 1 << 16;
/// The hemisphere is divided into cells of equal solid angle, by the cosine to the normal and by the azimuth.
const RINGS: usize = 8;
const SECTORS: usize = 16;

/// A surface that faces +Z.
#[derive(Clone, Copy, Debug)]
struct Case {
    roughness: f32,
    cos_eye: f32,
}

const CASES: [Case; 4] = [
    Case { roughness: 1.0, cos_eye: 1.0 },
    Case { roughness: 0.7, cos_eye: 0.2 },
    Case { roughness: 0.5, cos_eye: 0.7 },
    Case { roughness: 0.4, cos_eye: 0.4 },
];

impl Case {
    /// A thin wall that is half metal and half clear. It has no diffuse lobe, which `sample` would leave out.
    fn bsdf<S: Simd>(self, simd: S) -> PbrBsdf<S> {
        let packed = PackedMaterial {
            roughness: self.roughness,
            metallic: 0.5,
            transparency: 1.0,
            ior: 1.5,
            specular: 1.0,
            reflectivity: 0.04,
            flags: PackedMaterial::THIN,
            ..PackedMaterial::zeroed()
        };
        let material =
            SurfaceMaterial::new(&Gathered::same(simd, &packed), Vector::splat(simd, Vec3::new(0.9, 0.6, 0.3)));
        let to_eye = Vector::splat(simd, direction(self.cos_eye, 0.15));
        PbrBsdf::new(material, Vector::splat(simd, Vec3::Z), to_eye, splat(simd, 0.0))
    }
}

fn direction(cos: f32, turn: f32) -> Vec3 {
    (glam::Vec2::from_angle(turn * TAU) * (1.0 - cos * cos).sqrt()).extend(cos)
}

/// Each lane of each packet is another pixel, so the samples are independent.
fn sample<S: Simd>(simd: S, bsdf: &PbrBsdf<S>, packet: usize) -> BsdfSample<S> {
    let all = Mask::splat(simd, true);
    let zero = Vector::splat(simd, Vec3::ZERO);
    let surface = Surface {
        point: zero,
        shading_normal: bsdf.ggx.normal,
        smooth_normal: bsdf.ggx.normal,
        entering: all,
        spawn_offset: zero,
        shadow_origin: zero,
        color: bsdf.material.params.color,
        material: Uint::splat(simd, 0),
    };
    let sampler = Sampler::new(Uint::load_array(simd, LANE_NUMBERS), Uint::splat(simd, packet as u32), 1, 0);
    bsdf.sample(&surface, sampler.sample_2d(BSDF_DIMENSION), all)
}

/// Pearson's statistic for the samples of one case against the pdf of another, in standard deviations above its mean.
struct ChiSquare {
    sampled: Case,
    expected: Case,
}

impl SimdTask for ChiSquare {
    type Output = f32;

    fn run<S: Simd>(self, simd: S) -> f32 {
        // The last cell is for the directions that point below the surface.
        let mut observed = [0.0; RINGS * SECTORS + 1];
        let bsdf = self.sampled.bsdf(simd);
        for packet in 0..SAMPLES / LANES {
            let directions = sample(simd, &bsdf, packet).reflection.direction;
            for found in (0..LANES).map(|lane| directions.lane(lane)) {
                let ring = ((found.z * RINGS as f32) as usize).min(RINGS - 1);
                let sector = ((found.y.atan2(found.x) / TAU).rem_euclid(1.0) * SECTORS as f32) as usize % SECTORS;
                observed[if found.z > 0.0 { ring * SECTORS + sector } else { RINGS * SECTORS }] += 1.0;
            }
        }

        let bsdf = self.expected.bsdf(simd);
        let mut expected =
            Vec::from_iter((0..RINGS * SECTORS).map(|cell| probability(simd, &bsdf, cell) * SAMPLES as f32));
        expected.push(SAMPLES as f32 - expected.iter().sum::<f32>());

        // The statistic needs about five samples in a cell, so the emptier cells are pooled with the last.
        let mut cells = Vec::from_iter(observed.into_iter().zip(expected));
        let mut pool = cells.pop().unwrap();
        for (observed, expected) in cells.extract_if(.., |(_, expected)| *expected < 5.0) {
            pool = (pool.0 + observed, pool.1 + expected);
        }
        assert!(pool.1 > 0.0, "the pdf integrates to more than 1");
        let freedom = cells.len() as f32;
        let terms =
            cells.into_iter().chain([pool]).map(|(observed, expected)| (observed - expected).powi(2) / expected);
        (terms.sum::<f32>() - freedom) / (2.0 * freedom).sqrt()
    }
}

/// The integral of the pdf over a cell, by the midpoint rule.
fn probability<S: Simd>(simd: S, bsdf: &PbrBsdf<S>, cell: usize) -> f32 {
    const STEPS: usize = 64;
    let mut sum = 0.0;
    for step in 0..STEPS {
        let cos = ((cell / SECTORS) as f32 + (step as f32 + 0.5) / STEPS as f32) / RINGS as f32;
        let mut directions = Vector::splat(simd, Vec3::ZERO);
        for lane in 0..LANES {
            let turn = ((cell % SECTORS) as f32 + (lane as f32 + 0.5) / LANES as f32) / SECTORS as f32;
            directions.set_lane(lane, direction(cos, turn));
        }
        sum += bsdf.pdf(directions).as_slice().iter().sum::<f32>();
    }
    sum * TAU / (RINGS * SECTORS * STEPS * LANES) as f32
}

#[test]
fn samples_follow_the_pdf() {
    for case in CASES {
        let deviations = ChiSquare { sampled: case, expected: case }.run_at(SimdLevel::best(None));
        assert!(deviations < 4.0, "{case:?}: {deviations}");

        let smoother = Case { roughness: case.roughness * 0.95, ..case };
        let deviations = ChiSquare { sampled: smoother, expected: case }.run_at(SimdLevel::best(None));
        assert!(deviations > 8.0, "{case:?} cannot be told from a smoother surface: {deviations}");
    }
}

struct CheckThroughput(Case);

impl SimdTask for CheckThroughput {
    type Output = ();

    fn run<S: Simd>(self, simd: S) {
        let bsdf = self.0.bsdf(simd);
        for packet in 0..64 {
            let BsdfSample { reflection, transmission, .. } = sample(simd, &bsdf, packet);
            // A thin wall's transmission is the mirror image of its reflection, and so has the same pdf.
            let pdf = bsdf.pdf(reflection.direction);
            let cos = reflection.direction.z;
            for (lobe, behind) in [(reflection, false), (transmission.unwrap().lobe, true)] {
                let value = bsdf.eval(&Incident { direction: lobe.direction, cos, behind, lanes: cos.simd_gt(0.0) });
                let throughput = lobe.throughput(Vector::splat(simd, Vec3::ONE));
                for lane in 0..LANES {
                    let expected = if cos[lane] > 0.0 { value.lane(lane) / (PI * pdf[lane]) } else { Vec3::ZERO };
                    let found = throughput.lane(lane);
                    assert!(found.abs_diff_eq(expected, 1e-4), "{:?}: {found} is not {expected}", self.0);
                }
            }
        }
    }
}

#[test]
fn the_throughput_of_a_sample_is_eval_over_pdf() {
    for case in CASES {
        CheckThroughput(case).run_at(SimdLevel::best(None));
    }
}
