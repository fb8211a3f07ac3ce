//! The table of mesh formats.
//!
//! To add one, write its `read` function beside the others, give [`MeshFormat`] its name, and add the row to
//! [`Reader::of`] that the compiler then asks for. Compression, caching, normals, bounds and the automatic set-up then
//! work as for any other.

use glam::Vec3;

use super::{NamedFiles, gltf, obj, ply, stl};
use crate::data::MeshModelBuilder;
use crate::error::mesh::Result;
use crate::import::detect::FileStart;
use crate::import::detect::text_start::{is_number, starts_with};
use crate::scene::MeshFormat;

/// How one format is recognised and read.
pub(in crate::import) struct Reader {
    /// Takes the whole file, decompressed.
    pub(super) read: fn(&[u8], &NamedFiles) -> Result<MeshModelBuilder>,
    /// Tells whether a file whose name says nothing starts as the format's files do.
    pub signature: fn(&FileStart<'_>) -> bool,
    /// Files of other formats may have the signature too, so it is tried after all others.
    pub has_weak_signature: bool,
}

impl Reader {
    pub fn of(format: MeshFormat) -> Self {
        match format {
            MeshFormat::Gltf => Self { read: gltf::read, signature: is_gltf, has_weak_signature: false },
            MeshFormat::Obj => Self { read: obj::read, signature: is_obj, has_weak_signature: true },
            MeshFormat::Ply => Self { read: ply::read, signature: is_ply, has_weak_signature: false },
            MeshFormat::Stl => Self { read: stl::read, signature: is_stl, has_weak_signature: false },
        }
    }
}

fn is_gltf(start: &FileStart<'_>) -> bool {
    // The keys come in any order, and the first may hold megabytes.
    const KEYS: [&str; 6] = ["asset", "accessors", "buffers", "images", "meshes", "nodes"];
    let has_key = |key| start.text.text.contains(&format!("\"{key}\""));
    start.bytes.starts_with(b"glTF") || start.text.first_statement().starts_with('{') && KEYS.into_iter().any(has_key)
}

/// Any line that gives a vertex.
fn is_obj(start: &FileStart<'_>) -> bool {
    start.text.statements.iter().any(|line| {
        let mut words = line.split_whitespace();
        words.next() == Some("v") && words.take(3).filter(|word| is_number(word)).count() == 3
    })
}

fn is_ply(start: &FileStart<'_>) -> bool {
    start.text.first_statement().eq_ignore_ascii_case("ply")
}

fn is_stl(start: &FileStart<'_>) -> bool {
    let is_text = starts_with(start.text.first_statement(), "solid") && start.text.has_statement("facet");
    is_text || is_binary_stl(start.bytes, start.is_whole)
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
