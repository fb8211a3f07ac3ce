//! The keys of the five shapes' tables.

use glam::DVec3;
use toml_edit::TableLike;

use crate::error::Invalid;
use crate::scene::file::field::{Schema, choices, read_each};
use crate::scene::file::node::Node;
use crate::scene::file::record::{Keys, Record, peek, read_onto, schema_of};
use crate::scene::{Object, Pattern, PatternKind, Shape};

/// Each shape at its defaults.
pub(crate) const BLANK_SHAPES: [Shape; 5] = [
    Shape::Sphere { center: DVec3::ZERO, radius: 1.0 },
    Shape::Box { center: DVec3::ZERO, size: DVec3::ONE, rotate: DVec3::ZERO },
    Shape::Cylinder { from: DVec3::ZERO, to: DVec3::Y, radius: 1.0 },
    Shape::Plane { point: DVec3::ZERO, normal: DVec3::Y, pattern: None },
    Shape::Triangle { vertices: [DVec3::ZERO; 3] },
];

/// Reads every shape's table. The objects come in the order of the text; those that an override added come last.
pub(crate) fn read_objects(root: &dyn TableLike) -> Result<Vec<Object>, Invalid> {
    let mut placed = Vec::new();
    for shape in BLANK_SHAPES {
        let read = |node: Node<'_>| {
            let place = node.span().map_or(usize::MAX, |span| span.start);
            read_onto(node, |_| Ok(plain(shape))).map(|object| (place, object))
        };
        let mut objects = peek(root, shape.table(), |list| read_each(list, read))?.unwrap_or_default();
        // One that an override replaced has no place in the text, yet must keep its index in its own table.
        for index in (1..objects.len()).rev() {
            objects[index - 1].0 = objects[index - 1].0.min(objects[index].0);
        }
        placed.append(&mut objects);
    }
    placed.sort_by_key(|(place, _)| *place);
    Ok(placed.into_iter().map(|(_, object)| object).collect())
}

/// Of one entry in a shape's table.
pub(crate) fn shape_schema(mut shape: Shape) -> Schema {
    if let Shape::Plane { pattern, .. } = &mut shape {
        *pattern = Some(Pattern::new(PatternKind::Grid));
    }
    let mut schema = schema_of([plain(shape)]);
    schema["properties"].get_mut("pattern").and_then(Schema::as_object_mut).map(|pattern| pattern.remove("default"));
    schema
}

fn plain(shape: Shape) -> Object {
    Object { shape, material: None, name: None }
}

impl Record for Object {
    fn blank() -> Self {
        plain(BLANK_SHAPES[0])
    }

    fn keys(&mut self, keys: &mut Keys<'_>) {
        keys.key("name", &mut self.name);
        match &mut self.shape {
            Shape::Sphere { center, radius } => {
                keys.shown("center", center);
                keys.required("radius", radius);
            }
            Shape::Box { center, size, rotate } => {
                keys.shown("center", center);
                keys.required("size", size);
                keys.key("rotate", rotate);
            }
            Shape::Cylinder { from, to, radius } => {
                keys.required("from", from);
                keys.required("to", to);
                keys.required("radius", radius);
            }
            Shape::Plane { point, normal, pattern } => {
                keys.shown("point", point);
                keys.shown("normal", normal);
                pattern_keys(pattern, keys);
            }
            Shape::Triangle { vertices } => keys.required("vertices", vertices),
        }
        keys.key("material", &mut self.material);
    }

    fn baseline(&self) -> Self {
        match self.shape {
            Shape::Plane { point, normal, pattern } => {
                plain(Shape::Plane { point, normal, pattern: pattern.map(|pattern| Pattern::new(pattern.kind)) })
            }
            Shape::Box { center, size, .. } => plain(Shape::cuboid(center, size)),
            shape => plain(shape),
        }
    }

    fn stray(&self, key: &str) -> Option<String> {
        let orphan = matches!(self.shape, Shape::Plane { .. }) && matches!(key, "pattern_scale" | "pattern_color");
        orphan.then(|| "needs a pattern; add `pattern = \"grid\"` or `pattern = \"checker\"`".to_owned())
    }
}

fn pattern_keys(pattern: &mut Option<Pattern>, keys: &mut Keys<'_>) {
    let mut kind = pattern.map(|pattern| pattern.kind);
    keys.shown("pattern", &mut kind);
    if let Some(kind) = kind {
        let pattern = pattern.get_or_insert(Pattern::new(kind));
        keys.key("pattern_scale", &mut pattern.scale);
        keys.key("pattern_color", &mut pattern.color);
    }
}

choices!(PatternKind, "grid" => PatternKind::Grid, "checker" => PatternKind::Checker);
