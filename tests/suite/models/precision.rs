//! Triangles of any shape, size and place neither shadow themselves nor leak.

use std::f64::consts::TAU;

use fastrand::Rng;
use raylume::glam::{DAffine3, DQuat, DVec3};
use raylume::scene::{Model, Sky};
use raylume::{Camera, Color, Light, Material, Scene, Shape};
use serde_json::json;

use super::{Shelf, ball_mesh, chalk};
use crate::kernel::{BACKENDS, assert_agree, assert_near, colors, render, stage};
use crate::mesh::builder::Gltf;

/// Each of `count` seeds' numbers. A failing test's output ends with its seed.
fn seeds(count: u64) -> impl Iterator<Item = Rng> {
    (0..count).inspect(|seed| println!("seed {seed}")).map(Rng::with_seed)
}

fn power_of_ten(random: &mut Rng, least: f64, most: f64) -> f64 {
    10f64.powf(least + (most - least) * random.f64())
}

/// Any turn, or now and then none.
fn any_turn(random: &mut Rng) -> DQuat {
    let mut angle = || random.f64() * TAU;
    let turn = DQuat::from_rotation_x(angle()) * DQuat::from_rotation_y(angle()) * DQuat::from_rotation_z(angle());
    if random.u8(..4) == 0 { DQuat::IDENTITY } else { turn }
}

/// A node's transform that turns, stretches, may mirror, and moves by about `size`.
fn any_placement(random: &mut Rng, size: f64) -> DAffine3 {
    let mut stretch = DVec3::from([(); 3].map(|()| power_of_ten(random, -0.5, 0.5))) * power_of_ten(random, -3.0, 3.0);
    stretch.x *= if random.bool() { 1.0 } else { -1.0 };
    DAffine3::from_scale_rotation_translation(stretch, any_turn(random), any_turn(random) * DVec3::splat(size))
}

/// Two-sided chalk triangles that have these corners in the file, once their node has placed them.
fn mesh(corners: &[DVec3], placement: DAffine3) -> Gltf {
    let own = |corner: &DVec3| placement.inverse().transform_point3(*corner).as_vec3().to_array();
    let mut material = chalk();
    material["doubleSided"] = true.into();
    let mut gltf = Gltf::triangle();
    gltf.attribute("POSITION", &corners.iter().map(own).collect::<Vec<_>>());
    gltf.material(material);
    gltf.json["nodes"][0]["matrix"] = json!(raylume::glam::DMat4::from(placement).to_cols_array());
    gltf
}

