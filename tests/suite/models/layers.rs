//! Clearcoat, sheen and the rest of glTF's material extensions, in scene files and in models.

use raylume::glam::{DVec3, Vec3};
use raylume::render::Backend;
use raylume::{Assets, Scene};
use serde_json::{Value, json};

use super::{Shelf, card, mean};
use crate::cli::{Desk, assert_one_error};
use crate::kernel::{assert_backends_agree, assert_near, largest_difference, on_both, one_ray, render, stage};
use crate::mesh::png;

const LAYERED: [&str; 8] = [
    "metallic = 1, clearcoat = 1",
    "clearcoat = 0.8, clearcoat_roughness = 0.3",
    "sheen = 1, sheen_roughness = 0.4",
    "metallic = 1, anisotropy = 0.8, anisotropy_rotation = 30",
    "metallic = 0.5, iridescence = 1, iridescence_ior = 1.8",
    "diffuse_transmission = 0.5",
    "specular = 0.5, specular_color = [3, 1, 0.2]",
    "transparency = 1, clearcoat = 1, iridescence = 0.5",
];

fn row_of_balls(color: &str, rest: &str) -> Scene {
    let ball = |(index, keys)| {
        let material = format!("{{ kind = 'pbr', color = '{color}', roughness = 0.3, {keys} }}");
        format!("{{ center = [{}, 0, 0], radius = 1, material = {material} }}", 3 * index as i32 - 10)
    };
    let balls = Vec::from_iter(LAYERED.into_iter().enumerate().map(ball)).join(", ");
    let mut scene = stage([192, 16], DVec3::Z * 5.0, DVec3::ZERO, &format!("spheres = [{balls}]\n{rest}"));
    scene.camera.ortho_height = Some(2.0);
    scene.render.samples = 16;
    scene
}

#[test]
fn both_back_ends_draw_every_layer_alike() {
    let lights = "sky.map = 'studio'\nlights = [{ position = [3, 4, 6] }, { position = [-9, 2, -3] }]";
    assert_backends_agree("layers", &row_of_balls("blue", lights));
}

#[test]
fn white_layers_vanish_in_a_furnace() {
    let all = row_of_balls("white", "sky = { color = 'white', light = 1 }");
    for (ball, keys) in all.objects.iter().zip(LAYERED) {
        let mut scene = Scene { objects: vec![ball.clone()], ..all.clone() };
        scene.render.width = 16;
        (scene.camera.position, scene.camera.target) =
            (Some(ball.shape.center() + DVec3::Z * 5.0), Some(ball.shape.center()));
        let found = mean(&render(Backend::Cpu, &scene)).max_element();
        assert!((found - 1.0).abs() < 0.025, "{found} from {keys}");
    }
}

#[test]
fn a_coat_a_specular_factor_and_a_leaf_have_their_worked_values() {
    let floor = |keys: &str, rest: &str| {
        one_ray(
            [0.0, 5.0, 0.0],
            &format!("planes = [{{ material = {{ kind = 'pbr', roughness = 0, {keys} }} }}]\n{rest}"),
        )
    };
    let sky = "sky.color = 'white'";
    assert_near(&floor("color = [0.5, 0.5, 0.5], metallic = 1, clearcoat = 1", sky), [0.04 + 0.96 * 0.5; 3], 1e-4);
    assert_near(&floor("specular = 0.5, specular_color = [2, 1, 0]", sky), [0.04, 0.02, 0.0], 1e-4);
    let below = "render.shadow_floor = 0\nlights = [{ type = 'directional', direction = [0, 1, 0] }]";
    let leaf = "specular = 0, diffuse_transmission = 0.5, diffuse_transmission_color = [0.2, 1, 0]";
    assert_near(&floor(leaf, below), [0.1, 0.5, 0.0], 1e-4);
}

/// A lit card with these extensions. Texture 0 has one texel: 1, 0.2, 0.6, 0.4 when linear.
fn extended(shelf: &Shelf, extensions: &Value) -> Scene {
    let mut gltf = card(json!({
        "pbrMetallicRoughness": { "baseColorFactor": [0.2, 0.3, 0.4, 1], "metallicFactor": 0, "roughnessFactor": 0.3 },
        "extensions": extensions,
    }));
    gltf.texture(&png(&[[255, 51, 153, 102]]));
    gltf.texture(&png(&[[51, 0, 255, 255]]));
    let text = "lights = [{ position = [0.5, 0, 0.6], radius = 0 }, { position = [0, 0, -1], radius = 0 }]";
    let mut scene = stage([8, 8], [0.0, 1.5, 1.5], DVec3::ZERO, text);
    scene.models.push(shelf.model(&gltf));
    scene
}

