//! The top level of a scene file.

use std::fmt::Write;

use rayon::prelude::*;
use serde_json::json;
use toml_edit::{Key, TableLike};

use super::object::{BLANK_SHAPES, read_objects, shape_schema};
use super::settings::{read_sky, write_sky};
use crate::error::Invalid;
use crate::scene::file::data::{Data, Entry};
use crate::scene::file::field::{Field, Schema};
use crate::scene::file::node::refuse;
use crate::scene::file::record::{not_a_key, peek};
use crate::scene::{BATCH, Object, RenderSettings, Scene};

/// The newest version of the format.
const VERSION: u32 = 1;

/// The top-level keys, but for the shapes' tables.
const SECTIONS: [&str; 9] = ["version", "auto", "floor", "camera", "render", "sky", "lights", "materials", "models"];

/// Reads and checks a scene. Its paths stay as they are spelt.
pub(crate) fn read(root: &dyn TableLike) -> Result<Scene, Invalid> {
    // First, since a newer file may well have keys that are unknown here.
    peek(root, "version", |node| match u32::read(node)? {
        VERSION => Ok(()),
        0 => Err(node.mismatch("1")),
        newer => Err(refuse(format!("is {newer}, but this Raylume reads only version {VERSION}; install a newer one"))),
    })?;
    let known: Vec<_> = SECTIONS.into_iter().chain(BLANK_SHAPES.map(|shape| shape.table())).collect();
    if let Some((key, _)) = root.iter().find(|(key, _)| !known.contains(key)) {
        return Err(not_a_key(key, &known));
    }
    let render: RenderSettings = section(root, "render")?;
    let scene = Scene {
        auto: section(root, "auto")?,
        floor: section(root, "floor")?,
        camera: section(root, "camera")?,
        sky: read_sky(root, render.integrator)?,
        render,
        lights: section(root, "lights")?,
        materials: section(root, "materials")?,
        objects: read_objects(root)?,
        models: section(root, "models")?,
        ..Scene::default()
    };
    scene.validate().map(|()| scene)
}

fn section<T: Field + Default>(root: &dyn TableLike, key: &str) -> Result<T, Invalid> {
    peek(root, key, T::read).map(Option::unwrap_or_default)
}

pub(crate) fn schema() -> Schema {
    fn of<T: Field>(_: T) -> Schema {
        T::schema()
    }
    // With no `..`, so that a new section cannot be forgotten.
    let Scene { auto, floor, camera, render, sky, lights, materials, models, objects: _, asset_root: _, storage: _ } =
        Scene::default();
    let sections = [
        json!({ "const": VERSION }),
        of(auto),
        of(floor),
        of(camera),
        of(render),
        of(sky),
        of(lights),
        of(materials),
        of(models),
    ];
    let shapes = BLANK_SHAPES.map(|shape| (shape.table(), json!({ "type": "array", "items": shape_schema(shape) })));
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Raylume scene",
        "type": "object",
        "properties": SECTIONS.into_iter().zip(sections).chain(shapes).collect::<Schema>(),
        "additionalProperties": false,
    })
}

/// Everything but the objects, whose order runs across their tables.
pub(crate) fn sections(scene: &Scene) -> Vec<Entry> {
    vec![
        Entry::given("auto", scene.auto.write().filter(|_| scene.auto)),
        Entry::given("floor", scene.floor.write().filter(|_| scene.floor)),
        Entry::given("camera", scene.camera.write()),
        Entry::given("render", scene.render.write()),
        Entry::given("sky", Some(write_sky(&scene.sky, scene.render.integrator))),
        Entry::given("lights", scene.lights.write()),
        Entry::given("materials", scene.materials.write()),
        Entry::given("models", scene.models.write().filter(|_| !scene.models.is_empty())),
    ]
}

/// A whole file, with defaults left out.
pub(crate) fn write(scene: &Scene) -> String {
    let mut text = format!("version = {VERSION}\n");
    let mut body = String::new();
    for Entry { key, value, .. } in sections(scene) {
        match value {
            // A plain key must come before the first header. Writing to a string cannot fail.
            Some(Data::List(items)) if items.is_empty() => drop(writeln!(text, "{key} = []")),
            Some(Data::Atom(value)) => drop(writeln!(text, "{key} = {value}")),
            Some(Data::List(items)) => {
                items.iter().for_each(|item| item.write_section(&format!("[[{key}]]"), &mut body))
            }
            Some(named) if key == "materials" => {
                let header = |name: Key| format!("[{key}.{name}]");
                named.needed().for_each(|(name, item)| item.write_section(&header(name), &mut body));
            }
            Some(table) if table.needed().next().is_some() => table.write_section(&format!("[{key}]"), &mut body),
            _ => {}
        }
    }
    let write_batch = |batch: &[Object]| {
        let mut text = String::new();
        for (table, object) in batch.iter().filter_map(|object| Some((object.shape.table(), object.write()?))) {
            object.write_section(&format!("[[{table}]]"), &mut text);
        }
        text
    };
    text += &body;
    text.par_extend(scene.objects.par_chunks(BATCH).map(write_batch));
    text
}
