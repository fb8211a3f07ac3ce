// The microfacet lobe of a PBR material's base. Each facet is part metal, part an opaque dielectric's gloss, and part
// glass, which is a solid (Walter et al. 2007) or a thin wall.

// Glass whose `eta` is this near 1 does not bend light, however rough it is.
const MATCHED_INDEX = 1e-3f;

struct SpecularLobe {
    ggx: Ggx,
    eye: Slant,
    // The shares of the three parts.
    metallic: f32,
    opaque: f32,
    clear: f32,
    solid: bool,
    eta: f32,
    color: vec3f,
    // The colour of transmitted light, times `clear`.
    transmission: vec3f,
    // The dielectric's reflectance at normal and at grazing incidence.
    f0: vec3f,
    f90: vec3f,
    // The same without colour: what the dielectric's gloss withholds from the diffuse lobe.
    gloss: Schlick,
    thin_film: ThinFilm,
    // The eye's `mirror_gain`, and one over its `glass_albedo`.
    eye_gain: f32,
    glass_gain: f32,
}

// What one facet does with light.
struct Split {
    reflected: vec3f,
    transmitted: vec3f,
    // How often a sampler that takes one of the two should reflect.
    reflect_chance: f32,
    // The share that the facet lets through to the diffuse lobe.
    diffuse_share: f32,
}

// The facet that sends light from one direction to the eye.
struct Facet {
    // The cosine between its normal and the eye.
    cosine: f32,
    // The pdf of the direction, if every visible facet sent light its way.
    pdf: f32,
}

// `eta` is the index on the eye's side over the index beyond. Only solids use it.
fn new_specular_lobe(surface: Surface, to_eye: vec3f, eta: f32, alpha: f32) -> SpecularLobe {
    let params = surface.params;
    let layers = params.layers;
    let normal = surface.shading_normal;
    var lobe: SpecularLobe;
    lobe.solid = is_solid(surface);
    lobe.eta = eta;
    let is_matched = lobe.solid && abs(eta - 1.0) < MATCHED_INDEX;
    lobe.ggx = new_ggx(normal, to_eye, select(alpha, 0.0, is_matched));
    lobe.color = params.color;
    var f0 = vec3(surface.material.reflectivity);
    if has_layers(surface.material) {
        f0 = min(f0 * layers.specular_color, vec3(1.0));
    }
    if HAS_ANISOTROPY && !is_matched && layers.anisotropy > 0.0 {
        lobe.ggx.alpha = max(lobe.ggx.alpha, MIN_ALPHA);
        lobe.ggx.tangent_alpha = mix(lobe.ggx.alpha, 1.0, layers.anisotropy * layers.anisotropy);
        lobe.ggx.tangent = unit(params.tangent - normal * dot(normal, params.tangent));
    }
    if HAS_IRIDESCENCE && layers.iridescence_thickness > 0.0 {
        lobe.thin_film = ThinFilm(layers.iridescence, layers.iridescence_ior, layers.iridescence_thickness);
    }

    lobe.eye = ggx_slant(lobe.ggx, to_eye, lobe.ggx.cos_eye);
    let transparency = select(0.0, params.transparency, HAS_GLASS);
    lobe.metallic = params.metallic;
    lobe.opaque = (1.0 - params.metallic) * (1.0 - transparency);
    lobe.clear = (1.0 - params.metallic) * transparency;
    lobe.transmission = transmission_color(surface);
    lobe.f90 = reflection_tint(surface) * params.specular;
    lobe.f0 = f0 * lobe.f90;
    lobe.gloss = Schlick(max_element(f0) * params.specular, params.specular);
    lobe.eye_gain = mirror_gain(lobe.eye);
    lobe.glass_gain = 1.0;
    if lobe.solid && lobe.ggx.alpha > 0.0 {
        lobe.glass_gain = 1.0 / glass_albedo(lobe.eye, eta);
    }
    return lobe;
}

fn has_film(lobe: SpecularLobe) -> bool {
    return HAS_IRIDESCENCE && lobe.thin_film.weight > 0.0;
}

