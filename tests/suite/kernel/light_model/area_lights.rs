//! Area lights, and the highlights of lights that have a size.

use std::f32::consts::PI;

use raylume::Shape;

use crate::kernel::*;

/// Looks at the origin of a white floor, under a light with these keys.
fn lit_floor(light: &str) -> Scene {
    let settings = "render = { shadow_floor = 0, shadow_samples = 128 }";
    one_ray([-3.0, 0.1, 0.0], &format!("{WHITE_FLOOR}\n{settings}\nlights = [{{ type = 'area', {light} }}]"))
}

#[test]
fn far_along_its_axis_it_is_a_point_light_and_behind_it_is_dark() {
    for keys in ["size = [2, 1]", "size = [0.1, 0.1]", "size = [1, 3], shape = 'disk'"] {
        assert_near(&lit_floor(&format!("position = [0, 100, 0], {keys}")), [1.0; 3], 2e-4);
        assert_gray(&lit_floor(&format!("position = [0, 1, 0], direction = [0, 1, 0], {keys}")), 0.0);
    }
    let mut tilted = lit_floor("position = [0, 100, 0], direction = [3, -4, 0], size = [30, 30]");
    tilted.render.soft_shadows = false;
    assert_gray(&tilted, 0.8);
}

#[test]
fn nearby_it_gives_its_form_factor() {
    // A square's form factor, from under its centre at half its side, over its area.
    let square = 4.0 / PI * 0.5f32.sqrt() * 0.5f32.sqrt().atan();
    let physical = "position = [0, 1, 0], size = [2, 2], attenuation = [0, 0, 1]";
    assert_near(&lit_floor(physical), [square * PI / 4.0; 3], 4e-3);
    assert_near(&lit_floor(&format!("{physical}, shape = 'disk'")), [0.5; 3], 4e-3);

    // An upright square that is half under the floor gives what its upper half does.
    let upright = lit_floor("position = [1, 0, 0], direction = [-1, 0, 0], size = [2, 2], attenuation = [0, 0, 1]");
    let half = (PI / 4.0 - 0.5f32.sqrt() * 0.5f32.sqrt().atan()) / PI;
    assert_near(&upright, [half * PI / 4.0; 3], 4e-3);
}

#[test]
fn its_penumbra_follows_its_width_and_height() {
    // An edge half way up, at x = 0.25, hides all of the light beyond x = 0.5.
    let sheet = Shape::triangle([[0.25, 50.0, -9.0], [0.25, 50.0, 9.0], [9.0, 50.0, 0.0]]);
    for (keys, seen) in [("size = [2, 0.5]", 0.75), ("size = [0.5, 2]", 1.0), ("size = [2, 0.5], up = [1, 0, 0]", 1.0)]
    {
        let mut scene = lit_floor(&format!("position = [0, 100, 0], {keys}"));
        scene.add(sheet, Material::default());
        assert_near(&scene, [seen; 3], 0.01);
    }
}

#[test]
fn culling_and_passes_change_no_shadow() {
    let lights = "lights = [\
        { type = 'area', position = [0, 2, 0], size = [6, 1], range = 4 },\
        { type = 'area', position = [3, 0.5, 1], direction = [-1, 0, 0], size = [2, 3], shape = 'disk' }]";
    let mut scene = stage([32, 24], [0.0, 4.0, 7.0], DVec3::ZERO, &format!("{WHITE_FLOOR}\n{lights}"));
    for index in 0..40 {
        let place = DVec3::new(f64::from(index % 8) - 3.5, f64::from(index % 3) + 0.2, f64::from(index / 8) - 2.0);
        scene.add(Shape::sphere(place, 0.2), Material::default());
    }
    // The shader culls nothing for an area light.
    for rays in [3, 4, 100] {
        scene.render.shadow_samples = rays;
        assert_backends_agree("area-lights", &scene);
    }
}

/// A level floor of white metal at the origin, seen from above along the ray that mirrors to `[x, 10, z]`.
fn metal_floor(roughness: f32, [x, z]: [f64; 2], lights: &str) -> Scene {
    let mut scene = one_ray([-x, 10.0, -z], &format!("lights = [{lights}]\nrender.shadow_samples = 32"));
    scene.add(Shape::plane([0.0; 3], DVec3::Y), Material::pbr(Color::WHITE, 1.0, roughness));
    scene
}

#[test]
fn a_mirror_shows_each_lights_outline_and_radiance() {
    let sun = format!("{{ type = 'directional', angular_radius = {} }}", 0.1f64.atan().to_degrees());
    let cases = [
        ("{ position = [0, 10, 0], radius = 1 }", [0.7, 0.65], [0.75, 0.75], 100.0),
        (&sun, [0.0, 0.95], [0.0, 1.05], 100.0),
        ("{ type = 'area', position = [0, 10, 0], size = [4, 1] }", [1.9, 0.45], [0.0, 0.56], 25.0 * PI),
        ("{ type = 'area', position = [0, 10, 0], size = [4, 1], shape = 'disk' }", [1.9, 0.0], [1.8, 0.4], 100.0),
    ];
    for (light, inside, outside, radiance) in cases {
        assert_near(&metal_floor(0.0, [0.1, 0.0], light), [radiance; 3], 0.01 * radiance);
        assert_near(&metal_floor(0.0, inside, light), [radiance; 3], 0.08 * radiance);
        assert_near(&metal_floor(0.0, outside, light), [0.0; 3], 0.08 * radiance);
    }
}

#[test]
fn a_rough_highlight_is_the_mean_over_the_light() {
    let point = |index: i32| {
        let (sin, cos) = (2.399_963 * f64::from(index)).sin_cos();
        let radius = 2.0 * ((f64::from(index) + 0.5) / 200.0).sqrt();
        format!("{{ position = [{}, 10, {}], radius = 0, intensity = 0.005 }}", radius * cos, radius * sin)
    };
    let points = Vec::from_iter((0..200).map(point)).join(",");
    for roughness in [0.2, 0.35, 0.6, 1.0] {
        for aim in [[0.5, 0.0], [2.0, 0.0], [3.0, 3.0]] {
            let mean = rgb(&render(Backend::Cpu, &metal_floor(roughness, aim, &points)).pixels()[0]);
            assert_near(&metal_floor(roughness, aim, "{ position = [0, 10, 0], radius = 2 }"), mean, 0.06 * mean.x);
        }
    }
}