/// The corners of two triangles around the origin that face +Z, before the `turn`.
fn quad(half_length: f64, half_width: f64, turn: DQuat) -> [DVec3; 6] {
    [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
        .map(|[x, y]| turn * DVec3::new(x * half_length, y * half_width, 0.0))
}

fn matte() -> Material {
    Material { color: Color::WHITE, ambient: 0.0, diffuse: 1.0, specular: 0.0, ..Material::default() }
}

fn add_triangles(scene: &mut Scene, corners: &[DVec3], material: Material) {
    for &vertices in corners.as_chunks().0 {
        scene.add(Shape::Triangle { vertices }, material);
    }
}

/// Looks at `target` from `target + offset`, through a window of this height.
fn close_up(target: DVec3, offset: DVec3, height: f64) -> Scene {
    let mut scene = stage([32, 32], target + offset, target, "render.shadow_floor = 0");
    scene.camera.fov = (height / 2.0 / offset.length()).atan().to_degrees() * 2.0;
    scene
}

#[test]
fn a_lone_quad_meets_none_of_its_own_rays() {
    let shelf = Shelf::new();
    for mut random in seeds(32) {
        let length = power_of_ten(&mut random, -3.0, 5.0);
        let width = length * power_of_ten(&mut random, -4.0, 0.0);
        let turn = any_turn(&mut random);
        let corners = quad(length, width, turn);
        let far_off = DVec3::splat(length * power_of_ten(&mut random, -2.0, 5.0));
        let target = far_off + turn * DVec3::X * length * (random.f64() - 0.5);
        let offset = turn * DVec3::new(0.6, 0.3, 1.0) * width * power_of_ten(&mut random, 0.0, 1.5);
        let mut scene = close_up(target, offset, width / 2.0);
        if random.u8(..4) == 0 {
            add_triangles(&mut scene, &corners.map(|corner| corner + far_off), matte());
        } else {
            let model = shelf.model(&mesh(&corners, any_placement(&mut random, length)));
            scene.models.push(Model { translate: far_off, ..model });
        }
        let paint = |scene: &mut Scene, material: Material| {
            scene.objects.iter_mut().for_each(|object| object.material = Some(material.into()));
            scene.models.iter_mut().for_each(|model| model.material = Some(material.into()));
        };

        // A low light gives 0.28, and the open sky 1.
        paint(&mut scene, matte());
        (scene.sky, scene.render.ao_samples) = (Sky { light: 1.0, ..Sky::uniform(Color::WHITE) }, 2);
        scene.lights.add(Light::directional(turn * DVec3::new(0.96, 0.0, -0.28), Color::WHITE, 1.0).unwrap()).unwrap();
        assert_near(&scene, [1.28; 3], 0.01);
        // A ray that met the quad again would be dimmed twice.
        let mirror = Material { color: Color::BLACK, reflectivity: 0.5, ..matte() };
        let pane = Material { color: [0.5; 3].into(), diffuse: 0.0, transparency: 1.0, ior: 1.0, ..matte() };
        for material in [mirror, pane] {
            paint(&mut scene, material);
            assert_near(&scene, [0.5; 3], 0.03);
        }
    }
}

#[test]
fn no_light_gets_into_a_closed_mesh_of_slivers() {
    let shelf = Shelf::new();
    let (points, triangles) = ball_mesh(6);
    for mut random in seeds(24) {
        let width = power_of_ten(&mut random, -3.0, 3.0);
        let size = DVec3::new(width, width * power_of_ten(&mut random, 0.0, 3.0), width);
        let turn = any_turn(&mut random);
        // The ring at the lower pole is not quite a point.
        let corner = |&vertex: &u32| turn * ((points[vertex as usize].as_dvec3() * 1e4).round() / 1e4 * size);
        let corners: Vec<_> = triangles.as_flattened().iter().map(corner).collect();
        let mut scene = close_up(DVec3::ZERO, any_turn(&mut random) * DVec3::X * width / 2.0, width * 2.0);
        scene.models.push(shelf.model(&mesh(&corners, any_placement(&mut random, size.y))));
        (scene.sky, scene.render.ao_samples) = (Sky { light: 1.0, ..Sky::uniform(Color::WHITE) }, 4);
        scene.lights.add(Light::directional(any_turn(&mut random) * DVec3::X, Color::WHITE, 1.0).unwrap()).unwrap();
        assert_near(&scene, [0.0; 3], 0.0);
    }
}

/// How the ground is given.
#[derive(Clone, Copy, Debug)]
enum Ground {
    InTheSameMesh,
    /// Level, and with the small thing far from its middle.
    OffCentre,
    OwnModel,
    SceneTriangles,
}

#[test]
fn a_small_things_shadow_is_the_same_on_any_size_of_ground() {
    let shelf = Shelf::new();
    let (points, triangles) = ball_mesh(6);
    let grounds = [Ground::InTheSameMesh, Ground::OffCentre, Ground::OwnModel, Ground::SceneTriangles];
    for (mut random, ground) in seeds(16).zip(grounds.into_iter().cycle()) {
        let turn = if matches!(ground, Ground::OffCentre) { DQuat::IDENTITY } else { any_turn(&mut random) };
        let corner = |&vertex: &u32| turn * (points[vertex as usize].as_dvec3() + DVec3::Z) * 0.1;
        let ball: Vec<_> = triangles.as_flattened().iter().map(corner).collect();
        let on_ground = |half_side: f64| {
            let mut scene = close_up(DVec3::ZERO, turn * DVec3::new(0.3, -0.6, 0.4), 0.5);
            scene.camera = Camera { up: turn * DVec3::Z, ..scene.camera };
            (scene.render.width, scene.render.height) = (96, 96);
            scene
                .lights
                .add(Light::directional(turn * DVec3::new(1.0, 0.2, -1.0), Color::WHITE, 1.0).unwrap())
                .unwrap();
            // Opposite corners round alike, so the diagonal goes through the origin at any size.
            let floor = quad(half_side, half_side, turn);
            let model = |corners: &[DVec3]| shelf.model(&mesh(corners, DAffine3::IDENTITY));
            match ground {
                Ground::InTheSameMesh => scene.models.push(model(&[&floor[..], &ball].concat())),
                Ground::OffCentre => {
                    let floor = floor.map(|corner| corner + DVec3::X * half_side / 2.0);
                    scene.models.push(model(&[&floor[..], &ball].concat()));
                }
                Ground::OwnModel => scene.models.extend([model(&floor), model(&ball)]),
                Ground::SceneTriangles => {
                    add_triangles(&mut scene, &floor, matte());
                    scene.models.push(model(&ball));
                }
            }
            scene
        };
        let small = on_ground(4.0);
        let huge = on_ground(power_of_ten(&mut random, 3.0, 7.0));
        for backend in BACKENDS {
            let expected = render(backend, &small);
            assert!(colors(&expected).filter(|(_, _, color)| color.x == 0.0).count() > 500);
            assert_agree(&format!("{ground:?} on the {backend}"), &huge, &expected, &render(backend, &huge));
        }
    }
}
