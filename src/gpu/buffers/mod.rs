//! The scene's buffers and textures on the device.

mod atlas;
pub mod geometry;
mod materials;
pub mod meshes;
pub mod resident;
pub mod sky;
