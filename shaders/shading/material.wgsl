// The parameters of the material at a hit, with its textures applied.

const UNMAPPED_NORMAL = vec3f(0.0, 0.0, 1.0);

// The parameters of a PBR material that textures can vary.
struct PbrParams {
    color: vec3f,
    // Alpha, or a ghost's opacity: the share of the surface that exists.
    coverage: f32,
    emission: vec3f,
    metallic: f32,
    roughness: f32,
    transparency: f32,
    occlusion: f32,
    // The factor on the dielectric's Fresnel term.
    specular: f32,
    // The normal map's normal, along the tangent, the bitangent and the smooth normal.
    tangent_space_normal: vec3f,
    // All 0 unless the material has layers.
    layers: PackedLayers,
    // These two are in tangent space, until the surface is complete.
    clearcoat_normal: vec3f,
    // The direction in which anisotropy stretches reflections. It need not be a unit vector.
    tangent: vec3f,
}

fn untextured_params(material: PackedMaterial, color: vec3f) -> PbrParams {
    var layers = PackedLayers();
    if has_layers(material) {
        layers = layers_at(material.layers);
    }
    let tangent = vec3(cos_sin(layers.anisotropy_rotation), 0.0);
    return PbrParams(
        color, opacity_of(material), material.emission, material.metallic, material.roughness, material.transparency,
        1.0, material.specular, UNMAPPED_NORMAL, layers, UNMAPPED_NORMAL, tangent,
    );
}

fn has_layers(material: PackedMaterial) -> bool {
    return HAS_LAYERS && material.layers != 0u;
}

fn opacity_of(material: PackedMaterial) -> f32 {
    return select(1.0, material.opacity, HAS_GHOSTS);
}

// The colour that light takes as it crosses a surface of this `color`.
fn surface_tint(material: PackedMaterial, color: vec3f) -> vec3f {
    return select(color, vec3(1.0), HAS_ABSORPTION && has(material.flags, UNTINTED));
}

fn is_pbr(surface: Surface) -> bool {
    return !HAS_PHONG || (HAS_PBR && has(surface.material.flags, PBR));
}

// Whether the surface bounds a volume that refracts, as opposed to a thin wall or an opaque body.
fn is_solid(surface: Surface) -> bool {
    return HAS_GLASS && surface.params.transparency > 0.0 && !has(surface.material.flags, THIN);
}

// Whether light from behind the surface may reach its front.
fn transmits(surface: Surface) -> bool {
    return (HAS_GLASS && surface.params.transparency > 0.0) || surface.params.layers.diffuse_transmission > 0.0;
}

fn is_catcher(surface: Surface) -> bool {
    return HAS_CATCHER && has(surface.material.flags, CATCHER);
}

// The part that is neither metal nor transparent.
fn opaque_share(params: PbrParams) -> f32 {
    return (1.0 - params.metallic) * (1.0 - params.transparency);
}

// Before any layer takes its share. The colour counts up to `most`.
fn diffuse_albedo(surface: Surface, most: f32) -> vec3f {
    let share = opaque_share(surface.params) * (1.0 - surface.params.layers.diffuse_transmission);
    return min(surface.params.color * surface.material.diffuse, vec3(most)) * share;
}

fn diffuse_transmission_albedo(surface: Surface) -> vec3f {
    let layers = surface.params.layers;
    return layers.diffuse_transmission_color * (layers.diffuse_transmission * opaque_share(surface.params));
}

fn transmission_color(surface: Surface) -> vec3f {
    let params = surface.params;
    return surface_tint(surface.material, params.color) * ((1.0 - params.metallic) * params.transparency);
}

// The colour of the dielectric's and the coat's reflections. It is white, unless it stands for Blinn-Phong's.
fn reflection_tint(surface: Surface) -> vec3f {
    return (min(surface.params.color, vec3(1.0)) - 1.0) * surface.material.tint + 1.0;
}
