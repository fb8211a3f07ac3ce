// The metallic-roughness BSDF of glTF 2.0 (appendix B of its specification) with its extensions, for an integrator
// that lights the diffuse lobes itself, and follows both a reflected and a transmitted ray.

// Neither the coat nor the base gets a smaller share of the reflected rays, unless it reflects nothing.
const LEAST_CHANCE = 0.25f;
// Two unit vectors with a greater dot product count as one direction.
const SAME_DIRECTION = 0.999999f;

struct PbrBsdf {
    specular: SpecularLobe,
    layers: Layers,
    // How often the reflected ray is the coat's.
    coat_chance: f32,
}

// An integrator may widen the lobes to `min_alpha`, which trades noise for blur.
fn init_pbr_bsdf(bsdf: ptr<function, Bsdf>, surface: Surface, min_alpha: f32) {
    let params = surface.params;
    let to_eye = -(*bsdf).ray_direction;
    let eta = select(surface.material.ior, 1.0 / surface.material.ior, surface.entering);
    var pbr: PbrBsdf;
    pbr.specular = new_specular_lobe(surface, to_eye, eta, max(params.roughness * params.roughness, min_alpha));
    pbr.layers.eye = Passed(1.0, 1.0);
    if has_layers(surface.material) {
        let alpha = max(params.layers.clearcoat_roughness * params.layers.clearcoat_roughness, min_alpha);
        pbr.layers = new_layers(surface, to_eye, pbr.specular.eye.cosine, alpha);
        let of_coat = 1.0 - pbr.layers.eye.coat;
        let of_base = mix(max(schlick(pbr.specular.eye.cosine), 0.04), 1.0, params.metallic);
        let chance = clamp(of_coat / (of_coat + of_base), LEAST_CHANCE, 1.0 - LEAST_CHANCE);
        pbr.coat_chance = select(0.0, chance, has_coat(pbr.layers));
    }
    (*bsdf).pbr = pbr;
    (*bsdf).diffuse_albedo = diffuse_albedo(surface, FAR);
}

fn has_rough_coat(pbr: PbrBsdf) -> bool {
    return has_coat(pbr.layers) && pbr.layers.coat.ggx.alpha > 0.0;
}

// Whether a reflection is more than a perfect mirror's.
fn pbr_is_rough(bsdf: Bsdf) -> bool {
    return bsdf.pbr.specular.ggx.alpha > 0.0 || has_rough_coat(bsdf.pbr);
}

fn is_frosted(lobe: SpecularLobe) -> bool {
    return HAS_GLASS && !lobe.solid && lobe.clear * lobe.ggx.alpha > 0.0;
}

// Whether lights behind the surface count: it is a rough thin wall, or has diffuse transmission.
fn pbr_is_backlit(bsdf: Bsdf, surface: Surface) -> bool {
    let is_translucent = HAS_DIFFUSE_TRANSMISSION && max_element(diffuse_transmission_albedo(surface)) > 0.0;
    return is_frosted(bsdf.pbr.specular) || is_translucent;
}

// What the diffuse lobes and the sheen show of even light, with a sample's `diffuse_share`. The light behind the
// surface is taken to be as that in front.
fn pbr_ambient_albedo(bsdf: Bsdf, surface: Surface, diffuse_share: f32) -> vec3f {
    if !HAS_LAYERS {
        return bsdf.diffuse_albedo * diffuse_share;
    }
    let both_sides = bsdf.diffuse_albedo + diffuse_transmission_albedo(surface);
    return both_sides * (diffuse_share * bsdf.pbr.layers.eye.both) + bsdf.pbr.layers.sheen_albedo;
}

// Reflections are averaged over the light's `extent`. Light from behind is only evaluated where the surface is backlit.
fn pbr_eval(bsdf: Bsdf, surface: Surface, direction: vec3f, cosine: f32, extent: LightExtent) -> vec3f {
    let specular = bsdf.pbr.specular;
    let layers = bsdf.pbr.layers;
    let behind = (HAS_GLASS || HAS_DIFFUSE_TRANSMISSION) && cosine < 0.0;
    let mirrored = select(direction, direction - specular.ggx.normal * (cosine * 2.0), behind);
    let slant = ggx_slant(specular.ggx, direction, min(abs(cosine), 1.0));
    let facet = facet_towards(specular, mirrored, slant.cosine);
    // Shadow rays are not bent, so a light outside glass must not seem to be reflected wholly inside it.
    let split = specular_split(specular, facet.cosine, slant, false);
    let scale = facet.pdf * slant.g1 * PI;
    if behind {
        let diffuse = diffuse_transmission_albedo(surface) * (split.diffuse_share * slant.cosine);
        return (diffuse + split.transmitted * select(0.0, scale, is_frosted(specular))) * layers.eye.both;
    }
    let reflected = split.reflected * (scale * size_gain(specular.ggx, direction, extent));
    let below = bsdf.diffuse_albedo * (split.diffuse_share * cosine) + reflected;
    if !has_layers(surface.material) {
        return below;
    }
    let light = layers_passed_along(layers, slant.cosine, direction);
    var above = sheen_eval(layers, specular.ggx, direction, cosine, light);
    if has_coat(layers) {
        above += coat_eval(layers.coat, direction).rgb * size_gain(layers.coat.ggx, direction, extent);
    }
    return below * min(layers.eye.both, light.both) + above * PI;
}

