//! Photons carry the right power to the right place.

use std::f32::consts::PI;

use super::*;

/// The unpolarised reflectance of glass of index `ior`, from the air.
fn reflectance(cos: f32, ior: f32) -> f32 {
    let inside = (1.0 - (1.0 - cos * cos) / (ior * ior)).sqrt();
    (((cos - ior * inside) / (cos + ior * inside)).powi(2) + ((ior * cos - inside) / (ior * cos + inside)).powi(2))
        / 2.0
}

#[test]
fn a_ball_lens_puts_the_power_that_it_transmits_into_its_caustic() {
    // A narrow spot lights only the middle of the ball, so the floor has nothing but its caustic.
    let half_angle = 0.05f32;
    let spot = format!(
        "lights = [{{ type = 'spot', position = [0, 12, 0], direction = [0, -1, 0], radius = 0, intensity = 100, \
        attenuation = [0, 0, 1], inner_angle = {0}, outer_angle = {0} }}]",
        2.0 * half_angle.to_degrees()
    );
    let ball = format!("spheres = [{{ center = [0, 2, 0], radius = 1, material = {{ {GLASS} }} }}]");
    let mut scene = from_above(1.0, [0.0; 2], 0.5, 64, 16, &format!("{spot}\n{ball}\n{WHITE_FLOOR}"));
    scene.render.max_depth = 3;

    let ring = |step: u32| {
        let angle = half_angle * (step as f32 + 0.5) / 100.0;
        let cos = (1.0 - (10.0 * angle.sin()).powi(2)).sqrt();
        (1.0 - reflectance(cos, 1.5)).powi(2) * 2.0 * PI * angle.sin() * half_angle / 100.0
    };
    assert_mean(&BACKENDS, &scene, [100.0 * (0..100).map(ring).sum::<f32>(); 3], 0.01);
    scene.render.max_depth = 2;
    assert_mean(CPU, &scene, [0.0; 3], 0.0);
}

#[test]
fn glass_of_any_width_lets_the_sun_onto_a_floor() {
    let sun = "lights = [{ type = 'directional', direction = [0, -1, 0] }]";
    // The floor is dark, so that next to none of its light comes back off the glass.
    let floor = format!("{{ point = [0, 0, 0], material = {{ color = [0.02, 0.02, 0.02], {MATTE} }} }}");
    let pane = |width: u32| {
        format!(
            "planes = [{floor}]\nboxes = [{{ center = [0, 3, 0], size = [{width}, 0.1, {width}], material = {{ {GLASS} }} }}]"
        )
    };
    // Seen from within the sea, radiance is not divided by the square of the index.
    let sea = format!("planes = [{floor}, {{ point = [0, 3, 0], material = {{ {GLASS} }} }}]");
    for (glass, depth, passed) in [(pane(8), 3, 0.96 * 0.96), (pane(5_000), 3, 0.96 * 0.96), (sea, 2, 0.96)] {
        let mut scene = from_above(1.0, [1.5, 0.0], 1.0, 32, 16, &format!("{sun}\n{glass}"));
        scene.render.max_depth = depth;
        let expected = 0.02 * passed;
        assert_mean(CPU, &scene, [expected; 3], 0.02);
        let film = render(Backend::Cpu, &scene);
        assert!(film.pixels().iter().all(|pixel| (pixel[0] / expected - 1.0).abs() < 0.5), "blotches under {glass}");
    }
}

#[test]
fn a_lamp_in_a_bulb_lights_a_floor_evenly() {
    let lamp = "lights = [{ position = [0, 2, 0], radius = 0.1, attenuation = [0, 0, 1], intensity = 4 }]";
    let bulb = format!("spheres = [{{ center = [0, 2, 0], radius = 0.3, material = {{ {GLASS} }} }}]");
    let mut scene = from_above(0.5, [0.0; 2], 1.0, 16, 128, &format!("{lamp}\n{bulb}\n{WHITE_FLOOR}"));
    scene.render.max_depth = 2;
    assert_mean(CPU, &scene, [0.96 * 0.985; 3], 0.04);
    assert!(render(Backend::Cpu, &scene).pixels().iter().all(|pixel| (0.5..1.5).contains(&pixel[0])));
}

