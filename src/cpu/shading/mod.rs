//! Surfaces, lights and BSDFs.

pub mod bsdf;
pub mod lights;
pub mod mesh_point;
pub mod ray_cone;
pub mod shading_frame;
pub mod sky;
pub mod surface;
pub mod texture;
