//! `--layers` and `--aov`.

use serde_json::json;

use super::{QUICK, explosion};
use crate::cli::{Desk, assert_one_error};

const LIT: &str = r#"
render = { ao_samples = 2, exposure = 0.5 }
sky = { light = 0.5 }
lights = [
    { position = [3, 5, 2], color = "warm" },
    { type = "ambient", color = "blue", intensity = 0.2 },
    { intensity = 0 },
    { type = "spot", position = [-3, 4, 1], direction = [3, -4, -1] },
    { type = "directional", direction = [0, -1, -1], angular_radius = 5 },
]
planes = [{ pattern = "checker", material = "glossy" }]
spheres = [
    { center = [0, 1, 0], radius = 1, material = "glass" },
    { center = [2, 1, -1], radius = 1, material = "gold" },
    { center = [-2, 1, -1], radius = 1, material = { emission = [0.1, 0.3, 0] } },
]
"#;

/// The largest difference in colour between a picture and the sum of its layers.
fn mismatch<'a>(whole: &[f32], layers: impl Iterator<Item = &'a [f32]>) -> f32 {
    let mut rest = whole.to_vec();
    layers.for_each(|layer| rest.iter_mut().zip(layer).for_each(|(rest, part)| *rest -= part));
    rest.chunks(4).flat_map(|pixel| &pixel[..3]).map(|rest| rest.abs()).max_by(f32::total_cmp).unwrap()
}

fn assert_layers_add_up(desk: &Desk, options: &str, lights: usize) {
    desk.run(&format!("render {options} --size 64x48 --samples 2 --layers -o out.exr"));
    let names = (1..=lights).map(|light| format!("out.light-{light}.exr")).chain(["out.base.exr".to_owned()]);
    let whole = desk.floats("out.exr");
    let layers = Vec::from_iter(names.map(|name| desk.floats(&name)));
    assert!(mismatch(&whole, layers.iter().map(|layer| &**layer)) < 1e-4, "{options}");
    assert!(mismatch(&whole, layers[1..].iter().map(|layer| &**layer)) > 0.1, "{options}");
    assert!(!desk.path(&format!("out.light-{}.exr", lights + 1)).exists());
}

#[test]
fn layers_add_up_and_the_base_is_the_picture_without_lights() {
    let desk = Desk::new();
    desk.put("lit.toml", LIT);
    for options in ["--backend cpu", "--backend gpu", "--backend cpu --transparent"] {
        assert_layers_add_up(&desk, &format!("lit.toml {options}"), 5);
        desk.run(&format!("render lit.toml {options} --size 64x48 --samples 2 --set lights=[] -o dark.exr"));
        assert!(desk.floats("dark.exr") == desk.floats("out.base.exr"));
        assert!(desk.floats("out.light-3.exr").pixels().all(|pixel| pixel.0[..3] == [0.0; 3]));
    }
}

#[test]
fn the_rig_has_layers_and_a_legend_is_in_the_base() {
    let desk = Desk::new();
    desk.put("run.xyz", &explosion(3, 2));
    let figure = "--set models.0.frame=1 --set models.0.color_by=heat --set models.0.outline=true";
    assert_layers_add_up(&desk, &format!("run.xyz --backend cpu {figure}"), 2);
    desk.run(&format!("render run.xyz {QUICK} --layers -o out.png"));
    let corners = ["out.base.png", "out.light-1.png"].map(|name| desk.picture(name).into_rgb8()[(0, 0)].0);
    assert_eq!(corners, [[255; 3], [0; 3]]);
}

#[test]
fn layers_add_up_with_a_models_own_lights_and_materials_a_sky_map_and_a_shadow_catcher() {
    let desk = Desk::new();
    let corners = [-1f32, 0.0, 2.0, 1.0, 0.0, 2.0, 0.0, 2.0, 2.0];
    std::fs::write(desk.path("card.bin"), corners.map(f32::to_le_bytes).as_flattened()).unwrap();
    let card = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "uri": "card.bin", "byteLength": 36 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "materials": [{ "extensions": { "KHR_materials_unlit": {} } }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
        "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "directional" }] } },
        "nodes": [{ "mesh": 0, "extensions": { "KHR_lights_punctual": { "light": 0 } } }],
        "scenes": [{ "nodes": [0] }],
    });
    desk.put("card.gltf", &card.to_string());
    desk.put("lit.toml", &format!("{LIT}models = [{{ file = 'card.gltf' }}]"));
    let pbr = "lit.toml --backend cpu --set sky.map=studio --set spheres.1.material={kind='pbr',roughness=0.3}";
    assert_layers_add_up(&desk, pbr, 6);
    assert_layers_add_up(&desk, &format!("{pbr} --set planes.0={{material={{kind='shadow'}}}}"), 6);
    assert_one_error(&desk.attempt("render lit.toml -o a.png --stats card.bin"), &["also uses it"]);
}

#[test]
fn aovs_hold_depth_normal_and_number() {
    let desk = Desk::new();
    desk.put(
        "wall.toml",
        "camera.position = [0, 0, 5]\nrender.exposure = 2\nspheres = [{ radius = 1 }]\n\
         boxes = [{ center = [0, 0, -3], size = [7, 7, 2] }]\nplanes = [{ point = [0, 0, 3], normal = [0, 0, 1], material.kind = 'shadow' }]",
    );
    for backend in ["cpu", "gpu"] {
        desk.run(&format!("render wall.toml --size 101x51 --backend {backend} --aov depth,normal,id -o out.exr"));
        let [depth, normal, id] = ["depth", "normal", "id"].map(|name| desk.floats(&format!("out.{name}.exr")));
        let ball = (50, 25);
        let wall = (70, 5);
        let sky = (0, 0);
        assert!((depth[ball][0] - 4.0).abs() < 1e-4 && (depth[wall][0] - 7.0).abs() < 1e-4);
        assert!(normal[ball][2] > 0.9999 && normal[(55, 25)][0] > 0.2 && normal[(50, 20)][1] > 0.2);
        assert_eq!([id[ball].0, id[wall].0], [[1.0; 4], [2.0, 2.0, 2.0, 1.0]]);
        assert_eq!([depth[sky].0, normal[sky].0, id[sky].0], [[0.0; 4]; 3]);
    }
    desk.run("render wall.toml --size 101x51 --backend cpu --aov depth,normal,id -o out.jpg");
    let [depth, normal, id] =
        ["depth", "normal", "id"].map(|name| desk.picture(&format!("out.{name}.png")).into_rgba8());
    assert!(depth[(50, 25)][0] > 128 && depth[(70, 5)][0] < 128);
    assert!(normal[(70, 5)].0.iter().zip([128, 128, 255, 255]).all(|(level, wanted)| level.abs_diff(wanted) <= 1));
    assert!(id[(50, 25)] != id[(70, 5)] && id[(0, 0)][3] == 0);
}
