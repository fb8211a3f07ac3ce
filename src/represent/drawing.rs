//! What a style draws: spheres, rods and meshes that have swatches in place of colours.

use glam::{Affine3A, Vec3};

use super::ModelShapes;

/// The shapes of one representation, measured from the origin of its `shapes`.
#[derive(Debug, Default)]
pub(crate) struct Drawing {
    pub shapes: ModelShapes,
    pub meshes: Vec<DrawnMesh>,
    /// If there are any, a click on a mesh picks the atom of the nearest.
    pub anchors: Vec<Anchor>,
    /// Whether the first spheres are the shown atoms, one for one.
    pub has_atom_spheres: bool,
    /// The bonds are those of beads, and were guessed from more than their distances.
    pub follows_molecules: bool,
    pub warnings: Vec<String>,
}

/// A point of a mesh that stands for a shown atom, which need not be the nearest one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Anchor {
    pub point: Vec3,
    pub atom: u32,
}

/// Triangles, and the places where they stand.
#[derive(Clone, Debug)]
pub(crate) struct DrawnMesh {
    pub positions: Vec<Vec3>,
    /// A unit vector for each vertex, or none for flat shading.
    pub normals: Vec<Vec3>,
    /// Counter-clockwise as seen from outside.
    pub triangles: Vec<[u32; 3]>,
    /// Each vertex's swatch. With none, each placement has one colour.
    pub swatches: Vec<u32>,
    pub placements: Vec<Placement>,
}

impl Default for DrawnMesh {
    /// No triangles yet, placed once where their own coordinates put them.
    fn default() -> Self {
        Self {
            positions: Vec::new(),
            normals: Vec::new(),
            triangles: Vec::new(),
            swatches: Vec::new(),
            placements: vec![Placement::default()],
        }
    }
}

/// One instance of a [`DrawnMesh`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Placement {
    /// One that cannot be inverted shows nothing.
    pub transform: Affine3A,
    /// Its colour and material, unless the mesh's vertices have swatches.
    pub swatch: u32,
    /// The shown atom that a click on it picks. By default that is the one nearest to the click.
    pub atom: Option<u32>,
}
