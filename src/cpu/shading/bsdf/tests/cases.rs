//! Materials that have each lobe alone and in mixtures, on a surface that faces +Z.

use std::f32::consts::TAU;

use bytemuck::Zeroable;
use glam::{Vec2, Vec3};

use crate::cpu::level::{SimdLevel, SimdTask};
use crate::cpu::math::*;
use crate::cpu::sampling::Sampler;
use crate::cpu::shading::bsdf::scattering::{Scatter, Scattering};
use crate::cpu::shading::material::{LayerParams, SurfaceMaterial};
use crate::cpu::shading::surface::Surface;
use crate::pack::bsdf::{convert_phong, f0};
use crate::pack::layout::{PackedLayers, PackedMaterial};

#[derive(Clone, Copy)]
pub struct Case {
    pub name: &'static str,
    pub material: PackedMaterial,
    pub layers: PackedLayers,
    pub color: Vec3,
    /// Whether the eye is inside the glass.
    pub inside: bool,
}

impl Case {
    /// How far below and above 1 its albedo may be. These are the errors of the fits in `albedo`.
    pub fn furnace_bounds(&self) -> (f32, f32) {
        if self.inside && self.material.roughness > 0.0 {
            return (0.045, 0.045);
        }
        let is_approximate = self.layers.anisotropy + self.layers.iridescence + self.layers.clearcoat > 0.0;
        if is_approximate { (0.035, 0.035) } else { (0.01, 0.01) }
    }
}

pub fn pbr(name: &'static str, metallic: f32, transparency: f32, roughness: f32) -> Case {
    let dielectric =
        PackedMaterial { diffuse: 1.0, specular: 1.0, reflectivity: f0(1.5), ior: 1.5, ..Zeroable::zeroed() };
    let material = PackedMaterial { metallic, transparency, roughness, ..dielectric };
    Case { name, material, layers: PackedLayers::NONE, color: Vec3::ONE, inside: false }
}

pub fn phong(name: &'static str, specular: f32, reflectivity: f32, transparency: f32) -> Case {
    let plain = PackedMaterial { diffuse: 1.0, shininess: 32.0, tint: 0.5, ior: 1.5, ..Zeroable::zeroed() };
    let mut material = PackedMaterial { specular, reflectivity, transparency, ..plain };
    let layers = convert_phong(&mut material).unwrap_or(PackedLayers::NONE);
    Case { material, layers, ..pbr(name, 0.0, 0.0, 0.0) }
}

/// White materials of one roughness. Each lobe of theirs is as rough as that.
pub fn cases(roughness: f32) -> Vec<Case> {
    let none = PackedLayers::NONE;
    let coat = PackedLayers { clearcoat: 1.0, clearcoat_roughness: roughness, ..none };
    let sheen = PackedLayers { sheen: Vec3::ONE, sheen_roughness: roughness, ..none };
    let film = PackedLayers { iridescence: 1.0, iridescence_ior: 1.8, iridescence_thickness: 300.0, ..none };
    let everything = PackedLayers {
        sheen: Vec3::splat(0.3),
        sheen_roughness: 0.5,
        anisotropy: 0.4,
        diffuse_transmission: 0.3,
        iridescence: 0.5,
        iridescence_thickness: 400.0,
        ..coat
    };
    let plastic = |name, layers| Case { layers, ..pbr(name, 0.0, 0.0, roughness) };
    let metal = |name, layers| Case { layers, ..pbr(name, 1.0, 0.0, roughness) };
    let thin = |mut case: Case| {
        case.material.flags |= PackedMaterial::THIN;
        case
    };
    vec![
        phong("Lambert", 0.0, 0.0, 0.0),
        phong("highlight", 0.5, 0.0, 0.0),
        plastic("plastic", none),
        metal("metal", none),
        pbr("half metal", 0.5, 0.0, roughness),
        pbr("glass", 0.0, 1.0, roughness),
        Case { inside: true, ..pbr("glass from inside", 0.0, 1.0, roughness) },
        pbr("cloudy glass", 0.2, 0.5, roughness),
        thin(pbr("thin wall", 0.0, 1.0, roughness)),
        plastic("leaf", PackedLayers { diffuse_transmission: 0.6, ..none }),
        plastic("coloured gloss", PackedLayers { specular_color: Vec3::new(5.0, 2.0, 1.0), ..none }),
        plastic("coated plastic", coat),
        metal("coated metal", coat),
        plastic("velvet", sheen),
        metal("brushed metal", PackedLayers { anisotropy: 0.7, ..none }),
        plastic("iridescent plastic", film),
        metal("iridescent metal", film),
        thin(Case { layers: film, ..pbr("bubble", 0.0, 1.0, roughness) }),
        thin(Case { layers: everything, ..pbr("everything", 0.3, 0.3, roughness) }),
    ]
}

