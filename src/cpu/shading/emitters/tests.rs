//! Chi-square tests of light sampling against the pdfs that multiple importance sampling uses.

use glam::Vec3;

use super::distant::{Sun, sample_distant};
use super::shapes::meet_light;
use super::{LightSample, Receiver, emitter_pdf, find_emitter, sample_emitter};
use crate::assets::Assets;
use crate::cpu::accel::closest_hit::{LiveRays, closest_hits};
use crate::cpu::accel::scratch::Scratch;
use crate::cpu::math::*;
use crate::cpu::sampling::Sampler;
use crate::cpu::shading::bsdf::tests::cases::simd_test;
use crate::cpu::shading::bsdf::tests::sampling::chi_square;
use crate::cpu::shading::sky::eval_sky;
use crate::cpu::shading::surface::surface_at;
use crate::cpu::types::{PerPacket, Rays, World};
use crate::pack::PackedScene;
use crate::pack::lighting::Emitters;
use crate::pack::lighting::layout::Emitter;
use crate::scene::Scene;

fn pack(text: &str) -> PackedScene {
    let no_lights = if text.contains("lights") { "" } else { "lights = []" };
    let mut scene = Scene::from_toml(&format!("{no_lights}\n{text}")).unwrap();
    scene.set_integrator(crate::scene::Integrator::Path);
    PackedScene::new(&scene, &Assets::load(&scene).unwrap()).unwrap()
}

/// The statistic for samples that `sample` makes from a pick and a point.
fn deviations<S: Simd>(
    simd: S,
    sample: impl Fn(Float<S>, (Float<S>, Float<S>)) -> LightSample<S>,
    pdf: impl Fn(Vector<S>) -> Float<S>,
) -> f32 {
    let samples = |packet: usize| {
        let sampler = Sampler::new(Uint::load_array(simd, LANE_NUMBERS), Uint::splat(simd, 0), 0, packet as u32);
        let sample = sample(sampler.sample_2d(0).0, sampler.sample_2d(1));
        (sample.direction, sample.pdf.simd_gt(0.0) & pdf(sample.direction).simd_gt(0.0))
    };
    chi_square(simd, samples, &pdf)
}

/// The pdf of a direction, found as a path finds it. No glowing surface may hide another.
fn pdf_by_tracing<S: Simd>(
    world: &World,
    emitters: &Emitters,
    receiver: &Receiver<S>,
    direction: Vector<S>,
) -> Float<S> {
    let simd = direction.x.simd;
    let rays = Rays { origin: receiver.point, direction };
    let pdf_at = |lanes: Mask<S>, indices, distance| {
        let found = lanes.any_true().then(|| emitter_pdf(lanes, emitters, receiver, indices, direction, distance).pdf);
        found.unwrap_or(splat(simd, 0.0))
    };
    let mut hits = PerPacket::new();
    let packets = [LiveRays { rays: &rays, live: Mask::splat(simd, true) }];
    closest_hits(simd, world, &mut Scratch::new(), &packets, None, &mut hits);
    let normal = surface_at(world, &rays, &hits[0], hits[0].found()).smooth_normal;
    let mut indices = Uint::splat(simd, Emitter::NONE);
    for lane in ones(bits(hits[0].found())) {
        let found = find_emitter(world, emitters, hits[0].primitive[lane], 0, normal.lane(lane));
        indices[lane] = found.unwrap_or(Emitter::NONE);
    }
    let mut pdf = pdf_at(indices.simd_ne(Emitter::NONE), indices, hits[0].distance);
    for (light, index) in emitters.list.iter().zip(0..).filter(|(emitter, _)| emitter.has(Emitter::OF_LIGHT)) {
        let (lanes, distance) = meet_light(light, &rays);
        pdf += pdf_at(lanes, Uint::splat(simd, index), distance);
    }
    // A tube's pdf is infinite at its outline, which no lattice can integrate. So grazing directions are left out.
    only(!hits[0].found() | normal.dot(direction).abs().simd_gt(0.3), pdf)
}

simd_test! {
    fn samples_of_emitters_follow_their_pdf(simd) {
        let glow = "material.emission = [1, 2, 3]";
        let area = "type = 'area', position = [1, 2, 0.5], direction = [-1, -1, 0.2], size = [3, 2]";
        let each = [
            format!("spheres = [{{ center = [0.3, -3, 0.2], radius = 1.5, {glow} }}]"),
            format!("boxes = [{{ center = [0.4, 0.3, 3], size = [2, 3, 1], rotate = [20, 50, 0], {glow} }}]"),
            format!("cylinders = [{{ from = [-3, -1, 0], to = [-4, 1, 0.3], radius = 1, {glow} }}]"),
            format!("triangles = [{{ vertices = [[2, 0, -2], [-1, 1.5, -2.5], [-1, -2, -3]], {glow} }}]"),
            format!("lights = [{{ {area} }}, {{ {area}, shape = 'disk' }}, {{ position = [3, 0, 0], radius = 2 }}]"),
        ];
        for text in each.iter().chain([&each.join("\n")]) {
            let scene = pack(text);
            let world = World::new(&scene);
            let emitters = &scene.lighting.as_ref().unwrap().emitters;
            let point = Vector::splat(simd, -scene.geometry.origin.as_vec3());
            for normal in [Vec3::ZERO, Vec3::new(0.0, 0.6, 0.8)] {
                let receiver = Receiver { point, normal: Vector::splat(simd, normal) };
                let all = Mask::splat(simd, true);
                let sample = |pick, point| sample_emitter(all, &world, emitters, &receiver, pick, point);
                let found = deviations(simd, sample, |direction| pdf_by_tracing(&world, emitters, &receiver, direction));
                assert!(found < 4.0, "{found} for {text}");
            }
        }
    }
}

simd_test! {
    fn samples_of_distant_lights_follow_their_pdf(simd) {
        let sun = |way: &str, degrees: u32| format!("{{ type = 'directional', direction = [{way}], angular_radius = {degrees} }}");
        let suns = format!("lights = [{}, {}]", sun("1, -1, 0.3", 40), sun("-1, -2, 1", 25));
        for text in [&suns, "sky.map = 'studio'", &format!("{suns}\nsky.map = 'studio'")] {
            let scene = pack(text);
            let world = World::new(&scene);
            let lighting = scene.lighting.as_ref().unwrap();
            let all = Mask::splat(simd, true);
            let pdf = |direction: Vector<S>| {
                let mut pdf = eval_sky(&world, direction, all).pdf * lighting.settings.sky_probability;
                for (light, choice) in world.lights.iter().zip(&lighting.choices) {
                    let sun = Sun::new(light);
                    let within = (direction - light.position).length_squared().simd_lt(2.0 * sun.height);
                    pdf += only(within, splat(simd, sun.pdf * choice.probability));
                }
                pdf
            };
            let found = deviations(simd, |pick, point| sample_distant(all, &world, lighting, pick, point), pdf);
            assert!(found < 4.0, "{found} for {text}");
        }
    }
}
