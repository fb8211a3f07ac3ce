//! STL, as text or binary. Its normals are ignored: each facet is flat.

use glam::{DAffine3, DVec3, Vec3};

use super::draft::{Draft, recentre};
use super::error::{Result, malformed};
use super::text::{self, Lines, Words};
use super::{Mesh, MeshInstance, MeshMaterial};
use crate::pipeline;

const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;

pub(super) fn read(bytes: &[u8]) -> Result<Draft> {
    let text = crate::io::utf8(bytes);
    let (origin, positions) = if is_text(&text) { read_text(&text)? } else { read_binary(bytes)? };
    let triangles = (0..positions.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
    let mut draft = Draft::new(DVec3::Z);
    draft.model.materials.push(MeshMaterial::default());
    draft.model.meshes.push(Mesh { positions, triangles, ..Mesh::default() });
    draft.model.instances.push(MeshInstance { mesh: 0, file_from_mesh: DAffine3::from_translation(origin) });
    Ok(draft)
}

/// Many binary files also start with `solid`, but a count of facets that could fit has a byte that text lacks.
fn is_text(bytes: &[u8]) -> bool {
    bytes.get(HEADER_BYTES - 1).is_none_or(|&top_of_count| top_of_count >= b'\t')
}

fn read_binary(bytes: &[u8]) -> Result<(DVec3, Vec<Vec3>)> {
    let (header, body) = bytes.split_at(HEADER_BYTES);
    let declared = bytemuck::pod_read_unaligned::<u32>(&header[80..]).to_le() as usize;
    let (facets, _) = body.as_chunks::<FACET_BYTES>();
    // Writers that stream their facets leave the count at 0.
    let facets = facets.get(..if declared == 0 { facets.len() } else { declared }).ok_or_else(|| {
        malformed(format!("the file is cut short: it declares {declared} facets and holds {}", facets.len()))
    })?;
    recentre(facets.len() * 3, |vertex| {
        let (floats, _) = facets[vertex / 3][12 + vertex % 3 * 12..].as_chunks();
        Vec3::from_array([0, 1, 2].map(|axis| f32::from_le_bytes(floats[axis]))).as_dvec3()
    })
}

fn read_text(bytes: &[u8]) -> Result<(DVec3, Vec<Vec3>)> {
    let read_piece = |piece| {
        let (mut reader, mut lines) = (TextReader::default(), Lines::new(piece));
        lines.try_for_each(|(number, line)| reader.line(Words(line)).map_err(|error| error.on_line(number)))?;
        Ok((reader, lines.number))
    };
    let (mut vertices, mut in_solid, mut lines) = (Vec::new(), false, 0);
    let pieces = text::pieces(bytes, |line| line.eq_ignore_ascii_case(b"endfacet"));
    pipeline::in_order(pieces, read_piece, |piece: Result<_>| {
        let (reader, own_lines) = piece.map_err(|error| error.after(lines))?;
        (in_solid, lines) = (reader.in_solid.unwrap_or(in_solid), lines + own_lines);
        vertices.extend(reader.vertices);
        Ok(())
    })?;
    if in_solid {
        return Err(malformed("the file is cut short: it ends before `endsolid`").on_line(lines));
    }
    recentre(vertices.len(), |vertex| vertices[vertex])
}

#[derive(Default)]
struct TextReader {
    vertices: Vec<DVec3>,
    /// The vertices in whole facets.
    closed: usize,
    /// None until a solid begins or ends.
    in_solid: Option<bool>,
}

impl TextReader {
    fn line(&mut self, mut words: Words) -> Result<()> {
        while let Some(word) = words.next() {
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
            if is("vertex") {
                self.vertices.push(text::position(words.vector()?)?);
            } else if is("normal") {
                words.nth(2);
            } else if is("endfacet") {
                self.close(3)?;
            } else if is("solid") || is("endsolid") {
                self.in_solid = Some(is("solid"));
                return self.close(0);
            } else if is("color") {
                break;
            } else if !["facet", "outer", "loop", "endloop"].into_iter().any(is) {
                return Err(malformed(format!("{} is not a word of an STL file", text::quoted(word))));
            }
        }
        Ok(())
    }

    fn close(&mut self, expected: usize) -> Result<()> {
        let found = self.vertices.len() - std::mem::replace(&mut self.closed, self.vertices.len());
        if found == expected {
            return Ok(());
        }
        Err(malformed(format!("a facet must be 3 vertices and then `endfacet`; this one has {found}")))
    }
}
