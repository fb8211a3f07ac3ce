//! Mesh files and sky maps in scenes: their keys, lights, cameras and reloading, and the bare file's stage.

use std::f32::consts::PI;
use std::fs;
use std::sync::Arc;

use raylume::glam::DVec3;
use raylume::render::Backend;
use raylume::scene::{AssetRoot, Lights, MaterialKind, Model, Opened, Preset, Source, Tonemap};
use raylume::{Assets, Camera, Color, Error, Light, Material, Scene};
use serde_json::json;

use super::{Shelf, card, chalk};
use crate::kernel::{assert_gray, pack, render};
use crate::mesh::builder::Gltf;

/// A chalk card, with a camera and `count` point lights 2 in front of it.
fn lamp(candela: f32, count: usize) -> Gltf {
    let mut gltf = card(chalk());
    gltf.json["extensions"] =
        json!({ "KHR_lights_punctual": { "lights": [{ "type": "point", "intensity": candela }] } });
    gltf.json["cameras"] = json!([{ "type": "perspective", "perspective": { "yfov": 0.5, "znear": 0.1 } }]);
    let light = json!({ "translation": [0, 0, 2], "extensions": { "KHR_lights_punctual": { "light": 0 } } });
    let others = [json!({ "mesh": 0 }), json!({ "camera": 0, "translation": [0, 0, 3] })];
    gltf.json["nodes"] = others.into_iter().chain(std::iter::repeat_n(light, count)).collect();
    gltf.json["scenes"][0]["nodes"] = (0..count + 2).collect();
    gltf
}

fn open(source: &Source, settings: &[&str]) -> Result<Opened, Error> {
    source.open(&settings.iter().map(|setting| setting.parse().unwrap()).collect::<Vec<_>>())
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T, Error>, part: &str) {
    let message = outcome.map(drop).unwrap_err().to_string();
    assert!(message.contains(part), "{message}");
}

#[test]
fn a_files_lights_and_camera_move_with_it() {
    let shelf = Shelf::new();
    let mut scene = shelf.scene(&lamp(2.0 * PI, 1), [1, 1]);
    (scene.lights, scene.camera) = (Lights::default(), Camera { from_model: Some(0), ..Camera::default() });
    assert_gray(&scene, 0.5);
    let model = &mut scene.models[0];
    (model.scale, model.rotate, model.translate) = (10.0, DVec3::Y * 90.0, DVec3::Y);
    assert_gray(&scene, 0.5);
    let packed = pack(&scene);
    assert!(packed.view().eye.abs_diff_eq(DVec3::new(30.0, 1.0, 0.0), 1e-9));
    assert!((packed.view().to_camera().fov - 0.5_f64.to_degrees()).abs() < 1e-9);

    scene.lights.add(Light::ambient(Color::WHITE, 0.125).unwrap()).unwrap();
    assert_gray(&scene, 0.625);
    scene.models[0].lights = false;
    assert_gray(&scene, 0.125);
    (scene.models[0].lights, scene.lights) = (true, Lights::none());
    assert_gray(&scene, 0.0);
    scene.camera.from_model = Some(1);
    assert_refused(Assets::load(&scene), "`camera.from_model` must be from 0 to 0");
}

#[test]
fn a_files_camera_keeps_its_clipping_planes_even_on_a_hidden_node() {
    let shelf = Shelf::new();
    for (kind, mut lens) in [("perspective", json!({ "yfov": 0.1 })), ("orthographic", json!({ "ymag": 0.1 }))] {
        // The card is 3 from the camera.
        for (near, far, expected) in [(2.9, 3.1, 1.0), (3.1, 9.0, 0.0), (1.0, 2.9, 0.0), (0.0, -1.0, 1.0)] {
            let mut gltf = card(super::unlit([1.0; 4]));
            (lens["znear"], lens["zfar"]) = (near.into(), far.into());
            gltf.json["cameras"] = json!([{ kind: lens }]);
            let hidden = json!({ "KHR_node_visibility": { "visible": false } });
            gltf.json["nodes"] =
                json!([{ "mesh": 0 }, { "camera": 0, "translation": [0, 0, 3], "extensions": hidden }]);
            gltf.json["scenes"][0]["nodes"] = json!([0, 1]);
            let mut scene = shelf.scene(&gltf, [1, 1]);
            scene.camera = Camera { from_model: Some(0), ..Camera::default() };
            scene.models[0].scale = 10.0;
            assert_gray(&scene, expected);
            (scene.camera.near, scene.camera.far) = (Some(29.0), Some(31.0));
            assert_gray(&scene, 1.0);
        }
    }
}

