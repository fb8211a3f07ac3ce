// glTF's metallic-roughness material (appendix B of its specification), times π, and the shadow catcher.

// The least GGX width. Smoother surfaces are perfect mirrors, and keep a highlight this wide.
const LEAST_ALPHA = 1e-3f;

// The GGX lobe, as the ray sees it.
struct Gloss {
    normal: vec3f,
    to_eye: vec3f,
    cos_eye: f32,
    alpha: f32,
    color: vec3f,
    metallic: f32,
    // What the dielectric reflects head-on.
    head_on: f32,
    // Whether its view of the sky is split between the reflected ray and the rays to the sky's bright places.
    shares_sky: bool,
}

// The lobe in one direction.
struct Lobe {
    // The BRDF times the cosine, without Fresnel.
    value: f32,
    // With which the direction is sampled.
    density: f32,
    // Between the direction and the facet that mirrors it to the eye.
    cos_half: f32,
}

fn new_gloss(surface: Surface, parent: Branch) -> Gloss {
    let finish = surface.finish;
    // What a rough surface mirrors is blurred anyway, and sharp glints in it would only be noise
    // (Kaplanyan and Dachsbacher 2013).
    let alpha = max(finish.roughness * finish.roughness, parent.blur * 0.5);
    let is_rough = alpha >= LEAST_ALPHA;
    let to_eye = -parent.ray.direction;
    let head_on = (surface.material.ior - 1.0) / (surface.material.ior + 1.0);
    let samples_sky = HAS_SKY_MAP && uniforms.sky_light > 0.0 && uniforms.ao_distance == FAR;
    return Gloss(
        surface.normal,
        to_eye,
        clamp(dot(surface.normal, to_eye), 1e-4, 1.0),
        select(0.0, alpha, is_rough),
        finish.color,
        finish.metallic,
        head_on * head_on,
        is_rough && samples_sky && (surface.entering || !is_solid(surface)),
    );
}

// Whether light bends as it goes in.
fn is_solid(surface: Surface) -> bool {
    return HAS_GLASS && surface.finish.transparency > 0.0 && !has(surface.material.flags, THIN);
}

fn is_catcher(surface: Surface) -> bool {
    return HAS_CATCHER && has(surface.material.flags, CATCHER);
}

fn lobe(gloss: Gloss, direction: vec3f) -> Lobe {
    let halfway = unit(direction + gloss.to_eye);
    let alpha = max(gloss.alpha, LEAST_ALPHA);
    let cosine = dot(gloss.normal, direction);
    let along = dot(gloss.normal, halfway);
    // The part across the normal is measured itself: `1 − along²` would be all rounding in a tight lobe.
    let spread = length_squared(halfway - gloss.normal * along) + (alpha * along) * (alpha * along);
    let facets = (alpha / spread) * (alpha / spread) * (1.0 / PI);
    let density = select(0.0, facets * unmasked(gloss, gloss.cos_eye) / (gloss.cos_eye * 4.0), cosine > 0.0);
    return Lobe(density * unmasked(gloss, max(cosine, 0.0)), density, saturate(dot(halfway, gloss.to_eye)));
}

// Smith's G₁.
fn unmasked(gloss: Gloss, cosine: f32) -> f32 {
    let alpha_squared = gloss.alpha * gloss.alpha;
    return cosine * 2.0 / max(cosine + sqrt(cosine * cosine * (1.0 - alpha_squared) + alpha_squared), 1e-20);
}

// Schlick's Fresnel term of the dielectric; none where the index is 1.
fn coat(gloss: Gloss, cos_half: f32) -> f32 {
    return select(0.0, (1.0 - gloss.head_on) * schlick(cos_half) + gloss.head_on, gloss.head_on > 0.0);
}

fn with_metal(gloss: Gloss, coated: f32, cos_half: f32) -> vec3f {
    let metal = (1.0 - gloss.color) * schlick(cos_half) + gloss.color;
    return (metal - coated) * gloss.metallic + coated;
}

fn schlick(cosine: f32) -> f32 {
    let grazing = 1.0 - cosine;
    return (grazing * grazing) * (grazing * grazing) * grazing;
}

// The normal of a facet that the eye sees, by sampling a spherical cap (Dupuy and Benyoub 2023).
fn visible_facet(gloss: Gloss, draw: Sampler) -> vec3f {
    let axes = tangents(gloss.normal);
    let eye = unit(vec3(gloss.to_eye * axes * gloss.alpha, gloss.cos_eye));
    let point = square(draw, GLOSS_DIMENSION);
    let z = 1.0 - point.x * (eye.z + 1.0);
    let aside = (cos_sin(point.y) * safe_sqrt(1.0 - z * z) + eye.xy) * gloss.alpha;
    return unit(axes * aside + gloss.normal * max(z + eye.z, 1e-6));
}

// What one of `count` rays to the sky's bright places adds to the glossy reflection.
fn mirrored_sky(gloss: Gloss, direction: vec3f, seen: SkySample, count: u32) -> vec3f {
    let toward = lobe(gloss, direction);
    let reflectance = with_metal(gloss, coat(gloss, toward.cos_half), toward.cos_half);
    let share = select(0.0, toward.value / (seen.density * f32(count) + toward.density), toward.density > 0.0);
    return seen.color * reflectance * share;
}

