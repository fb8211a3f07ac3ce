//! Ray queries against the scene: closest hit, occlusion and transmittance.

pub mod closest_hit;
pub mod culling;
pub mod intersect;
pub mod mesh;
pub mod stream;
pub mod transmittance;
pub mod traversal;
pub mod triangle;
