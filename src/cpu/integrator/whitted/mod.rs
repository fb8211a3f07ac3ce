//! Whitted ray tracing.

pub mod direct_light;
pub mod environment_light;
pub mod inspect;
pub mod pbr;
pub mod phong;
pub mod shade;
pub mod trace;
pub mod tracer;
pub mod visibility;
pub mod wave;
