//! An indexed triangle mesh.

use glam::{Vec2, Vec3, Vec4};

use super::limits;
use crate::data::check;
use crate::error::{Error, InvalidData};

/// Indexed triangles of one material. Every index is in range, every number is finite, and each list of attributes is
/// either empty or as long as the positions.
///
/// ```
/// use raylume::data::Mesh;
/// use raylume::scene::Model;
///
/// let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// let mut scene = raylume::Scene::default();
/// scene.models.push(Model::new(Mesh::new(corners, [[0, 1, 2]])?));
/// assert!(Mesh::new(corners, [[0, 1, 3]]).is_err());
/// # Ok::<(), raylume::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    pub(crate) positions: Vec<Vec3>,
    pub(crate) triangles: Vec<[u32; 3]>,
    pub(crate) normals: Vec<Vec3>,
    pub(crate) tangents: Vec<Vec4>,
    pub(crate) uvs: [Vec<Vec2>; 2],
    pub(crate) colors: Vec<Vec4>,
    pub(crate) material: u32,
}

impl Mesh {
    /// A mesh with no vertices, for a reader to fill. No model holds one.
    pub(crate) const EMPTY: Self = Self {
        positions: Vec::new(),
        triangles: Vec::new(),
        normals: Vec::new(),
        tangents: Vec::new(),
        uvs: [Vec::new(), Vec::new()],
        colors: Vec::new(),
        material: 0,
    };

