//! Whitted's integrator (Whitted 1980), with the soft shadows and glossy bounces of Cook et al. (1984).
//!
//! `trace` follows the tree of rays. At each hit, `phong` or `pbr` adds `direct_light` and `environment_light`, and
//! spawns a reflected and a transmitted ray. `docs/light-model.md` gives the equations.

mod direct_light;
mod environment_light;
pub mod inspect;
mod pbr;
mod phong;
mod shade;
pub mod trace;
pub mod tracer;
mod visibility;
pub mod wave;
