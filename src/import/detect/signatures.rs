//! How each mesh format begins. Particle formats have their signatures in their table of readers.

use glam::Vec3;

use super::text_start::{TextStart, is_number, starts_with};
use crate::import::particles;
use crate::scene::{Format, MeshFormat};

/// The format of a file that starts with `head`, which is all of it if `is_whole`.
pub fn format(head: &[u8], is_whole: bool) -> Option<Format> {
    let text = String::from_utf8_lossy(head);
    let start = TextStart::new(&text, is_whole);
    let first = start.first_statement();
    let has_key = |key| text.contains(&format!("\"{key}\""));

    let tests = [
        (Format::Mesh(MeshFormat::Gltf), head.starts_with(b"glTF")),
        (Format::Mesh(MeshFormat::Ply), first.eq_ignore_ascii_case("ply")),
        (Format::Mesh(MeshFormat::Stl), is_binary_stl(head, is_whole)),
        (Format::Mesh(MeshFormat::Stl), starts_with(first, "solid") && start.has_statement("facet")),
        (Format::Mesh(MeshFormat::Gltf), first.starts_with('{') && GLTF_KEYS.into_iter().any(has_key)),
    ];
    let is_obj = || start.statements.iter().any(|line| is_obj_vertex(line));
    (tests.into_iter().find_map(|(format, matches)| matches.then_some(format)))
        .or_else(|| particles::format_by_contents(&start).map(Format::Particles))
        .or_else(|| is_obj().then_some(Format::Mesh(MeshFormat::Obj)))
}

/// The keys of a glTF file come in any order, and the first may hold megabytes.
const GLTF_KEYS: [&str; 6] = ["asset", "accessors", "buffers", "images", "meshes", "nodes"];

fn is_obj_vertex(line: &str) -> bool {
    let mut words = line.split_whitespace();
    words.next() == Some("v") && words.take(3).filter(|word| is_number(word)).count() == 3
}

/// Binary STL has no signature. It has 80 free bytes, a count, and facets of twelve numbers and two free bytes.
fn is_binary_stl(head: &[u8], is_whole: bool) -> bool {
    let Some((count, body)) = head.get(80..).and_then(<[u8]>::split_first_chunk) else { return false };
    let (facets, rest) = body.as_chunks::<50>();
    let is_plausible = |facet: &[u8; 50]| {
        let numbers: [Vec3; 4] = bytemuck::pod_read_unaligned(&facet[..48]);
        let is_length = |value: f32| value == 0.0 || (1e-30..1e15).contains(&value.abs());
        let corners = numbers[1..].iter().flat_map(|corner| corner.to_array());
        numbers[1] != numbers[2] && corners.into_iter().all(is_length)
    };
    let count = u32::from_le_bytes(*count) as usize;
    let fits = !is_whole || count == facets.len() || rest.is_empty();
    // Text has no byte below a tab, and so spells a count that is past every limit.
    let is_binary = count < usize::from(b'\t') << 24;
    is_binary && fits && 10 * facets.iter().filter(|facet| is_plausible(facet)).count() > 9 * facets.len()
}
