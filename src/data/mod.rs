//! What a model or a sky is made of, whether a file held it or a program made it.

mod mesh;
pub mod particles;
mod sky_map;

pub use mesh::{
    AlphaMode, Filter, Image, Mesh, MeshInstance, MeshMaterial, MeshModel, Texture, Textures, Volume, Wrap,
};
pub use particles::{Cell, FrameSource, Particles};
pub use sky_map::SkyMap;
