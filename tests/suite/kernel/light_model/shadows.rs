//! Shadows, ambient occlusion and sky light.

use std::f32::consts::PI;

use raylume::Shape;
use raylume::pack::Ray;

use crate::kernel::jumble::Jumble;
use crate::kernel::*;

/// Looks at the origin from low down, under anything that shades it.
fn shaded(text: &str) -> Scene {
    one_ray([-3.0, 0.5, 0.0], &format!("{WHITE_FLOOR}\n{text}"))
}

fn under_light(radius: f64, shape: Shape, material: Material) -> Scene {
    let mut scene = shaded(&format!("lights = [{{ position = [0, 4, 0], radius = {radius} }}]"));
    (scene.render.shadow_floor, scene.render.shadow_samples) = (0.0, 1024);
    scene.add(shape, material);
    scene
}

fn ball_overhead(radius: f64) -> Shape {
    Shape::sphere([0.0, 2.0, 0.0], radius)
}

#[test]
fn a_blocked_light_leaves_the_shadow_floor() {
    for radius in [0.0, 0.5] {
        let mut scene = under_light(radius, ball_overhead(1.0), Material::default());
        assert_gray(&scene, 0.0);
        scene.render.shadow_floor = 0.3;
        assert_gray(&scene, 0.3);
        assert_gray(&under_light(radius, Shape::sphere([0.0, 5.1, 0.0], 1.0), Material::default()), 1.0);
    }
}

#[test]
fn glass_colours_its_shadow_and_darkens_its_rim() {
    let glass = Material::glass(Color::new(1.0, 0.5, 0.25));
    let through = |reflected: f32| (Vec3::new(1.0, 0.5, 0.25) * 0.95 * (1.0 - reflected)).powf(2.0);
    assert_color(&under_light(0.0, ball_overhead(1.0), glass), through(0.04));
    // This far from the centre, the ray meets the surface at Brewster's angle.
    let aside = Shape::sphere([0.0, 2.0, 1.5 / 3.25f64.sqrt()], 1.0);
    assert_color(&under_light(0.0, aside, glass), through(0.5 * (1.25f32 / 3.25).powi(2)));
}

#[test]
fn a_penumbra_is_the_share_of_the_disk_in_view() {
    // An edge half way up, at x = 0.25, hides the circular segment beyond half the radius.
    let segment = (0.5f32.acos() - 0.5 * 0.75f32.sqrt()) / PI;
    let sheet = Shape::triangle([[0.25, 2.0, -9.0], [0.25, 2.0, 9.0], [9.0, 2.0, 0.0]]);
    assert_near(&under_light(1.0, sheet, Material::default()), [1.0 - segment; 3], 0.005);

    // A ball hides a disk in the middle, whose edge is within one of the 1024 rings.
    let mut eclipse = under_light(1.0, ball_overhead(0.25), Material::default());
    assert_near(&eclipse, [1.0 - 16.0 / 63.0; 3], 1.0 / 1024.0);
    eclipse.render.soft_shadows = false;
    assert_gray(&eclipse, 0.0);

    let sun = format!("lights = [{{ type = 'directional', angular_radius = {} }}]", 0.25f64.atan().to_degrees());
    eclipse.lights = shaded(&sun).lights;
    eclipse.render.soft_shadows = true;
    assert_near(&eclipse, [1.0 - 16.0 / 63.0; 3], 1.0 / 1024.0);
}

#[test]
fn ambient_occlusion_is_the_form_factor() {
    // A ball overhead takes (radius / distance)².
    let mut scene = shaded("lights = [{ type = 'ambient' }]");
    scene.add(ball_overhead(1.0), Material::default());
    assert_gray(&scene, 1.0);
    scene.render.ao_samples = 1024;
    assert_near(&scene, [0.75; 3], 1.0 / 1024.0);
    scene.render.ao_distance = Some(0.99);
    assert_gray(&scene, 1.0);
}

