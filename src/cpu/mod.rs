//! The CPU back end: the twin of `shaders/`, sixteen rays at a time. Change both together.

mod accel;
mod band;
mod camera;
mod cast;
mod counts;
mod integrator;
mod level;
mod sampling;
mod shading;
mod simd;
mod tiles;
mod types;

pub(crate) use band::render_band;
pub use cast::RayHit;
pub use counts::RayCounts;
pub use integrator::whitted::inspect::{LightShare, Outcome, RayKind, RayTree, Shading, TracedRay};
pub use level::SimdLevel;
pub(crate) use tiles::BLOCK_SIDE;

/// Builds the wide trees, which is otherwise done on first use.
pub(crate) fn prepare(scene: &crate::pack::PackedScene) {
    types::World::new(scene);
}