#[test]
fn a_mirror_lights_a_floor_as_the_lights_image_would() {
    let area = "type = 'area', direction = [X, 0, 0], size = [0.3, 0.3], position = [Y, 2, 0], attenuation = [0, 0, 1]";
    let glow = "material = { color = [0, 0, 0], specular = 0, emission = [50, 50, 50] }";
    for source in [
        "lights = [{ position = [Y, 2, 0], radius = 0, attenuation = [0, 0, 1] }]".to_owned(),
        "lights = [{ position = [Y, 2, 0], radius = 0.2, attenuation = [0, 0, 1] }]".to_owned(),
        format!("lights = [{{ {area} }}]"),
        format!("spheres = [{{ center = [Y, 2, 0], radius = 0.1, {glow} }}]"),
        format!("triangles = [{{ vertices = [[Y, 2, -0.2], [Y, 2, 0.2], [Y, 2.3, 0]], {glow} }}]"),
    ] {
        let lit_from = |side: f32, more: &str| {
            let source = source.replace('X', &side.to_string()).replace('Y', &(2.0 - 3.0 * side).to_string());
            let mut scene = from_above(1.0, [0.5, 0.0], 0.5, 128, 16, &format!("{source}\n{WHITE_FLOOR}\n{more}"));
            scene.render.max_depth = 2;
            scene
        };
        let mirror =
            "boxes = [{ center = [2.05, 1, 0], size = [0.1, 2, 2], material = { specular = 0, reflectivity = 1 } }]";
        let [direct, of_image] = [1.0, -1.0].map(|side| mean(&render(Backend::Cpu, &lit_from(side, ""))));
        assert_mean(CPU, &lit_from(1.0, mirror), direct + of_image, 0.01);
    }
}

#[test]
fn a_caustic_is_seen_through_the_glass_that_casts_it() {
    // Light crosses the water's surface twice, and radiance falls with the square of the index as it leaves.
    let sun = "lights = [{ type = 'directional', direction = [0, -1, 0], angular_radius = 0 }]";
    let slab = format!("boxes = [{{ center = [0, 0, 0], size = [3, 1, 3], material = {{ {GLASS} }} }}]");
    let mut scene = from_above(1.0, [0.0; 2], 2.0, 64, 32, &format!("{sun}\n{slab}\n{WHITE_FLOOR}"));
    scene.render.max_depth = 3;
    assert_mean(CPU, &scene, [0.96 * 0.96 / 2.25; 3], 0.015);
}

#[test]
fn a_prism_bends_red_and_blue_by_their_least_deviations() {
    let index = |nanometres: f32| 1.5 + 0.5 * 1.0 / 20.0 * (523_655.0 / (nanometres * nanometres) - 1.5168);
    // The middles of the green and the blue channel.
    for (channel, wavelength) in [(1, 540.0), (2, 450.0)] {
        // At the least deviation a ray crosses an equilateral prism parallel to its base.
        let tilt = (index(wavelength) * 0.5).asin() - PI / 6.0;
        let corners = ["-0.1, 9.94", "0.1, 9.94", "0, 10.113205"];
        let side = |first: usize| {
            let [a, b] = [corners[first], corners[(first + 1) % 3]];
            let half =
                |points: String| format!("{{ vertices = [{points}], material = {{ {GLASS}, dispersion = 1 }} }}");
            [half(format!("[{a}, -1], [{b}, -1], [{b}, 1]")), half(format!("[{a}, -1], [{b}, 1], [{a}, 1]"))].join(",")
        };
        let spot = format!(
            "lights = [{{ type = 'spot', position = [{}, {}, 0], direction = [{}, {}, 0], radius = 0, \
            inner_angle = 0.1, outer_angle = 0.1 }}]",
            -0.065_36 - 5.0 * tilt.cos(),
            10.0 - 5.0 * tilt.sin(),
            tilt.cos(),
            tilt.sin()
        );
        let expected = 0.065_36 + 10.0 / tilt.tan();
        let text = format!("{spot}\ntriangles = [{}]\n{WHITE_FLOOR}", [0, 1, 2].map(side).join(","));
        let mut scene = from_above(0.25, [expected.into(), 0.0], 1.0, 16, 32, &text);
        scene.render.width = 640;
        scene.render.max_depth = 3;
        let film = render(Backend::Cpu, &scene);

        // Half of a channel's light lands on either side of its middle wavelength.
        let columns =
            Vec::from_iter((0..640).map(|x| (0..16).map(|y| film.pixel(x, y).unwrap()[channel]).sum::<f32>()));
        let mut left = columns.iter().sum::<f32>() / 2.0;
        let median = columns.iter().position(|column| {
            left -= column;
            left < 0.0
        });
        let landed = expected + (median.unwrap() as f32 + 0.5 - 320.0) * 0.25 / 16.0;
        let deviation = tilt + (10.0 / (landed - 0.065_36)).atan();
        assert!((deviation - 2.0 * tilt).abs().to_degrees() < 0.03, "{wavelength} nm: {landed} is not {expected}");
    }
}
