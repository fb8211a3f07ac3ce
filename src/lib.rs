//! Raylume is a ray tracer with a GPU and a SIMD CPU back end.

#[doc(hidden)]
pub mod cli;
mod cpu;
mod error;
mod gpu;
pub mod import;
pub mod output;
mod overlay;
pub mod pack;
pub mod probe;
pub mod render;
pub mod scene;
#[cfg(feature = "viewer")]
pub mod viewer;

pub use error::Error;
pub use glam;
pub use import::Assets;
pub use output::Film;
pub use pack::PackedScene;
pub use render::{Renderer, RendererOptions};
pub use scene::{Camera, Color, Light, Material, Scene, Shape};
pub use wgpu;