#[test]
fn a_files_lights_can_be_changed_and_are_limited() {
    let shelf = Shelf::new();
    let changed =
        open(&Source::File(shelf.model(&lamp(1.0, 2)).source.path().unwrap().into()), &["lights.1.intensity=7"])
            .unwrap()
            .scene;
    assert_eq!(pack(&changed).lights().iter().map(Light::intensity).collect::<Vec<_>>(), [1.0 / PI, 7.0]);
    let crowded = Source::File(shelf.model(&lamp(1.0, 257)).source.path().unwrap().into());
    assert_refused(open(&crowded, &[]), "brings 257 lights, and a scene holds at most 256");
    assert!(open(&crowded, &["models.0.lights=false"]).is_ok());
}

#[test]
fn a_bare_file_is_neither_black_nor_burnt_out() {
    let shelf = Shelf::new();
    for (candela, count) in [(0.0, 0), (0.0, 1), (1e-3, 1), (10.0, 1), (1e6, 3)] {
        let source = Source::File(shelf.model(&lamp(candela, count)).source.path().unwrap().into());
        let mut scene = open(&source, &["render.width=9", "render.height=9"]).unwrap().scene;
        assert_eq!((scene.render.tonemap, pack(&scene).lights().len()), (Tonemap::Neutral, count));
        let shown = render(Backend::Cpu, &scene).pixels()[40][1] * scene.render.exposure.exp2();
        assert!((0.5..1.6).contains(&shown), "{shown} under {count} of {candela} cd");
        scene.camera = pack(&scene).view().to_camera();
        assert_eq!(Scene::from_toml(&scene.to_toml()).unwrap(), scene);
    }
}

#[test]
fn a_bare_room_is_lit_by_its_own_lamp_whether_open_or_closed() {
    let shelf = Shelf::new();
    let corners = String::from_iter((0..8).map(|at| format!("v {} {} {}\n", at & 1, at >> 1 & 1, at >> 2)));
    let walls = "usemtl wall\ns off\nf 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\nf 2 6 8 4\nf 5 7 8 6\n";
    let lamp = "v .4 .99 .4\nv .6 .99 .4\nv .6 .99 .6\nv .4 .99 .6\nusemtl lamp\nf 9 10 11 12\n";
    for (last_wall, glow) in [("", 30), ("f 1 2 4 3\n", 30), ("f 1 2 4 3\n", 3000)] {
        let path = shelf.folder.path().join("room.obj");
        fs::write(&path, format!("mtllib room.mtl\n{corners}{walls}{last_wall}{lamp}")).unwrap();
        let materials = format!("newmtl wall\nKd .7 .7 .7\nnewmtl lamp\nKd 0 0 0\nKe {glow} {glow} {glow}\n");
        fs::write(path.with_extension("mtl"), materials).unwrap();
        let scene = open(&Source::File(path), &["render.width=15", "render.height=15"]).unwrap().scene;
        assert_eq!(scene.render.integrator, raylume::scene::Integrator::Path);
        let shown = render(Backend::Cpu, &scene).pixel(7, 7).unwrap()[1] * scene.render.exposure.exp2();
        assert!((0.1..0.5).contains(&shown), "{shown} with {last_wall:?} and {glow}");
    }
}