pub fn direction(cos: f32, turn: f32) -> Vec3 {
    (Vec2::from_angle(turn * TAU) * (1.0 - cos * cos).sqrt()).extend(cos)
}

pub fn surface<S: Simd>(simd: S) -> Surface<S> {
    let zero = Vector::splat(simd, Vec3::ZERO);
    let normal = Vector::splat(simd, Vec3::Z);
    Surface {
        point: zero,
        shading_normal: normal,
        smooth_normal: normal,
        entering: Mask::splat(simd, true),
        spawn_offset: zero,
        shadow_origin: zero,
        color: zero,
        material: Uint::splat(simd, 0),
    }
}

/// Lane `i` has case `i`, counting round.
#[simd]
#[inline(never)]
pub fn material<S: Simd>(simd: S, cases: &[Case]) -> SurfaceMaterial<S> {
    let all = Mask::splat(simd, true);
    let indices = Uint::load_array(simd, LANE_NUMBERS.map(|lane| lane % cases.len() as u32));
    let own = Gathered::new(indices, all, |index| &cases[index as usize]);
    let (color, is_layered) = Vector::gather(&own, |case| (case.color, f32::from(case.layers != PackedLayers::NONE)));
    let mut material =
        SurfaceMaterial::new(&Gathered::new(indices, all, |index| &cases[index as usize].material), color);
    if is_layered.simd_gt(0.0).any_true() {
        let layers = Gathered::new(indices, all, |index| &cases[index as usize].layers);
        material.layers = Some(LayerParams::gather(is_layered.simd_gt(0.0), &layers, Vector::splat(simd, Vec3::Z)));
    }
    material
}

#[simd]
#[inline(never)]
pub fn scattering<S: Simd>(simd: S, cases: &[Case], to_eye: Vec3) -> Scattering<S> {
    let eta = splat(simd, if cases[0].inside { 1.5 } else { 1.0 / 1.5 });
    let to_eye = Vector::splat(simd, to_eye);
    Scattering::new(&material(simd, cases), &surface(simd), to_eye, eta, splat(simd, 0.0), Mask::splat(simd, true))
}

/// Each lane of each packet is another pixel, so the samples are independent.
#[inline(always)]
pub fn sampler<S: Simd>(simd: S, packet: usize) -> Sampler<S> {
    Sampler::new(Uint::load_array(simd, LANE_NUMBERS), Uint::splat(simd, packet as u32), 1, 0)
}

#[simd]
#[inline(never)]
pub fn sample<S: Simd>(simd: S, bsdf: &Scattering<S>, packet: usize) -> Scatter<S> {
    let sampler = sampler(simd, packet);
    bsdf.sample(sampler.sample_2d(0).0, sampler.sample_2d(1), Mask::splat(simd, true))
}

/// The mean of what `of_packet` gives.
pub fn mean<S: Simd>(simd: S, of_packet: impl Fn(usize) -> Vector<S>) -> Vec3 {
    const PACKETS: usize = 1 << 12;
    let sum = (0..PACKETS).fold(Vector::splat(simd, Vec3::ZERO), |sum, packet| sum + of_packet(packet));
    (0..LANES).map(|lane| sum.lane(lane)).sum::<Vec3>() / (PACKETS * LANES) as f32
}

/// Defines a test whose body is generic over the instruction set, and runs at the best one.
macro_rules! simd_test {
    (fn $name:ident($simd:ident) $body:block) => {
        #[test]
        fn $name() {
            struct Test;
            impl crate::cpu::level::SimdTask for Test {
                type Output = ();
                fn run<S: Simd>(self, $simd: S) $body
            }
            $crate::cpu::shading::bsdf::tests::cases::run(Test);
        }
    };
}
pub(crate) use simd_test;

pub fn run(test: impl SimdTask<Output = ()>) {
    test.run_at(SimdLevel::best(None));
}
