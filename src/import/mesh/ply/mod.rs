//! PLY, as text or binary: faces, triangle strips, edges and point clouds.

mod payload;

use glam::{DVec3, Vec4};
use ply_rs_bw::ply::{ElementDef, Header, PropertyType, ScalarType};

use self::payload::{Payload, Row};
use super::draft::Draft;
use super::error::{Result, malformed};
use super::surface::{Corner, Surface};
use super::text::{self, Words};
use super::{MeshMaterial, Resolver, Texture, images};

pub(super) fn read(bytes: &[u8], resolver: &dyn Resolver) -> Result<Draft> {
    let (header, mut payload) = payload::open(bytes)?;
    let mut draft = Draft::new(DVec3::Y);
    let textures = images::add_named(
        &mut draft.model,
        &texture_files(&header).iter().map(String::as_str).collect::<Vec<_>>(),
        resolver,
    )?;

    let mut reader = Reader { surface: Surface::default(), corners: Vec::new(), materials: textures.len().max(1) };
    for element in header.elements.values().filter(|element| element.count > 0) {
        match element.name.as_str() {
            "vertex" => reader.vertices(element, &mut payload)?,
            "face" | "tristrips" | "edge" if reader.surface.positions.is_empty() => {
                return Err(malformed(format!("the element `{}` must come after the vertices", element.name)));
            }
            "face" => reader.faces(element, &mut payload)?,
            "tristrips" => reader.strips(element, &mut payload)?,
            "edge" => reader.edges(element, &mut payload)?,
            _ => payload.for_each_row(element, |_| Ok(()))?,
        }
    }

    for index in 0..reader.materials {
        let mut material = MeshMaterial::default();
        let image = textures.get(index).copied().flatten().filter(|_| !reader.surface.uvs.is_empty());
        material.textures.base_color = image.map(Texture::new);
        if image.is_some() || !reader.surface.colors.is_empty() {
            // Such colours mostly come from photographs, which hold their own highlights.
            (material.base_color, material.roughness) = (Vec4::ONE, 0.8);
        }
        draft.model.materials.push(material);
    }
    reader.surface.add_to(&mut draft)?;
    Ok(draft)
}

/// The images that MeshLab's `comment TextureFile NAME` lines name.
fn texture_files(header: &Header) -> Vec<String> {
    let file = |comment: &String| {
        let mut words = Words(comment.as_bytes());
        words.next()?.eq_ignore_ascii_case(b"TextureFile").then(|| words.file_name())
    };
    header.comments.iter().filter_map(file).collect()
}

/// The places of the first set of properties that `element` has all of.
fn find<const N: usize>(element: &ElementDef, spellings: &[[&str; N]]) -> Option<[usize; N]> {
    spellings.iter().find_map(|names| {
        let places: Option<Vec<usize>> = names.iter().map(|name| element.properties.get_index_of(*name)).collect();
        places?.try_into().ok()
    })
}

fn require<const N: usize>(element: &ElementDef, spellings: &[[&str; N]]) -> Result<[usize; N]> {
    find(element, spellings).ok_or_else(|| {
        malformed(format!("the element `{}` lacks the properties {}", element.name, spellings[0].join(", ")))
    })
}

/// Where an element keeps its colour. Alpha is ignored: scanners leave it at 0 as often as at full.
struct ColorProperties {
    places: [usize; 3],
    to_byte: f64,
}

impl ColorProperties {
    fn find(element: &ElementDef) -> Option<Self> {
        let spellings = [["red", "green", "blue"], ["r", "g", "b"], ["diffuse_red", "diffuse_green", "diffuse_blue"]];
        let places = find(element, &spellings)?;
        let to_byte = match element.properties[places[0]].data_type {
            PropertyType::Scalar(ScalarType::Float | ScalarType::Double) => 255.0,
            PropertyType::Scalar(ScalarType::UShort) => 1.0 / 257.0,
            _ => 1.0,
        };
        Some(Self { places, to_byte })
    }

    fn read(&self, row: &Row) -> [f64; 4] {
        (vector(row, self.places) * self.to_byte).extend(255.0).to_array()
    }
}

