//! Checks of the shader that need no GPU.

use std::mem::offset_of;

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Expression, Literal, Module, TypeInner};

use super::source::locate;
use super::variant::{LayerKinds, LightKinds, MaterialKinds, PrimitiveKinds, Variant};
use crate::gpu::bindings::layout::{
    self, Batch, EmitterLayout, FILM_HEADER, GpuAppearance, Instance, SkyTables, TILE_WIDTH, WorldLayout,
};
use crate::gpu::bindings::{BINDINGS, BindingKind};
use crate::gpu::device::tuning::Tuning;
use crate::gpu::submission::passes::PATH_SLOTS;
use crate::pack::bvh::Bvh4Node;
use crate::pack::layout::{
    FAR, PackedLayers, PackedLight, PackedMaterial, PackedShape, PrimitiveInfo, SHARP_ALPHA, Sphere, Uniforms,
};
use crate::pack::lighting::layout::{Emitter, LightChoice, LightNode, PathSettings, PhotonGrid};
use crate::pack::lighting::photon_map;
use crate::scene::limits;

const EVERYTHING: Variant = Variant {
    contents: PrimitiveKinds {
        spheres: true,
        solids: true,
        triangles: true,
        planes: true,
        meshes: true,
        textures: true,
        bvh_depth: 64,
    },
    materials: MaterialKinds {
        phong: true,
        mirrors: true,
        pbr: true,
        gloss: true,
        shape_textures: true,
        layers: LayerKinds {
            any: true,
            clearcoat: true,
            sheen: true,
            anisotropy: true,
            iridescence: true,
            diffuse_transmission: true,
        },
        catcher: true,
        cutouts: true,
        see_through_meshes: true,
        ghosts: true,
        absorption: true,
        dispersion: true,
        history: true,
    },
    lights: true,
    sky_map: true,
    clipping: true,
    guides: true,
    paths: None,
    soft_lights: true,
    area_lights: true,
    ao: true,
    most_branches: 64,
};
const EVERY_PATH: Variant = Variant {
    paths: Some(LightKinds { emitters: true, glow: true, sized_lights: true, suns: true, photons: true }),
    ..EVERYTHING
};

/// Runs naga's parser and validator on a joined source. An error names the file and line.
pub(super) fn validate(joined: &str) -> Result<(Module, ModuleInfo), String> {
    let module = naga::front::wgsl::parse_str(joined).map_err(|error| locate(&error.emit_to_string(joined)))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    Ok((module, info.map_err(|error| locate(&error.emit_to_string(joined)))?))
}

fn validated(variant: Variant) -> (Module, ModuleInfo) {
    validate(&variant.source(&Tuning::default())).unwrap_or_else(|message| panic!("{message}"))
}

