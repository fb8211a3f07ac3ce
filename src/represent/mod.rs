//! Representations: data and a model's keys, turned into spheres, rods and meshes.

pub(crate) mod assembly;
pub(crate) mod atoms;
mod cartoon;
mod composite;
pub(crate) mod crystal;
mod drawing;
pub(crate) mod macromolecule;
pub(crate) mod points_and_lines;
mod shapes;
mod solids;
pub(crate) mod styles;
pub(crate) mod surface;

pub use atoms::ColorKey;
pub(crate) use composite::{Component, Composite, SharedShapes, SwatchedMeshes};
pub(crate) use drawing::{Anchor, Drawing, DrawnMesh, Placement};
pub use shapes::{ModelShapes, Rod, Strays, Swatch, particle_material};
