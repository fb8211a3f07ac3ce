//! The shader's source, specialised to what a scene holds.

use super::passes::{ao_rays, has_soft_lights};
use crate::pack::PackedScene;

const KERNEL: &str = concat!(
    include_str!("../../shaders/types.wgsl"),
    include_str!("../../shaders/math.wgsl"),
    include_str!("../../shaders/sampling.wgsl"),
    include_str!("../../shaders/camera.wgsl"),
    include_str!("../../shaders/intersect.wgsl"),
    include_str!("../../shaders/traverse.wgsl"),
    include_str!("../../shaders/closest.wgsl"),
    include_str!("../../shaders/surface.wgsl"),
    include_str!("../../shaders/lights.wgsl"),
    include_str!("../../shaders/cone.wgsl"),
    include_str!("../../shaders/shadow.wgsl"),
    include_str!("../../shaders/shade.wgsl"),
    include_str!("../../shaders/trace.wgsl"),
    include_str!("../../shaders/band.wgsl"),
);

/// The kinds of primitive in a scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Contents {
    pub spheres: bool,
    /// Boxes or cylinders.
    pub solids: bool,
    pub triangles: bool,
    pub planes: bool,
    /// 0 with no tree.
    pub tree_depth: u32,
}

/// All that a pipeline is specialised to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    pub contents: Contents,
    pub soft_lights: bool,
    /// Ambient occlusion or sky light.
    pub ao: bool,
    /// Room for refracted rays that wait; 0 with no glass.
    pub most_branches: u32,
}

impl Variant {
    /// Stack sizes are rounded up, so that small edits keep their pipeline.
    pub fn new(scene: &PackedScene, contents: Contents) -> Self {
        let waiting = scene.frame.max_depth.saturating_sub(1).next_power_of_two().max(4);
        Self {
            contents: Contents { tree_depth: contents.tree_depth.next_multiple_of(8), ..contents },
            soft_lights: has_soft_lights(scene),
            ao: ao_rays(scene) > 0,
            most_branches: if scene.palette.has_glass { waiting } else { 0 },
        }
    }

    pub fn source(&self) -> String {
        let Self {
            contents: Contents { spheres, solids, triangles, planes, tree_depth },
            soft_lights,
            ao,
            most_branches,
        } = self;
        format!(
            "{KERNEL}
            const HAS_SPHERES = {spheres};
            const HAS_SOLIDS = {solids};
            const HAS_TRIANGLES = {triangles};
            const HAS_PLANES = {planes};
            const HAS_SOFT_LIGHTS = {soft_lights};
            const HAS_AO = {ao};
            const HAS_GLASS = {most_branches} > 0;
            const TREE_DEPTH = {tree_depth}u;
            const MOST_BRANCHES = {most_branches}u;"
        )
    }

    pub fn compile(&self, device: &wgpu::Device, layout: &wgpu::PipelineLayout) -> wgpu::ComputePipeline {
        let label = Some("ray tracing");
        let source = wgpu::ShaderSource::Wgsl(self.source().into());
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(layout),
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions::default(),
            cache: None,
        })
    }
}
