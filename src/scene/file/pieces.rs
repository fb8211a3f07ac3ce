//! Reads a long file's shapes a few at a time, on all threads. Parsed whole, TOML takes forty times its size.

use rayon::prelude::*;
use toml_edit::Document;

use super::Override;
use super::object::{BLANK_SHAPES, read_objects};
use super::text::Text;
use crate::Scene;
use crate::scene::Object;

const PIECE_BYTES: usize = 1 << 14;

/// None for a short file, and wherever reading it whole might give anything else, as an error does.
pub(super) fn read(text: &str, overrides: &[Override]) -> Option<Scene> {
    // Only in a string of several lines can a line look like a header and still leave both sides valid.
    let is_plain = || !text.contains("\"\"\"") && !text.contains("'''");
    if text.len() < 4 * PIECE_BYTES || !is_plain() || overrides.iter().any(|change| is_shape(change.path()[0])) {
        return None;
    }
    let (rest, pieces) = split(text);
    let rest = Text::new("", &rest);
    if pieces.is_empty() || rest.parse().ok()?.iter().any(|(key, _)| is_shape(key)) {
        return None;
    }
    let mut scene = rest.read_whole(overrides).ok()?;
    scene.objects = pieces.into_par_iter().map(objects).collect::<Option<Vec<_>>>()?.concat();
    scene.validate().ok().map(|()| scene)
}

fn is_shape(key: &str) -> bool {
    BLANK_SHAPES.iter().any(|shape| shape.table() == key)
}

fn objects(piece: &str) -> Option<Vec<Object>> {
    let document = Document::parse(piece).ok().filter(|document| document.iter().all(|(key, _)| is_shape(key)))?;
    read_objects(document.as_table()).ok()
}

/// All that is not a shape's table, and runs of whole shapes.
fn split(text: &str) -> (String, Vec<&str>) {
    let (mut rest, mut pieces, mut start, mut offset) = (String::new(), Vec::new(), None, 0);
    for line in text.split_inclusive('\n') {
        if let Some((table, opens_an_entry)) = header(line) {
            let is_over = |start: &mut usize| !is_shape(table) || (opens_an_entry && offset - *start > PIECE_BYTES);
            pieces.extend(start.take_if(is_over).map(|start| &text[start..offset]));
            start = start.or((is_shape(table) && opens_an_entry).then_some(offset));
        }
        if start.is_none() {
            rest.push_str(line);
        }
        offset += line.len();
    }
    pieces.extend(start.map(|start| &text[start..]));
    (rest, pieces)
}

/// The first key of a header, and whether the header is just `[[key]]`.
fn header(line: &str) -> Option<(&str, bool)> {
    let inside = line.trim_start().strip_prefix('[')?;
    let key = inside.strip_prefix('[').unwrap_or(inside).trim_start();
    let (name, after) = key.split_at(key.find(|letter: char| !letter.is_ascii_alphabetic())?);
    (!name.is_empty()).then(|| (name, inside.starts_with('[') && after.trim_start().starts_with("]]")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn long_scene(middle: &str) -> String {
        let shapes = |x| {
            format!(
                "[[spheres]]\ncenter = [{x}, 0, 0]\nradius = 1\n[spheres.material]\nior = 2\n\
                 [[ triangles ]] # [sky]\r\nmaterial = 'own'\nvertices = [\n[{x}, 0, 0],\n [1, 0, 0],\n[0, 1, 0]]\n"
            )
        };
        let half: String = (0..300).map(shapes).collect();
        format!("version = 1\n{half}{middle}\n{half}[materials.own]\nior = 3")
    }

    #[test]
    fn pieces_give_what_the_whole_gives() {
        let (text, overrides) = (long_scene("[render]\nwidth = 7"), ["render.height=9".parse().unwrap()]);
        assert_eq!(read(&text, &overrides).unwrap(), Text::new("", &text).read_whole(&overrides).unwrap());
    }

    #[test]
    fn what_is_in_doubt_is_left_to_the_whole() {
        for middle in [
            "[render]\n[triangles.material]\nior = 2",
            "[[models]]\nfile = '''\n[[spheres]]\nradius = 1\n[sky]'''",
            "[\"render\"]\nwidth = 7",
            "[[spheres]]\nradius = -1",
            "[[boxes]]\nsize = [1, 1, 1]\nmaterial = 'unknown'",
        ] {
            assert_eq!(read(&long_scene(middle), &[]), None, "{middle}");
        }
        assert_eq!(read(&long_scene(""), &["spheres.0.radius=2".parse().unwrap()]), None);
    }
}
