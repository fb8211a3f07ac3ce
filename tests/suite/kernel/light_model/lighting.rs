//! The light model on opaque surfaces, against values worked out by hand.

use raylume::scene::Lights;

use crate::kernel::jumble::Jumble;
use crate::kernel::*;

const ABOVE: [f64; 3] = [0.0, 1.0, 0.0];

fn floor_of(material: &str, rest: &str) -> String {
    format!("planes = [{{ point = [0, 0, 0], normal = [0, 1, 0], material = {{ {material} }} }}]\n{rest}")
}

/// The light that the origin gets from one hard light.
#[track_caller]
fn assert_lit(keys: &str, expected: f32) {
    assert_gray(
        &one_ray(ABOVE, &format!("{WHITE_FLOOR}\nlights = [{{ {keys} }}]\nrender.soft_shadows = false")),
        expected,
    );
}

#[test]
fn lambert() {
    // n·l = 4/5.
    let light = "lights = [{ position = [3, 4, 0], radius = 0, color = [1, 0.5, 1], intensity = 2 }]";
    let text = floor_of("color = [0.5, 0.5, 0.25], ambient = 0, diffuse = 0.5, specular = 0", light);
    assert_color(&one_ray(ABOVE, &text), [0.4, 0.2, 0.2]);
    assert_lit("type = 'directional', direction = [-4, -3, 0]", 0.6);
    assert_lit("position = [3, -4, 0]", 0.0);
}

#[test]
fn the_highlight_and_its_tint() {
    // The light is 60° from the eye and the normal, so (n·h)⁸ = cos⁸ 30° = 81/256.
    let light = format!("lights = [{{ type = 'directional', direction = [{}, -1, 0] }}]", 3f64.sqrt());
    let peak = 0.5 * 81.0 / 256.0;
    for (tint, expected) in [(0.0, [peak; 3]), (0.5, [peak, peak * 0.75, peak * 0.5])] {
        let material =
            format!("color = [1, 0.5, 0], ambient = 0, diffuse = 0, specular = 0.5, shininess = 8, tint = {tint}");
        assert_color(&one_ray(ABOVE, &floor_of(&material, &light)), expected);
    }
}

#[test]
fn each_falloff() {
    let window = (1.0f32 - 1.0 / 16.0).powi(2);
    for (keys, expected) in [
        ("intensity = 1", 1.0),
        ("attenuation = [2, 0, 0]", 0.5),
        ("attenuation = [0, 1, 0]", 0.5),
        ("attenuation = [0, 0, 1]", 0.25),
        ("attenuation = [1, 0.5, 2]", 0.1),
        ("range = 4", window / 5.0),
        ("range = 4, attenuation = [1, 0, 0]", window),
        ("range = 1.9", 0.0),
    ] {
        assert_lit(&format!("position = [0, 2, 0], {keys}"), expected);
    }
}

#[test]
fn each_cone() {
    // The origin is off the axis by the angle whose cosine is 0.8, which is 36.87°.
    for (inner, outer, expected) in
        [(0, 120, 0.36), (0, 180, 0.64), (80, 120, 1.0), (0, 70, 0.0), (74, 74, 1.0), (73, 73, 0.0), (360, 360, 1.0)]
    {
        let cone = format!("inner_angle = {inner}, outer_angle = {outer}");
        assert_lit(&format!("type = 'spot', position = [0, 2, 0], direction = [3, -4, 0], {cone}"), expected);
    }
}

#[test]
fn ambient_lights_and_emission() {
    let lights = "lights = [{ type = 'ambient', intensity = 0.2 }, { type = 'ambient', color = [0.4, 0, 0] }]";
    let text = floor_of("color = [0.5, 1, 0], ambient = 0.1, emission = [0, 2, 0.25]", lights);
    assert_color(&one_ray(ABOVE, &text), [0.35, 2.3, 0.25]);
}

#[test]
fn a_mirror_gains_at_grazing_angles_and_takes_its_tint() {
    // c = 0.6, so k = 0.5 + 0.5 · 0.4³. The reflection rises by 0.6, where the sky is 0.8.
    let (k, sky) = (0.532, "sky = { top = [1, 1, 1], bottom = [0, 0, 0] }");
    let text = floor_of("color = [1, 0.5, 0], ambient = 0.25, reflectivity = 0.5, tint = 1", sky);
    assert_color(&one_ray([4.0, 3.0, 0.0], &text), Vec3::new(1.0, 0.5, 0.0) * ((1.0 - k) * 0.25 + k * 0.8));
    let dull = floor_of("color = 'white', ambient = 0.25, reflectivity = 0.001", sky);
    assert_gray(&one_ray([4.0, 3.0, 0.0], &dull), 0.25);
}

