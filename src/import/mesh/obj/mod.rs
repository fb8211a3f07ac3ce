//! Wavefront OBJ: polygons, lines and points. Groups and objects are ignored.

mod material;
mod mtl;
mod statements;

use glam::DVec3;
use indexmap::IndexSet;

use self::mtl::MaterialName;
use self::statements::{Counts, ObjElement, ObjElements, Vertices};
use super::polygon_soup::PolygonSoup;
use super::{NamedFiles, text};
use crate::data::MeshModelBuilder;
use crate::error::mesh::Result;
use crate::io;
use crate::math::parallel;

pub(super) fn read(bytes: &[u8], named_files: &NamedFiles) -> Result<MeshModelBuilder> {
    let bytes = &*io::utf8(bytes);
    // A face may name vertices that come after it, so all of those are read first.
    let (vertices, pieces) = read_vertices(bytes)?;
    let mut builder = MeshModelBuilder::new(DVec3::Y);
    let totals = vertices.counts();
    let mut reader = ObjReader { soup: vertices.into_surface(&mut builder.model.warnings)?, ..ObjReader::default() };
    let read_elements = |ObjPiece { bytes, lines_before, before }| {
        ObjElements::read(bytes, before, totals).map_err(|error| error.after(lines_before))
    };
    parallel::in_order(pieces.into_iter(), read_elements, |elements| reader.add(elements?))?;

    let library = mtl::read_all(&reader.libraries, named_files, &mut builder.model.warnings)?;
    material::add_all(&mut builder.model, &reader.materials, &library, &reader.soup, named_files)?;
    reader.soup.add_to(&mut builder)?;
    if reader.has_free_form {
        builder.model.warnings.push("free-form curves and surfaces are left out; export them as polygons".to_owned());
    }
    Ok(builder)
}

/// A piece that holds elements, and what precedes it.
struct ObjPiece<'a> {
    bytes: &'a [u8],
    lines_before: usize,
    before: Counts,
}

fn read_vertices(bytes: &[u8]) -> Result<(Vertices, Vec<ObjPiece<'_>>)> {
    let mut all = Vertices::default();
    let mut with_elements = Vec::new();
    let pieces = text::pieces(bytes, |line| !line.ends_with(b"\\"));
    let take = |(bytes, vertices): (_, Result<Vertices>)| {
        let vertices = vertices.map_err(|error| error.after(all.lines))?;
        with_elements.extend(vertices.has_elements.then(|| ObjPiece {
            bytes,
            lines_before: all.lines,
            before: all.counts(),
        }));
        all.append(vertices)
    };
    parallel::in_order(pieces, |piece| (piece, Vertices::read(piece)), take)?;
    Ok((all, with_elements))
}

#[derive(Default)]
struct ObjReader {
    soup: PolygonSoup,
    /// Those from material 1 on. Material 0 is for elements that name none.
    materials: IndexSet<MaterialName>,
    /// What each `mtllib` statement names.
    libraries: IndexSet<String>,
    /// The first of the latest statements in a row. Files that were joined each bring their own.
    first_library: usize,
    has_used_libraries: bool,
    has_free_form: bool,
}

impl ObjReader {
    fn add(&mut self, ObjElements { list, corners, .. }: ObjElements) -> Result<()> {
        for element in list {
            match element {
                ObjElement::Face(own) => self.soup.add_face(&corners[own])?,
                ObjElement::Line(own) => self.soup.add_polyline(&corners[own])?,
                ObjElement::Points(own) => {
                    corners[own].chunks(1).try_for_each(|point| self.soup.add_polyline(point))?
                }
                ObjElement::Material(name) => {
                    let (index, _) =
                        self.materials.insert_full(MaterialName { name, first_library: self.first_library });
                    self.soup.material = index as u32 + 1;
                    self.has_used_libraries = true;
                }
                ObjElement::Library(name) => {
                    let (index, _) = self.libraries.insert_full(name);
                    if std::mem::take(&mut self.has_used_libraries) {
                        self.first_library = index;
                    }
                }
                ObjElement::SmoothingGroup(group) => self.soup.set_smoothing_group(group),
                ObjElement::FreeForm => self.has_free_form = true,
            }
        }
        Ok(())
    }
}
