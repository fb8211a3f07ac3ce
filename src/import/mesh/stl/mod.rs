//! STL, as text or binary. Its normals are ignored: each facet is flat.

mod ascii;
mod binary;

use glam::{DAffine3, DVec3, Vec3, Vec4};

use super::NamedFiles;
use crate::data::{Mesh, MeshMaterial, MeshModelBuilder};
use crate::error::mesh::Result;
use crate::io::{self, memory};

/// Enough to hold a text file's first vertex.
const HEAD_BYTES: usize = 1 << 10;

/// What either kind of file holds.
struct Facets {
    origin: DVec3,
    /// Three for each facet, measured from `origin`.
    positions: Vec<Vec3>,
    /// Linear. There is one for each facet, or one for all, or none.
    colors: Vec<Vec4>,
}

pub(super) fn read(bytes: &[u8], _: &NamedFiles) -> Result<MeshModelBuilder> {
    let mut builder = MeshModelBuilder::new(DVec3::Z);
    let warnings = &mut builder.model.warnings;
    let Facets { origin, positions, colors } =
        if is_text(bytes) { ascii::read(&io::utf8(bytes), warnings)? } else { binary::read(bytes, warnings)? };

    let mut material = MeshMaterial::default();
    memory::claim(positions.len() * size_of::<u32>() + colors.len() * size_of::<[Vec4; 3]>(), "the triangles")?;
    let triangles = (0..positions.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
    let mut mesh = Mesh { positions, triangles, ..Mesh::EMPTY };
    if colors.iter().all(|color| *color == colors[0]) {
        material.set_base_color(colors.first().copied().unwrap_or(material.base_color()));
    } else {
        material.set_base_color(Vec4::ONE);
        mesh.colors = colors.into_iter().flat_map(|color| [color; 3]).collect();
    }
    builder.model.materials.push(material);
    builder.push_mesh(mesh, [DAffine3::from_translation(origin)]);
    Ok(builder)
}

/// A binary file's header may hold anything, even `solid` or a byte-order mark, so the first word decides nothing.
fn is_text(bytes: &[u8]) -> bool {
    let head = &bytes[..bytes.len().min(HEAD_BYTES)];
    let text = io::utf8(head).to_ascii_lowercase();
    let holds = |word: &str| memchr::memmem::find(&text, word.as_bytes()).is_some();
    let has_a_facet = holds("vertex") && holds("loop");
    bytes.len() < binary::HEADER_BYTES
        || (!binary::has_its_declared_length(bytes) && (has_a_facet || !head.contains(&0)))
}
