//! Sky maps, seen and as light.

use std::f32::consts::{PI, TAU};

use raylume::glam::{DVec3, Vec3};
use raylume::scene::Sky;
use raylume::{Color, Light, Material, Scene, Shape};

use super::{SKY_SIZE, Shelf, mean, texel_direction};
use crate::kernel::{WHITE_FLOOR, assert_near, on_both, one_ray, stage};

/// Each channel rises along one axis.
fn compass(direction: Vec3) -> Vec3 {
    (direction + 1.0) / 2.0
}

const TO_SUN: Vec3 = Vec3::new(0.6, 0.8, 0.0);

/// A disk of 2° radius.
fn sun(direction: Vec3) -> f32 {
    if direction.dot(TO_SUN) > 0.9994 { 3_000.0 } else { 0.0 }
}

/// The intensity of a directional light that is as strong as [`sun`].
fn sun_intensity() -> f32 {
    let texels = (0..SKY_SIZE[0]).flat_map(|x| (0..SKY_SIZE[1]).map(move |y| texel_direction(x, y)));
    let sum: f32 = texels.map(|direction| sun(direction) * direction.with_y(0.0).length()).sum();
    sum * TAU * PI / (SKY_SIZE[0] * SKY_SIZE[1]) as f32 / PI
}

/// Many samples of the origin.
fn close_up(eye: [f64; 3], text: &str, sky: &Sky) -> Scene {
    let mut scene = stage([16, 16], eye, DVec3::ZERO, text);
    (scene.camera.fov, scene.render.samples, scene.sky) = (0.01, 16, sky.clone());
    scene
}

#[track_caller]
fn assert_mean(scene: &Scene, expected: f32, share: f32) {
    on_both(scene, |film| assert!((mean(film).x / expected - 1.0).abs() < share, "{} is not {expected}", mean(film)));
}

#[test]
fn a_map_follows_up_rotation_and_intensity() {
    let shelf = Shelf::new();
    let sky = shelf.sky(compass);
    let looking = |way: Vec3, up, sky: &Sky| {
        let mut scene = Scene { sky: sky.clone(), ..one_ray((-way).as_dvec3().into(), "") };
        scene.camera.up = up;
        scene
    };
    for way in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z, TO_SUN, -TO_SUN] {
        assert_near(&looking(way, DVec3::Y, &sky), compass(way), 1e-3);
        assert_near(&looking(way, DVec3::Z, &sky), compass(Vec3::new(way.x, way.z, -way.y)), 0.01);
    }
    let turned = Sky { rotation: 90.0, intensity: 3.0, ..sky };
    assert_near(&looking(Vec3::X, DVec3::Y, &turned), compass(Vec3::Z) * 3.0, 3e-3);
}

#[test]
fn open_ground_gets_a_maps_irradiance_with_no_noise() {
    let shelf = Shelf::new();
    let sky = Sky { intensity: 2.0, light: 0.25, ..shelf.sky(compass) };
    for normal in [Vec3::Y, Vec3::NEG_Y, Vec3::X, Vec3::NEG_Z, TO_SUN] {
        let mut scene = Scene { sky: sky.clone(), ..stage([4, 4], normal.as_dvec3(), DVec3::ZERO, WHITE_FLOOR) };
        scene.objects[0].shape = Shape::plane(DVec3::ZERO, normal.as_dvec3());
        // The cosine-weighted mean of the directions is two thirds of the normal.
        assert_near(&scene, compass(normal * 2.0 / 3.0) * 0.5, 2e-3);
    }
}

#[test]
fn a_sunny_maps_shadows_have_the_closed_forms_depth() {
    let shelf = Shelf::new();
    let sky = shelf.sky(|direction| Vec3::splat(1.0 + sun(direction)));
    for ao_samples in [1, 16] {
        for (way, sunlight) in [(TO_SUN, 0.0), (TO_SUN.with_x(-0.6), sun_intensity() * TO_SUN.y)] {
            let mut scene = close_up([0.0, 1.0, 5.0], WHITE_FLOOR, &sky);
            scene.render.ao_samples = ao_samples;
            scene.add(Shape::sphere(way.as_dvec3() * 2.0, 1.0), "matte");
            // A ball hides (radius / distance)² of an even sky, times the cosine.
            assert_mean(&scene, 1.0 - 0.25 * way.y + sunlight, 0.03);
        }
    }
}

#[test]
fn a_maps_sun_gives_the_gloss_of_a_directional_light() {
    let shelf = Shelf::new();
    let sky = shelf.sky(|direction| Vec3::splat(sun(direction)));
    for (metallic, roughness) in [(1.0, 0.5), (1.0, 0.9), (0.0, 0.5)] {
        let mut mapped = close_up([-2.0, 4.0, 1.0], "", &sky);
        mapped.add(Shape::plane(DVec3::ZERO, DVec3::Y), Material::pbr(Color::new(0.5, 0.5, 0.5), metallic, roughness));
        let mut lit = Scene { sky: Sky::uniform(Color::BLACK), ..mapped.clone() };
        lit.lights.add(Light::directional(-TO_SUN.as_dvec3(), Color::WHITE, sun_intensity()).unwrap()).unwrap();
        assert_mean(&mapped, mean(&crate::kernel::render(raylume::render::Backend::Cpu, &lit)).x, 0.03);
    }
}
