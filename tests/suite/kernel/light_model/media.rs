//! Glass inside glass, absorption with depth, and dispersion.

use raylume::Shape;
use raylume::scene::MaterialKind;

use crate::kernel::*;

fn clear(ior: f32) -> Material {
    Material { color: Color::WHITE, transparency: 1.0, ior, specular: 0.0, ..Material::default() }
}

/// A wide box between two heights.
fn slab(bottom: f64, top: f64) -> Shape {
    Shape::Box {
        center: DVec3::Y * (bottom + top) / 2.0,
        size: DVec3::new(40.0, top - bottom, 40.0),
        rotate: DVec3::ZERO,
    }
}

/// Looks straight down, through whatever is added, at a white glow at −10. Nothing else shines.
fn looking_down(height: f64) -> Scene {
    let mut scene =
        stage([1, 1], DVec3::Y * height, DVec3::NEG_Y * 20.0, "render = { max_depth = 6, min_weight = 0.01 }");
    scene.add(Shape::plane([0.0, -10.0, 0.0], DVec3::Y), glow(Vec3::ONE));
    scene
}

/// The light that goes squarely through media of these indices.
fn transmitted(indices: &[f32]) -> f32 {
    indices.windows(2).map(|pair| 1.0 - ((pair[0] - pair[1]) / (pair[0] + pair[1])).powi(2)).product()
}

#[test]
fn a_ball_in_another_of_the_same_glass_vanishes() {
    let floor = "planes = [{ pattern = 'checker', material = { color = 'white', ambient = 1 } }]";
    let mut scene = stage([32, 24], [0.0, 1.5, 4.0], [0.0, 1.0, 0.0], floor);
    scene.add(Shape::sphere([0.0, 1.05, 0.0], 1.0), clear(1.5));
    let alone = render(Backend::Cpu, &scene);
    scene.add(Shape::sphere([0.0, 1.05, 0.0], 0.5), clear(1.5));
    on_both(&scene, |film| assert_agree("nested-glass", &scene, film, &alone));
}

#[test]
fn a_boundary_is_between_the_glass_on_its_two_sides() {
    for kind in [MaterialKind::Phong, MaterialKind::Pbr] {
        let mut scene = looking_down(5.0);
        scene.add(slab(-3.0, 3.0), clear(1.5).to_kind(kind));
        scene.add(Shape::sphere(DVec3::ZERO, 1.0), clear(2.0).to_kind(kind));
        assert_gray(&scene, transmitted(&[1.0, 1.5, 2.0, 1.5, 1.0]));
    }
}

#[test]
fn the_higher_priority_fills_an_overlap_and_else_the_later() {
    let dark = Material { color: Color::new(0.5, 0.5, 0.5), absorption_distance: Some(1.0), ..clear(1.5) };
    for (priority, depth) in [(0, 1), (1, 3)] {
        let mut scene = looking_down(5.0);
        scene.add(slab(0.0, 3.0), Material { priority, ..dark });
        scene.add(slab(-1.0, 2.0), clear(1.25));
        assert_gray(&scene, transmitted(&[1.0, 1.5, 1.25, 1.0]) * 0.5f32.powi(depth));
    }
}

#[test]
fn glass_that_lies_against_glass_has_no_air_between() {
    for (lower_ior, order) in [(1.5, [0, 1]), (1.5, [1, 0]), (1.25, [0, 1]), (1.25, [1, 0])] {
        let slabs = [(slab(0.0, 1.0), clear(1.5)), (slab(-1.0, 0.0), clear(lower_ior))];
        let mut scene = looking_down(5.0);
        for index in order {
            scene.add(slabs[index].0, slabs[index].1);
        }
        assert_gray(&scene, transmitted(&[1.0, 1.5, lower_ior, 1.0]));
    }
}

#[test]
fn any_number_of_overlapping_balls_are_one_body() {
    let mut scene = looking_down(5.0);
    for index in 0..20 {
        scene.add(Shape::sphere([0.0, 0.05 * f64::from(index), 0.0], 1.0), clear(1.5));
    }
    assert_gray(&scene, transmitted(&[1.0, 1.5, 1.0]));
}

