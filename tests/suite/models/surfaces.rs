//! What a glTF material's textures and flags do to the picture.

use raylume::glam::{DVec3, Vec3};
use raylume::scene::Sky;
use raylume::{Camera, Color, Light, Scene, Shape};
use serde_json::{Value, json};

use super::{Shelf, ball, ball_mesh, card, chalk, unlit};
use crate::kernel::{WHITE_FLOOR, assert_color, assert_gray, assert_near, colors, on_both};
use crate::mesh::builder::Gltf;
use crate::mesh::png;

const NEAREST: u32 = 9728;

/// An unlit card that shows a row of four texels whose red is 0, 0.2, 0.6 and 1.
fn strip(wrap: u32, texture: Value) -> Gltf {
    let mut material = unlit([1.0; 4]);
    material["pbrMetallicRoughness"]["baseColorTexture"] = texture;
    let mut gltf = card(material);
    gltf.texture(&png(&[0, 124, 203, 255].map(|red| [red, 0, 0, 255])));
    gltf.json["samplers"] = json!([{ "wrapS": wrap, "magFilter": NEAREST }]);
    gltf.json["textures"][0]["sampler"] = 0.into();
    gltf
}

#[track_caller]
fn assert_reds(gltf: &Gltf, expected: [f32; 4]) {
    let shelf = Shelf::new();
    on_both(&shelf.scene(gltf, [4, 4]), |film| {
        colors(film).for_each(|(x, _, color)| assert!((color.x - expected[x as usize]).abs() < 4e-3, "{color} at {x}"));
    });
}

#[test]
fn textures_follow_their_wrap_transform_and_set() {
    let (repeat, clamp, mirror) = (10497, 33071, 33648);
    assert_reds(&strip(repeat, json!({ "index": 0 })), [0.0, 0.2, 0.6, 1.0]);
    let shifted = json!({ "index": 0, "extensions": { "KHR_texture_transform": { "offset": [0.5, 0] } } });
    assert_reds(&strip(repeat, shifted.clone()), [0.6, 1.0, 0.0, 0.2]);
    assert_reds(&strip(clamp, shifted.clone()), [0.6, 1.0, 1.0, 1.0]);
    assert_reds(&strip(mirror, shifted), [0.6, 1.0, 1.0, 0.6]);
    let mut second = strip(repeat, json!({ "index": 0, "texCoord": 1 }));
    second.attribute("TEXCOORD_1", &[[1.0, 1.0], [0.0, 1.0], [0.0, 0.0], [1.0, 0.0]]);
    assert_reds(&second, [1.0, 0.6, 0.2, 0.0]);
}

/// A chalk card with one texel in `slot`.
fn with_texel(shelf: &Shelf, slot: &str, texel: [u8; 4]) -> Scene {
    let mut material = chalk();
    material[slot] = json!({ "index": 0 });
    material["emissiveFactor"] = vec![u8::from(slot == "emissiveTexture"); 3].into();
    let mut gltf = card(material);
    gltf.texture(&png(&[texel]));
    shelf.scene(&gltf, [2, 2])
}

#[test]
fn each_texture_has_its_colour_space() {
    let shelf = Shelf::new();
    assert_near(&with_texel(&shelf, "emissiveTexture", [188; 4]), [0.503; 3], 1e-3);
    let mut occluded = with_texel(&shelf, "occlusionTexture", [51, 255, 255, 255]);
    occluded.sky = Sky { light: 1.0, ..Sky::uniform(Color::WHITE) };
    assert_gray(&occluded, 0.2);
    // The normal is (0, 0.6, 0.8): green points to the image's top.
    let mut bumped = with_texel(&shelf, "normalTexture", [128, 204, 230, 255]);
    bumped.lights.add(Light::directional([0.0, -0.8, -0.6], Color::WHITE, 1.0).unwrap()).unwrap();
    assert_near(&bumped, [0.96; 3], 2e-3);
}

/// Looks at a white wall in the card's shadow.
fn wall_behind(mut scene: Scene) -> Scene {
    scene.objects = Scene::from_toml(WHITE_FLOOR).unwrap().objects;
    scene.objects[0].shape = Shape::plane(DVec3::NEG_Z, DVec3::Z);
    scene.camera = Camera { fov: 10.0, ..Camera::looking_at([0.3, 0.0, -0.5], [0.3, 0.0, -1.0]) };
    scene.lights.add(Light::directional(DVec3::NEG_Z, Color::WHITE, 1.0).unwrap()).unwrap();
    scene
}

