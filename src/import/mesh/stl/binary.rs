//! Binary STL: 80 free bytes, a count, and facets of a normal, three vertices and a 16-bit attribute.

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::Facets;
use crate::data::MeshMaterial;
use crate::error::mesh::{Result, at_most, malformed};
use crate::import::mesh::colors::linear_from_texel;
use crate::import::mesh::origin::recentre;
use crate::import::mesh::{BATCH, limits, text};
use crate::io::memory;
use crate::scene::limits::MAGNITUDE;

pub(super) const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;
type Facet = [u8; FACET_BYTES];

/// The bit of an attribute that says whether the other fifteen are a colour.
const FLAG: u16 = 0x8000;
/// What programs leave in an attribute that they do not use: nothing, spaces, or a debugger's filler.
const UNUSED_ATTRIBUTES: [u16; 5] = [0, 0x2020, 0xcccc, 0xcdcd, 0xffff];

fn declared_count(bytes: &[u8]) -> usize {
    u32::from_le(bytemuck::pod_read_unaligned(&bytes[80..HEADER_BYTES])) as usize
}

/// `bytes` holds at least a header, here and in [`read`].
pub(super) fn has_its_declared_length(bytes: &[u8]) -> bool {
    declared_count(bytes).checked_mul(FACET_BYTES) == Some(bytes.len() - HEADER_BYTES)
}

pub(super) fn read(bytes: &[u8], warnings: &mut Vec<String>) -> Result<Facets> {
    let (header, body) = bytes.split_at(HEADER_BYTES);
    let facets = facets(body, declared_count(header), warnings)?;
    at_most(facets.len(), limits::TRIANGLES, "triangles")?;
    let (origin, positions) = recentre(facets.len() * 3, |index| vertex(&facets[index / 3], index % 3).as_dvec3())?;
    Ok(Facets { origin, positions, colors: colors(&header[..80], facets, warnings)? })
}

#[inline]
fn vertex(facet: &Facet, corner: usize) -> Vec3 {
    let (floats, _) = facet[12 + corner * 12..].as_chunks();
    Vec3::from_array([0, 1, 2].map(|axis| f32::from_le_bytes(floats[axis])))
}

fn attribute(facet: &Facet) -> u16 {
    u16::from_le_bytes([facet[48], facet[49]])
}

/// The facets that the header counts, and those after them.
fn facets<'a>(body: &'a [u8], declared: usize, warnings: &mut Vec<String>) -> Result<&'a [Facet]> {
    // Writers that stream their facets never fill in the count.
    let is_counted = declared != 0 && declared != u32::MAX as usize;
    let counted = if is_counted { declared } else { 0 };
    let (whole, fragment) = body.as_chunks::<FACET_BYTES>();
    let uncounted = whole.get(counted..).ok_or_else(|| {
        malformed(format!("the file is cut short: it declares {declared} facets and holds {}", whole.len()))
    })?;
    let unpadded = uncounted.iter().rposition(|facet| !text::is_padding(facet)).map_or(0, |last| last + 1);
    let uncounted = &uncounted[..unpadded];
    let are_facets = !is_counted || (text::is_padding(fragment) && uncounted.iter().all(is_plausible));
    let count = if are_facets { counted + uncounted.len() } else { counted };

    if is_counted && count > counted {
        warnings.push(format!("the header counts {declared} of the file's {count} facets; all are drawn"));
    }
    let rest = &body[count * FACET_BYTES..];
    if !text::is_padding(rest) {
        warnings.push(format!("{} bytes after facet {count} are left out, since they are not facets", rest.len()));
    }
    Ok(&whole[..count])
}

/// Whether some bytes look more like a facet than like a trailer of text or other data.
fn is_plausible(facet: &Facet) -> bool {
    let is_text = facet.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    !is_text && (0..3).all(|corner| vertex(facet, corner).abs().cmple(Vec3::splat(MAGNITUDE as f32)).all())
}

/// There are two conventions. In Materialise's, the header has `COLOR=`, red is in an attribute's low bits, and the
/// flag means that the header's colour applies. In VisCAM's, blue is in the low bits, and the flag marks a colour.
fn colors(header: &[u8], facets: &[Facet], warnings: &mut Vec<String>) -> Result<Vec<Vec4>> {
    let stated = memchr::memmem::find(header, b"COLOR=").and_then(|start| header[start + 6..].first_chunk::<4>());
    // Four letters are a word, as in `COLOR=none`.
    let stated = stated.filter(|color| !color.iter().all(u8::is_ascii_alphabetic));
    let overall = stated.filter(|color| !text::is_padding(*color));
    let overall = overall.map(|&[r, g, b, _]| linear_from_texel([r, g, b, u8::MAX]));
    let any = |test: fn(u16) -> bool| facets.par_iter().with_min_len(BATCH).any(|facet| test(attribute(facet)));
    let first = facets.first().map_or(0, attribute);
    let is_uniform = |batch: &[Facet]| batch.iter().all(|facet| attribute(facet) == first);
    if UNUSED_ATTRIBUTES.contains(&first) && facets.par_chunks(BATCH).all(is_uniform) {
        return Ok(Vec::from_iter(overall));
    }

    let is_materialise = stated.is_some();
    // MeshLab writes Materialise's header and order, but sets the flag on every colour.
    let own_flag = match is_materialise {
        true if any(|bits| bits & FLAG == 0) => 0,
        true if !any(|bits| bits != FLAG) => return Ok(Vec::from_iter(overall)),
        false if !any(|bits| bits & FLAG != 0) => {
            warnings.push("the facets' attributes are left out, since the file does not mark them as colours".into());
            return Ok(Vec::new());
        }
        _ => FLAG,
    };
    let fallback = overall.unwrap_or(MeshMaterial::default().base_color());
    let color = |facet: &Facet| {
        let bits = attribute(facet);
        let [low, green, high] = [0, 5, 10].map(|shift| (bits >> shift & 31) as u8).map(|five| five << 3 | five >> 2);
        let texel = if is_materialise { [low, green, high, u8::MAX] } else { [high, green, low, u8::MAX] };
        if bits & FLAG == own_flag { linear_from_texel(texel) } else { fallback }
    };
    memory::claim(facets.len() * size_of::<Vec4>(), "the colours")?;
    Ok(facets.par_iter().with_min_len(BATCH).map(color).collect())
}
