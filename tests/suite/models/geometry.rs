//! Triangles and instances.

use raylume::glam::{DVec3, Vec3};
use raylume::render::Backend;
use raylume::scene::{Model, Sky, SkySource};
use raylume::{Assets, Camera, Color, Light, Material, PackedScene, Shape};
use serde_json::json;

use super::{Shelf, ball, ball_mesh, card, chalk, unlit};
use crate::kernel::{
    assert_agree, assert_gray, colors, glow, largest_difference, on_both, pack, render, stage, with_renderer,
};

/// The distance to a triangle from the origin, by Cramer's rule, with a little slack at the edges.
fn pierce(direction: DVec3, [a, b, c]: [DVec3; 3]) -> Option<f64> {
    let weights = DVec3::from([b.cross(c), c.cross(a), a.cross(b)].map(|normal| normal.dot(direction)));
    let distance = a.dot(b.cross(c)) / weights.element_sum();
    ((weights / weights.element_sum()).min_element() > -1e-6 && distance > 1e-3).then_some(distance)
}

#[test]
fn no_ray_slips_out_of_a_closed_mesh() {
    let (shelf, (points, triangles)) = (Shelf::new(), ball_mesh(12));
    let mut material = unlit([0.0, 0.0, 0.0, 1.0]);
    material["doubleSided"] = true.into();
    let mut scene = shelf.scene(&ball(12, material), [65, 65]);
    let (packed, eye) = (pack(&scene), DVec3::new(0.25, -0.125, 0.5));
    let from_eye: Vec<_> = triangles.iter().map(|it| it.map(|at| points[at as usize].as_dvec3() - eye)).collect();
    for [a, b, c] in &from_eye {
        for direction in [*a, a + b, b + c * 3.0, a + b + c].map(DVec3::normalize) {
            let expected = from_eye.iter().filter_map(|&it| pierce(direction, it)).fold(f64::INFINITY, f64::min);
            let hit = packed.cast(eye, direction).unwrap();
            assert!((hit.distance - expected).abs() < 1e-5 && hit.from_inside, "{hit:?} is not at {expected}");
        }
    }
    // From the middle, whole rows and columns of pixels run along edges.
    (scene.camera, scene.sky) = (Camera::looking_at(DVec3::ZERO, DVec3::X), Sky::uniform(Color::WHITE));
    scene.camera.fov = 150.0;
    assert_gray(&scene, 0.0);
}

#[test]
fn a_coarse_smooth_ball_casts_no_facets_on_itself() {
    let shelf = Shelf::new();
    let mut scene = shelf.scene(&ball(8, chalk()), [96, 96]);
    scene.lights.add(Light::directional([-1.0, -0.6, -0.3], Color::WHITE, 1.0).unwrap()).unwrap();
    let mut unshadowed = scene.clone();
    unshadowed.render.shadow_floor = 1.0;
    let expected = render(Backend::Cpu, &unshadowed);
    on_both(&scene, |film| {
        assert!(largest_difference(film, &expected) < 0.05, "{}", largest_difference(film, &expected))
    });
}

#[test]
fn instances_keep_their_fronts_when_mirrored() {
    let (shelf, mut gltf) = (Shelf::new(), card(chalk()));
    gltf.attribute("NORMAL", &[[0.6, 0.0, 0.8]; 4]);
    let scales = [[1, 1, 1], [-1, 1, 1], [1, 1, -1], [-1, -1, 1]];
    let nodes = scales
        .iter()
        .zip([-3, -1, 1, 3])
        .map(|(scale, x)| json!({ "mesh": 0, "scale": scale, "translation": [x, 0, 0] }));
    (gltf.json["nodes"], gltf.json["scenes"][0]["nodes"]) = (nodes.collect(), json!([0, 1, 2, 3]));
    let mut scene = shelf.scene(&gltf, [4, 1]);
    scene.lights.add(Light::directional([-0.6, 0.0, -0.8], Color::WHITE, 1.0).unwrap()).unwrap();
    // The third shows its back, which is not drawn. The normals of the second and fourth lean away from the light.
    on_both(&scene, |film| {
        for ((x, _, color), expected) in colors(film).zip([1.0, 0.28, 0.0, 0.28]) {
            assert!(color.abs_diff_eq(Vec3::splat(expected), 1e-4), "{color} at {x}");
        }
    });
}

#[test]
fn a_model_looks_the_same_at_any_scale_and_place() {
    let shelf = Shelf::new();
    let model = shelf.scene(
        &ball(10, json!({ "pbrMetallicRoughness": { "metallicFactor": 0.3, "roughnessFactor": 0.4 } })),
        [48, 48],
    );
    let at = |scale: f64, place: DVec3| {
        let mut scene = model.clone();
        (scene.models[0].scale, scene.models[0].translate) = (scale, place);
        (scene.camera, scene.sky) = (Camera::default(), Sky::mapped(SkySource::Studio));
        scene.lights.add(Light::directional([-1.0, -1.0, -1.0], Color::WHITE, 0.5).unwrap()).unwrap();
        scene.add(Shape::plane(place - DVec3::Y * scale, DVec3::Y), Material::shadow_catcher());
        scene
    };
    let expected = render(Backend::Cpu, &at(1.0, DVec3::ZERO));
    for (scale, place) in [(1e-6, DVec3::ZERO), (1e6, DVec3::ZERO), (1.0, DVec3::splat(1e6))] {
        let scene = at(scale, place);
        on_both(&scene, |film| assert_agree("scaled model", &scene, &expected, film));
    }
}

/// On the GPU, the instances then outgrow the room after the meshes, which move to a larger buffer.
#[test]
fn copies_that_are_added_to_a_rendered_scene_show() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("triangle.obj");
    std::fs::write(&path, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").unwrap();
    let mut scene = stage([48, 16], [1.5, 0.5, 4.0], [1.5, 0.5, 0.0], "");
    let mut assets = Assets::load(&scene).unwrap();
    let mut packed = PackedScene::new(&scene, &assets).unwrap();
    let mut earlier = None;
    for x in [0.0, 1.0, 2.0] {
        let mut copy = Model::new(&path);
        copy.translate.x = x;
        copy.material = Some(glow([1.0, x as f32 / 2.0, 0.0]).into());
        scene.models.push(copy);
        assets.update(&scene).unwrap();
        packed.update(&scene, &assets).unwrap();
        let [cpu, gpu] =
            [Backend::Cpu, Backend::Gpu].map(|backend| with_renderer(backend, |it| it.film(&packed).unwrap()));
        assert_agree("added-copies", &scene, &cpu, &gpu);
        assert_ne!(earlier.replace(gpu.clone()), Some(gpu));
    }
}

/// On the GPU, their appearances fill one row of a texture and part of the next.
#[test]
fn each_of_ten_thousand_spheres_keeps_its_colour() {
    let mut scene = stage([100, 100], [0.0, 0.0, 200.0], [0.0; 3], "");
    scene.camera.ortho_height = Some(100.0);
    let color = |x: u32, y: u32| Vec3::new(x as f32 / 100.0, y as f32 / 100.0, 1.0);
    for (x, y) in (0..10_000).map(|index| (index % 100, index / 100)) {
        scene.add(Shape::sphere([f64::from(x) - 49.5, 49.5 - f64::from(y), 0.0], 0.45), glow(color(x, y)));
    }
    on_both(&scene, |film| assert!(colors(film).all(|(x, y, found)| found.abs_diff_eq(color(x, y), 1e-4))));
}
