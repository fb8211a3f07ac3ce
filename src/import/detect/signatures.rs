//! How each format that we read begins.

use glam::Vec3;

use crate::scene::{Format, MeshFormat, ParticleFormat};

pub fn is_lammps_dump(head: &[u8]) -> bool {
    starts_with(head.trim_ascii_start(), "ITEM:")
}

/// The format of a file that starts with `head`, which is all of it if `is_whole`.
pub fn format(head: &[u8], is_whole: bool) -> Option<Format> {
    let text = String::from_utf8_lossy(head);
    let mut lines = Vec::from_iter(text.split('\n').map(str::trim));
    if !is_whole {
        lines.pop();
    }
    let statements = Vec::from_iter(lines.iter().copied().filter(|line| !line.is_empty() && !line.starts_with('#')));
    let first = statements.first().copied().unwrap_or_default();
    let has_line = |start| statements.iter().any(|line| starts_with(line.as_bytes(), start));
    let has_key = |key| text.contains(&format!("\"{key}\""));

    let tests = [
        (Format::Mesh(MeshFormat::Gltf), head.starts_with(b"glTF")),
        (Format::Mesh(MeshFormat::Ply), first.eq_ignore_ascii_case("ply")),
        (Format::Mesh(MeshFormat::Stl), is_binary_stl(head, is_whole)),
        (Format::Mesh(MeshFormat::Stl), starts_with(first.as_bytes(), "solid") && has_line("facet")),
        (Format::Mesh(MeshFormat::Gltf), first.starts_with('{') && GLTF_KEYS.into_iter().any(has_key)),
        (Format::Particles(ParticleFormat::Mmcif), starts_with(first.as_bytes(), "data_")),
        (Format::Particles(ParticleFormat::Gro), is_gro(&text)),
        (Format::Particles(ParticleFormat::Xyz), is_xyz(&lines)),
        (Format::Particles(ParticleFormat::Pdb), PDB_RECORDS.into_iter().any(has_line)),
        (Format::Mesh(MeshFormat::Obj), statements.iter().any(|line| is_obj_vertex(line))),
    ];
    tests.into_iter().find_map(|(format, matches)| matches.then_some(format))
}

/// The keys of a glTF file come in any order, and the first may hold megabytes.
const GLTF_KEYS: [&str; 6] = ["asset", "accessors", "buffers", "images", "meshes", "nodes"];
const PDB_RECORDS: [&str; 4] = ["ATOM  ", "HETATM", "HEADER    ", "CRYST1"];

fn starts_with(text: &[u8], start: &str) -> bool {
    text.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start.as_bytes()))
}

fn is_number(word: &str) -> bool {
    word.trim().parse::<f64>().is_ok()
}

fn is_count(word: &str) -> bool {
    word.trim().parse::<u64>().is_ok()
}

fn is_obj_vertex(line: &str) -> bool {
    let mut words = line.split_whitespace();
    words.next() == Some("v") && words.take(3).filter(|word| is_number(word)).count() == 3
}

/// A title, a count, and an atom whose residue and serial numbers are in their columns.
fn is_gro(text: &str) -> bool {
    let mut lines = text.lines().skip(1);
    let has_count = lines.next().is_some_and(is_count);
    let atom = lines.next().unwrap_or_default();
    has_count && [0..5, 15..20].into_iter().all(|columns| atom.get(columns).is_some_and(is_count))
}

/// A count, a comment, and a row that holds a position.
fn is_xyz(lines: &[&str]) -> bool {
    let mut lines = lines.iter().skip_while(|line| line.is_empty());
    let has_count = lines.next().and_then(|line| line.split_whitespace().next()).is_some_and(is_count);
    has_count && lines.nth(1).is_some_and(|row| row.split_whitespace().filter(|word| is_number(word)).count() >= 3)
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
