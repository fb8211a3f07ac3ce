// A PBR material as one BSDF with one sample, for tracing paths. It conserves energy, and its reflection is reciprocal.
//
// Its lobes fall into two groups. The *sharp* ones are deltas and microfacet lobes narrower than `SHARP_ALPHA`, whose
// caustics photons carry. The rest are *broad*. Refraction has no factor of `1 / η²`: camera paths must add it.

const LOBE_DIFFUSE = 0u;
const LOBE_SPECULAR = 1u;
const LOBE_TRANSMISSION = 2u;
const LOBE_CLEARCOAT = 3u;
const LOBE_SHEEN = 4u;
const LOBE_DIFFUSE_TRANSMISSION = 5u;

// Gloss is sampled this much more often than its albedo asks, because what it reflects varies more than diffuse light.
const GLOSS_EMPHASIS = 2f;
// The cosines and weights of Gauss's quadrature for a cosine-weighted mean.
const QUADRATURE_COSINES = vec3f(0.21234, 0.59053, 0.91141);
const QUADRATURE_WEIGHTS = vec3f(0.13965, 0.45848, 0.40187);

struct Scattering {
    normal: vec3f,
    // What the eye sees of the diffuse lobe, under an even sky.
    diffuse: vec3f,
    // Whether there is more than Lambert's lobe. The rest is set only if there is.
    is_glossy: bool,
    specular: SpecularLobe,
    layers: Layers,
    // Like `diffuse`, for the far side.
    diffuse_transmission: vec3f,
    // One over the mean share of light that reaches the diffuse lobes.
    diffuse_scale: f32,
    chances: Chances,
}

// How often each lobe is sampled.
struct Chances {
    diffuse: f32,
    sheen: f32,
    diffuse_transmission: f32,
    coat: f32,
    specular: f32,
}

// One group of lobes, for one direction.
struct LobesValue {
    // `f · |cos θ|`.
    value: vec3f,
    // Per solid angle. It includes the chance of choosing these lobes.
    pdf: f32,
}

struct ScatteringValue {
    broad: LobesValue,
    sharp: LobesValue,
}

struct Scatter {
    direction: vec3f,
    // The value over the pdf of the chosen group, or 0 if sampling failed.
    weight: vec3f,
    // The group's, or `FAR` for a delta.
    pdf: f32,
    sharp: bool,
    transmitted: bool,
    // One of the `LOBE_` constants.
    lobe: u32,
}

// `eta` is the index on the eye's side over the index beyond, which only solid glass uses. Broad microfacet lobes are
// widened to `min_alpha`.
fn new_scattering(surface: Surface, to_eye: vec3f, eta: f32, min_alpha: f32) -> Scattering {
    let params = surface.params;
    var s: Scattering;
    s.normal = surface.shading_normal;
    s.diffuse = diffuse_albedo(surface, 1.0);
    s.is_glossy = params.specular + params.metallic + params.transparency > 0.0 || has_layers(surface.material);
    if !is_glossy(s) {
        return s;
    }
    s.specular = new_specular_lobe(surface, to_eye, eta, widened_alpha(params.roughness, min_alpha));
    let eye = s.specular.eye;
    let gloss = gloss_albedo(s.specular, eye);
    let albedo = specular_albedo(s.specular, gloss);
    var of_specular = gloss * s.specular.opaque * (GLOSS_EMPHASIS - 1.0) + max_element(albedo);
    var eye_share = 1.0 - gloss;
    var mean_share = 1.0 - mean_schlick_albedo(s.specular.gloss, eye.alpha);
    var of_sheen = 0.0;
    var of_coat = 0.0;
    s.layers.eye = Passed(1.0, 1.0);
    if has_layers(surface.material) {
        s.layers = new_layers(surface, to_eye, eye.cosine, widened_alpha(params.layers.clearcoat_roughness, min_alpha));
        mean_share = 0.0;
        for (var node = 0u; node < 3u; node++) {
            let cosine = QUADRATURE_COSINES[node];
            let below_gloss = 1.0 - gloss_albedo(s.specular, isotropic_slant(cosine, eye.alpha));
            mean_share += layers_passed(s.layers, cosine, cosine).both * below_gloss * QUADRATURE_WEIGHTS[node];
        }
        eye_share *= s.layers.eye.both;
        s.diffuse_transmission = diffuse_transmission_albedo(surface) * eye_share;
        of_specular *= s.layers.eye.both;
        // The fit of the sheen's albedo may reach 0 where the sheen does not.
        of_sheen = max(max_element(s.layers.sheen_albedo), max_element(s.layers.sheen.color) * 0.01);
        of_coat = (1.0 - s.layers.eye.coat) * GLOSS_EMPHASIS;
    }
    s.diffuse *= eye_share;
    s.diffuse_scale = 1.0 / max(mean_share, 1e-6);

    let of_diffuse = max_element(s.diffuse);
    let of_transmission = max_element(s.diffuse_transmission);
    let total = max(of_diffuse + of_sheen + of_transmission + of_coat + of_specular, 1e-20);
    s.chances =
        Chances(of_diffuse / total, of_sheen / total, of_transmission / total, of_coat / total, of_specular / total);
    return s;
}

