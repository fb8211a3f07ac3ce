//! PLY, as text or binary: faces, triangle strips, edges, point clouds and Gaussian splats.

mod color;
mod header;
mod payload;

use glam::{DVec3, Vec4};

use self::color::ColorProperties;
use self::header::PlyElement;
use self::payload::{Payload, PlyRow};
use super::polygon_soup::{Corner, NONE, PolygonSoup};
use super::text::Lines;
use super::{NamedFiles, images};
use crate::data::{MeshMaterial, MeshModelBuilder, Texture, check};
use crate::error::mesh::{Result, malformed};
use crate::io;

pub(super) fn read(bytes: &[u8], named_files: &NamedFiles) -> Result<MeshModelBuilder> {
    let bytes = &*io::utf8(bytes);
    let mut lines = Lines::new(bytes);
    let (header, encoding) = header::read(&mut lines)?;
    let mut builder = MeshModelBuilder::new(DVec3::Y);
    let texture_files = Vec::from_iter(header.texture_files.iter().map(String::as_str));
    let textures = images::add_named(&mut builder.model, &texture_files, named_files)?;

    let mut reader = PlyReader { materials: textures.len().max(1), ..PlyReader::default() };
    reader.elements(&header.elements, Payload::new(encoding, lines))?;
    builder.model.warnings.append(&mut reader.warnings);
    if reader.soup.uvs.is_empty() && textures.iter().any(Option::is_some) {
        builder.model.warnings.push("the textures are left out, since the file has no texture coordinates".to_owned());
    }

    for index in 0..reader.materials {
        let mut material = MeshMaterial::default();
        let image = textures.get(index).copied().flatten().filter(|_| !reader.soup.uvs.is_empty());
        material.textures.base_color = image.map(Texture::new);
        if image.is_some() || !reader.soup.colors.is_empty() {
            // Such colours mostly come from photographs, which hold their own highlights.
            material.set_base_color(Vec4::ONE);
            material.base.roughness = 0.8;
        }
        builder.model.materials.push(material);
    }
    reader.soup.add_to(&mut builder)?;
    Ok(builder)
}

fn vector(row: &PlyRow, places: [usize; 3]) -> DVec3 {
    DVec3::new(row.scalar(places[0]), row.scalar(places[1]), row.scalar(places[2]))
}

const INDEX_LISTS: [[&str; 1]; 2] = [["vertex_indices"], ["vertex_index"]];

#[derive(Default)]
struct PlyReader {
    soup: PolygonSoup,
    corners: Vec<Corner>,
    materials: usize,
    has_vertex_colors: bool,
    /// Whether the vertices have colours that differ. MeshLab gives them all the same one when only faces are painted.
    has_painted_vertices: bool,
    warnings: Vec<String>,
}

impl PlyReader {
    fn elements(&mut self, elements: &[PlyElement], mut payload: Payload) -> Result<()> {
        // Faces that come before the vertices are read after them.
        let mut early = Vec::new();
        for element in elements.iter().filter(|element| element.count > 0) {
            if element.name == "vertex" {
                self.vertices(element, &mut payload)?;
            } else if self.soup.positions.is_empty() {
                early.push((element, payload.clone()));
                payload.for_each_row(element, |_| Ok(()))?;
            } else {
                self.other_element(element, &mut payload)?;
            }
        }
        early.into_iter().try_for_each(|(element, mut payload)| self.other_element(element, &mut payload))?;
        self.warnings.extend(payload.undeclared());
        Ok(())
    }

    fn other_element(&mut self, element: &PlyElement, payload: &mut Payload) -> Result<()> {
        let color = ColorProperties::find(element);
        let first_color = self.soup.colors.len();
        let is_drawn = matches!(element.name.as_str(), "face" | "edge");
        let used = color.as_ref().filter(|_| is_drawn && !(element.name == "face" && self.has_painted_vertices));
        if color.is_some() && used.is_none() {
            self.warnings.push(format!("the colours of the element `{}` are left out", element.name));
        }
        match element.name.as_str() {
            "face" => self.faces(element, used, payload)?,
            "tristrips" => self.strips(element, payload)?,
            "edge" => self.edges(element, used, payload)?,
            _ => payload.for_each_row(element, |_| Ok(()))?,
        }
        if let Some(color) = used {
            color.decode(&mut self.soup.colors[first_color..]);
        }
        Ok(())
    }

