//! The shader's source, specialised to what a scene holds.

use super::source;
use crate::error::GpuError;
use crate::gpu::Context;
use crate::gpu::bindings::layout::MOST_OCCLUDERS;
use crate::gpu::device::tuning::Tuning;
use crate::gpu::submission::passes::{ao_rays, has_soft_lights};
use crate::pack::PackedScene;
use crate::pack::layout::{PackedLayers, PackedLight, PackedMaterial};
use crate::pack::lighting::layout::Emitter;

const LABEL: &str = "ray tracing";

/// The kinds of primitive in a scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PrimitiveKinds {
    pub spheres: bool,
    /// Boxes or cylinders.
    pub solids: bool,
    pub triangles: bool,
    pub planes: bool,
    pub meshes: bool,
    pub textures: bool,
    /// 0 with no BVH.
    pub bvh_depth: u32,
}

/// The kinds of material in a scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MaterialKinds {
    pub phong: bool,
    /// Phong materials with a reflectivity.
    pub mirrors: bool,
    pub pbr: bool,
    pub catcher: bool,
    /// Materials with an alpha mask or alpha blending.
    pub cutouts: bool,
    /// Whether a shadow ray may get through a mesh.
    pub see_through_meshes: bool,
    pub ghosts: bool,
    /// Glass that absorbs with depth.
    pub absorption: bool,
    pub dispersion: bool,
    /// Whether what happens at a surface may depend on those that the ray crossed before.
    pub history: bool,
    /// PBR materials that are more than Lambert's.
    pub gloss: bool,
    pub layers: LayerKinds,
    /// Images of the scene's own materials.
    pub shape_textures: bool,
}

/// The kinds of layer on a scene's PBR materials.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LayerKinds {
    pub any: bool,
    pub clearcoat: bool,
    pub sheen: bool,
    pub anisotropy: bool,
    pub iridescence: bool,
    pub diffuse_transmission: bool,
}

impl LayerKinds {
    fn of(layers: &[PackedLayers]) -> Self {
        let any = |weight: fn(&PackedLayers) -> f32| layers.iter().any(|own| weight(own) > 0.0);
        Self {
            any: layers.len() > 1,
            clearcoat: any(|own| own.clearcoat),
            sheen: any(|own| own.sheen.max_element()),
            anisotropy: any(|own| own.anisotropy),
            iridescence: any(|own| own.iridescence),
            diffuse_transmission: any(|own| own.diffuse_transmission),
        }
    }
}

impl MaterialKinds {
    fn of(scene: &PackedScene) -> Self {
        let material_table = &scene.material_table;
        let instances = &scene.geometry.instances.group.infos;
        let any = |flags| material_table.has(flags);
        let is_see_through = |appearance: u32| {
            material_table.materials[material_table.appearances[appearance as usize].material as usize]
                .has(PackedMaterial::SEE_THROUGH | PackedMaterial::MASK)
        };
        let has_gloss = |own: &PackedMaterial| {
            own.has(PackedMaterial::PBR) && (own.specular + own.metallic + own.transparency > 0.0 || own.layers != 0)
        };
        Self {
            phong: !material_table.has_pbr
                || material_table.materials.iter().any(|material| !material.has(PackedMaterial::PBR)),
            mirrors: material_table.materials.iter().any(PackedMaterial::is_phong_mirror),
            pbr: material_table.has_pbr,
            catcher: scene.catches_shadows(),
            cutouts: any(PackedMaterial::MASK | PackedMaterial::BLEND),
            see_through_meshes: any(PackedMaterial::SEE_THROUGH | PackedMaterial::MASK)
                && instances.iter().any(|info| is_see_through(info.appearance)),
            ghosts: any(PackedMaterial::GHOST),
            absorption: any(PackedMaterial::ABSORBS),
            dispersion: any(PackedMaterial::DISPERSES),
            history: material_table.needs_history(),
            shape_textures: any(PackedMaterial::TEXTURED),
            gloss: material_table.materials.iter().any(has_gloss),
            layers: LayerKinds::of(&material_table.layers),
        }
    }
}