fn vector(row: &Row, places: [usize; 3]) -> DVec3 {
    DVec3::new(row.scalar(places[0]), row.scalar(places[1]), row.scalar(places[2]))
}

const INDEX_LISTS: [[&str; 1]; 2] = [["vertex_indices"], ["vertex_index"]];

struct Reader {
    surface: Surface,
    corners: Vec<Corner>,
    materials: usize,
}

impl Reader {
    fn vertices(&mut self, element: &ElementDef, payload: &mut Payload) -> Result<()> {
        let position = require(element, &[["x", "y", "z"]])?;
        let normal = find(element, &[["nx", "ny", "nz"], ["normal_x", "normal_y", "normal_z"]]);
        let uv = find(element, &[["s", "t"], ["u", "v"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]]);
        let color = ColorProperties::find(element);
        payload.for_each_row(element, |row| {
            let point = vector(row, position);
            // NaN marks a gap in a point cloud. It is an error only once a face uses it.
            self.surface.positions.push(if point.is_nan() { point } else { text::position(point)? });
            if let Some(places) = normal {
                self.surface.add_normal(vector(row, places));
            }
            if let Some([u, v]) = uv {
                self.surface.add_uv(row.scalar(u), row.scalar(v));
            }
            if let Some(color) = &color {
                self.surface.add_color(color.read(row));
            }
            Ok(())
        })
    }

    fn faces(&mut self, element: &ElementDef, payload: &mut Payload) -> Result<()> {
        let [indices] = require(element, &INDEX_LISTS)?;
        let (uvs, texture) = (find(element, &[["texcoord"]]), find(element, &[["texnumber"]]));
        let color = ColorProperties::find(element).filter(|_| self.surface.colors.is_empty());
        payload.for_each_row(element, |row| {
            self.set_corners(row.list(indices))?;
            if let Some([uvs]) = uvs {
                for (corner, &[u, v]) in self.corners.iter_mut().zip(row.list(uvs).as_chunks().0) {
                    corner.uv = self.surface.uvs.len() as u32;
                    self.surface.add_uv(u, v);
                }
            }
            if let Some(color) = &color {
                self.corners.iter_mut().for_each(|corner| corner.color = self.surface.colors.len() as u32);
                self.surface.add_color(color.read(row));
            }
            if let Some([texture]) = texture {
                self.surface.material = (row.scalar(texture) as usize).min(self.materials - 1) as u32;
            }
            self.surface.add_face(&self.corners)
        })
    }

    /// An index of −1 starts a new strip.
    fn strips(&mut self, element: &ElementDef, payload: &mut Payload) -> Result<()> {
        let [indices] = require(element, &INDEX_LISTS)?;
        payload.for_each_row(element, |row| {
            for strip in row.list(indices).split(|&index| index == -1.0) {
                self.set_corners(strip)?;
                for (place, &[a, b, c]) in self.corners.array_windows().enumerate() {
                    self.surface.add_face(&if place % 2 == 0 { [a, b, c] } else { [b, a, c] })?;
                }
            }
            Ok(())
        })
    }

    fn edges(&mut self, element: &ElementDef, payload: &mut Payload) -> Result<()> {
        let ends = find(element, &[["vertex1", "vertex2"]]);
        payload.for_each_row(element, |row| {
            let Some(ends) = ends else { return Ok(()) };
            self.set_corners(&ends.map(|end| row.scalar(end)))?;
            self.surface.add_polyline(&self.corners)
        })
    }

    fn set_corners(&mut self, indices: &[f64]) -> Result<()> {
        self.corners.clear();
        for &index in indices {
            let (vertex, positions) = (index as u32, &self.surface.positions);
            let point = positions.get(vertex as usize).filter(|_| f64::from(vertex) == index).ok_or_else(|| {
                malformed(format!("there is no vertex {index}: they count from 0, and there are {}", positions.len()))
            })?;
            text::position(*point)?;
            self.corners.push(Corner::of_vertex(vertex));
        }
        Ok(())
    }
}