#[test]
fn a_file_is_read_once_and_again_when_any_part_changes() {
    let shelf = Shelf::new();
    let put = |name: &str, text: &str| fs::write(shelf.folder.path().join(name), text).unwrap();
    put("a.obj", "mtllib a.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    let mut scene = Scene { models: vec![Model::new(shelf.folder.path().join("a.obj")); 2], ..Scene::default() };
    let meshes = |assets: &Assets, index: usize| Arc::clone(assets.models()[index].meshes().unwrap());
    let mut assets = Assets::load(&scene).unwrap();
    let first = meshes(&assets, 0);
    assert!(Arc::ptr_eq(&first, &meshes(&assets, 1)) && assets.warnings().any(|warning| warning.contains("a.mtl")));
    scene.models[0].translate.x = 1.0;
    assets.update(&scene).unwrap();
    assert!(Arc::ptr_eq(&first, &meshes(&assets, 0)));
    for (color, green) in [("1 0 0", 0.0), ("1.0 1 0", 1.0)] {
        put("a.mtl", &format!("newmtl paint\nKd {color}\n"));
        assets.update(&scene).unwrap();
        assert_eq!(meshes(&assets, 1).materials()[0].base_color().y, green);
    }
}

#[test]
fn the_asset_root_holds_for_bare_files_and_scenes() {
    let (shelf, mut gltf) = (Shelf::new(), card(chalk()));
    let (outer, inner) = (shelf.folder.path(), shelf.folder.path().join("inner"));
    gltf.json["buffers"][0] = json!({ "uri": "../card.bin", "byteLength": gltf.binary.len() });
    fs::create_dir(&inner).unwrap();
    fs::write(outer.join("card.bin"), &gltf.binary).unwrap();
    fs::write(inner.join("card.gltf"), gltf.json.to_string()).unwrap();
    fs::write(inner.join("card.toml"), "models = [{ file = 'card.gltf' }]").unwrap();
    for source in ["card.gltf", "card.toml"].map(|name| Source::File(inner.join(name))) {
        assert_refused(source.open(&[]), "lies outside the model's folder");
        let Opened { mut scene, mut assets, .. } = source.open_within(&[], &AssetRoot::Folder(outer.into())).unwrap();
        assert!(Assets::load(&scene).is_ok() && !scene.to_toml().contains("root"));
        scene.asset_root = AssetRoot::None;
        assert_refused(assets.update(&scene), "the asset root allows none");
    }
}

#[test]
fn radius_is_the_one_particle_key_that_a_mesh_file_takes() {
    let shelf = Shelf::new();
    let cloud = shelf.fresh("obj");
    fs::write(&cloud, "v 0 0 0\nv 1 0 0\nv 0 1 0\n").unwrap();
    let (cloud, solid) = (Source::File(cloud), Source::File(shelf.model(&card(chalk())).source.path().unwrap().into()));
    assert_eq!(open(&cloud, &["models.0.radius=0.25"]).unwrap().assets.models()[0].shapes.spheres[2].w, 0.25);
    assert_refused(open(&cloud, &["models.0.color_by=x"]), "`models.0.color_by` is for particle files");
    assert_refused(open(&solid, &["models.0.radius=1"]), "sizes points, and this file has none");
}

#[test]
fn keys_follow_the_kind_of_material_and_sky() {
    let text = "sky = { map = 'Studio', rotation = 30 }\nmaterials.a = { kind = 'pbr', metallic = 1 }\n\
        materials.b = { preset = 'glass', kind = 'pbr' }\nmaterials.c.kind = 'shadow'";
    let scene = Scene::from_toml(text).unwrap();
    assert_eq!(scene.materials["a"], Material::pbr(Material::default().color, 1.0, 0.5));
    assert_eq!(scene.materials["b"], Material { transparency: 1.0, ..Material::pbr(Color::WHITE, 0.0, 0.0) });
    assert_eq!((scene.sky.light, scene.materials["c"].kind), (1.0, MaterialKind::Shadow));
    assert_eq!(Scene::from_toml(&scene.to_toml()).unwrap(), scene);
    for (text, part) in [
        ("materials.a.roughness = 0", "set `kind` to \"pbr\""),
        ("materials.a = { kind = 'pbr', shininess = 9 }", "set `kind` to \"phong\""),
        ("materials.a = { kind = 'shadow', color = 'red' }", "means nothing"),
        ("sky = { map = 'studio', top = 'red' }", "cannot go with `map`"),
        ("sky.rotation = 9", "is for a sky with a `map`"),
        ("camera = { from_model = 0, position = [1, 2, 3] }", "cannot go with `position`"),
    ] {
        assert_refused(Scene::from_toml(text), part);
    }
    let preset = Source::Preset(Preset::named("single").unwrap());
    let sky = open(&preset, &["sky.map=studio", "sky.rotation=9", "sky.color=red"]).unwrap().scene.sky;
    assert!(sky.map.is_none() && sky.top == Color::RED && sky.light > 0.0);
    assert!(open(&preset, &["spheres.0.material.kind=pbr", "spheres.0.material.roughness=0.1"]).is_ok());
}

#[test]
fn a_bare_files_studio_can_be_turned_and_dimmed() {
    let shelf = Shelf::new();
    let source = Source::File(shelf.model(&card(chalk())).source.path().unwrap().into());
    let sky = open(&source, &["sky.rotation=90", "sky.intensity=0"]).unwrap().scene.sky;
    assert_eq!((sky.map.is_some(), sky.rotation, sky.intensity), (true, 90.0, 0.0));
    assert_refused(open(&source, &["sky.intensty=0"]), "sky.intensty=0: ");
}
