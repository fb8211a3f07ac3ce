//! Layers of alpha, volumes and ghosts that are meshes.

use raylume::{Material, Shape};

use super::*;
use crate::kernel::{WHITE_FLOOR, assert_color, assert_gray, glow, one_ray};

/// A cube from −1 to 1.
fn cube(material: Value) -> Gltf {
    let corners = Vec::from_iter((0..8).map(|index| [1, 2, 4].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 })));
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let mut gltf = Gltf::triangle();
    gltf.attribute("POSITION", &corners);
    gltf.indices(faces.map(|[a, b, c, d]| [a, b, c, a, c, d]).as_flattened());
    gltf.material(material);
    gltf
}

fn volume(color: [f32; 3]) -> Value {
    json!({
        "pbrMetallicRoughness": { "metallicFactor": 0, "roughnessFactor": 0 },
        "extensions": {
            "KHR_materials_transmission": { "transmissionFactor": 1 },
            "KHR_materials_ior": { "ior": 1 },
            "KHR_materials_volume": { "thicknessFactor": 1, "attenuationDistance": 1, "attenuationColor": color },
        },
    })
}

/// A white floor at the origin, under a light that is `height` up and a model that is 3 up.
fn shaded_by(model: Model, height: f64) -> Scene {
    let light = format!("lights = [{{ position = [0, {height}, 0], radius = 0 }}]");
    let mut scene = one_ray([-9.0, 0.5, 0.0], &format!("{WHITE_FLOOR}\nrender.shadow_floor = 0\n{light}"));
    scene.models.push(model);
    scene.models[0].translate.y = 3.0;
    scene
}

#[test]
fn eight_blended_layers_use_no_depth() {
    let shelf = Shelf::new();
    let mut scene = shelf.scene(&card(unlit([1.0, 0.0, 0.0, 1.0])), [2, 2]);
    let mut veil = unlit([1.0, 1.0, 1.0, 0.1]);
    veil["alphaMode"] = json!("BLEND");
    let mut veil = shelf.model(&card(veil));
    for _ in 0..8 {
        veil.translate.z += 0.25;
        scene.models.push(veil.clone());
    }
    let whitened = 1.0 - 0.9f32.powi(8);
    assert_color(&scene, [1.0, whitened, whitened]);
}

#[test]
fn a_volume_colours_what_is_inside_it() {
    let shelf = Shelf::new();
    let mut scene = shelf.scene(&cube(volume([1.0, 0.1, 0.1])), [2, 2]);
    scene.models.push(shelf.model(&card(unlit([1.0; 4]))));
    assert_color(&scene, [1.0, 0.1, 0.1]);
}

#[test]
fn a_volume_colours_its_shadow_by_depth() {
    let shelf = Shelf::new();
    let color = Vec3::new(0.5, 0.25, 1.0);
    let model = shelf.model(&cube(volume(color.into())));
    // A shadow ray stops a ten-thousandth of its length short of the light.
    assert_color(&shaded_by(model.clone(), 3.0), color.powf(1.0 - 3e-4));
    assert_color(&shaded_by(model.clone(), 9.0), color * color);
    // A scaled model looks as it did.
    let mut scaled = shaded_by(model, 9.0);
    scaled.models[0].scale = 2.0;
    assert_color(&scaled, color * color);
}

#[test]
fn a_mesh_is_one_ghost_to_sight_and_to_light() {
    let shelf = Shelf::new();
    let mut red = unlit([1.0, 0.0, 0.0, 1.0]);
    red["doubleSided"] = json!(true);
    let mut scene = shelf.scene(&cube(red), [2, 2]);
    scene.models[0].opacity = 0.25;
    scene.add(Shape::plane([0.0, 0.0, -2.0], DVec3::Z), glow(Vec3::Y));
    assert_color(&scene, [0.25, 0.75, 0.0]);
    assert_gray(&shaded_by(scene.models[0].clone(), 9.0), 0.75);

    scene.models[0].material = Some(Material { opacity: 0.5, ..glow(Vec3::Z) }.into());
    assert_color(&scene, [0.0, 0.875, 0.125]);
}
