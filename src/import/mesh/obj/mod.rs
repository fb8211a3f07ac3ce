//! Wavefront OBJ: polygons, lines and points. Groups and smoothing groups are ignored.

mod material;
mod mtl;
mod statements;

use std::collections::HashMap;

use glam::{DVec3, Vec4};

use self::statements::{Counts, Element, Elements, Vertices};
use super::draft::Draft;
use super::error::Result;
use super::resolver::Resolver;
use super::surface::Surface;
use super::text;
use crate::pipeline;

pub(super) fn read(bytes: &[u8], resolver: &dyn Resolver) -> Result<Draft> {
    // A face may name vertices that come after it, so all of those are read first.
    let (vertices, pieces) = read_vertices(bytes)?;
    let (totals, mut reader) = (vertices.counts(), Reader::new(vertices));
    let read_elements = |Piece { bytes, lines_before, before }| {
        Elements::read(bytes, before, totals).map_err(|error| error.after(lines_before))
    };
    pipeline::in_order(pieces.into_iter(), read_elements, |elements| reader.add(elements?))?;

    let mut draft = Draft::new(DVec3::Y);
    let mut names = vec![None; reader.material_by_name.len() + 1];
    for (name, &index) in &reader.material_by_name {
        names[index as usize] = Some(name.as_str());
    }
    let library = mtl::read_all(&reader.libraries, resolver, &mut draft.model.warnings);
    let is_painted = !reader.surface.colors.is_empty();
    material::add_all(&mut draft.model, &names, &library, is_painted, resolver)?;
    reader.surface.add_to(&mut draft)?;
    if reader.has_free_form {
        draft.model.warnings.push("free-form curves and surfaces are left out; export them as polygons".to_owned());
    }
    Ok(draft)
}

/// A piece that holds elements, and what precedes it.
struct Piece<'a> {
    bytes: &'a [u8],
    lines_before: usize,
    before: Counts,
}

fn read_vertices(bytes: &[u8]) -> Result<(Vertices, Vec<Piece<'_>>)> {
    let (mut all, mut with_elements) = (Vertices::default(), Vec::new());
    let pieces = text::pieces(bytes, |line| !line.ends_with(b"\\"));
    let take = |(bytes, vertices): (_, Result<Vertices>)| {
        let vertices = vertices.map_err(|error| error.after(all.lines))?;
        with_elements.extend(vertices.has_elements.then(|| Piece {
            bytes,
            lines_before: all.lines,
            before: all.counts(),
        }));
        all.append(vertices);
        Ok(())
    };
    pipeline::in_order(pieces, |piece| (piece, Vertices::read(piece)), take)?;
    Ok((all, with_elements))
}

#[derive(Default)]
struct Reader {
    surface: Surface,
    /// Material 0 is for elements that name none.
    material_by_name: HashMap<String, u32>,
    libraries: Vec<String>,
    has_free_form: bool,
}

impl Reader {
    fn new(Vertices { mut surface, colors, .. }: Vertices) -> Self {
        let is_bytes = colors.iter().any(|(_, color)| color.max_element() >= 2.0);
        for (vertex, color) in colors {
            surface.colors.resize(vertex, Vec4::ONE);
            surface.add_color((color * if is_bytes { 1.0 } else { 255.0 }).extend(255.0).to_array());
        }
        Self { surface, ..Self::default() }
    }

    fn add(&mut self, Elements { list, corners, .. }: Elements) -> Result<()> {
        for element in list {
            match element {
                Element::Face(own) => self.surface.add_face(&corners[own])?,
                Element::Line(own) => self.surface.add_polyline(&corners[own])?,
                Element::Points(own) => {
                    corners[own].chunks(1).try_for_each(|point| self.surface.add_polyline(point))?
                }
                Element::Material(name) => {
                    let next = self.material_by_name.len() as u32 + 1;
                    self.surface.material = *self.material_by_name.entry(name).or_insert(next);
                }
                Element::Library(name) => self.libraries.push(name),
                Element::FreeForm => self.has_free_form = true,
            }
        }
        Ok(())
    }
}
