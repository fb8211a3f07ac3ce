//! Moves a software driver's late compile off a shared queue.
//!
//! Mesa's software Vulkan generates a pipeline's machine code at its first dispatch, and the whole queue stands still
//! meanwhile, a window's frames included. It also keeps that code in its disk cache. So a first dispatch on a device of
//! its own leaves the shared one only the code to load.

use super::variant::Variant;
use crate::assets::Assets;
use crate::error::Error;
use crate::gpu::submission::passes::Passes;
use crate::gpu::{Context, Gpu, Wanted};
use crate::pack::PackedScene;
use crate::scene::Scene;

pub fn is_needed(context: &Context) -> bool {
    context.is_shared() && !context.adapter.hardware && context.device.adapter_info().backend == wgpu::Backend::Vulkan
}

/// Dispatches `variant` over a band of no rows, on another device of the same adapter, and waits for it.
pub fn run(context: &Context, variant: Variant) -> Result<(), Error> {
    let mut gpu = Gpu::new(Context::open(Wanted::Chosen(&context.adapter.name))?)?;
    let empty = PackedScene::new(&Scene::default(), &Assets::default())?;
    gpu.upload(&empty)?;
    let kernel = gpu.bind(variant, &empty, &Passes::new(&empty, 0..1))?;
    let submission = gpu.context.submit("warm-up", |encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&kernel.pipeline);
        pass.set_bind_group(0, &kernel.bind_group, &[0]);
        pass.dispatch_workgroups(1, 1, 1);
    })?;
    Ok(gpu.context.wait(&submission)?)
}