    /// A flat-shaded mesh. A triangle's vertices run counter-clockwise as seen from its front.
    pub fn new(
        positions: impl IntoIterator<Item = impl Into<Vec3>>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Result<Self, Error> {
        let positions: Vec<Vec3> = positions.into_iter().map(Into::into).collect();
        let triangles = Vec::from_iter(triangles);
        if triangles.is_empty() {
            return Err(InvalidData::Empty.into());
        }
        check::at_most(triangles.len(), limits::TRIANGLES, "triangles")?;
        positions.iter().try_for_each(|position| check::position(position.as_dvec3()).map(drop))?;
        triangles.as_flattened().iter().try_for_each(|&vertex| check::index("vertex", vertex, positions.len()))?;
        Ok(Self { positions, triangles, ..Self::EMPTY })
    }

    /// Gives each vertex a shading normal of any length. Where one is zero, the geometric normal is used.
    pub fn with_normals(self, normals: impl IntoIterator<Item = impl Into<Vec3>>) -> Result<Self, Error> {
        let normals = self.per_vertex("normals", normals)?;
        check::each("normal", &normals, "finite", |normal| normal.is_finite())?;
        Ok(Self { normals, ..self })
    }

    /// Gives each vertex a tangent for normal textures, with ±1 in `w`. Without these, or without normals, a model
    /// makes its own.
    pub fn with_tangents(self, tangents: impl IntoIterator<Item = impl Into<Vec4>>) -> Result<Self, Error> {
        let tangents = self.per_vertex("tangents", tangents)?;
        check::each("tangent", &tangents, "finite", |tangent| tangent.is_finite())?;
        Ok(Self { tangents, ..self })
    }

    /// Gives each vertex texture coordinates in `set`, which is 0 or 1. An image's top left is (0, 0).
    pub fn with_uvs(mut self, set: u32, uvs: impl IntoIterator<Item = impl Into<Vec2>>) -> Result<Self, Error> {
        check::index("set of texture coordinates", set, self.uvs.len())?;
        let uvs = self.per_vertex("texture coordinates", uvs)?;
        check::each("texture coordinate", &uvs, "finite", |uv| uv.is_finite())?;
        self.uvs[set as usize] = uvs;
        Ok(self)
    }

    /// Gives each vertex a linear RGBA colour from 0 to 1, which multiplies the material's.
    pub fn with_colors(self, colors: impl IntoIterator<Item = impl Into<Vec4>>) -> Result<Self, Error> {
        let colors = self.per_vertex("colours", colors)?;
        check::each("colour", &colors, "from 0 to 1 in each channel", |color| *color == super::saturate(*color))?;
        Ok(Self { colors, ..self })
    }

    fn per_vertex<T>(
        &self,
        what: &'static str,
        values: impl IntoIterator<Item = impl Into<T>>,
    ) -> Result<Vec<T>, InvalidData> {
        let values: Vec<T> = values.into_iter().map(Into::into).collect();
        check::length(what, values.len(), self.positions.len()).map(|()| values)
    }

    /// The vertices. In a model, each is used by some triangle.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// Indices of vertices, counter-clockwise as seen from the front. Some triangles may have no area.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// Shading normals, which in a model are unit vectors. A mesh with none is flat shaded.
    pub fn normals(&self) -> &[Vec3] {
        &self.normals
    }

    /// The bitangent is `cross(normal, tangent) * w`. In a model, a mesh has unit tangents, and normals too, exactly
    /// when its material has a normal texture.
    pub fn tangents(&self) -> &[Vec4] {
        &self.tangents
    }

    /// The two sets of texture coordinates. In a model, those that the material reads are there.
    pub fn uvs(&self) -> &[Vec<Vec2>; 2] {
        &self.uvs
    }

    /// Linear RGBA from 0 to 1, which multiplies the base colour.
    pub fn colors(&self) -> &[Vec4] {
        &self.colors
    }

    /// An index into its model's materials.
    pub fn material(&self) -> u32 {
        self.material
    }

    /// Points a corner at a new copy of its vertex, and returns the copy's index.
    pub(super) fn split(&mut self, corner: usize) -> u32 {
        fn repeat<T: Copy>(values: &mut Vec<T>, vertex: u32) {
            values.extend(values.get(vertex as usize).copied());
        }
        let copy = self.positions.len() as u32;
        let vertex = std::mem::replace(&mut self.triangles.as_flattened_mut()[corner], copy);
        repeat(&mut self.positions, vertex);
        repeat(&mut self.normals, vertex);
        repeat(&mut self.tangents, vertex);
        repeat(&mut self.colors, vertex);
        self.uvs.iter_mut().for_each(|uvs| repeat(uvs, vertex));
        copy
    }

    /// Drops the vertices that no triangle uses, so that they do not count in the bounds.
    pub(super) fn drop_unused_vertices(&mut self) {
        fn keep<T: Copy>(values: &mut Vec<T>, used: &[u32]) {
            *values = used.iter().filter_map(|&vertex| values.get(vertex as usize).copied()).collect();
        }
        let used = Self::renumber(self.triangles.as_flattened_mut());
        if used.len() < self.positions.len() {
            keep(&mut self.positions, &used);
            keep(&mut self.normals, &used);
            keep(&mut self.tangents, &used);
            keep(&mut self.colors, &used);
            self.uvs.iter_mut().for_each(|uvs| keep(uvs, &used));
        }
    }

    /// Returns the distinct values of `corners` in order, and replaces each corner by its place among them.
    pub(crate) fn renumber(corners: &mut [u32]) -> Vec<u32> {
        let (Some(&least), Some(&greatest)) = (corners.iter().min(), corners.iter().max()) else { return Vec::new() };
        let span = (greatest - least) as usize;
        if span / 8 > corners.len() {
            let mut used = corners.to_vec();
            used.sort_unstable();
            used.dedup();
            corners.iter_mut().for_each(|corner| *corner = used.partition_point(|vertex| vertex < corner) as u32);
            return used;
        }
        let mut places = vec![0; span + 1];
        corners.iter().for_each(|corner| places[(corner - least) as usize] = 1);
        let used: Vec<u32> = (least..=greatest).filter(|vertex| places[(vertex - least) as usize] == 1).collect();
        used.iter().zip(0..).for_each(|(vertex, place)| places[(vertex - least) as usize] = place);
        corners.iter_mut().for_each(|corner| *corner = places[(*corner - least) as usize]);
        used
    }
}