fn is_glossy(s: Scattering) -> bool {
    return HAS_GLOSS && s.is_glossy;
}

// The alpha of a lobe of this roughness.
fn widened_alpha(roughness: f32, min_alpha: f32) -> f32 {
    let alpha = roughness * roughness;
    return select(max(alpha, min_alpha), alpha, alpha < SHARP_ALPHA);
}

// For a direction in either hemisphere. Deltas are left out.
fn scattering_eval(s: Scattering, direction: vec3f) -> ScatteringValue {
    let cosine = dot(s.normal, direction);
    var sum: ScatteringValue;
    if !is_glossy(s) {
        let pdf = max(cosine, 0.0) * (1.0 / PI);
        sum.broad = LobesValue(s.diffuse * pdf, pdf);
        return sum;
    }
    let chances = s.chances;
    let behind = cosine < 0.0;
    let slant = ggx_slant(s.specular.ggx, direction, min(abs(cosine), 1.0));
    let cosine_pdf = slant.cosine * (1.0 / PI);
    sum.broad.pdf = cosine_pdf * select(chances.diffuse + chances.sheen, chances.diffuse_transmission, behind);

    let light = layers_passed_along(s.layers, slant.cosine, direction);
    sum.broad.value = sheen_eval(s.layers, s.specular.ggx, direction, cosine, light);
    if has_coat(s.layers) && !behind && s.layers.coat.ggx.alpha > 0.0 {
        let lobe = coat_eval(s.layers.coat, direction);
        add_lobe(&sum, s.layers.coat.ggx.alpha, LobesValue(lobe.rgb, lobe.a * chances.coat));
    }

    // The diffuse lobes get what the layers above leave, on the way in and on the way out (Kelemen and Szirmay-Kalos
    // 2001).
    if chances.diffuse + chances.diffuse_transmission > 0.0 {
        let share = light.both * (1.0 - gloss_albedo(s.specular, slant));
        sum.broad.value += select(s.diffuse, s.diffuse_transmission, behind) * (share * s.diffuse_scale * cosine_pdf);
    }

    if s.specular.ggx.alpha > 0.0 && chances.specular > 0.0 && (!behind || s.specular.clear > 0.0) {
        let facet = facet_towards(s.specular, direction, cosine);
        let split = specular_split(s.specular, facet.cosine, slant, true);
        let color = select(split.reflected, split.transmitted, behind) * specular_share(s.layers, light, behind);
        let chance = chances.specular * select(split.reflect_chance, 1.0 - split.reflect_chance, behind);
        add_lobe(&sum, slant.alpha, LobesValue(color * (facet.pdf * slant.g1), facet.pdf * chance));
    }
    return sum;
}

// Adds a lobe of this alpha to its group.
fn add_lobe(sum: ptr<function, ScatteringValue>, alpha: f32, lobe: LobesValue) {
    if alpha < SHARP_ALPHA {
        (*sum).sharp = LobesValue((*sum).sharp.value + lobe.value, (*sum).sharp.pdf + lobe.pdf);
    } else {
        (*sum).broad = LobesValue((*sum).broad.value + lobe.value, (*sum).broad.pdf + lobe.pdf);
    }
}