// The `f · cos θ` of the reflections that `pbr_pdf` describes.
fn pbr_eval_specular(bsdf: Bsdf, direction: vec3f) -> vec3f {
    let specular = bsdf.pbr.specular;
    let slant = ggx_slant(specular.ggx, direction, saturate(dot(specular.ggx.normal, direction)));
    let facet = facet_towards(specular, direction, slant.cosine);
    let scale = select(0.0, facet.pdf * slant.g1 * bsdf.pbr.layers.eye.both, specular.ggx.alpha > 0.0);
    var value = specular_split(specular, facet.cosine, slant, true).reflected * scale;
    if has_rough_coat(bsdf.pbr) {
        value += coat_eval(bsdf.pbr.layers.coat, direction).rgb;
    }
    return value;
}

// Samples the specular lobes with a `point` of the unit square. The diffuse lobe is left to the integrator. That
// gets just what the sampled microfacet does not reflect, so every sample conserves energy.
fn pbr_sample(bsdf: Bsdf, surface: Surface, point: vec2f) -> BsdfSample {
    let specular = bsdf.pbr.specular;
    let layers = bsdf.pbr.layers;
    let ggx = specular.ggx;
    let coat_chance = bsdf.pbr.coat_chance;
    let takes_coat = HAS_CLEARCOAT && point.x < coat_chance;
    let chance = select(1.0 - coat_chance, coat_chance, takes_coat);
    var own_point = point;
    if has_coat(layers) {
        own_point.x = select(point.x - coat_chance, point.x, takes_coat) / chance;
    }
    let facet = sample_visible_normal(ggx, own_point);
    let cos_facet = saturate(dot(facet, ggx.to_eye));
    let reflected = unit(facet * (cos_facet * 2.0) - ggx.to_eye);
    let slant = ggx_slant(ggx, reflected, saturate(dot(reflected, ggx.normal)));
    let split = specular_split(specular, cos_facet, slant, true);

    var out: BsdfSample;
    out.diffuse_share = (split.diffuse_share - 1.0) * slant.g1 + 1.0;
    out.reflection = LobeSample(reflected, split.reflected, slant.g1 * layers.eye.both);
    out.reflection_alpha = slant.alpha;
    if HAS_GLASS {
        let direction = specular_transmit(specular, facet, cos_facet, reflected);
        let masking = ggx_slant(ggx, direction, saturate(-dot(direction, ggx.normal))).g1;
        out.transmission = LobeSample(direction, split.transmitted, masking * layers.eye.both);
    }
    if has_coat(layers) {
        sample_coat(layers.coat, takes_coat, chance, own_point, &out);
    }
    return out;
}

// Replaces the base's reflection with the coat's, if it `takes_coat`. `chance` is that of the one that is taken.
fn sample_coat(coat: Coat, takes_coat: bool, chance: f32, point: vec2f, out: ptr<function, BsdfSample>) {
    let base = (*out).reflection;
    let facet = sample_visible_normal(coat.ggx, point);
    let cos_facet = saturate(dot(facet, coat.ggx.to_eye));
    let direction = unit(facet * (cos_facet * 2.0) - coat.ggx.to_eye);
    let of_coat = coat_weight(coat, cos_facet, dot(direction, coat.ggx.normal));
    let of_base = base.color * base.scale;
    // One ray serves two mirrors, without noise.
    let are_mirrors = coat.ggx.alpha + (*out).reflection_alpha == 0.0;
    let is_shared = are_mirrors && dot(direction, base.direction) > SAME_DIRECTION;
    let color = select(select(of_base, of_coat, takes_coat) / chance, of_coat + of_base, is_shared);
    (*out).reflection = LobeSample(select(base.direction, direction, takes_coat), color, 1.0);
    (*out).reflection_alpha = select((*out).reflection_alpha, coat.ggx.alpha, takes_coat);
}

// The pdf, per solid angle, with which `pbr_sample` reflects into `direction`. It does not describe a perfect
// mirror, whose lobe is a delta.
fn pbr_pdf(bsdf: Bsdf, direction: vec3f) -> f32 {
    let specular = bsdf.pbr.specular;
    let cosine = dot(specular.ggx.normal, direction);
    let base = select(0.0, facet_towards(specular, direction, max(cosine, 0.0)).pdf, cosine * specular.ggx.alpha > 0.0);
    if !has_coat(bsdf.pbr.layers) {
        return base;
    }
    let coat = select(0.0, coat_eval(bsdf.pbr.layers.coat, direction).a, has_rough_coat(bsdf.pbr));
    return mix(base, coat, bsdf.pbr.coat_chance);
}
