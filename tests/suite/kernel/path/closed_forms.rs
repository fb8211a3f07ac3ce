//! Scenes whose light can be worked out by hand.

use std::f32::consts::PI;

use raylume::scene::Integrator;

use super::*;

#[test]
fn an_emitting_enclosure_gives_its_emission_over_what_it_absorbs() {
    let wall = format!("material = {{ color = [0.2, 0.5, 0.7], emission = [1, 1, 1], {MATTE} }}");
    let corners = ["[4, 4, 4]", "[4, -4, -4]", "[-4, 4, -4]", "[-4, -4, 4]"];
    let face = |left_out: usize| {
        let vertices = Vec::from_iter((0..4).filter(|&corner| corner != left_out).map(|corner| corners[corner]));
        format!("{{ vertices = [{}], {wall} }}", vertices.join(", "))
    };
    // Light sampling finds the triangles, and only paths find the inside of a solid.
    for (backends, enclosure) in [
        (&BACKENDS[..], format!("triangles = [{}]", [0, 1, 2, 3].map(face).join(", "))),
        (CPU, format!("spheres = [{{ center = [0, 0, 0], radius = 3, {wall} }}]")),
        (CPU, format!("boxes = [{{ center = [0, 0, 0], size = [3, 4, 5], {wall} }}]")),
    ] {
        let mut scene = traced([32; 2], 64, [0.0, 0.0, 1.0], [0.0; 3], &enclosure);
        scene.render.max_depth = 64;
        assert_mean(backends, &scene, [1.0 / 0.8, 1.0 / 0.5, 1.0 / 0.3], 0.01);
        scene.render.max_depth = 2;
        assert_mean(backends, &scene, [1.24, 1.75, 2.19], 0.01);
    }
}

#[test]
fn direct_light_on_a_matte_floor_is_what_whitted_gives() {
    for light in [
        "position = [1, 3, 0], intensity = 5, attenuation = [0, 0, 1], radius = 0",
        "position = [1, 3, 0], radius = 0.8",
        "position = [1, 3, 0], radius = 0.3, attenuation = [1, 0.2, 0.1], range = 6",
        "type = 'spot', position = [1, 3, 0], direction = [0, -1, 0], inner_angle = 20, outer_angle = 60, radius = 0.2",
        "type = 'directional', direction = [1, -2, 0], angular_radius = 0",
        "type = 'directional', direction = [1, -2, 0], angular_radius = 15",
        "type = 'area', position = [9, 40, 0], direction = [0, -1, 0], size = [2, 1]",
        "type = 'area', position = [9, 40, 0], direction = [0, -1, 0], size = [2, 1], shape = 'disk'",
        "type = 'ambient', intensity = 0.4",
    ] {
        let mut scene = from_above(2.0, [0.0; 2], 1.0, 16, 64, &format!("lights = [{{ {light} }}]\n{WHITE_FLOOR}"));
        let by_paths = scene.clone();
        scene.set_integrator(Integrator::Whitted);
        assert_mean(CPU, &by_paths, mean(&render(Backend::Cpu, &scene)), 0.005);
    }
}

/// The form factor from a point to a parallel rectangle that is centred over it.
fn form_factor(width: f32, depth: f32, height: f32) -> f32 {
    let half = |along: f32, across: f32| along / along.hypot(height) * (across / along.hypot(height)).atan();
    2.0 / PI * (half(width / 2.0, depth / 2.0) + half(depth / 2.0, width / 2.0))
}

#[test]
fn each_shape_of_emitter_gives_its_form_factor() {
    let glow = "material = { color = [0, 0, 0], specular = 0, emission = [1, 1, 1] }";
    let halves = ["[-1.5, 2, -1], [1.5, 2, -1], [1.5, 2, 1]", "[-1.5, 2, -1], [-1.5, 2, 1], [1.5, 2, 1]"];
    let area = "type = 'area', position = [0, 2, 0], direction = [0, -1, 0], attenuation = [0, 0, 1]";
    let of_rectangle = form_factor(3.0, 2.0, 2.0);
    for (emitter, expected) in [
        (format!("spheres = [{{ center = [0, 2, 0], radius = 1, {glow} }}]"), 0.25),
        (format!("boxes = [{{ center = [0, 2.5, 0], size = [3, 1, 2], {glow} }}]"), of_rectangle),
        (
            format!("triangles = [{}]", halves.map(|half| format!("{{ vertices = [{half}], {glow} }}")).join(",")),
            of_rectangle,
        ),
        (format!("cylinders = [{{ from = [0, 2, 0], to = [0, 3, 0], radius = 1, {glow} }}]"), 0.2),
        (format!("cylinders = [{{ from = [-30, 2, 0], to = [30, 2, 0], radius = 0.5, {glow} }}]"), 0.25),
        (format!("lights = [{{ {area}, size = [3, 2], intensity = {} }}]", 6.0 / PI), of_rectangle),
        (format!("lights = [{{ {area}, size = [2, 2], shape = 'disk', intensity = 1 }}]"), 0.2),
    ] {
        assert_mean(
            CPU,
            &from_above(1e-3, [0.0; 2], 0.5, 32, 128, &format!("{emitter}\n{WHITE_FLOOR}")),
            [expected; 3],
            0.01,
        );
    }
}

