//! The CPU back end: the twin of `shaders/`, sixteen rays at a time. Change both together.

mod band;
mod beam;
mod camera;
mod cast;
mod closest;
mod cone;
mod detail;
mod flow;
mod inspect;
mod intersect;
mod level;
mod lights;
mod mesh;
mod mesh_flow;
mod mesh_lie;
mod mesh_search;
mod mesh_surface;
mod nearby;
mod pbr;
mod phong;
mod sampling;
mod shade;
mod shadow;
mod shortlist;
mod simd;
mod sky;
mod slabs;
mod stream;
mod surface;
mod texture;
mod trace;
mod traverse;
mod types;
mod view_list;
mod wave;

pub(crate) use band::{BLOCK_SIDE, render_band};
pub use cast::RayHit;
pub use inspect::{LightShare, Outcome, RayKind, RayTree, Shading, TracedRay};
pub use level::SimdLevel;
pub use types::RayCounts;

/// Builds the wide trees, which is otherwise done on first use.
pub(crate) fn prepare(scene: &crate::PackedScene) {
    types::World::new(scene);
}