#[test]
fn alpha_lets_through_sight_and_light_alike() {
    let shelf = Shelf::new();
    for (mode, alpha, passed) in [("OPAQUE", 0.25, 0.0), ("MASK", 0.4, 1.0), ("MASK", 0.6, 0.0), ("BLEND", 0.25, 0.75)]
    {
        let mut material = unlit([0.0, 0.0, 0.0, alpha]);
        material["alphaMode"] = mode.into();
        let mut scene = shelf.scene(&card(material), [3, 3]);
        scene.sky = Sky::uniform(Color::WHITE);
        assert_gray(&scene, passed);
        assert_gray(&wall_behind(scene), passed);
    }
}

#[test]
fn only_a_double_sided_card_shows_its_back() {
    let shelf = Shelf::new();
    for (double_sided, expected) in [(false, 0.0), (true, 1.0)] {
        let mut material = chalk();
        material["doubleSided"] = double_sided.into();
        let mut scene = shelf.scene(&card(material), [2, 2]);
        scene.models[0].rotate.y = 180.0;
        scene.lights.add(Light::directional(DVec3::NEG_Z, Color::WHITE, 1.0).unwrap()).unwrap();
        assert_gray(&scene, expected);
    }
}

#[test]
fn light_passes_only_through_the_back_of_a_one_sided_card() {
    let shelf = Shelf::new();
    for (double_sided, turn, expected) in [(false, 0.0, 0.0), (false, 180.0, 1.0), (true, 180.0, 0.0)] {
        let mut material = chalk();
        material["doubleSided"] = double_sided.into();
        let mut scene = shelf.scene(&card(material), [3, 3]);
        scene.models[0].rotate.y = turn;
        assert_gray(&wall_behind(scene), expected);
    }
}

#[test]
fn many_shadow_rays_at_once_heed_a_meshs_sides() {
    let shelf = Shelf::new();
    for (order, expected) in [([0, 1, 2], 0.0), ([2, 1, 0], 1.0)] {
        let mut gltf = ball(12, chalk());
        gltf.indices(&ball_mesh(12).1.iter().flat_map(|triangle| order.map(|at| triangle[at])).collect::<Vec<_>>());
        let mut scene = wall_behind(shelf.scene(&gltf, [64, 16]));
        (scene.models[0].scale, scene.render.ao_samples) = (3.0, 8);
        scene.lights.add(Light::ambient(Color::WHITE, 1.0).unwrap()).unwrap();
        assert_gray(&scene, 2.0 * expected);
    }
}

#[test]
fn an_unlit_card_shows_its_colours_in_any_light() {
    let (shelf, mut gltf) = (Shelf::new(), card(unlit([0.2, 0.4, 0.8, 1.0])));
    gltf.attribute("COLOR_0", &[[1.0, 0.5, 0.25]; 4]);
    let mut scene = shelf.scene(&gltf, [2, 2]);
    scene.sky = Sky { light: 1.0, ..Sky::uniform(Color::WHITE) };
    scene.lights.add(Light::directional(DVec3::NEG_Z, Color::WHITE, 5.0).unwrap()).unwrap();
    assert_color(&scene, [0.2; 3]);
}

#[test]
fn a_volume_absorbs_along_the_path_through_it() {
    let (shelf, mut material) = (Shelf::new(), chalk());
    material["pbrMetallicRoughness"]["roughnessFactor"] = 0.into();
    material["extensions"]["KHR_materials_transmission"] = json!({ "transmissionFactor": 1 });
    material["extensions"]["KHR_materials_volume"] =
        json!({ "thicknessFactor": 1, "attenuationColor": [1, 0.5, 0.1], "attenuationDistance": 1 });
    let mut scene = shelf.scene(&ball(8, material), [1, 1]);
    scene.sky = Sky::uniform(Color::WHITE);
    for scale in [1.0, 0.25] {
        scene.models[0].scale = scale;
        assert_near(&scene, Vec3::new(1.0, 0.25, 0.01), 1e-3);
    }
}