#[test]
fn thousands_of_emitters_add_up() {
    let mut scene = from_above(1e-3, [0.0; 2], 0.5, 32, 64, WHITE_FLOOR);
    let mut dice = fastrand::Rng::with_seed(1);
    let mut expected = Vec3::ZERO;
    // They lie on a spiral over the dome, so that none hides another.
    for index in 0..2_000 {
        let rise = 1.0 - (index as f32 + 0.5) / 2_100.0;
        let (sin, cos) = (index as f32 * 2.399_963).sin_cos();
        let level = (1.0 - rise * rise).sqrt();
        let distance = 3.0 + 9.0 * dice.f32();
        let radiance = Vec3::new(dice.f32(), dice.f32(), dice.f32()) * 10.0;
        let center = Vec3::new(cos * level, rise, sin * level) * distance;
        scene.add(raylume::Shape::sphere(center.as_dvec3(), 0.04), glow(radiance));
        expected += radiance * (0.04 / distance).powi(2) * rise;
    }
    assert_mean(CPU, &scene, expected, 0.01);
}

#[test]
fn white_things_vanish_under_an_even_sky() {
    for material in [
        format!("color = 'white', {MATTE}"),
        format!("color = 'white', {MATTE}, opacity = 0.4"),
        GLASS.to_owned(),
        format!("{GLASS}, dispersion = 2"),
        "color = 'white', specular = 0, transparency = 1, ior = 1".to_owned(),
        "color = 'white', specular = 0, reflectivity = 1".to_owned(),
    ] {
        let ball = |x: f32| format!("{{ center = [{x}, 0, 0], radius = 0.7, material = {{ {material} }} }}");
        let text = format!("sky.color = [0.5, 0.5, 0.5]\nspheres = [{}, {}]", ball(-0.5), ball(0.5));
        let mut scene = from_above(2.0, [0.0; 2], 3.0, 32, 64, &text);
        scene.render.max_depth = 64;
        assert_mean(CPU, &scene, [0.5; 3], 0.01);
    }
}

#[test]
fn a_sky_map_lights_a_floor_as_its_table_of_irradiance_says() {
    let mut scene = from_above(1.0, [0.0; 2], 1.0, 32, 64, &format!("sky.map = 'studio'\n{WHITE_FLOOR}"));
    let by_paths = scene.clone();
    scene.set_integrator(Integrator::Whitted);
    assert_mean(CPU, &by_paths, mean(&render(Backend::Cpu, &scene)), 0.01);
}

#[test]
fn a_light_with_a_size_shows_in_a_mirror_and_not_to_the_camera() {
    let light = "lights = [{ position = [0, 2, 0], radius = 0.5, attenuation = [0, 0, 1] }]";
    let mirror = "planes = [{ point = [0, 0, 0], normal = [0, 1, 0], material = { specular = 0, reflectivity = 1 } }]";
    assert_mean(CPU, &from_above(0.1, [0.0; 2], 4.0, 4, 4, &format!("{light}\n{mirror}")), [4.0; 3], 1e-3);
    assert_mean(CPU, &from_above(0.1, [0.0; 2], 4.0, 4, 4, light), [0.0; 3], 0.0);
}

#[test]
fn clamp_bounds_only_indirect_light() {
    let wall = format!("material = {{ color = [0.5, 0.5, 0.5], emission = [8, 8, 8], {MATTE} }}");
    let mut scene = traced(
        [8; 2],
        16,
        [0.0, 0.0, 1.0],
        [0.0; 3],
        &format!("spheres = [{{ center = [0, 0, 0], radius = 3, {wall} }}]"),
    );
    scene.render.clamp = Some(1e-4);
    assert_mean(CPU, &scene, [12.0; 3], 1e-3);
}
