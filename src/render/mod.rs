//! Rendering: a [`Renderer`] holds the back ends, and a [`Session`] drives one of them without blocking.

mod annotations;
mod aov;
mod cpu_backend;
mod gpu_loader;
mod outline;
mod photon_passes;
mod pick;
mod progressive;
mod renderer;
mod session;

pub(crate) use aov::AovCoding;
pub use renderer::{Backend, BackendChoice, RenderStats, Renderer, RendererOptions};
pub use session::{Output, Session, SessionOptions, Status};

pub use crate::cpu::{LightShare, RayCounts, RayHit, RayKind, RayTree, SimdLevel, TracedRay};
#[doc(no_inline)]
pub use crate::error::GpuError;
pub use crate::film::{Aov, AovBuffers};
pub use crate::gpu::Adapter;
