//! Reads a long file's shapes a few at a time, on all threads. Parsed whole, TOML takes forty times its size.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use toml_edit::Document;

use super::Override;
use super::keys::object::{BLANK_SHAPES, read_objects};
use super::text::Text;
use crate::error::Error;
use crate::scene::{Object, Scene};

const PIECE_BYTES: usize = 1 << 14;

/// Returns `None` for a short file, and wherever reading the file whole might give another scene. Of several faults,
/// it may report another than a whole reading would.
pub(super) fn read(file: &Text, overrides: &[Override]) -> Option<Result<Scene, Error>> {
    let text = &file.text;
    // Only in a string of several lines can a line look like a header and still leave both sides valid.
    if text.len() < 4 * PIECE_BYTES || text.contains("\"\"\"") || text.contains("'''") {
        return None;
    }
    let (rest, pieces) = split(text)?;
    let rest = Text::new("", &rest);
    if pieces.is_empty() || rest.parse().is_ok_and(|root| root.iter().any(|(key, _)| is_shape(key))) {
        return None;
    }
    let others = Vec::from_iter(overrides.iter().filter(|change| !is_shape(change.path()[0])).cloned());
    let changes_shapes = others.len() < overrides.len();
    let Ok(mut scene) = rest.read_whole(&others) else {
        return keeping(file, &pieces, None).read_whole(&others).err().map(Err);
    };
    let sound = |piece: &Range<usize>| objects(&text[piece.clone()]).filter(|own| scene.validate_objects(own).is_ok());
    let mut parts: Vec<_> = pieces.par_iter().map(sound).collect();
    if let Some(faulty) = parts.iter().position(Option::is_none) {
        // An override may correct the fault.
        let error = keeping(file, &pieces, Some(faulty)).read_whole(&others).err().filter(|_| !changes_shapes)?;
        return Some(Err(renumbered(error, &parts[..faulty])));
    }
    for (piece, overrides) in by_piece(overrides, &parts)? {
        let alone = Text::new("", &format!("{}\n{}", rest.text, &text[pieces[piece].clone()]));
        parts[piece] = Some(alone.read_whole(&overrides).ok()?.objects);
    }
    scene.objects = Vec::with_capacity(parts.iter().flatten().map(Vec::len).sum());
    parts.into_iter().flatten().for_each(|part| scene.objects.extend(part));
    Some(Ok(scene))
}

fn is_shape(key: &str) -> bool {
    BLANK_SHAPES.iter().any(|shape| shape.table() == key)
}

fn objects(piece: &str) -> Option<Vec<Object>> {
    let document = Document::parse(piece).ok().filter(|document| document.iter().all(|(key, _)| is_shape(key)))?;
    read_objects(document.as_table()).ok()
}

/// The file with blank lines in the place of every piece but one.
fn keeping(file: &Text, pieces: &[Range<usize>], kept: Option<usize>) -> Text {
    let mut text = String::new();
    let mut end = 0;
    for (_, piece) in pieces.iter().enumerate().filter(|(index, _)| Some(*index) != kept) {
        text += &file.text[std::mem::replace(&mut end, piece.end)..piece.start];
        text.extend(file.text[piece.clone()].matches('\n'));
    }
    Text::new(&file.name, &(text + &file.text[end..]))
}

/// Counts the shapes that were left out `before` into the index with which a message starts.
fn renumbered(mut error: Error, before: &[Option<Vec<Object>>]) -> Error {
    let renumber = |message: &str| {
        let (table, rest) = message.strip_prefix('`')?.split_once('.')?;
        let (index, rest) = rest.split_at(rest.find(['.', '`'])?);
        let left_out: usize = before.iter().flatten().map(|part| Object::count_in(table, part)).sum();
        Some(format!("`{table}.{}{rest}", index.parse::<usize>().ok()? + left_out))
    };
    if let Error::SceneFile { message, .. } = &mut error
        && let Some(renumbered) = renumber(message)
    {
        *message = renumbered;
    }
    error
}

/// For each piece whose shapes change, the overrides as they read if it stands alone. None unless those shapes exist.
fn by_piece(overrides: &[Override], parts: &[Option<Vec<Object>>]) -> Option<BTreeMap<usize, Vec<Override>>> {
    let locate = |change: &Override| {
        let path = change.path();
        let mut index: usize = path.get(1)?.parse().ok()?;
        for (piece, part) in parts.iter().flatten().enumerate() {
            match index.checked_sub(Object::count_in(path[0], part)) {
                Some(later) => index = later,
                None => return Some((piece, change.for_entry(index))),
            }
        }
        None
    };
    let mut lists = BTreeMap::<_, Vec<_>>::new();
    let mut others = Vec::new();
    for change in overrides {
        if is_shape(change.path()[0]) {
            let (piece, change) = locate(change)?;
            lists.entry(piece).or_insert_with(|| others.clone()).push(change);
        } else {
            lists.values_mut().chain([&mut others]).for_each(|list| list.push(change.clone()));
        }
    }
    Some(lists)
}

