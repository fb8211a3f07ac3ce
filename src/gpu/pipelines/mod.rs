//! Compute pipelines: the shader specialised to a scene, and the cache of compiled ones.

pub mod cache;
#[cfg(test)]
mod shader_tests;
mod source;
pub mod variant;
pub mod warm_up;
