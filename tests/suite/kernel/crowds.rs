//! In a crowd, a picture's rays take short cuts: lists of near primitives, and streams. An inspected ray takes none.

use raylume::scene::MaterialRef;
use raylume::{Light, Shape};

use super::models::staged_gallery;
use super::*;

const SETTINGS: &str = "
    render = { ao_samples = 3, shadow_samples = 2, max_depth = 3 }
    sky = { top = [0.4, 0.6, 0.9], bottom = [0.3, 0.2, 0.1], light = 0.5 }
    lights = [
        { position = [6, 9, 4], radius = 0 },
        { position = [-5, 4, 6], radius = 1.5 },
        { position = [0.1, 2, 0.2], radius = 0, range = 4 },
        { type = 'directional', direction = [0, -1, 0] },
    ]
    planes = [{ material = 'plastic' }]";

/// Opaque spheres and rods over a floor, among meshes.
fn crowd() -> (Scene, Assets) {
    let (mut scene, assets) = staged_gallery(SETTINGS);
    scene.models[0].material = Some(MaterialRef::from("glossy"));
    let mut random = fastrand::Rng::with_seed(9);
    for index in 0..3_000 {
        let center = DVec3::new(random.f64() * 8.0 - 4.0, random.f64() * 3.0 + 1.0, random.f64() * 8.0 - 4.0);
        let (radius, end) = (0.03 + random.f64() * 0.1, center + DVec3::new(0.3, random.f64() - 0.5, 0.1));
        let shape =
            if index % 8 == 0 { Shape::cylinder(center, end, radius / 2.0) } else { Shape::sphere(center, radius) };
        scene.add(shape, if index % 3 == 0 { "metal" } else { "matte" });
    }
    (scene, assets)
}

#[test]
fn short_cuts_change_no_pixel() {
    type Change = fn(&mut Scene);
    let changes: [(&str, Change); 7] = [
        ("plain", |_| {}),
        ("close", |scene| scene.camera.fov = 6.0),
        ("orthographic", |scene| scene.camera.ortho_height = Some(2.0)),
        ("through a lens", |scene| (scene.camera.fov, scene.camera.aperture, scene.render.samples) = (10.0, 0.2, 2)),
        ("from within", |scene| scene.camera.position = Some(DVec3::new(0.0, 3.5, 0.5))),
        ("short occlusion", |scene| (scene.render.ao_distance, scene.render.shadow_samples) = (Some(0.4), 9)),
        ("many lights in a dome", |scene| {
            scene.add(Shape::sphere(DVec3::ZERO, 30.0), "matte");
            for place in 0..8 {
                scene.lights.add(Light::point([f64::from(place) - 4.0, 6.0, 2.0], Color::WARM, 0.1).unwrap()).unwrap();
            }
        }),
    ];
    for (name, change) in changes {
        let (mut scene, assets) = crowd();
        change(&mut scene);
        let packed = PackedScene::new(&scene, &assets).unwrap();
        let film = with_renderer(Backend::Cpu, |renderer| renderer.film(&packed)).unwrap();
        for (x, y, color) in colors(&film).step_by(3) {
            let sum: Vec3 = (0..packed.samples()).map(|sample| rgb(&packed.inspect(x, y, sample).sample)).sum();
            let inspected = sum / packed.samples() as f32;
            assert!(inspected.abs_diff_eq(color, 1e-4), "{name}: {color} is not {inspected} at {x}, {y}");
        }
    }
}
