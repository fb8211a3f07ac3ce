//! Triangle meshes, and the models that hold them with their materials, images, lights and cameras.

mod builder;
mod finish;
pub(crate) mod limits;
mod material;
mod model;
mod normals;
mod points_and_lines;
mod tangents;
mod texture;
mod triangle_mesh;

pub use builder::MeshModelBuilder;
pub(crate) use finish::saturate;
pub use material::{AlphaMode, MeshMaterial, Volume};
pub(crate) use model::MeshInstance;
pub use model::MeshModel;
pub(crate) use normals::Face;
pub(crate) use points_and_lines::{PointsAndLines, Vertex};
pub use texture::{Texture, TextureFilter, Textures, Wrap};
pub use triangle_mesh::Mesh;

/// The fewest vertices or triangles that are worth a thread.
pub(crate) const BATCH: usize = 1 << 13;
