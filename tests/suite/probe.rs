//! The probe, in the library and as a command; and the presets that teach.

use std::process::{Command, Output};
use std::sync::Arc;

use raylume::glam::DVec3;
use raylume::pack::Part;
use raylume::probe::Section;
use raylume::render::TracedRay;
use raylume::scene::Preset;
use raylume::{Assets, PackedScene, Scene};
use serde_json::{Value, json};

/// A shape on each side of the origin, and a wall in front of the first.
const ROOM: &str = r##"
spheres = [{ name = "ball", center = [3, 0, 0], radius = 1, material = { color = "#804000" } }]
boxes = [{ center = [0, 0, 5], size = [2, 2, 2] }]
cylinders = [{ from = [-7, -1, 0], to = [-7, 1, 0], radius = 1 }]
triangles = [{ vertices = [[-1, -1, -9], [1, -1, -9], [0, 1, -9]] }]
planes = [{ point = [1, 0, 0], normal = [1, 0, 0] }]
"##;

fn distances(scene: &Scene, from: [f64; 3], rays: u32) -> Vec<Option<f64>> {
    let section = Section::new(scene, &Assets::load(scene).unwrap(), from).unwrap();
    let fan = section.fan(from, rays, Some(100.0)).unwrap();
    fan.rays.iter().map(|ray| ray.hit.map(|hit| (hit.distance * 1e4).round() / 1e4)).collect()
}

fn probe(arguments: &str) -> (Output, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("room.toml"), ROOM).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_raylume"));
    (
        command.args(["probe", "room.toml"]).args(arguments.split(' ')).current_dir(folder.path()).output().unwrap(),
        folder,
    )
}

#[test]
fn rays_stop_at_each_kind_of_shape_but_planes() {
    let scene = Scene::from_toml(ROOM).unwrap();
    assert_eq!(distances(&scene, [0.0; 3], 4), [2.0, 4.0, 6.0, 9.0].map(Some));
    assert_eq!(distances(&scene, [0.0, 0.6, 0.0], 1), [Some(2.2)]);
    assert_eq!(distances(&scene, [0.0, 1.5, 0.0], 4), [None; 4]);
    assert_eq!(distances(&Scene::default(), [0.0; 3], 2), [None; 2]);
}

#[test]
fn the_fan_is_level_with_the_scenes_up() {
    let scene = Scene::from_toml("camera.up = [0, 0, 1]\nspheres = [{ center = [0, -3, 7], radius = 1 }]").unwrap();
    assert_eq!(distances(&scene, [0.0, 0.0, 7.0], 4), [None, Some(2.0), None, None]);
}

#[test]
fn from_inside_a_solid_every_distance_is_zero() {
    let mut scene = Scene::from_toml(ROOM).unwrap();
    scene.add(raylume::Shape::sphere([0.5, 0.0, 5.0], 0.2), "glass");
    for inside in [[3.5, 0.5, 0.0], [0.0, 0.0, 5.0], [-7.0, 0.9, 0.5]] {
        assert_eq!(distances(&scene, inside, 8), [Some(0.0); 8], "{inside:?}");
    }
}

#[test]
fn models_are_probed_where_the_scene_puts_them() {
    let folder = tempfile::tempdir().unwrap();
    let corners = "v 1 0 0\nv -1 0 0\nv 0 1 0\nv 0 -1 0\nv 0 0 1\nv 0 0 -1\n";
    let faces = "f 1 3 5\nf 3 2 5\nf 2 4 5\nf 4 1 5\nf 3 1 6\nf 2 3 6\nf 4 2 6\nf 1 4 6\n";
    std::fs::write(folder.path().join("gem.obj"), format!("{corners}{faces}")).unwrap();
    std::fs::write(folder.path().join("atom.xyz"), "1\n\nAr 1 0.25 0\n").unwrap();
    let models = "[[models]]\nfile = 'gem.obj'\ntranslate = [-4, 0, 0.25]\n[[models]]\nfile = 'atom.xyz'\nradius = 0.5\nscale = 2";
    std::fs::write(folder.path().join("scene.toml"), models).unwrap();
    let scene = Scene::load(folder.path().join("scene.toml")).unwrap();
    assert_eq!(distances(&scene, [0.0, 0.5, 0.0], 2), [Some(1.0), Some(3.75)]);
    assert_eq!(distances(&scene, [-4.0, 0.5, 0.2], 2), [Some(0.0); 2]);
}