#[test]
fn glass_absorbs_by_depth_on_the_way_through_and_to_things_inside() {
    let color = Vec3::new(1.0, 0.5, 0.25);
    for kind in [MaterialKind::Phong, MaterialKind::Pbr] {
        let glass = Material { color: color.into(), absorption_distance: Some(2.0), ..clear(1.5) }.to_kind(kind);
        let mut scene = looking_down(5.0);
        scene.add(slab(-2.0, 2.0), glass);
        assert_color(&scene, color * color * 0.96 * 0.96);
        scene.add(Shape::sphere([0.0, -0.5, 0.0], 0.5), glow(Vec3::ONE));
        assert_color(&scene, color * 0.96);

        let mut from_inside = looking_down(0.0);
        from_inside.add(slab(-2.0, 2.0), glass);
        assert_color(&from_inside, color * 0.96);
    }
}

#[test]
fn a_shadow_takes_the_colour_of_the_depth_that_it_crosses() {
    let color = Vec3::new(1.0, 0.5, 0.25);
    let glass = Material { color: color.into(), absorption_distance: Some(1.0), ..clear(1.0) };
    let sheet = |y: f64, side: f64| Shape::triangle([[-side, y, -1.0], [0.0, y, 1.0], [side, y, -1.0]]);
    // The light is 4 up, so the second ball holds it. A shadow ray stops a ten-thousandth of its length short.
    let cases = [
        (vec![Shape::sphere([0.0, 2.0, 0.0], 1.0)], 2.0),
        (vec![Shape::sphere([0.0, 4.0, 0.0], 1.5)], 1.5 - 4e-4),
        (vec![sheet(3.0, 1.0), sheet(2.0, -1.0)], 1.0),
    ];
    for (shapes, depth) in cases {
        let text =
            format!("{WHITE_FLOOR}\nrender.shadow_floor = 0\nlights = [{{ position = [0, 4, 0], radius = 1e-4 }}]");
        let mut scene = one_ray([-3.0, 0.5, 0.0], &text);
        shapes.into_iter().for_each(|shape| _ = scene.add(shape, glass));
        assert_color(&scene, color.powf(depth));
    }
}

#[test]
fn each_colour_bends_by_its_own_index() {
    // sin θ is 0.9. A glow lies where each band's middle should arrive, 4 down.
    let mut scene = one_ray([-0.9, 0.19f64.sqrt(), 0.0], "");
    scene.add(Shape::plane([0.0; 3], DVec3::Y), Material { dispersion: 2.0, ..clear(1.5) });
    for (wavelength, color) in [(620.0, Vec3::X), (540.0, Vec3::Y), (460.0f64, Vec3::Z)] {
        let index = 1.5 + 0.5 * 2.0 / 20.0 * (523_655.0 / wavelength.powi(2) - 1.5168);
        scene.add(Shape::sphere([4.0 * (0.9 / index).asin().tan(), -4.0, 0.0], 2e-3), glow(color));
    }
    on_both(&scene, |film| {
        let color = rgb(&film.pixels()[0]);
        assert!(color.min_element() > 0.8 && color.x > color.y && color.y > color.z, "{color}");
    });
}

#[test]
fn dispersion_adds_no_colour_to_an_even_sky_and_the_inspector_adds_up() {
    let mut scene = stage([24, 16], [0.0, 1.0, 4.0], DVec3::ZERO, "sky.color = [0.2, 0.5, 0.8]");
    scene.render.samples = 3;
    scene.add(Shape::sphere([0.0; 3], 1.0), Material { dispersion: 1.0, ..clear(2.4) });
    scene.add(Shape::plane([0.0, -0.5, 0.0], DVec3::Y), clear(1.3));
    assert_color(&scene, [0.2, 0.5, 0.8]);

    scene.add(Shape::sphere([0.3, 0.0, 0.0], 0.4), Material { opacity: 0.5, ..glow(Vec3::X) });
    scene.add(Shape::sphere([0.0, -0.7, 0.5], 0.5), clear(1.3));
    scene.render.samples = 1;
    let packed = pack(&scene);
    for (x, y, color) in colors(&render(Backend::Cpu, &scene)) {
        let rays = packed.inspect(x, y, 0).rays;
        let sum: Vec3 = rays.iter().map(|ray| Vec3::from(ray.contribution)).sum();
        assert!(sum.abs_diff_eq(color, 1e-4), "{sum} is not {color} at {x}, {y}");
        assert!(rays.iter().all(|ray| ray.parent.map_or(0, |parent| rays[parent].depth + 1) == ray.depth));
    }
    assert_backends_agree("dispersion", &scene);
}
