//! The viewer's controls and the scene file's keys match: each control names a key of the JSON Schema and is labelled
//! with it, and each key has a control.

use std::collections::BTreeSet;

use egui::Role;
use egui_kittest::kittest::{NodeT, Queryable};
use raylume::Scene;
use serde_json::Value;

use super::User;
use super::atoms::{choose, frame, sequence};
use super::layout::texts;

/// This is short for setting `top` and `bottom` alike.
const KEYS_WITH_NO_CONTROL: [&str; 1] = ["sky.color"];

/// One triangle, with a camera, a light and a variant.
const GLTF: &str = r#"{
    "asset": {"version": "2.0"},
    "extensionsUsed": ["KHR_lights_punctual"],
    "extensions": {
        "KHR_lights_punctual": {"lights": [{"type": "point"}]},
        "KHR_materials_variants": {"variants": [{"name": "red"}]}
    },
    "scenes": [{"nodes": [0, 1]}],
    "nodes": [{"mesh": 0}, {"camera": 0, "translation": [0, 0, 3], "extensions": {"KHR_lights_punctual": {"light": 0}}}],
    "cameras": [{"type": "perspective", "perspective": {"yfov": 0.8, "znear": 0.1}}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"byteLength": 36, "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]
}"#;

/// Adds the keys of the table at `path` and of the tables within it, such as `models.types.NAME.hide`.
fn collect_schema_keys(schema: &Value, path: &str, keys: &mut BTreeSet<String>) {
    for (key, value) in schema["properties"].as_object().into_iter().flatten() {
        keys.insert(format!("{path}.{key}"));
        // An inline material has the keys of `[materials.NAME]`.
        if key != "material" {
            collect_schema_keys(value, &format!("{path}.{key}"), keys);
        }
    }
    for variant in schema["anyOf"].as_array().into_iter().flatten().chain(schema.get("items")) {
        collect_schema_keys(variant, path, keys);
    }
    if schema["additionalProperties"].is_object() {
        collect_schema_keys(&schema["additionalProperties"], &format!("{path}.NAME"), keys);
    }
}

/// Adds the keys that the hints on show name, and checks that their labels spell them in full.
fn collect_control_keys(user: &mut User, keys: &mut BTreeSet<String>) {
    user.rest();
    let elided = Vec::from_iter(texts(user).into_iter().map(|(text, _)| text.galley).filter(|galley| galley.elided));
    for node in user.harness.root().children_recursive().map(|node| node.accesskit_node()) {
        let Some(hint) = node.description() else { continue };
        let Some((table, key)) = hint.split_once("\n[").and_then(|(_, line)| line.split_once("] ")) else { continue };
        let label = node.label().or(node.value()).unwrap();
        let spelling = label.to_lowercase().replace(' ', "_");
        let is_component =
            ["x", "y", "z", "1", "2", "3", "si", "o"].iter().any(|part| spelling == format!("{key}_{part}"));
        assert!(spelling == key || is_component, "{label:?} is the label of {key}");
        assert!(elided.iter().all(|galley| galley.text() != label), "{label:?} is cut short");
        keys.insert(format!("{}.{key}", table.trim_matches(['[', ']'])));
    }
}

/// Collects the keys on show after each click.
fn tour(user: &mut User, clicks: &[&str], keys: &mut BTreeSet<String>) {
    for name in clicks {
        user.click(name);
        collect_control_keys(user, keys);
    }
}

fn tour_shapes_and_settings(keys: &mut BTreeSet<String>) {
    let mut user = User::with_options("scene.toml", super::SCENE, &["render.samples=1", "render.height=20"]);
    tour(&mut user, &["Spot", "Area", "Directional", "Render", "AO samples", "Grid", "Studio", "Path"], keys);
    tour(&mut user, &["Camera", "Frame automatically", "Orthographic"], keys);
    for shape in ["ball", "crate", "Cylinder", "Triangle", "Plane"] {
        tour(&mut user, &["Objects", shape, "Material"], keys);
    }
    user.resize([1280.0, 2400.0]);
    tour(&mut user, &["PBR", "LAYERS"], keys);
    user.write("lit.gltf", GLTF);
    user.clicks(&["Objects", "Data file…"]);
    user.name_file("lit.gltf");
    user.rest();
    tour(&mut user, &["Objects", "Material", "Camera"], keys);
}

fn tour_particles(keys: &mut BTreeSet<String>) {
    let mut user = sequence(2);
    user.resize([500.0, 2400.0]);
    tour(
        &mut user,
        &[
            "TYPES",
            "MOLECULES",
            "CELL",
            "FILE",
            "Ball-and-stick",
            "Outline",
            "Scale bar",
            "Add a slice",
            "Add a filter",
        ],
        keys,
    );
    user.click("Settings of Si");
    for (list, column) in [("Column", "energy"), ("Radius by", "energy"), ("Color by", "energy"), ("Color by", "type")]
    {
        choose(&mut user, list, column);
        collect_control_keys(&mut user, keys);
    }
}

fn tour_representations(keys: &mut BTreeSet<String>) {
    let show = r#"models.0.show=[
        { style = "ball-and-stick", color_by = "energy", radius_by = "energy" },
        { style = "surface", color_by = "type" },
    ]"#;
    let mut user = User::with_options(
        "run.xyz",
        &frame(0),
        &[show, "models.0.style=surface", "render.samples=1", "render.height=20"],
    );
    user.resize([500.0, 3600.0]);
    collect_control_keys(&mut user, keys);
    let moving = "2\nProperties=pos:R:3:force:R:3\n0 0 0 1 0 0\n2 0 0 0 1 0\n";
    let mut user = User::with_options("a.xyz", moving, &["models.0.style=arrows", "models.0.show=[{style='arrows'}]"]);
    user.resize([500.0, 2400.0]);
    collect_control_keys(&mut user, keys);
    let mut user = User::with("orbital.cube", crate::volumes::samples::CUBE);
    user.resize([500.0, 1200.0]);
    collect_control_keys(&mut user, keys);
}

#[test]
fn each_control_is_labelled_with_its_key_and_each_key_has_a_control() {
    let schema: Value = serde_json::from_str(&Scene::json_schema()).unwrap();
    let mut in_schema = BTreeSet::new();
    for (table, contents) in schema["properties"].as_object().unwrap() {
        collect_schema_keys(contents, table, &mut in_schema);
    }
    let mut in_viewer = BTreeSet::new();
    tour_shapes_and_settings(&mut in_viewer);
    tour_particles(&mut in_viewer);
    tour_representations(&mut in_viewer);

    let unknown = Vec::from_iter(in_viewer.difference(&in_schema));
    assert!(unknown.is_empty(), "no scene file has the keys {unknown:?}");
    assert_eq!(Vec::from_iter(in_schema.difference(&in_viewer)), KEYS_WITH_NO_CONTROL, "these keys have no control");
}

#[test]
fn pointing_at_a_label_shows_its_key() {
    let mut user = User::new();
    user.click("Render");
    user.harness.get_by_role_and_label(Role::Label, "Shadow samples").hover();
    user.until("the hint", |user| user.sees("[render] shadow_samples"));
}