// `choice`, from 0 to 1, picks a lobe, and `point`, in the unit square, a direction.
fn scattering_sample(s: Scattering, choice: f32, point: vec2f) -> Scatter {
    // Malley's method: a point of the disk, lifted onto the hemisphere.
    let rise = sqrt(max(1.0 - point.x, 1e-8));
    let lifted = tangents(s.normal) * (cos_sin(point.y) * sqrt(point.x)) + s.normal * rise;
    var scatter = Scatter(lifted, s.diffuse, rise * (1.0 / PI), false, false, LOBE_DIFFUSE);
    if !is_glossy(s) {
        return scatter;
    }
    let chances = s.chances;
    let past_coat = chances.specular + chances.coat;
    let past_sheen = past_coat + chances.sheen;
    if choice < past_coat {
        let takes_coat = HAS_CLEARCOAT && choice >= chances.specular;
        var ggx = s.specular.ggx;
        if takes_coat {
            ggx = s.layers.coat.ggx;
        }
        let facet = sample_visible_normal(ggx, point);
        let cos_facet = saturate(dot(facet, ggx.to_eye));
        scatter.direction = unit(facet * (cos_facet * 2.0) - ggx.to_eye);
        scatter.sharp = select(s.specular.eye.alpha, ggx.alpha, takes_coat) < SHARP_ALPHA;
        scatter.lobe = select(LOBE_SPECULAR, LOBE_CLEARCOAT, takes_coat);
        if takes_coat {
            scatter.weight = coat_weight(s.layers.coat, cos_facet, cos_facet) / chances.coat;
        } else if s.specular.clear > 0.0 || ggx.alpha == 0.0 {
            let split = specular_split(s.specular, cos_facet, s.specular.eye, true);
            let to_reflect = chances.specular * split.reflect_chance;
            scatter.weight = split.reflected * (s.layers.eye.both / to_reflect);
            if HAS_GLASS && choice >= to_reflect {
                scatter.direction = specular_transmit(s.specular, facet, cos_facet, scatter.direction);
                scatter.weight = split.transmitted * (s.layers.eye.both / (chances.specular - to_reflect));
                scatter.transmitted = true;
                scatter.lobe = LOBE_TRANSMISSION;
            }
        }
        if ggx.alpha == 0.0 {
            scatter.pdf = FAR;
            return scatter;
        }
    } else if HAS_SHEEN && choice < past_sheen {
        scatter.lobe = LOBE_SHEEN;
    } else if HAS_DIFFUSE_TRANSMISSION && choice < past_sheen + chances.diffuse_transmission {
        scatter.direction = -lifted;
        scatter.transmitted = true;
        scatter.lobe = LOBE_DIFFUSE_TRANSMISSION;
    }

    // A facet may send a ray to the wrong side of the surface.
    let cosine = dot(s.normal, scatter.direction);
    let lobes = scattering_eval(s, scatter.direction);
    let pdf = select(lobes.broad.pdf, lobes.sharp.pdf, scatter.sharp);
    let found = select(cosine, -cosine, scatter.transmitted) > 0.0 && pdf > 1e-20;
    scatter.weight = select(vec3(0.0), select(lobes.broad.value, lobes.sharp.value, scatter.sharp) / pdf, found);
    scatter.pdf = select(0.0, pdf, found);
    return scatter;
}

// Whether there is a diffuse lobe, or a microfacet lobe that counts.
fn has_any_lobe(s: Scattering, specular: bool, coat: bool) -> bool {
    if !is_glossy(s) {
        return max_element(s.diffuse) > 0.0;
    }
    let chances = s.chances;
    let of_diffuse = chances.diffuse + chances.sheen + chances.diffuse_transmission;
    return of_diffuse + select(0.0, chances.specular, specular) + select(0.0, chances.coat, coat) > 0.0;
}

fn scattering_has_broad(s: Scattering) -> bool {
    return has_any_lobe(s, s.specular.eye.alpha >= SHARP_ALPHA, s.layers.coat.ggx.alpha >= SHARP_ALPHA);
}

// Whether `scattering_eval` is 0 in every direction, so that sampling a light is of no use.
fn scattering_is_all_delta(s: Scattering) -> bool {
    return !has_any_lobe(s, s.specular.ggx.alpha > 0.0, s.layers.coat.ggx.alpha > 0.0);
}
