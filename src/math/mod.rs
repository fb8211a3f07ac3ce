//! Bounding boxes, angles, colours and their curves, eigenvectors, and the ordered parallel map.

mod aabb;
mod angle;
mod color;
mod eigen;
pub(crate) mod parallel;

pub use aabb::Aabb;
pub(crate) use aabb::Aabb32;
pub(crate) use angle::{Bearing, rotation, tan_half_angle};
pub use color::Color;
pub(crate) use color::{LINEAR_FROM_SRGB8, linear_from_srgb, luminance};
pub(crate) use eigen::{principal_axes, symmetric_eigenvectors};
