//! Ray queries against the scene. They take plain rays, and know nothing of the integrator that sends them.
//!
//! | query | where |
//! |---|---|
//! | closest hit | `closest_hit` |
//! | occlusion and transmittance, which one any-hit query answers together | `transmittance` |
//!
//! Both run on `traversal`, the BVH traversal, which ends in the tests of `intersect` (analytic shapes) and `triangle`
//! (meshes). `culling` lets coherent rays skip it. Alpha and tint at a hit come from `shading::any_hit`.

pub mod closest_hit;
mod crossings;
pub mod culling;
pub mod intersect;
mod mesh;
pub mod scratch;
mod stream;
pub mod transmittance;
mod traversal;
pub mod triangle;
