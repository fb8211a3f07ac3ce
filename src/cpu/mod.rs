//! The CPU kernel: the twin of `shaders/`, sixteen rays at a time. Each WGSL file has a Rust file of the same path;
//! change both together.
//!
//! `accel` answers ray queries, `shading` describes surfaces, lights and BSDFs, and `integrator` builds on the two.
//! `band` is the entry point for pictures, and `cast` for single rays. `denoise` filters a finished picture.
//!
//! A *packet* is sixteen rays, one in each SIMD lane. A *wave* is up to sixteen packets that pass through each stage
//! together.

mod accel;
mod band;
mod camera;
mod cast;
mod counts;
mod denoise;
mod integrator;
mod level;
mod math;
mod sampling;
mod shading;
mod simd;
mod tiles;
mod types;

pub(crate) use band::{BandGuides, render_band};
pub use cast::RayHit;
pub use counts::{RayCounts, RayKind};
pub(crate) use denoise::Denoiser;
pub(crate) use integrator::path::photons::photon_map;
pub use integrator::whitted::inspect::{LightShare, RayTree, TracedRay};
pub use level::SimdLevel;
pub(crate) use tiles::BLOCK_SIDE;

/// Builds the wide BVHs, which is otherwise done on first use.
pub(crate) fn prepare(scene: &crate::pack::PackedScene) {
    types::World::new(scene);
}
