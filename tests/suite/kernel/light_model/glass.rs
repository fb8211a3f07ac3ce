//! Reflection and refraction, against values worked out by hand.

use raylume::Shape;

use crate::kernel::*;

const CLEAR: &str = "materials.clear = { color = 'white', transparency = 1, ior = 1.5, specular = 0 }";

/// Glass fills all below the origin. What goes up in the end sees red, and what goes down sees green.
fn sea(eye: [f64; 3]) -> Scene {
    let mut scene = one_ray(eye, CLEAR);
    scene.add(Shape::plane([0.0; 3], DVec3::Y), "clear");
    scene.add(Shape::plane([0.0, 10.0, 0.0], DVec3::Y), glow(Vec3::X));
    scene.add(Shape::plane([0.0, -10.0, 0.0], DVec3::Y), glow(Vec3::Y));
    scene
}

#[test]
fn fresnel_at_normal_incidence_and_at_brewsters_angle() {
    assert_color(&sea([0.0, 1.0, 0.0]), [0.04, 0.96, 0.0]);
    assert_color(&sea([0.0, -1.0, 0.0]), [0.96, 0.04, 0.0]);
    // Where tan θ = n, only one polarisation is reflected, by ((n² − 1) / (n² + 1))².
    let reflected = 0.5 * (1.25f32 / 3.25).powi(2);
    assert_color(&sea([1.5, 1.0, 0.0]), [reflected, 1.0 - reflected, 0.0]);
}

#[test]
fn fresnel_on_both_sides_of_the_critical_angle() {
    let from_below = |sine: f64| sea([sine, -(1.0 - sine * sine).sqrt(), 0.0]);
    assert_color(&from_below(2.0 / 3.0 + 1e-4), [0.0, 1.0, 0.0]);
    // Fresnel's sine and tangent laws.
    let (inner, outer) = (0.66f64.asin(), 0.99f64.asin());
    let (less, more) = (outer - inner, outer + inner);
    let reflected = (((less.sin() / more.sin()).powi(2) + (less.tan() / more.tan()).powi(2)) / 2.0) as f32;
    assert_color(&from_below(0.66), [1.0 - reflected, reflected, 0.0]);
}

#[test]
fn snells_law() {
    // sin θ = 0.9 becomes 0.6, so 4 down is 3 along. Only that spot is blue.
    let mut scene = sea([-0.9, 0.19f64.sqrt(), 0.0]);
    scene.add(Shape::sphere([3.0, -4.0, 0.0], 1e-3), glow(Vec3::Z));
    on_both(&scene, |film| {
        let color = rgb(&film.pixels()[0]);
        assert!(color.y == 0.0 && (color.x + color.z - 1.0).abs() < 1e-5 && color.z > 0.8, "{color}");
    });
}

#[test]
fn a_slab_tints_what_passes_and_shows_its_body() {
    // With an index of 1 nothing is reflected. Each face adds (1 − T) · C · ambient and passes T · C.
    let text = "sky.color = 'white'
        boxes = [{ center = [0, 0, 0], size = [1, 1, 1], material = { color = [1, 0.5, 0], ambient = 0.5, transparency = 0.8 } }]";
    let (body, passed) = (Vec3::new(0.1, 0.05, 0.0), Vec3::new(0.8, 0.4, 0.0));
    assert_color(&one_ray([0.0, 3.0, 0.0], text), body + passed * (body + passed));
}

fn clear_shapes(eye: [f64; 3]) -> Scene {
    let mut scene = stage([48, 32], eye, [0.0, 0.0, -0.1], &format!("{CLEAR}\nsky.color = [0.2, 0.5, 0.8]"));
    scene.add(Shape::sphere([0.0; 3], 1.0), "clear");
    scene.add(Shape::Box { center: DVec3::X * 2.0, size: DVec3::ONE, rotate: DVec3::splat(30.0) }, "clear");
    scene.add(Shape::cylinder([-2.0, -1.0, 0.0], [-2.0, 1.0, 1.0], 0.5), "clear");
    scene
}

#[test]
fn clear_glass_under_a_uniform_sky_is_invisible() {
    assert_color(&clear_shapes([0.0, 1.0, 6.0]), [0.2, 0.5, 0.8]);
}

#[test]
fn a_camera_inside_glass_sees_out() {
    assert_color(&clear_shapes([0.0, 0.8, 0.1]), [0.2, 0.5, 0.8]);
    // From the centre every ray meets the surface squarely: 0.96 leaves, and so on for what comes back.
    let mut scene = stage([16, 16], [0.0; 3], [1.0, 2.0, 3.0], "sky.color = 'white'\nrender.min_weight = 0");
    scene.add(
        Shape::sphere([0.0; 3], 1.0),
        Material { transparency: 1.0, ..Material::glass(Color::new(1.0, 0.5, 0.0)) },
    );
    assert_color(&scene, [1.0, 0.5, 0.0]);
}

#[test]
fn a_transparent_picture_keeps_only_reflected_sky() {
    let mut scene = one_ray([0.0, 1.0, 0.0], "sky.color = 'white'\nrender.transparent = true");
    on_both(&scene, |film| assert_eq!(film.pixels(), [[0.0; 4]]));
    let tinted = Material { transparency: 1.0, ..Material::glass(Color::new(1.0, 0.5, 0.0)) };
    scene.add(Shape::plane([0.0; 3], DVec3::Y), tinted);
    on_both(&scene, |film| {
        let pixel = Vec4::from(film.pixels()[0]);
        assert!(pixel.abs_diff_eq(Vec4::new(0.04, 0.04, 0.04, 1.0 - 0.96 * 0.5), 1e-5), "{pixel}");
    });
}

#[test]
fn glass_at_the_greatest_depth_ends() {
    let mut scene = clear_shapes([0.0, 1.0, 6.0]);
    scene.add(Shape::sphere([0.0; 3], 0.6), "clear");
    (scene.render.max_depth, scene.render.min_weight) = (64, 0.0);
    assert_near(&scene, [0.2, 0.5, 0.8], 1e-4);
}