// The colour of what is not metal, which is matte or clear.
fn body_color(finish: Finish) -> vec3f {
    return finish.color * (1.0 - finish.metallic);
}

fn prepare_pbr(hit: ptr<function, Shaded>, parent: Branch) {
    let surface = (*hit).surface;
    let gloss = new_gloss(surface, parent);
    let matte = body_color(surface.finish) * (1.0 - surface.finish.transparency);
    let lit = !has(surface.material.flags, UNLIT) && (!is_catcher(surface) || surface.entering);
    (*hit).gloss = gloss;
    (*hit).matte = matte;
    (*hit).lit = lit;
    (*hit).backlit = HAS_GLASS && surface.finish.transparency > 0.0 && !is_solid(surface) && gloss.alpha > 0.0;
    (*hit).looks_around = lit && (max_element(matte) > 0.0 || gloss.shares_sky);
    // After a reflection, a hit counts for less and gets fewer rays.
    (*hit).ao_rays = max(select(uniforms.ao_samples / 4u, uniforms.ao_samples, parent.straight), 1u);
}

// Light from behind, where `facing` is negative, comes through a thin, clear wall: the same lobe, mirrored in the wall.
fn pbr_response(hit: Shaded, to_light: vec3f, facing: f32) -> vec3f {
    let behind = HAS_GLASS && facing < 0.0;
    let toward = lobe(hit.gloss, select(to_light, to_light - hit.gloss.normal * (facing * 2.0), behind));
    let coated = coat(hit.gloss, toward.cos_half);
    if behind {
        return body_color(hit.surface.finish) * (hit.surface.finish.transparency * (1.0 - coated) * toward.value * PI);
    }
    return hit.matte * ((1.0 - coated) * facing) + with_metal(hit.gloss, coated, toward.cos_half) * (toward.value * PI);
}

fn shade_pbr(parent: Branch, hit: Shaded, distance: f32, around: Surroundings, direct: DirectLight) -> Scattered {
    let surface = hit.surface;
    let finish = surface.finish;
    let gloss = hit.gloss;
    var arriving = parent.weight;
    // A ray that leaves a volume has been dimmed all its way.
    if HAS_GLASS && !surface.entering {
        arriving *= exp(max(surface.material.absorption * -distance, vec3(-69.0)));
    }
    let weight = arriving * finish.coverage;

    // One facet stands for the lobe. What it does not reflect goes on to the body, so no sample makes energy.
    let facet = visible_facet(gloss, hit.draw);
    let cos_facet = saturate(dot(facet, gloss.to_eye));
    let eta = select(surface.material.ior, 1.0 / surface.material.ior, surface.entering);
    let exact = fresnel(cos_facet, eta);
    let coated = select(coat(gloss, cos_facet), exact.reflectance, is_solid(surface));

    let ambient = around.skylight * uniforms.sky_light + uniforms.ambient_light * around.openness;
    let indirect = hit.matte * ambient * ((1.0 - coated) * finish.occlusion) + around.gloss;
    let shown = indirect + finish.emission * base_share() + direct.given;
    var out: Scattered;
    out.color = weight * select(shown, finish.color * base_share(), has(surface.material.flags, UNLIT));

    let mirrored = unit(facet * (cos_facet * 2.0) - gloss.to_eye);
    let rise = dot(mirrored, surface.normal);
    out.reflected = reflected_branch(parent, surface, mirrored);
    out.reflected.blur = gloss.alpha;
    if hit.lit && !is_catcher(surface) {
        out.reflected.weight = weight * with_metal(gloss, coated, cos_facet) * unmasked(gloss, max(rise, 0.0));
    }
    if gloss.shares_sky {
        out.reflected.density = lobe(gloss, mirrored).density / f32(hit.ao_rays);
    }
    if !HAS_GLASS {
        return out;
    }

    var gap = 1.0 - finish.coverage;
    if is_catcher(surface) {
        // It shows what is behind it, as dark as a white floor would be in its shadow.
        let unblocked = around.unblocked * uniforms.sky_light + uniforms.ambient_light * base_share() + direct.unblocked;
        gap = 1.0;
        if surface.entering {
            gap = catcher_brightness(parent.path, vec2(dot(ambient + direct.given, vec3(1.0)), dot(unblocked, vec3(1.0))));
        }
        out.color = vec3(0.0);
    }
    let refracted = unit(facet * (eta * cos_facet - exact.cos_refracted) - gloss.to_eye * eta);
    let onward = select(mirrored - surface.normal * (rise * 2.0), refracted, is_solid(surface));
    let leaving = unmasked(gloss, max(-dot(onward, surface.normal), 0.0));
    let passed = body_color(finish) * (finish.transparency * (1.0 - coated) * leaving * finish.coverage);

    // Light through a gap shares the refracted ray: the larger part gives the direction.
    let through_gap = gap > max_element(passed);
    out.refracted = refracted_branch(parent, surface, select(onward, parent.ray.direction, through_gap));
    out.refracted.weight = arriving * (passed + gap);
    out.refracted.blur = select(gloss.alpha, parent.blur, through_gap);
    out.refracted.density = select(FAR, parent.density, is_catcher(surface));
    return out;
}
