//! The CPU back end: the twin of `shaders/`, sixteen rays at a time. Change both together.

mod band;
mod beam;
mod camera;
mod cast;
mod closest;
mod cone;
mod inspect;
mod intersect;
mod level;
mod lights;
mod sampling;
mod shade;
mod shadow;
mod simd;
mod surface;
mod trace;
mod traverse;
mod types;

pub(crate) use band::{TILE_HEIGHT, render_band};
pub use cast::RayHit;
pub use inspect::{LightShare, Outcome, RayKind, RayTree, Shading, TracedRay};
pub use level::SimdLevel;
pub use types::RayCounts;
