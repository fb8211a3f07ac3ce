//! What a model or a sky is made of, whether a file held it or a program made it.

mod camera;
pub(crate) mod check;
pub(crate) mod grid;
mod image;
mod light;
mod material;
pub(crate) mod mesh;
pub(crate) mod particles;
mod sky_map;
mod studio_sky;
mod texture_file;

pub use self::image::Image;
pub use camera::Camera;
pub use grid::Grid;
pub use light::{AreaShape, Falloff, Light, LightKind};
pub use material::{Material, MaterialKind};
pub(crate) use mesh::MeshInstance;
pub use mesh::{
    AlphaMode, Mesh, MeshMaterial, MeshModel, MeshModelBuilder, Texture, TextureFilter, Textures, Volume, Wrap,
};
pub use particles::{BondOrder, Cell, FrameSource, ParticleShape, Particles};
pub use sky_map::SkyMap;
pub use texture_file::TextureFile;