#[test]
fn a_hit_object_keeps_its_hue_and_takes_the_brightness_of_its_nearest_hit() {
    let scene = Scene::from_toml(ROOM).unwrap();
    let section = Arc::new(Section::new(&scene, &Assets::default(), [0.0; 3]).unwrap());
    let fan = section.fan([0.0; 3], 360, Some(5.0)).unwrap();
    assert_eq!(fan.rays[0].hit.unwrap().part, Part::Object(0));
    let shown = section.bounds_with(fan.from);
    let extent = shown.max - shown.min;
    let pixel_size = extent.x.max(extent.z) * 1.25 / 300.0;
    let color = |by_distance, point: [f64; 3]| {
        let place = ((DVec3::from(point) - shown.min.midpoint(shown.max)) / pixel_size + 150.0).as_uvec3();
        section.draw(&fan, [300, 300], by_distance)[(place.z * 300 + place.x) as usize]
    };
    // #804000 has green at half of red, and 1 − 2/5 of 255 is 153.
    assert_eq!(color(false, [3.0, 0.0, 0.0]), [153, 77, 0, 255]);
    assert_eq!(color(false, [-7.0, 0.0, 0.0]), [26, 26, 26, 255]);
    let [near, far] = [[3.0, 0.0, 0.0], [0.0, 0.0, 5.0]].map(|point| color(true, point));
    assert!(near[0] > far[0] && near[2] < far[2] && far[2] == 255, "{near:?} {far:?}");
}

#[test]
fn the_command_prints_json_and_draws_the_plan() {
    let (output, folder) = probe("--from -0,0,0 --rays 4 --reach 8 --json -o plan.png --size 64x48");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["rays"][0], json!({ "angle": 0.0, "distance": 2.0, "brightness": 0.75, "object": "ball" }));
    assert_eq!(report["rays"][1], json!({ "angle": 90.0, "distance": 4.0, "brightness": 0.5, "object": "boxes.0" }));
    assert_eq!(report["rays"][3], json!({ "angle": 270.0, "distance": null, "brightness": 0.0, "object": null }));
    assert_eq!(image::image_dimensions(folder.path().join("plan.png")).unwrap(), (64, 48));

    let report: Value = serde_json::from_slice(&probe("--from 0,0,0 --json").0.stdout).unwrap();
    assert_eq!(report["rays"].as_array().unwrap().len(), 360);
    assert_eq!(report["reach"], DVec3::new(12.0, 2.0, 15.0).length());
    assert!(String::from_utf8(probe("--from 0,0,0").0.stdout).unwrap().lines().nth(2).unwrap().starts_with("ball "));
}

#[test]
fn the_command_refuses_what_it_cannot_use() {
    for (arguments, status) in [
        ("--json", 2),
        ("--from 1,2", 2),
        ("--from 0,0,0 --rays 0", 2),
        ("--from 0,nan,0", 1),
        ("--from 0,0,0 --reach -1", 1),
    ] {
        assert_eq!(probe(arguments).0.status.code(), Some(status), "{arguments}");
    }
}

fn teaching(name: &str) -> PackedScene {
    let scene = Scene::from_toml(Preset::named(name).unwrap().text).unwrap();
    assert_eq!(scene.render.shadow_floor, 0.0);
    PackedScene::new(&scene, &Assets::load(&scene).unwrap()).unwrap()
}

/// Those of a pixel's rays that hit a surface, in order.
fn hits(scene: &PackedScene, x: u32, y: u32) -> Vec<TracedRay> {
    scene.inspect(x, y, 0).rays.into_iter().filter(|ray| ray.hit.is_some()).collect()
}

#[test]
fn the_primaries_show_all_eight_mixtures() {
    let scene = teaching("primaries");
    let white = scene.inspect(5, 700, 0).sample;
    assert!(white[0] > 0.8 && white[1..3].iter().all(|channel| (channel - white[0]).abs() < 1e-3), "{white:?}");
    let mixture = |(x, y)| {
        <[f32; 3]>::try_from(&scene.inspect(x, y, 0).sample[..3]).unwrap().map(|it| (it / white[0]).round() as u8)
    };
    let floor = (400..880).step_by(8).flat_map(|x| (400..720).step_by(8).map(move |y| (x, y)));
    assert_eq!(std::collections::BTreeSet::from_iter(floor.map(mixture)).len(), 8);
}

#[test]
fn the_penumbra_widens_with_the_light() {
    let (scene, mut widths) = (teaching("penumbra"), [0; 3]);
    let row = scene.view().project(DVec3::new(0.0, 0.0, 1.0)).unwrap()[1] as u32;
    for share in (0..1280).flat_map(|x| hits(&scene, x, row)).flat_map(|hit| hit.lights) {
        widths[share.light] += u32::from(share.visibility.r > 0.0 && share.visibility.r < 1.0);
    }
    assert!(widths[0] == 0 && widths[1] > 20 && widths[2] > 2 * widths[1], "{widths:?}");
}

#[test]
fn the_prism_shows_both_sides_of_the_critical_angle() {
    let scene = teaching("prism");
    let is_base = |ray: &TracedRay| ray.hit.is_some_and(|hit| hit.from_inside && hit.normal.y > 0.999);
    let at_base = Vec::from_iter((0..720).filter_map(|y| hits(&scene, 640, y).into_iter().find(is_base)));
    let (trapped, escaping): (Vec<_>, Vec<_>) = at_base.iter().partition(|hit| hit.refraction.is_none());
    assert!(trapped.len() > 50 && escaping.len() > 50, "{} and {}", trapped.len(), escaping.len());
    assert!(trapped.iter().all(|hit| hit.incidence > 41.8) && escaping.iter().all(|hit| hit.incidence < 41.82));
}