/// The kinds of light that a path tracer samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LightKinds {
    pub emitters: bool,
    /// Emitters that are surfaces.
    pub glow: bool,
    /// Lights that a path can hit.
    pub sized_lights: bool,
    pub suns: bool,
    pub photons: bool,
}

impl LightKinds {
    fn of(scene: &PackedScene) -> Option<Self> {
        let emitters = &scene.lighting.as_ref()?.emitters.list;
        let lights = || scene.packed_lights.iter();
        Some(Self {
            emitters: !emitters.is_empty(),
            glow: emitters.iter().any(|emitter| !emitter.has(Emitter::OF_LIGHT)),
            sized_lights: lights().any(|light| !light.is_directional() && light.radius > 0.0),
            suns: lights().any(PackedLight::is_directional),
            photons: scene.has_photons(),
        })
    }
}

/// All that a pipeline is specialised to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    pub contents: PrimitiveKinds,
    pub materials: MaterialKinds,
    /// Lights other than ambient ones.
    pub lights: bool,
    pub soft_lights: bool,
    pub area_lights: bool,
    /// Ambient occlusion or sky light.
    pub ao: bool,
    pub sky_map: bool,
    /// A near or a far clipping plane.
    pub clipping: bool,
    /// Whether the picture is denoised.
    pub guides: bool,
    /// `None` for Whitted's integrator.
    pub paths: Option<LightKinds>,
    /// The size of the stack of pending refracted rays; 0 with no glass.
    pub most_branches: u32,
}

impl Variant {
    /// Stack sizes are rounded up, so that small edits keep their pipeline.
    pub fn new(scene: &PackedScene, contents: PrimitiveKinds) -> Self {
        let materials = MaterialKinds::of(scene);
        // A ray waits at each reflection on a path. Another may wait at a free crossing, and one for its other colours.
        let reflections = scene.uniforms.max_depth.saturating_sub(1).next_power_of_two().max(4);
        let waiting = reflections + u32::from(materials.history) + u32::from(materials.dispersion);
        Self {
            contents: PrimitiveKinds { bvh_depth: contents.bvh_depth.next_multiple_of(4), ..contents },
            materials,
            lights: !scene.packed_lights.is_empty(),
            soft_lights: has_soft_lights(scene),
            area_lights: scene.packed_lights.iter().any(|light| light.flags & PackedLight::AREA != 0),
            ao: ao_rays(scene) > 0,
            sky_map: scene.sky.is_some(),
            clipping: scene.view().near() > 0.0 || scene.view().far().is_some(),
            guides: scene.denoises,
            paths: LightKinds::of(scene),
            most_branches: if scene.material_table.has_glass { waiting } else { 0 },
        }
    }

