//! The scene's buffers and textures on the device.

mod atlas;
pub mod geometry;
pub mod lighting;
mod materials;
pub mod meshes;
pub mod resident;
pub mod sky;
