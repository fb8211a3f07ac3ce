//! Meshes with all that goes with them: what a mesh file holds.

use glam::{DAffine3, DVec3};

use super::{Mesh, MeshMaterial, MeshModelBuilder, PointsAndLines};
use crate::data::{Camera, Image, Light};
use crate::math::Aabb;

/// Meshes, points and lines with their materials, images, lights and cameras, in their own axes and units.
///
/// It comes from a file, from one [`Mesh`], or from a [builder](MeshModel::builder). Every index is in range, and
/// every number is finite.
#[derive(Clone, Debug, PartialEq)]
pub struct MeshModel {
    pub(crate) meshes: Vec<Mesh>,
    pub(crate) instances: Vec<MeshInstance>,
    pub(crate) materials: Vec<MeshMaterial>,
    pub(crate) images: Vec<Image>,
    pub(crate) lights: Vec<Light>,
    pub(crate) cameras: Vec<Camera>,
    pub(crate) variants: Vec<String>,
    pub(crate) points_and_lines: PointsAndLines,
    pub(crate) up: DVec3,
    pub(crate) bounds: Aabb,
    pub(crate) warnings: Vec<String>,
}

/// One placement of a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MeshInstance {
    /// An index into the model's meshes.
    pub mesh: u32,
    pub file_from_mesh: DAffine3,
}

impl MeshModel {
    /// Starts a model whose up is +Y.
    pub fn builder() -> MeshModelBuilder {
        MeshModelBuilder::new(DVec3::Y)
    }

    /// The geometry. None is empty, and each has at least one instance.
    pub fn meshes(&self) -> &[Mesh] {
        &self.meshes
    }

    /// Each placement of a mesh, with its transform to the model's axes. Picking gives an index into these.
    ///
    /// A transform is invertible. Where it mirrors, a triangle's front is still the front in the mesh's own space.
    pub fn instances(&self) -> impl ExactSizeIterator<Item = (&Mesh, DAffine3)> {
        self.instances.iter().map(|instance| (&self.meshes[instance.mesh as usize], instance.file_from_mesh))
    }

    /// The materials that meshes use.
    pub fn materials(&self) -> &[MeshMaterial] {
        &self.materials
    }

    /// The images that materials use.
    pub fn images(&self) -> &[Image] {
        &self.images
    }

    /// Its own lights. There may be more than a scene can hold.
    pub fn lights(&self) -> &[Light] {
        &self.lights
    }

    /// Its own cameras, in order. Those on a glTF file's hidden nodes come last.
    pub fn cameras(&self) -> &[Camera] {
        &self.cameras
    }

    /// The names of its file's sets of materials, of which a model's `variant` picks one.
    pub fn variants(&self) -> &[String] {
        &self.variants
    }

    /// The unit vector that is up in its axes.
    pub fn up(&self) -> DVec3 {
        self.up
    }

    /// The box around the vertices that are drawn.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// What its reader left out or approximated, as sentences for the user.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The number of triangles after instancing.
    pub fn triangle_count(&self) -> u64 {
        self.instances.iter().map(|instance| self.meshes[instance.mesh as usize].triangles.len() as u64).sum()
    }

    /// The number of points, which are drawn as spheres.
    pub fn point_count(&self) -> usize {
        self.points_and_lines.points.len()
    }

    /// The number of line segments, which are drawn as rods.
    pub fn line_count(&self) -> usize {
        self.points_and_lines.lines.len()
    }
}
