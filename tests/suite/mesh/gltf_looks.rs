//! glTF's materials, images, lights and cameras.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_6, PI};

use raylume::Color;
use raylume::data::{AlphaMode, MeshModel, TextureFilter, Volume, Wrap};
use raylume::glam::{DQuat, DVec3, Vec2, Vec4};
use raylume::scene::{Falloff, LightKind};
use serde_json::{Value, json};

use super::builder::Gltf;
use super::{encode, png};

pub const ETC1S: &[u8] = include_bytes!("../../data/red_over_blue_etc1s.ktx2");
pub const UASTC: &[u8] = include_bytes!("../../data/red_over_blue_uastc.ktx2");

pub fn rich_material() -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.attribute("TEXCOORD_3", &[[0.25, 0.75]; 3]);
    gltf.attribute("COLOR_0", &[[0.5, 0.25, 1.0]; 3]);
    gltf.texture(b"an image that nothing uses is never decoded");
    let texture = gltf.texture(&png(&[[1, 2, 3, 4]]));
    gltf.json["textures"][texture]["sampler"] = 0.into();
    gltf.json["samplers"] = json!([{ "magFilter": 9728, "wrapS": 33071, "wrapT": 33648 }]);
    let transform = json!({ "offset": [10, 20], "rotation": FRAC_PI_2, "scale": [2, 1], "texCoord": 3 });
    gltf.material(json!({
        "pbrMetallicRoughness": {
            "baseColorFactor": [0.1, 0.2, 0.3, 0.4], "roughnessFactor": 0.25,
            "baseColorTexture": { "index": texture, "extensions": { "KHR_texture_transform": transform } },
        },
        "emissiveFactor": [1, 0.5, 0], "alphaMode": "MASK",
        "extensions": {
            "KHR_materials_emissive_strength": { "emissiveStrength": 4 },
            "KHR_materials_ior": { "ior": 1.25 },
            "KHR_materials_transmission": { "transmissionFactor": 0.75 },
            "KHR_materials_volume": { "thicknessFactor": 1, "attenuationDistance": 2, "attenuationColor": [1, 0.3, 0.3] },
            "KHR_materials_unlit": {},
        },
    }));
    gltf
}

#[test]
fn a_material_keeps_its_factors_and_textures() {
    let model = rich_material().read().unwrap();
    let material = &model.materials()[0];
    assert_eq!(material.base_color(), Vec4::new(0.1, 0.2, 0.3, 0.4));
    assert_eq!(
        [material.base.metallic, material.base.roughness, material.base.transparency, material.base.ior],
        [1.0, 0.25, 0.75, 1.25]
    );
    assert_eq!(
        (material.base.emission, material.alpha_mode),
        (Color::new(4.0, 2.0, 0.0), AlphaMode::Mask { cutoff: 0.5 })
    );
    assert_eq!(material.volume, Some(Volume { attenuation_color: Color::RED, attenuation_distance: Some(2.0) }));
    assert!(material.unlit && !material.double_sided);
    let texture = material.textures.base_color.unwrap();
    assert_eq!((texture.wrap, texture.filter), ([Wrap::Clamp, Wrap::Mirror], TextureFilter::Nearest));
    assert!(texture.image_from_uv.transform_point2(Vec2::X).abs_diff_eq(Vec2::new(10.0, 18.0), 1e-5));
    assert_eq!(model.meshes()[0].uvs()[texture.uv_set as usize][0], Vec2::new(0.25, 0.75));
    assert_eq!(model.meshes()[0].colors()[0], Vec4::new(0.5, 0.25, 1.0, 1.0));
    assert_eq!((model.images().len(), model.images()[0].texels()), (1, &[[1, 2, 3, 4]][..]));
}

pub fn textured_through(extension: &str, file: &[u8]) -> Gltf {
    let mut gltf = Gltf::triangle();
    let index = gltf.texture(file);
    gltf.json["textures"][index] = json!({ "extensions": { extension: { "source": index } } });
    gltf.json["extensionsRequired"] = json!([extension]);
    gltf.material(json!({ "emissiveTexture": { "index": index } }));
    gltf
}

