//! The CPU back end: the twin of `shaders/`, sixteen rays at a time. Change both together.

mod band;
mod beam;
mod camera;
mod cast;
mod closest;
mod cone;
mod counts;
mod detail;
mod entries;
mod gloss;
mod inspect;
mod intersect;
mod level;
mod lights;
mod mesh;
mod mesh_lie;
mod mesh_search;
mod mesh_stream;
mod mesh_surface;
mod nearby;
mod pbr;
mod phong;
mod ray_cone;
mod sampling;
mod shade;
mod shadow;
mod shortlist;
mod shot;
mod simd;
mod sky;
mod slabs;
mod stream;
mod surface;
mod surroundings;
mod texture;
mod tiles;
mod trace;
mod tracer;
mod traverse;
mod types;
mod view_list;
mod wave;

pub(crate) use band::render_band;
pub use cast::RayHit;
pub use counts::RayCounts;
pub use inspect::{LightShare, Outcome, RayKind, RayTree, Shading, TracedRay};
pub use level::SimdLevel;
pub(crate) use tiles::BLOCK_SIDE;

/// Builds the wide trees, which is otherwise done on first use.
pub(crate) fn prepare(scene: &crate::pack::PackedScene) {
    types::World::new(scene);
}
