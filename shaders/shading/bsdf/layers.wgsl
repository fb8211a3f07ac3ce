// The layers over a PBR material's base: sheen, and a clear coat over that. Each withholds its own albedo from what
// lies below.

// Smoother sheen would be a rim too thin to sample.
const LEAST_SHEEN_ROUGHNESS = 0.09f;

struct Coat {
    ggx: Ggx,
    fresnel: Schlick,
    tint: vec3f,
}

// Fibres that stand on the surface: the distribution of Conty and Kulla (2017), with Smith's masking.
struct Sheen {
    color: vec3f,
    roughness: f32,
}

// The shares of the light from one direction that get through the coat, and through the sheen as well.
struct Passed {
    coat: f32,
    both: f32,
}

struct Layers {
    coat: Coat,
    sheen: Sheen,
    eye: Passed,
    // What the eye sees of the sheen, under an even sky.
    sheen_albedo: vec3f,
}

// The coat has `coat_alpha`.
fn new_layers(surface: Surface, to_eye: vec3f, cos_eye: f32, coat_alpha: f32) -> Layers {
    let params = surface.params.layers;
    var layers: Layers;
    if HAS_CLEARCOAT {
        let term = Schlick(params.clearcoat * params.clearcoat_f0, params.clearcoat);
        let ggx = new_ggx(surface.params.clearcoat_normal, to_eye, coat_alpha);
        layers.coat = Coat(ggx, term, reflection_tint(surface));
    }
    if HAS_SHEEN {
        layers.sheen = Sheen(params.sheen, max(params.sheen_roughness, LEAST_SHEEN_ROUGHNESS));
        layers.sheen_albedo = params.sheen * sheen_albedo(cos_eye, layers.sheen.roughness);
    }
    layers.eye = layers_passed_along(layers, cos_eye, to_eye);
    layers.sheen_albedo *= layers.eye.coat;
    return layers;
}

fn has_coat(layers: Layers) -> bool {
    return HAS_CLEARCOAT && layers.coat.fresnel.f90 > 0.0;
}

fn has_sheen(layers: Layers) -> bool {
    return HAS_SHEEN && max_element(layers.sheen.color) > 0.0;
}

// For light at these cosines to the base's normal and to the coat's.
fn layers_passed(layers: Layers, cosine: f32, coat_cosine: f32) -> Passed {
    var coat = 1.0;
    if has_coat(layers) {
        coat -= schlick_albedo(layers.coat.fresnel, isotropic_slant(coat_cosine, layers.coat.ggx.alpha));
    }
    if !has_sheen(layers) {
        return Passed(coat, coat);
    }
    return Passed(coat, coat * (1.0 - max_element(layers.sheen.color) * sheen_albedo(cosine, layers.sheen.roughness)));
}

fn layers_passed_along(layers: Layers, cosine: f32, direction: vec3f) -> Passed {
    return layers_passed(layers, cosine, min(abs(dot(layers.coat.ggx.normal, direction)), 1.0));
}

// The factor on the base's specular lobe. The lesser of the two shares is reciprocal, and exact for a mirror.
// Transmitted light meets the layers only once.
fn specular_share(layers: Layers, light: Passed, behind: bool) -> f32 {
    return select(min(layers.eye.both, light.both), layers.eye.both, behind);
}

// The coat's `f · cos θ` for a direction above it, and in `a` that direction's pdf when visible normals are sampled.
fn coat_eval(coat: Coat, direction: vec3f) -> vec4f {
    let ggx = coat.ggx;
    let halfway = unit(direction + ggx.to_eye);
    let cosine = dot(ggx.normal, direction);
    let above = ggx_distribution(ggx, halfway) * isotropic_slant(ggx.cos_eye, ggx.alpha).g1 / (ggx.cos_eye * 4.0);
    let pdf = select(0.0, above, cosine > 0.0);
    return vec4(coat_weight(coat, saturate(dot(halfway, ggx.to_eye)), cosine) * pdf, pdf);
}

// `f · cos θ / pdf`, from the cosines between the facet and the eye, and between the direction and the normal.
fn coat_weight(coat: Coat, cos_facet: f32, cosine: f32) -> vec3f {
    return coat.tint * (schlick_at(coat.fresnel, cos_facet) * isotropic_slant(max(cosine, 0.0), coat.ggx.alpha).g1);
}

// The sheen's `f · cos θ`, under the coat. `cosine` is the direction's cosine to the base's normal.
fn sheen_eval(layers: Layers, base: Ggx, direction: vec3f, cosine: f32, light: Passed) -> vec3f {
    if !has_sheen(layers) || cosine <= 0.0 {
        return vec3(0.0);
    }
    let roughness = layers.sheen.roughness;
    let cos_half = dot(unit(direction + base.to_eye), base.normal);
    let exponent = 1.0 / (roughness * roughness);
    let distribution = (exponent + 2.0) * pow(max(1.0 - cos_half * cos_half, 1e-20), exponent * 0.5) * (0.5 / PI);
    // About the fibres' projected area, from the eye and from the light.
    let cosines = vec2(base.cos_eye, cosine);
    let areas = (0.4 / roughness + 0.25) * (1.0 - cosines * cosines) + cosines;
    let masking = max(areas.x * cosine + (areas.y - cosine) * base.cos_eye, 1e-8);
    return layers.sheen.color * (distribution * cosine * 0.25 / masking * min(layers.eye.coat, light.coat));
}

// The share of a shadow ray at this cosine that a material's layers let through. Their textures do not count.
fn layers_transmittance(material: PackedMaterial, cosine: f32) -> f32 {
    if !has_layers(material) {
        return 1.0;
    }
    let own = layers_at(material.layers);
    var layers: Layers;
    layers.coat.ggx.alpha = own.clearcoat_roughness * own.clearcoat_roughness;
    layers.coat.fresnel = Schlick(own.clearcoat * own.clearcoat_f0, own.clearcoat);
    layers.sheen = Sheen(own.sheen, max(own.sheen_roughness, LEAST_SHEEN_ROUGHNESS));
    return layers_passed(layers, cosine, cosine).both;
}