/// The names and offsets of a struct's fields, and its size.
fn layout<'a>(module: &'a Module, name: &str) -> (Vec<(&'a str, usize)>, usize) {
    let (_, found) = module.types.iter().find(|(_, found)| found.name.as_deref() == Some(name)).expect(name);
    let TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is no struct") };
    (members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect(), *span as usize)
}

#[test]
fn shared_structs_have_the_same_layout() {
    let (module, _) = validated(EVERYTHING);
    macro_rules! compare {
        ($($name:ident { $($field:ident)* })*) => {$(
            let fields = vec![$((stringify!($field), offset_of!($name, $field))),*];
            assert_eq!(layout(&module, stringify!($name)), (fields, size_of::<$name>()));
        )*};
    }
    compare! {
        Uniforms {
            eye width forward height right pixel_size down orthographic sky_up aperture sky_level focus_distance
            sky_rise sky_light ambient_light ao_distance jitter sample_size max_depth min_weight shadow_samples
            shadow_floor ao_samples light_count seed hide_sky near far sky_front sky_intensity
        }
        PackedLight {
            position flags color radius attenuation inverse_range axis cos_outer half_width cone_scale half_height index
        }
        PackedMaterial {
            emission ambient diffuse specular shininess reflectivity tint transparency ior flags absorption alpha
            metallic roughness alpha_cutoff opacity priority dispersion layers texture texture_repeats padding
        }
        PackedLayers {
            sheen sheen_roughness specular_color clearcoat diffuse_transmission_color diffuse_transmission
            clearcoat_roughness clearcoat_f0 anisotropy anisotropy_rotation iridescence iridescence_ior
            iridescence_thickness least_iridescence_thickness
        }
        GpuAppearance { color group material }
        Sphere { center radius }
        PrimitiveInfo { appearance id }
        PackedShape { a kind b magnitude c size_x d size_y }
        Bvh4Node { corner step_x low step_y high step_z links }
        WorldLayout { root first_loose end_loose first_sphere first_instance first_instance_row first_texture_row }
        Instance { mesh_from_packed root magnitude textures padding packed_from_mesh normals tangents uvs colors }
        SkyTables { size irradiance_size cells slot_count padding }
        PathSettings { clamp min_alpha sky_probability has_distant_lights }
        LightChoice { probability emitter sends_photons padding }
        EmitterLayout { first_row first_slot_row slot_mask padding }
        Emitter { origin kind a radius b area normal source key instance triangle padding }
        PhotonGrid { low radius high first_bucket bucket_mask padding }
        Batch {
            top rows first_tile tile_stride sample continues divisor proof_turns first_ray end_ray ao_rays light_rays
            first_light end_light catcher_slots path_slots measures_catchers receipt guided_end
        }
    }
    let film = [("cut_off", 0), ("receipts", 4), ("catcher_slots_wanted", 8), ("pixels", FILM_HEADER)];
    assert_eq!(layout(&module, "Film").0, film);
}

#[test]
fn shared_constants_have_the_same_value() {
    let (module, _) = validated(EVERYTHING);
    let value = |name: &str| {
        let (_, constant) = module.constants.iter().find(|(_, found)| found.name.as_deref() == Some(name)).expect(name);
        module.global_expressions[constant.init].clone()
    };
    assert_eq!(value("FAR"), Expression::Literal(Literal::F32(FAR)));
    assert_eq!(value("SHARP_ALPHA"), Expression::Literal(Literal::F32(SHARP_ALPHA)));
    for (name, expected) in [
        ("MOST_LIGHTS", limits::LIGHTS as u32),
        ("TILE_WIDTH", TILE_WIDTH),
        ("DIRECTIONAL", PackedLight::DIRECTIONAL),
        ("FADES", PackedLight::FADES),
        ("SPOT", PackedLight::SPOT),
        ("AREA", PackedLight::AREA),
        ("DISK", PackedLight::DISK),
        ("PBR", PackedMaterial::PBR),
        ("CATCHER", PackedMaterial::CATCHER),
        ("OWN", PackedMaterial::OWN),
        ("ONE_SIDED", PackedMaterial::ONE_SIDED),
        ("THIN", PackedMaterial::THIN),
        ("UNLIT", PackedMaterial::UNLIT),
        ("MASK", PackedMaterial::MASK),
        ("BLEND", PackedMaterial::BLEND),
        ("SEE_THROUGH", PackedMaterial::SEE_THROUGH),
        ("GHOST", PackedMaterial::GHOST),
        ("UNBENDING", PackedMaterial::UNBENDING),
        ("MEDIUM", PackedMaterial::MEDIUM),
        ("ABSORBS", PackedMaterial::ABSORBS),
        ("DISPERSES", PackedMaterial::DISPERSES),
        ("UNTINTED", PackedMaterial::UNTINTED),
        ("CASTS_CAUSTICS", PackedMaterial::CASTS_CAUSTICS),
        ("TEXTURED", PackedMaterial::TEXTURED),
        ("LAYERS_IN_ROW", layout::LAYERS_IN_ROW),
        ("SLOTS_IN_ROW", layout::SLOTS_IN_ROW),
        ("INFOS_IN_ROW", layout::INFOS_IN_ROW),
        ("INSTANCE_ROWS", (size_of::<Instance>() / size_of::<glam::UVec4>()) as u32),
        ("REPEAT", layout::REPEAT),
        ("MIRROR", layout::MIRROR),
        ("NEAREST", layout::NEAREST),
        ("SRGB", layout::SRGB),
        ("WEIGHTED_BY_ALPHA", layout::WEIGHTED_BY_ALPHA),
        ("LAST_LEVEL_SHIFT", layout::LAST_LEVEL_SHIFT),
        ("SECOND_UV_SET", layout::SECOND_UV_SET),
        ("ABSENT", Instance::ABSENT),
        ("BOX", PackedShape::BOX),
        ("CYLINDER", PackedShape::CYLINDER),
        ("TRIANGLE", PackedShape::TRIANGLE),
        ("PLANE", PackedShape::PLANE),
        ("GRID", PackedShape::GRID),
        ("LEAF", Bvh4Node::LEAF),
        ("COUNT_SHIFT", Bvh4Node::COUNT_SHIFT),
        ("INSTANCE", Bvh4Node::INSTANCE),
        ("QUEUE_BITS", Bvh4Node::QUEUE_BITS),
        ("MOST_OCCLUDERS", layout::MOST_OCCLUDERS),
        ("NO_LINK", Bvh4Node::NO_LINK),
        ("EMITTER_SPHERE", Emitter::SPHERE),
        ("EMITTER_TUBE", Emitter::TUBE),
        ("EMITTER_TRIANGLE", Emitter::TRIANGLE),
        ("EMITTER_ELLIPSE", Emitter::ELLIPSE),
        ("EMITTER_SHAPE_BITS", Emitter::SHAPE_BITS),
        ("OF_LIGHT", Emitter::OF_LIGHT),
        ("TWO_SIDED", Emitter::TWO_SIDED),
        ("SENDS_PHOTONS", Emitter::SENDS_PHOTONS),
        ("VARIES", Emitter::VARIES),
        ("EMITTER_ROWS", size_of::<Emitter>() as u32 / 16),
        ("LIGHT_NODE_ROWS", size_of::<LightNode>() as u32 / 16),
        ("BOTH_WAYS", LightNode::BOTH_WAYS),
        ("FRONT_ONLY", LightNode::FRONT_ONLY),
        ("PHOTON_GRIDS", photon_map::GRIDS as u32),
        ("INDIRECT_GRID", photon_map::INDIRECT_GRID as u32),
        ("PATH_SLOTS", PATH_SLOTS),
    ] {
        assert_eq!(value(name), Expression::Literal(Literal::U32(expected)), "{name}");
    }
}

#[test]
fn the_shader_declares_the_bindings_of_the_layout() {
    let (module, _) = validated(EVERYTHING);
    let variables = module.global_variables.iter().map(|(_, variable)| variable);
    let mut declared: Vec<_> = variables
        .filter_map(|variable| Some((variable.binding.as_ref()?.binding, variable.name.as_deref()?)))
        .collect();
    declared.sort();
    assert_eq!(declared, Vec::from_iter((0..).zip(BINDINGS.map(|(name, _)| name))));
}

#[test]
fn the_storage_bindings_are_no_more_than_webgpu_guarantees() {
    let (module, _) = validated(EVERYTHING);
    let variables = module.global_variables.iter();
    let in_shader = variables.filter(|(_, variable)| matches!(variable.space, AddressSpace::Storage { .. })).count();
    let in_layout = BINDINGS.iter().filter(|(_, kind)| matches!(kind, BindingKind::Storage { .. })).count();
    assert_eq!(in_shader, in_layout);
    assert!(in_layout <= wgpu::Limits::default().max_storage_buffers_per_shader_stage as usize);
}

#[test]
fn the_shader_translates_for_vulkan_metal_and_directx() {
    for variant in [Variant::default(), EVERYTHING, EVERY_PATH] {
        let (module, info) = validated(variant);
        assert!(!spv::write_vec(&module, &info, &spv::Options::default(), None).unwrap().is_empty());

        let options = msl::Options { lang_version: (2, 1), ..Default::default() };
        let (_, translated) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        assert!(matches!(translated.entry_point_names[..], [Ok(_)]));

        let mut text = String::new();
        let options = hlsl::Options::default();
        let pipeline = Default::default();
        let translated = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap();
        assert!(matches!(translated.entry_point_names[..], [Ok(_)]));
    }
}