#[test]
fn each_extensions_texture_multiplies_its_factor() {
    let [first, second] = [0, 1].map(|index| json!({ "index": index }));
    // The sRGB byte 51 is this when linear.
    let dark = 0.033_104_8;
    let pairs = [
        ("specular", json!({ "specularTexture": first }), json!({ "specularFactor": 0.4 })),
        ("specular", json!({ "specularColorTexture": second }), json!({ "specularColorFactor": [dark, 0, 1] })),
        (
            "clearcoat",
            json!({
                "clearcoatFactor": 1, "clearcoatTexture": second,
                "clearcoatRoughnessFactor": 1, "clearcoatRoughnessTexture": first,
            }),
            json!({ "clearcoatFactor": 0.2, "clearcoatRoughnessFactor": 0.2 }),
        ),
        (
            "sheen",
            json!({
                "sheenColorFactor": [1, 1, 1], "sheenColorTexture": second,
                "sheenRoughnessFactor": 1, "sheenRoughnessTexture": first,
            }),
            json!({ "sheenColorFactor": [dark, 0, 1], "sheenRoughnessFactor": 0.4 }),
        ),
        (
            "anisotropy",
            json!({ "anisotropyStrength": 1, "anisotropyRotation": 1, "anisotropyTexture": first }),
            json!({ "anisotropyStrength": 0.6, "anisotropyRotation": 1.0 + (-0.6_f32).atan() }),
        ),
        (
            "iridescence",
            json!({ "iridescenceFactor": 1, "iridescenceTexture": second, "iridescenceThicknessTexture": first }),
            json!({ "iridescenceFactor": 0.2, "iridescenceThicknessMaximum": 160 }),
        ),
        (
            "diffuse_transmission",
            json!({
                "diffuseTransmissionFactor": 1, "diffuseTransmissionTexture": first,
                "diffuseTransmissionColorTexture": second,
            }),
            json!({ "diffuseTransmissionFactor": 0.4, "diffuseTransmissionColorFactor": [dark, 0, 1] }),
        ),
    ];
    let shelf = Shelf::new();
    let plain = render(Backend::Cpu, &extended(&shelf, &json!({})));
    for (name, textured, factors) in pairs {
        let [textured, factors] =
            [textured, factors].map(|keys| extended(&shelf, &json!({ format!("KHR_materials_{name}"): keys })));
        let expected = render(Backend::Cpu, &factors);
        assert!(largest_difference(&plain, &expected) > 0.005, "{name} changes nothing");
        on_both(&textured, |film| assert!(largest_difference(film, &expected) < 1e-3, "{name}"));
    }
}

#[test]
fn dispersion_is_read() {
    let shelf = Shelf::new();
    let assets =
        Assets::load(&extended(&shelf, &json!({ "KHR_materials_dispersion": { "dispersion": 0.6 } }))).unwrap();
    assert_eq!(assets.models()[0].meshes().unwrap().materials()[0].base.dispersion, 0.6);
}

#[test]
fn a_variant_picks_its_materials() {
    let mut gltf = card(super::unlit([1.0, 0.0, 0.0, 1.0]));
    gltf.json["materials"].as_array_mut().unwrap().push(super::unlit([0.0, 0.0, 1.0, 1.0]));
    gltf.json["extensions"] =
        json!({ "KHR_materials_variants": { "variants": [{ "name": "plain" }, { "name": "ocean" }] } });
    gltf.primitive()["extensions"] =
        json!({ "KHR_materials_variants": { "mappings": [{ "material": 1, "variants": [1] }] } });
    let shelf = Shelf::new();
    let mut scene = shelf.scene(&gltf, [1, 1]);
    for (variant, color) in [(None, Vec3::X), (Some("ocean"), Vec3::Z), (Some("plain"), Vec3::X)] {
        scene.models[0].variant = variant.map(str::to_owned);
        assert_eq!(mean(&render(Backend::Cpu, &scene)), color);
    }

    let desk = Desk::new();
    std::fs::write(desk.path("card.glb"), gltf.to_glb()).unwrap();
    assert_eq!(desk.json("info card.glb --json")["variants"], json!(["plain", "ocean"]));
    assert!(desk.run("info card.glb").contains("plain, ocean"));
    assert_one_error(&desk.attempt("info card.glb --set models.0.variant=oceam"), &["variant", "ocean"]);
}