    fn vertices(&mut self, element: &PlyElement, payload: &mut Payload) -> Result<()> {
        if element.find(&[["packed_position"]]).is_some() {
            return Err(malformed("these Gaussian splats are compressed; export them as an uncompressed PLY file"));
        }
        let position = element.require(&[["x", "y", "z"]])?;
        let normal = element.find(&[["nx", "ny", "nz"], ["normal_x", "normal_y", "normal_z"]]);
        let uv = element.find(&[["s", "t"], ["u", "v"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]]);
        let color = ColorProperties::find(element);
        let first_color = self.soup.colors.len();
        let mut clear = 0;
        payload.for_each_row(element, |row| {
            let is_clear = color.as_ref().is_some_and(|color| color.is_clear_splat(row));
            clear += usize::from(is_clear);
            // NaN marks a gap in a point cloud. It is an error only once a face uses it.
            let point = if is_clear { DVec3::NAN } else { vector(row, position) };
            self.soup.add_position(if point.is_nan() { point } else { check::position(point)? })?;
            if let Some(places) = normal {
                self.soup.add_normal(vector(row, places))?;
            }
            if let Some([u, v]) = uv {
                self.soup.add_uv(row.scalar(u), row.scalar(v))?;
            }
            color.as_ref().map_or(Ok(()), |color| self.soup.add_color(color.read(row)))
        })?;

        let Some(color) = color else { return Ok(()) };
        let colors = &mut self.soup.colors[first_color..];
        color.decode(colors);
        self.has_vertex_colors = true;
        self.has_painted_vertices = colors.iter().any(|color| *color != colors[0]);
        if color.is_splat() {
            let left_out =
                if clear > 0 { format!(", without the {clear} that are nearly clear") } else { String::new() };
            self.warnings.push(format!("the file holds Gaussian splats, which are drawn as points{left_out}"));
        }
        Ok(())
    }

    fn faces(&mut self, element: &PlyElement, color: Option<&ColorProperties>, payload: &mut Payload) -> Result<()> {
        let [indices] = element.require(&INDEX_LISTS)?;
        let uvs = element.find(&[["texcoord"]]);
        let texture = element.find(&[["texnumber"]]);
        payload.for_each_row(element, |row| {
            self.set_corners(row.list(indices))?;
            if let Some([uvs]) = uvs {
                for (corner, &[u, v]) in self.corners.iter_mut().zip(row.list(uvs).as_chunks().0) {
                    corner.uv = self.soup.uvs.len() as u32;
                    self.soup.add_uv(u, v)?;
                }
            }
            if let Some(own_colors) = color.and_then(|color| color.read_corners(row, self.corners.len())) {
                for (corner, color) in self.corners.iter_mut().zip(own_colors) {
                    corner.color = self.soup.colors.len() as u32;
                    self.soup.add_color(color)?;
                }
            } else if let Some(color) = color {
                self.paint_corners(color.read(row))?;
            }
            if let Some([texture]) = texture {
                self.soup.material = (row.scalar(texture) as usize).min(self.materials - 1) as u32;
            }
            self.soup.add_face(&self.corners)
        })
    }

    /// An index of −1 starts a new strip.
    fn strips(&mut self, element: &PlyElement, payload: &mut Payload) -> Result<()> {
        let [indices] = element.require(&INDEX_LISTS)?;
        payload.for_each_row(element, |row| {
            for strip in row.list(indices).split(|&index| index == -1.0) {
                self.set_corners(strip)?;
                for (place, &[a, b, c]) in self.corners.array_windows().enumerate() {
                    self.soup.add_face(&if place % 2 == 0 { [a, b, c] } else { [b, a, c] })?;
                }
            }
            Ok(())
        })
    }

    fn edges(&mut self, element: &PlyElement, color: Option<&ColorProperties>, payload: &mut Payload) -> Result<()> {
        let ends = element.find(&[["vertex1", "vertex2"]]);
        let list = element.find(&INDEX_LISTS);
        if ends.is_none() && list.is_none() {
            self.warnings.push("the edges are left out, since they lack the properties vertex1, vertex2".to_owned());
        }
        payload.for_each_row(element, |row| {
            match (ends, list) {
                (Some(ends), _) => self.set_corners(&ends.map(|end| row.scalar(end)))?,
                (None, Some([list])) => self.set_corners(row.list(list))?,
                (None, None) => return Ok(()),
            }
            if let Some(color) = color {
                self.paint_corners(color.read(row))?;
            }
            self.soup.add_polyline(&self.corners)
        })
    }

    fn paint_corners(&mut self, color: Vec4) -> Result<()> {
        let index = self.soup.colors.len();
        self.corners.iter_mut().for_each(|corner| corner.color = index as u32);
        self.soup.add_color(color)
    }

    fn set_corners(&mut self, indices: &[f64]) -> Result<()> {
        self.corners.clear();
        for &index in indices {
            let vertex = index as u32;
            let positions = &self.soup.positions;
            let point = positions.get(vertex as usize).filter(|_| f64::from(vertex) == index).ok_or_else(|| {
                malformed(format!("there is no vertex {index}: they count from 0, and there are {}", positions.len()))
            })?;
            check::position(*point)?;
            // The colours of faces and edges follow those of the vertices, if these have any.
            let color = if self.has_vertex_colors { vertex } else { NONE };
            self.corners.push(Corner { color, ..Corner::of_vertex(vertex) });
        }
        Ok(())
    }
}