/// All that is not a shape's table, and runs of whole shapes. None if a header might tie either to another.
fn split(text: &str) -> Option<(String, Vec<Range<usize>>)> {
    let mut rest = String::new();
    let mut pieces = Vec::new();
    let mut start = None;
    let mut offset = 0;
    let mut open_shape = None;
    for line in text.split_inclusive('\n') {
        if let Some((table, opens_an_entry)) = header(line) {
            if table.is_empty() || (is_shape(table) && !opens_an_entry && open_shape != Some(table)) {
                return None;
            }
            open_shape = is_shape(table).then_some(table);
            let is_over = |start: &mut usize| open_shape.is_none() || (opens_an_entry && offset - *start > PIECE_BYTES);
            pieces.extend(start.take_if(is_over).map(|start| start..offset));
            start = start.or(open_shape.map(|_| offset));
        }
        if start.is_none() {
            rest.push_str(line);
        }
        offset += line.len();
    }
    pieces.extend(start.map(|start| start..text.len()));
    Some((rest, pieces))
}

/// The first key of a header, or "" if that is in quotes, and whether the header is just `[[key]]`.
fn header(line: &str) -> Option<(&str, bool)> {
    let inside = line.trim_start().strip_prefix('[')?;
    let key = inside.strip_prefix('[').unwrap_or(inside).trim_start();
    let (name, after) = key.split_at(key.find(|letter: char| !letter.is_ascii_alphabetic())?);
    let is_row_of_array = after.trim_start().starts_with(',') || matches!(name, "nan" | "inf" | "true" | "false");
    (!is_row_of_array && (!name.is_empty() || after.starts_with(['"', '\''])))
        .then(|| (name, inside.starts_with('[') && after.trim_start().starts_with("]]")))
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

    /// Whether pieces gave a result, which must be what the whole gives.
    fn is_read_in_pieces(middle: &str, overrides: &[&str]) -> bool {
        let overrides = Vec::from_iter(overrides.iter().map(|text| text.parse().unwrap()));
        let file = Text::new("long.toml", &long_scene(middle));
        let told = |error: Error| error.to_string();
        let Some(read) = read(&file, &overrides) else { return false };
        assert_eq!(read.map_err(told), file.read_whole(&overrides).map_err(told), "{middle}");
        true
    }

    #[test]
    fn pieces_give_what_the_whole_gives() {
        assert!(is_read_in_pieces("[render]\nwidth = 7", &["render.height=9"]));
        let early = "materials.own.ior=4";
        let late = "materials.own.ior=5";
        let shapes = ["spheres.0.radius=2", "spheres.599={radius=3}", "spheres.1.name=7"];
        assert!(is_read_in_pieces("", &[&shapes[..], &[early, "triangles.400.material.color=red", late]].concat()));
    }

    #[test]
    fn a_fault_is_told_as_the_whole_tells_it() {
        for middle in [
            "[[spheres]]\nradius = -1",
            "[[spheres]]\nradios = 1",
            "[[triangles]]\nname = 'no vertices'",
            "[[spheres]]\nradius = [1,",
            "[[triangles]]\nvertices = [\n[0, 0, 0],\n[nan, 0, 1],\n[0, 1, 0],\n]",
            "[[triangles]]\nvertices = [\n[0, 0, 0],\n[true],\n[0, 1, 0],\n]",
            "[[triangles]]\nvertices = [\n[0, 0, 0],\n[x, 0, 1],\n[0, 1, 0],\n]",
            "[[boxes]]\nsize = [1, 1, 1]\nmaterial = 'unknown'",
            "[[lights]]\nintensity = 'high'",
            "[render]\nwidth 7",
        ] {
            assert!(is_read_in_pieces(middle, &["render.height=9"]), "{middle}");
        }
        assert!(is_read_in_pieces("", &["render.height=0"]));
    }

    #[test]
    fn what_is_in_doubt_is_left_to_the_whole() {
        for middle in [
            "[render]\n[triangles.material]\nior = 2",
            "[[models]]\nfile = '''\n[[spheres]]\nradius = 1\n[sky]'''",
            "[\"render\"]\nwidth = 7",
        ] {
            assert!(!is_read_in_pieces(middle, &[]), "{middle}");
        }
        assert!(!is_read_in_pieces("[[spheres]]\nradius = -1", &["spheres.300.radius=2"]));
        for change in ["spheres.600.radius=2", "spheres=[]", "spheres.500.radius=-1"] {
            assert!(!is_read_in_pieces("", &[change]), "{change}");
        }
    }
}