#[test]
fn webp_and_ktx2_images_are_decoded() {
    let webp = encode(&[[9, 8, 7, 255]], image::ImageFormat::WebP);
    assert_eq!(textured_through("EXT_texture_webp", &webp).read().unwrap().images()[0].texels(), [[9, 8, 7, 255]]);
    for file in [ETC1S, UASTC] {
        let image = textured_through("KHR_texture_basisu", file).read().unwrap().images()[0].clone();
        let nearest_corner = |texel: [u8; 4]| texel.map(|channel| channel / 240);
        assert_eq!((image.width(), image.height()), (8, 8));
        assert_eq!([image.texels()[0], image.texels()[63]].map(nearest_corner), [[1, 0, 0, 1], [0, 0, 1, 1]]);
    }
}

fn specular_glossiness(extension: Value) -> MeshModel {
    let mut gltf = Gltf::triangle();
    gltf.texture(&png(&[[200, 100, 50, 77], [0, 0, 0, 255]]));
    gltf.texture(&png(&[[56, 56, 56, 55], [255, 226, 158, 255]]));
    gltf.material(json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": extension } }));
    gltf.read().unwrap()
}

#[test]
fn specular_glossiness_becomes_plastic_or_metal() {
    let gold = json!({ "diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.77, 0.34], "glossinessFactor": 0.75 });
    let gold = specular_glossiness(gold).materials()[0].clone();
    assert!(gold.base_color().abs_diff_eq(Vec4::new(1.0, 0.77, 0.34, 1.0), 1e-4));
    assert!(gold.base.metallic > 0.999 && gold.base.roughness == 0.25);

    let model =
        specular_glossiness(json!({ "diffuseTexture": { "index": 0 }, "specularGlossinessTexture": { "index": 1 } }));
    assert_eq!(model.images().len(), 2);
    assert_eq!(model.images()[0].texels(), [[200, 100, 50, 77], [255, 226, 158, 255]]);
    assert_eq!(model.images()[1].texels(), [[255, 200, 0, 255], [255, 0, 255, 255]]);
}

pub fn lit_and_filmed() -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [
        { "type": "spot", "intensity": 2.0 * PI, "range": 7, "spot": { "innerConeAngle": FRAC_PI_6 / 2.0 } },
        { "type": "directional", "color": [1, 0.3, 0.3] },
    ] } });
    gltf.json["cameras"] = json!([{ "perspective": { "yfov": FRAC_PI_2 } }, { "orthographic": { "ymag": 3 } }]);
    let light = |index: usize| json!({ "KHR_lights_punctual": { "light": index } });
    let tilt = |angle: f64| DQuat::from_rotation_x(-angle).to_array();
    gltf.json["nodes"] = json!([
        { "mesh": 0, "children": [1, 2] },
        { "camera": 1, "extensions": light(0), "translation": [0, 0, 4], "scale": [9, 9, 9] },
        { "camera": 0, "extensions": light(1), "translation": [0, 2, 2], "rotation": tilt(FRAC_PI_6) },
    ]);
    gltf
}

#[test]
fn lights_take_our_units_and_full_angles() {
    let lights = lit_and_filmed().read().unwrap().lights().to_vec();
    let LightKind::Spot { position, radius, falloff, direction, inner_angle, outer_angle } = lights[0].kind() else {
        panic!("{lights:?}")
    };
    assert_eq!((position, direction, radius, lights[0].intensity()), (4.0 * DVec3::Z, DVec3::NEG_Z, 0.0, 2.0));
    assert_eq!(falloff, Falloff { attenuation: Some([0.0, 0.0, 1.0]), range: Some(7.0) });
    assert!((inner_angle - 30.0).abs() < 1e-9 && outer_angle == 90.0);
    assert!(matches!(lights[1].kind(), LightKind::Directional { direction, .. } if (direction.y + 0.5).abs() < 1e-9));
    assert_eq!(lights[1].color(), Color::RED);
}

#[test]
fn cameras_come_in_the_files_order_and_keep_the_horizon_level() {
    let cameras = lit_and_filmed().read().unwrap().cameras().to_vec();
    assert_eq!((cameras[0].fov, cameras[0].up, cameras[0].ortho_height), (90.0, DVec3::Y, None));
    let forward = (cameras[0].target.unwrap() - cameras[0].position.unwrap()).normalize();
    assert!(forward.abs_diff_eq(DVec3::new(0.0, -0.5, -FRAC_PI_6.cos()), 1e-9));
    assert_eq!((cameras[1].ortho_height, cameras[1].target), (Some(6.0), Some(DVec3::ZERO)));
}
