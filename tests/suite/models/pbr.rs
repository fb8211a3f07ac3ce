//! The PBR material and the shadow catcher.

use raylume::glam::{DVec3, Vec3};
use raylume::scene::{Sky, SkySource};
use raylume::{Color, Light, Material, Scene, Shape};

use super::{Shelf, mean};
use crate::kernel::{assert_gray, assert_near, colors, on_both, one_ray, pack, rgb, stage};

/// A grey floor of roughness 0.5, seen head-on, under a sun that shines along `direction`.
fn sunlit(metallic: f32, direction: [f64; 3]) -> Scene {
    let mut scene = one_ray([0.0, 5.0, 0.0], "");
    scene.add(Shape::plane(DVec3::ZERO, DVec3::Y), Material::pbr(Color::new(0.5, 0.5, 0.5), metallic, 0.5));
    scene.lights.add(Light::directional(direction, Color::WHITE, 1.0).unwrap()).unwrap();
    scene
}

#[test]
fn the_brdf_has_its_worked_values() {
    // Head-on, π·D = 1/α² = 16 and V = 1/4. F is 0.04, or a metal's colour.
    assert_gray(&sunlit(0.0, [0.0, -1.0, 0.0]), 0.96 * 0.5 + 0.04 * 4.0);
    // A metal gains what bounces between its facets: about 9% here, times its mean reflectance.
    let metal = 0.5 * 4.0 * (1.0 + 0.09 * (0.5 + 0.5 / 21.0));
    assert_near(&sunlit(1.0, [0.0, -1.0, 0.0]), [metal; 3], 0.01);
    assert_near(&sunlit(0.5, [0.0, -1.0, 0.0]), [(0.64 + metal) / 2.0; 3], 0.005);
    // From 60°, π·D = 0.709141, V = 0.478532 and F = 0.040041.
    let oblique = [-(3.0_f64.sqrt()), -1.0, 0.0];
    assert_gray(&sunlit(0.0, oblique), (0.959_959 * 0.5 + 0.040_041 * 0.709_141 * 0.478_532) * 0.5);
}

#[test]
fn white_materials_vanish_in_a_furnace() {
    let shelf = Shelf::new();
    for sky in [Sky { light: 1.0, ..Sky::uniform(Color::WHITE) }, shelf.sky(|_| Vec3::ONE)] {
        for roughness in [0.0, 0.1, 0.4, 1.0] {
            for (metallic, transparency) in [(0.0, 0.0), (0.5, 0.0), (1.0, 0.0), (0.0, 0.5), (0.0, 1.0), (0.5, 1.0)] {
                // A ball shows every angle.
                let mut scene = stage([16, 16], DVec3::Z * 3.0, DVec3::ZERO, "");
                (scene.sky, scene.render.samples) = (sky.clone(), 32);
                (scene.render.max_depth, scene.render.min_weight) = (16, 0.0);
                let material = Material { transparency, ..Material::pbr(Color::WHITE, metallic, roughness) };
                scene.add(Shape::sphere(DVec3::ZERO, 1.0), material);
                on_both(&scene, |film| {
                    // Rough glass sums the errors of a fitted albedo at each bounce inside.
                    let tolerance = if roughness == 0.0 {
                        0.002
                    } else if transparency > 0.0 {
                        0.03
                    } else {
                        0.01
                    };
                    // Inside cloudy glass, light would bounce between diffuse surfaces, which Whitted's rays do not.
                    let loss = if transparency == 0.5 { 0.1 } else { tolerance };
                    assert!((1.0 - loss..1.0 + tolerance).contains(&mean(film).x), "{} from {material:?}", mean(film));
                });
            }
        }
    }
}

#[test]
fn the_catcher_shows_only_its_shadow() {
    // Straight overhead, a ball hides (radius / height)² of an even sky.
    let text = "sky = { color = 'white', light = 1 }\nrender = { transparent = true, ao_samples = 64 }\n\
        planes = [{ material.kind = 'shadow' }]\nspheres = [{ center = [0, 2, 0], radius = 1 }]";
    let mut scene = one_ray([5.0, 1.0, 0.0], text);
    (scene.camera.fov, scene.render.samples) = (0.01, 16);
    on_both(&scene, |film| {
        let pixel = film.pixels()[0];
        assert!(rgb(&pixel) == Vec3::ZERO && (pixel[3] - 0.25).abs() < 0.005, "{pixel:?}");
    });
    scene.render.transparent = false;
    assert_near(&scene, [0.75; 3], 0.005);

    scene.objects.pop();
    (scene.sky, scene.render.transparent) = (Sky::mapped(SkySource::Studio), true);
    on_both(&scene, |film| assert!(film.pixels()[0].iter().all(|value| *value < 1e-5), "{:?}", film.pixels()));
}

#[test]
fn the_inspectors_rays_add_up_to_the_sample() {
    let text = "sky.map = 'studio'\nlights = [{ position = [2, 4, 3] }]\n\
        planes = [{ point = [0, -1, 0], material.kind = 'shadow' }]\nspheres = [\
        { center = [-1, 0, 0], radius = 1, material = { kind = 'pbr', transparency = 0.8, roughness = 0.2 } },\
        { center = [1, 0, 0], radius = 1, material = { kind = 'pbr', metallic = 0.7, roughness = 0.3 } }]";
    let scene = stage([12, 8], [0.0, 1.0, 4.0], DVec3::ZERO, text);
    let packed = pack(&scene);
    for (x, y, color) in colors(&crate::kernel::render(raylume::render::Backend::Cpu, &scene)) {
        let sum: Vec3 = packed.inspect(x, y, 0).rays.iter().map(|ray| Vec3::from(ray.contribution)).sum();
        assert!(sum.abs_diff_eq(color, 1e-4 * (1.0 + color.max_element())), "{sum} is not {color} at {x}, {y}");
    }
}