#[test]
fn sky_light_is_the_cosine_weighted_sky() {
    // The mean height of a cosine-weighted ray is 2/3, where this sky is 5/6.
    let gradient = shaded("sky = { top = [1, 1, 1], bottom = [0, 0, 0], light = 0.6 }\nrender.ao_samples = 1024");
    assert_near(&gradient, [0.5; 3], 1.0 / 1024.0);

    // With ambient occlusion off, each sample still has one ray, and ambient light is not occluded.
    let mut scene =
        shaded("sky = { color = [1, 0, 0], light = 1 }\nlights = [{ type = 'ambient', color = [0, 1, 0] }]");
    scene.add(ball_overhead(1.0), Material::default());
    (scene.camera.fov, scene.render.samples) = (1e-3, 64);
    assert_near(&scene, [0.75, 1.0, 0.0], 1.0 / 64.0);
}

/// Matte white shapes under one wide light.
fn matte_jumble(seed: u64, count: usize) -> Scene {
    let text = "lights = [{ position = [1, 5, 2], radius = 1 }]\nrender = { shadow_floor = 0, max_depth = 1 }";
    let (mut scene, mut jumble) = (stage([32, 24], [0.0, 4.0, 6.0], [0.0, -1.0, 0.0], text), Jumble::new(seed));
    let matte = Material { color: Color::WHITE, ambient: 0.0, diffuse: 1.0, specular: 0.0, ..Material::default() };
    scene.add(Shape::plane([0.0, -1.8, 0.0], DVec3::Y), matte);
    for index in 0..count {
        scene.add(jumble.shape(index, 2.0 / (count as f64).cbrt()), matte);
    }
    scene
}

/// What a pixel of a matte jumble shows, from single rays to a square lattice on the light.
fn lattice_reference(packed: &PackedScene, x: u32, y: u32) -> f32 {
    let ray = packed.view().ray(f64::from(x) + 0.5, f64::from(y) + 0.5);
    let Some(hit) = packed.cast(ray.origin, ray.direction) else { return 0.0 };
    let (origin, to_light) = (hit.point + hit.normal * 1e-5, DVec3::new(1.0, 5.0, 2.0) - hit.point);
    let (u, v) = to_light.normalize().any_orthonormal_pair();
    let lattice = (0..32 * 32).map(|index| u * (f64::from(index % 32) - 15.5) + v * (f64::from(index / 32) - 15.5));
    let on_disk = lattice.map(|point| point / 16.0).filter(|point| point.length() < 1.0);
    let rays: Vec<_> = on_disk.map(|point| Ray { origin, direction: to_light + point }).collect();
    let hits = packed.cast_all(&rays);
    let open = hits.iter().zip(&rays).filter(|(hit, ray)| hit.is_none_or(|hit| hit.distance > ray.direction.length()));
    hit.normal.dot(to_light.normalize()).max(0.0) as f32 * open.count() as f32 / rays.len() as f32
}

#[test]
fn soft_shadows_match_single_rays_to_the_light() {
    for count in [4, 60] {
        let mut scene = matte_jumble(2, count);
        scene.render.shadow_samples = 512;
        let packed = pack(&scene);
        let expected: Vec<_> = (0..32 * 24).map(|index| lattice_reference(&packed, index % 32, index / 32)).collect();
        on_both(&scene, |film| {
            for ((x, y, color), expected) in colors(film).zip(&expected) {
                assert!((color.x - expected).abs() < 0.03, "{color} is not {expected} at {x}, {y}");
            }
        });
    }
}

#[test]
fn culling_changes_no_shadow_ray() {
    for (seed, count) in [(1, 4), (2, 4), (3, 60), (4, 60)] {
        let mut scene = matte_jumble(seed, count);
        (scene.render.width, scene.render.height) = (64, 48);
        // Invisible balls around everything are in every cone, and too many to list.
        let mut crowded = scene.clone();
        let nothing = Material { color: Color::WHITE, transparency: 1.0, specular: 0.0, ..Material::default() };
        for _ in 0..200 {
            crowded.add(Shape::sphere([0.0; 3], 1e3), nothing);
        }
        for backend in BACKENDS {
            let difference = largest_difference(&render(backend, &scene), &render(backend, &crowded));
            assert!(difference < 1e-4, "{difference} with seed {seed} on the {backend}");
        }
    }
}