#[test]
fn depth_and_weight_end_a_path_with_the_sky() {
    // Between two half mirrors, hit n adds 2⁻ⁿ of red, and what is left over is the blue sky.
    let hall = "sky.color = [0, 0, 1]
        materials.half = { color = [0, 0, 0], reflectivity = 0.5, emission = [0.5, 0, 0] }
        planes = [{ point = [0, 0, 0], normal = [0, 1, 0], material = 'half' },
                  { point = [0, 2, 0], normal = [0, -1, 0], material = 'half' }]";
    for (max_depth, min_weight, hits) in [(1, 0.0, 1), (2, 0.0, 2), (5, 0.002, 5), (64, 0.002, 9), (64, 0.2, 3)] {
        let mut scene = one_ray(ABOVE, hall);
        (scene.render.max_depth, scene.render.min_weight) = (max_depth, min_weight);
        assert_color(&scene, [1.0 - 0.5f32.powi(hits), 0.0, 0.5f32.powi(hits)]);
    }
}

#[test]
fn patterns_are_sharp_nearby_and_even_far_away() {
    let floor = |pattern: &str, x: f64, z: f64, pixel: f64| {
        let text = format!(
            "planes = [{{ point = [0, 0, 0], normal = [0, 1, 0], pattern = '{pattern}', pattern_scale = 2, \
             pattern_color = [0, 0, 0], material = {{ color = 'white', ambient = 1 }} }}]"
        );
        let mut scene = stage([1, 1], [x, 1.0, z], [x, 0.0, z], &text);
        scene.camera.ortho_height = Some(pixel);
        scene
    };
    for (x, z, expected) in [(1.0, 1.0, 1.0), (3.0, 1.0, 0.0), (-1.0, 1.0, 0.0), (-1.0, -1.0, 1.0), (3.0, 7.0, 1.0)] {
        assert_near(&floor("checker", x, z, 0.1), [expected; 3], 1e-4);
    }
    for (x, z, expected) in [(1.0, 1.0, 1.0), (2.0, 1.0, 0.0), (1.0, -4.0, 0.0), (0.0, 0.0, 0.0), (2.1, 0.1, 1.0)] {
        assert_near(&floor("grid", x, z, 0.02), [expected; 3], 1e-4);
    }
    assert_gray(&floor("checker", 1.0, 1.0, 400.0), 0.5);
    assert_gray(&floor("grid", 1.0, 1.0, 400.0), 0.96 * 0.96);
}

#[test]
fn lights_add_linearly() {
    let scene = Jumble::new(1).scene(8);
    let lights = scene.lights.as_slice();
    // The others stay in the list, dark, because a light's place there picks its sample points.
    let with_only = |lit: Option<usize>| {
        let mut lights = lights.to_vec();
        (0..lights.len())
            .filter(|&index| Some(index) != lit)
            .for_each(|index| lights[index].set_intensity(0.0).unwrap());
        Scene { lights: Lights::list(lights).unwrap(), ..scene.clone() }
    };
    for backend in BACKENDS {
        let base = render(backend, &with_only(None));
        let layers: Vec<_> = (0..lights.len()).map(|index| render(backend, &with_only(Some(index)))).collect();
        assert!(layers.iter().all(|layer| largest_difference(layer, &base) > 0.01));
        for (index, whole) in render(backend, &scene).pixels().iter().enumerate() {
            let base = rgb(&base.pixels()[index]);
            let sum = base + layers.iter().map(|layer| rgb(&layer.pixels()[index]) - base).sum::<Vec3>();
            assert!(sum.abs_diff_eq(rgb(whole), 1e-4), "{sum} is not {whole:?} on the {backend}");
        }
    }
}

#[test]
fn all_of_256_lights_count() {
    let lights =
        (1..=256).map(|index| format!("{{ position = [3, 4, 0], intensity = {index}e-5 }},")).collect::<String>();
    assert_gray(&one_ray(ABOVE, &format!("{WHITE_FLOOR}\nlights = [{lights}]")), 0.8 * 128.0 * 257.0 * 1e-5);
}

#[test]
fn linear_half_is_188() {
    let scene = one_ray(ABOVE, "sky.color = [0.5, 0.5, 0.5]");
    on_both(&scene, |film| assert_eq!(film.to_rgba8(&scene), [188, 188, 188, 255]));
}