    pub fn source(&self, tuning: &Tuning) -> String {
        let Self { contents, materials, most_branches, .. } = self;
        let of_paths = self.paths.unwrap_or_default();
        let features = [
            ("EMITTERS", of_paths.emitters),
            ("GLOW", of_paths.glow),
            ("SIZED_LIGHTS", of_paths.sized_lights),
            ("SUNS", of_paths.suns),
            ("PHOTONS", of_paths.photons),
            ("SPHERES", contents.spheres),
            ("SOLIDS", contents.solids),
            ("TRIANGLES", contents.triangles),
            ("PLANES", contents.planes),
            ("MESHES", contents.meshes),
            ("TEXTURES", contents.textures),
            ("PHONG", materials.phong),
            ("MIRRORS", materials.mirrors),
            ("PBR", materials.pbr),
            ("SHAPE_TEXTURES", materials.shape_textures),
            ("GLOSS", materials.gloss),
            ("LAYERS", materials.layers.any),
            ("CLEARCOAT", materials.layers.clearcoat),
            ("SHEEN", materials.layers.sheen),
            ("ANISOTROPY", materials.layers.anisotropy),
            ("IRIDESCENCE", materials.layers.iridescence),
            ("DIFFUSE_TRANSMISSION", materials.layers.diffuse_transmission),
            ("CATCHER", materials.catcher),
            ("CUTOUTS", materials.cutouts),
            ("SEE_THROUGH_MESHES", materials.see_through_meshes),
            ("GHOSTS", materials.ghosts),
            ("ABSORPTION", materials.absorption),
            ("DISPERSION", materials.dispersion),
            ("HISTORY", materials.history),
            ("GLASS", *most_branches > 0),
            ("LIGHTS", self.lights),
            ("SOFT_LIGHTS", self.soft_lights),
            ("AREA_LIGHTS", self.area_lights),
            ("AO", self.ao),
            ("SKY_MAP", self.sky_map),
            ("CLIPPING", self.clipping),
            ("GUIDES", self.guides),
        ];
        let features = features.map(|(name, present)| format!("const HAS_{name} = {present};\n")).concat();

        // The other integrator is then never called, and the driver is not given it.
        let integrator = if self.paths.is_some() { "trace_path(ray, rng, first_slot)" } else { "trace(ray, rng)" };
        let lists_occluders = self.soft_lights && self.paths.is_none();
        let words = (2 * contents.bvh_depth + if lists_occluders { MOST_OCCLUDERS } else { 0 }).max(1);
        let fits = words * tuning.tile_pixels() * size_of::<u32>() as u32 <= tuning.shared_bytes;
        let (space, lanes) = if fits { ("workgroup", tuning.tile_pixels()) } else { ("private", 1) };
        source::join(&format!(
            "{features}
            fn integrate(ray: Ray, rng: Sampler, first_slot: u32) -> Radiance {{ return {integrator}; }}
            const IS_SOFTWARE = {};
            const TILE_HEIGHT = {}u;
            const TREE_DEPTH = {}u;
            const MOST_BRANCHES = {most_branches}u;
            const SCRATCH_LANES = {lanes}u;
            var<{space}> scratch: array<u32, {words}u * SCRATCH_LANES>;",
            tuning.software, tuning.tile_height, contents.bvh_depth
        ))
    }

    pub fn compile(
        &self,
        context: &Context,
        layout: &wgpu::PipelineLayout,
        tuning: &Tuning,
        cache: Option<&wgpu::PipelineCache>,
    ) -> Result<wgpu::ComputePipeline, GpuError> {
        let module = compile_module(context, &self.source(tuning), tuning)?;
        let descriptor = wgpu::ComputePipelineDescriptor {
            label: Some(LABEL),
            layout: Some(layout),
            module: &module,
            entry_point: None,
            // No word of `scratch` is read before it is written.
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache,
        };
        context.checked(|device| device.create_compute_pipeline(&descriptor))
    }
}

/// Parses and validates the joined source. An error names the file and line.
pub(super) fn compile_module(context: &Context, joined: &str, tuning: &Tuning) -> Result<wgpu::ShaderModule, GpuError> {
    let descriptor =
        wgpu::ShaderModuleDescriptor { label: Some(LABEL), source: wgpu::ShaderSource::Wgsl(joined.into()) };
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: tuning.bounded_loops, ..Default::default() };
    // SAFETY: all bounds checks stay, and every loop ends whatever the floats hold. Each counts up to an integer,
    // traverses a BVH whose links lead only to earlier nodes, or follows rays whose depth rises to a limit.
    // Free crossings raise that limit by a bounded count, and a ray is repeated only with fewer of its three colours.
    #[expect(unsafe_code, reason = "wgpu would add a 64-bit counter to every loop, the innermost too")]
    let module = context.checked(|device| unsafe { device.create_shader_module_trusted(descriptor, checks) });
    module.map_err(|error| match error {
        GpuError::Refused(diagnostic) => GpuError::Refused(source::locate(&diagnostic)),
        other => other,
    })
}
