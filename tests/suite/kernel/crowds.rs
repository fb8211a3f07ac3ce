//! A picture's rays share their work: lists, streams and lanes. An inspected ray shares with none, nor does the shader's.

use std::ops::ControlFlow;

use raylume::output::Band;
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

/// Too few shapes for a tree, in a corner of large triangles whose edges cross the picture.
fn corner() -> (Scene, Assets) {
    let mut scene = stage([70, 50], [2.0, 8.0, 10.0], DVec3::ZERO, SETTINGS);
    scene.objects.clear();
    let [a, b, c, d] = [[-6.0, 0.0, -4.0], [-6.0, 0.0, 5.0], [6.0, 0.0, 5.0], [6.0, 0.0, -4.0]];
    for vertices in [[a, b, c], [a, c, d], [a, d, [0.0, 5.0, -5.0]]] {
        scene.add(Shape::triangle(vertices), "glossy");
    }
    scene.add(Shape::sphere([-2.0, 1.0, 1.0], 1.0), "glass");
    scene.add(Shape::sphere([2.0, 0.7, 0.0], 0.7), "chrome");
    scene.add(Shape::cylinder([0.0, 0.0, -2.0], [0.5, 3.0, -2.0], 0.3), "matte");
    (scene, Assets::default())
}

type Change = fn(&mut Scene);

const CHANGES: [(&str, Change); 10] = [
    ("plain", |_| {}),
    ("close", |scene| scene.camera.fov = 6.0),
    ("orthographic", |scene| scene.camera.ortho_height = Some(2.0)),
    // Waves then begin and end in the middle of a packet's samples.
    ("through a lens", |scene| (scene.camera.fov, scene.camera.aperture, scene.render.samples) = (10.0, 0.2, 3)),
    ("from within", |scene| scene.camera.position = Some(DVec3::new(0.0, 3.5, 0.5))),
    ("short occlusion", |scene| (scene.render.ao_distance, scene.render.shadow_samples) = (Some(0.4), 9)),
    ("many lights in a dome", |scene| {
        scene.add(Shape::sphere(DVec3::ZERO, 30.0), "matte");
        for place in 0..8 {
            scene.lights.add(Light::point([f64::from(place) - 4.0, 6.0, 2.0], Color::WARM, 0.1).unwrap()).unwrap();
        }
    }),
    ("spots", |scene| {
        let spots = "lights = [
            { type = 'spot', position = [0, 6, 0], direction = [0.3, -1, 0], inner_angle = 20, outer_angle = 20 },
            { type = 'spot', position = [-3, 0.5, 3], direction = [0, 1, 0], outer_angle = 300, radius = 0 },
            { position = [4, 0.5, 3], range = 1.5 },
        ]";
        scene.lights = Scene::from_toml(spots).unwrap().lights;
    }),
    ("clear things", |scene| {
        scene.models.iter_mut().for_each(|model| model.material = None);
        scene.objects.iter_mut().skip(1).step_by(5).for_each(|object| object.material = Some("water".into()));
    }),
    ("more planes than bits", |scene| {
        for turn in 0..70 {
            let outward = DVec3::new(f64::from(turn).cos(), 0.0, f64::from(turn).sin());
            scene.add(Shape::plane(outward * if turn == 67 { -6.0 } else { 30.0 }, outward), "matte");
        }
    }),
];

fn each_variant(make: fn() -> (Scene, Assets), check: impl Fn(&str, &Scene, &PackedScene, &Film)) {
    for (name, change) in CHANGES {
        let (mut scene, assets) = make();
        change(&mut scene);
        let packed = PackedScene::new(&scene, &assets).unwrap();
        check(name, &scene, &packed, &with_renderer(Backend::Cpu, |renderer| renderer.film(&packed)).unwrap());
    }
}

#[test]
fn shared_work_changes_no_pixel() {
    for make in [crowd, corner] {
        each_variant(make, |name, _, packed, film| {
            for (x, y, color) in colors(film).step_by(3) {
                let sum: Vec3 = (0..packed.samples()).map(|sample| rgb(&packed.inspect(x, y, sample).sample)).sum();
                let inspected = sum / packed.samples() as f32;
                assert!(inspected.abs_diff_eq(color, 1e-4), "{name}: {color} is not {inspected} at {x}, {y}");
            }
        });
    }
}

#[test]
fn the_shader_agrees() {
    for make in [crowd, corner] {
        each_variant(make, |name, scene, packed, film| {
            assert_agree(name, scene, film, &with_renderer(Backend::Gpu, |renderer| renderer.film(packed)).unwrap());
        });
    }
}

#[test]
fn a_light_that_reaches_nothing_still_counts_its_rays() {
    let text = "planes = [{ material = 'matte' }]
        lights = [{ position = [0, 9, 0], range = 1, radius = 0 }, { position = [0, -9, 0], range = 1, radius = 0 }]";
    let packed = pack(&stage([20, 10], [0.0, 5.0, 1.0], DVec3::ZERO, text));
    let (carry_on, drop_band) = (&mut |_| ControlFlow::Continue(()), &mut |_: Band<'_>| Ok(()));
    let stats = with_renderer(Backend::Cpu, |renderer| renderer.stream(&packed, 0..1, carry_on, drop_band)).unwrap();
    assert_eq!(stats.rays.unwrap().shadow, 200);
}

#[test]
fn shadow_rays_that_culling_settles_are_not_counted_as_traced() {
    let count = |radius: f32, more: &str| {
        let light = format!("lights = [{{ position = [0, 9, 0], radius = {radius} }}]");
        let text = format!("planes = [{{ material = 'matte' }}]\n{light}\nrender.shadow_samples = 4\n{more}");
        let packed = pack(&stage([20, 10], [0.0, 2.0, 0.1], DVec3::ZERO, &text));
        let carry_on = &mut |_| ControlFlow::Continue(());
        let drop_band = &mut |_: Band<'_>| Ok(());
        let stats = with_renderer(Backend::Cpu, |renderer| renderer.stream(&packed, 0..1, carry_on, drop_band));
        let rays = stats.unwrap().rays.unwrap();
        (rays.shadow, rays.shadow_traced)
    };
    let buried = "spheres = [{ center = [0, -9, 0], radius = 1 }]";
    assert_eq!(count(0.0, buried), (200, 0));
    assert_eq!(count(1.0, buried), (800, 0));

    // The whole floor is in the umbra of the large sphere, and in the penumbra of the small one.
    let large = "spheres = [{ center = [0, 6, 0], radius = 2.5 }]";
    assert_eq!(count(0.0, large), (200, 200));
    assert_eq!(count(1.0, large), (800, 0));
    assert_eq!(count(3.0, "spheres = [{ center = [0, 8, 0], radius = 0.2 }]"), (800, 800));
}