// What the facet at `cosine` to the eye does, with the light that other facets would pass on to a direction at `slant`.
// With visible normals, these times `slant.g1` are the weights of a sample (Heitz 2018). Unless `is_exact`, solid glass
// takes Schlick's approximation too, which has no total internal reflection.
fn specular_split(lobe: SpecularLobe, cosine: f32, slant: Slant, is_exact: bool) -> Split {
    let rise = schlick(cosine);
    var dielectric = (lobe.f90 - lobe.f0) * rise + lobe.f0;
    var metal = (1.0 - lobe.color) * rise + lobe.color;
    var gloss = schlick_at(lobe.gloss, cosine);
    var glass = dielectric;
    var cos_in_air = cosine;
    var is_trapped = false;
    if HAS_GLASS && lobe.solid && is_exact {
        let exact = fresnel(cosine, lobe.eta);
        glass = vec3(exact.reflectance);
        cos_in_air = select(cosine, exact.cos_refracted, lobe.eta > 1.0);
        is_trapped = exact.reflectance >= 1.0;
    }
    if has_film(lobe) {
        let weight = lobe.thin_film.weight;
        if lobe.metallic > 0.0 {
            metal = mix(metal, film_reflectance(lobe.thin_film, cos_in_air, lobe.color), weight);
        }
        if lobe.metallic < 1.0 {
            let colors = film_reflectance(lobe.thin_film, cos_in_air, lobe.f0);
            dielectric = mix(dielectric, colors, weight);
            glass = select(mix(glass, colors, weight), glass, is_trapped);
            gloss = mix(gloss, max_element(colors), weight);
        }
    }

    // Light that bounces between a metal's facets takes its mean colour once more.
    let gain = lobe.eye_gain * mirror_gain(slant);
    metal *= mix(lobe.color, vec3(1.0), 1.0 / 21.0) * (gain - 1.0) + 1.0;
    var split = Split(metal * lobe.metallic + dielectric * lobe.opaque, vec3(0.0), 1.0, 1.0 - gloss);
    if HAS_GLASS && lobe.clear > 0.0 {
        let clear_gain = select(gain, lobe.glass_gain, lobe.solid);
        let transmitted = lobe.transmission * (1.0 - glass);
        split.reflected += glass * (lobe.clear * clear_gain);
        split.transmitted = transmitted * clear_gain;
        let back = max_element(glass) * lobe.clear + gloss * lobe.opaque + lobe.metallic;
        let through = max_element(transmitted);
        split.reflect_chance = select(1.0, back / (back + through), through > 0.0);
    }
    return split;
}

// `cosine` is the direction's cosine to the normal. A thin wall's transmission is its reflection's mirror image.
fn facet_towards(lobe: SpecularLobe, direction: vec3f, cosine: f32) -> Facet {
    let ggx = lobe.ggx;
    var halfway = unit(direction - ggx.normal * (min(cosine, 0.0) * 2.0) + ggx.to_eye);
    // The change of variable from the facet's normal to the direction, times the facet's cosine to the eye.
    var spread = 0.25;
    if HAS_GLASS && lobe.solid && cosine < 0.0 {
        let sum = ggx.to_eye * lobe.eta + direction;
        halfway = unit(sum) * sign_of(dot(sum, ggx.normal));
        let beyond = max(-dot(halfway, direction), 0.0);
        spread = saturate(dot(halfway, ggx.to_eye)) * beyond / max(length_squared(sum), 1e-12);
    }
    let pdf = ggx_distribution(ggx, halfway) * lobe.eye.g1 * spread / ggx.cos_eye;
    return Facet(saturate(dot(halfway, ggx.to_eye)), pdf);
}

// The direction in which a facet lets the eye's ray through. `reflected` is the one in which it reflects it.
fn specular_transmit(lobe: SpecularLobe, facet: vec3f, cosine: f32, reflected: vec3f) -> vec3f {
    let bend = lobe.eta * cosine - fresnel(cosine, lobe.eta).cos_refracted;
    return select(reflect(reflected, lobe.ggx.normal), unit(facet * bend - lobe.ggx.to_eye * lobe.eta), lobe.solid);
}

// The share of the light at `slant` that the dielectric's gloss withholds from the diffuse lobe.
fn gloss_albedo(lobe: SpecularLobe, slant: Slant) -> f32 {
    let plain = schlick_albedo(lobe.gloss, slant);
    if !has_film(lobe) {
        return plain;
    }
    let colors = film_reflectance(lobe.thin_film, 1.0 - facet_tilt(slant), lobe.f0);
    return mix(plain, max_element(colors) * ggx_albedo(slant), lobe.thin_film.weight);
}

// About what the lobe scatters in all. `gloss` is the eye's `gloss_albedo`.
fn specular_albedo(lobe: SpecularLobe, gloss: f32) -> vec3f {
    let metal = mix(lobe.color, vec3(1.0), max(schlick(lobe.eye.cosine), 0.01));
    let glass = mix(lobe.transmission, vec3(lobe.clear), 0.05);
    let tint = lobe.f90 * finite_recip(lobe.gloss.f90);
    return metal * lobe.metallic + tint * (gloss * lobe.opaque) + glass;
}
