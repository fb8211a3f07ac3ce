// The metallic-roughness BSDF of glTF 2.0 (appendix B of its specification), with its transmission and volume
// extensions: a GGX lobe over a base that is metal, diffuse or transparent.

struct PbrBsdf {
    ggx: Ggx,
    color: vec3f,
    metallic: f32,
    // The dielectric's reflectance at normal incidence.
    f0: f32,
}

// An integrator may widen the lobe to `min_alpha`, which trades noise for blur.
fn init_pbr_bsdf(bsdf: ptr<function, Bsdf>, surface: Surface, min_alpha: f32) {
    let params = surface.params;
    let alpha = max(params.roughness * params.roughness, min_alpha);
    let ggx = new_ggx(surface.shading_normal, -(*bsdf).ray_direction, alpha);
    let amplitude = (surface.material.ior - 1.0) / (surface.material.ior + 1.0);
    (*bsdf).pbr = PbrBsdf(ggx, params.color, params.metallic, amplitude * amplitude);
    (*bsdf).diffuse_albedo = dielectric_color(params) * (1.0 - params.transparency);
}

// Light from behind is only evaluated for thin walls, whose transmission is the reflected lobe's mirror image.
fn pbr_eval(bsdf: Bsdf, surface: Surface, direction: vec3f, cosine: f32) -> vec3f {
    let ggx = bsdf.pbr.ggx;
    let behind = HAS_GLASS && cosine < 0.0;
    let lobe = ggx_reflection(ggx, select(direction, direction - ggx.normal * (cosine * 2.0), behind));
    let dielectric = dielectric_fresnel(bsdf.pbr, lobe.cos_half);
    if behind {
        return dielectric_color(surface.params) * (surface.params.transparency * (1.0 - dielectric) * lobe.value * PI);
    }
    let diffuse = bsdf.diffuse_albedo * ((1.0 - dielectric) * cosine);
    return diffuse + mix_with_metal(bsdf.pbr, dielectric, lobe.cos_half) * (lobe.value * PI);
}

// The specular reflection alone. Its `f · cos θ` is the product of the Fresnel term, in `rgb`, and the scalar in `a`.
fn pbr_eval_specular(bsdf: Bsdf, direction: vec3f) -> vec4f {
    let lobe = ggx_reflection(bsdf.pbr.ggx, direction);
    return vec4(mix_with_metal(bsdf.pbr, dielectric_fresnel(bsdf.pbr, lobe.cos_half), lobe.cos_half), lobe.value);
}

// Samples the specular lobes with a `point` of the unit square. The diffuse lobe is left to the integrator. The base
// gets only what the sampled microfacet does not reflect, so every sample conserves energy.
fn pbr_sample(bsdf: Bsdf, surface: Surface, point: vec2f) -> BsdfSample {
    let ggx = bsdf.pbr.ggx;
    let facet = sample_visible_normal(ggx, point);
    let cos_facet = saturate(dot(facet, ggx.to_eye));

    // A solid needs the exact Fresnel term, for its total internal reflection.
    let eta = select(surface.material.ior, 1.0 / surface.material.ior, surface.entering);
    let exact = fresnel(cos_facet, eta);
    let dielectric = select(dielectric_fresnel(bsdf.pbr, cos_facet), exact.reflectance, is_solid(surface));
    var out: BsdfSample;
    out.diffuse_share = 1.0 - dielectric;

    // With visible normals, all of `f · cos θ / pdf` cancels but `F · G₁` (Heitz 2018).
    let reflected = unit(facet * (cos_facet * 2.0) - ggx.to_eye);
    let cos_reflected = dot(reflected, surface.shading_normal);
    let reflectance = mix_with_metal(bsdf.pbr, dielectric, cos_facet);
    out.reflection = LobeSample(reflected, reflectance, smith_g1(ggx, max(cos_reflected, 0.0)));

    if HAS_GLASS {
        let refracted = unit(facet * (eta * cos_facet - exact.cos_refracted) - ggx.to_eye * eta);
        let through_wall = reflected - surface.shading_normal * (cos_reflected * 2.0);
        let direction = select(through_wall, refracted, is_solid(surface));
        let masking = smith_g1(ggx, max(-dot(direction, surface.shading_normal), 0.0));
        let scale = surface.params.transparency * out.diffuse_share * masking;
        let color = surface_tint(surface.material, surface.params.color) * (1.0 - surface.params.metallic);
        out.transmission = LobeSample(direction, color, scale);
    }
    return out;
}

// The pdf, per solid angle, with which `pbr_sample` reflects into `direction`. It does not describe a perfect
// mirror, whose lobe is a delta.
fn pbr_pdf(bsdf: Bsdf, direction: vec3f) -> f32 {
    return ggx_reflection(bsdf.pbr.ggx, direction).pdf;
}

// Schlick's approximation, but 0 at every angle where the index is 1.
fn dielectric_fresnel(pbr: PbrBsdf, cos_half: f32) -> f32 {
    return select(0.0, (1.0 - pbr.f0) * schlick(cos_half) + pbr.f0, pbr.f0 > 0.0);
}

// Blends the dielectric's Fresnel term with that of a metal whose `f0` is the base colour.
fn mix_with_metal(pbr: PbrBsdf, dielectric: f32, cos_half: f32) -> vec3f {
    let metal = (1.0 - pbr.color) * schlick(cos_half) + pbr.color;
    return (metal - dielectric) * pbr.metallic + dielectric;
}
