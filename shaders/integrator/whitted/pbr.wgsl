// Shades hits on PBR materials, and on the shadow catcher.

// All the light that a hit has gathered.
struct Lighting {
    direct: DirectLight,
    environment: EnvironmentLight,
    // Ambient and sky light, as a white diffuse surface would show them.
    ambient: vec3f,
}

fn prepare_pbr(hit: ptr<function, ShadingPoint>, parent: Branch) {
    let surface = (*hit).surface;
    var bsdf = (*hit).bsdf;
    // Path regularisation (Kaplanyan and Dachsbacher 2013): after a rough bounce, sharp glints would only be noise.
    init_pbr_bsdf(&bsdf, surface, parent.lobe_alpha * 0.5);
    let samples_sky = HAS_SKY_MAP && uniforms.sky_light > 0.0 && uniforms.ao_distance == FAR;
    let sky_mis = pbr_is_rough(bsdf) && samples_sky && (surface.entering || !is_solid(surface));
    let lit = !has(surface.material.flags, UNLIT) && (!is_catcher(surface) || surface.entering);
    (*hit).bsdf = bsdf;
    (*hit).lit = lit;
    (*hit).backlit = pbr_is_backlit(bsdf, surface);
    (*hit).needs_environment = lit && (max_element(pbr_ambient_albedo(bsdf, surface, 1.0)) > 0.0 || sky_mis);
    // After a reflection, a hit counts for less and gets fewer rays.
    (*hit).sky_rays = max(select(uniforms.ao_samples / 4u, uniforms.ao_samples, parent.unreflected), 1u);
    (*hit).sky_mis = sky_mis;
}

fn shade_pbr(parent: Branch, hit: ShadingPoint, environment: EnvironmentLight, direct: DirectLight) -> Scattered {
    let covered = parent.throughput * hit.surface.params.coverage;
    let ambient = environment.skylight * uniforms.sky_light + uniforms.ambient_light * environment.ambient_occlusion;
    let lighting = Lighting(direct, environment, ambient);

    // Sample the BSDF, and go on.
    let sampled = pbr_sample(hit.bsdf, hit.surface, sample_2d(hit.rng, BSDF_DIMENSION));
    var out: Scattered;
    out.color = covered * pbr_radiance(hit, lighting, sampled.diffuse_share);
    out.reflected = pbr_reflected_branch(parent, hit, sampled, covered);
    if HAS_GLASS {
        let gap = gap_at(hit.surface, lighting, parent.path);
        out.refracted = pbr_transmitted_branch(parent, hit, sampled.transmission, gap);
        out.color = select(out.color, vec3(0.0), is_catcher(hit.surface));
    }
    return out;
}

// The share of a ray that goes straight on, as if the surface were not there: what alpha leaves uncovered.
//
// A shadow catcher is all gap, but dims what is behind it as much as shadows would dim a white floor.
fn gap_at(surface: Surface, lighting: Lighting, path: u32) -> f32 {
    if !is_catcher(surface) {
        return 1.0 - surface.params.coverage;
    }
    if !surface.entering {
        return 1.0;
    }
    let from_all_around = lighting.environment.unshadowed * uniforms.sky_light + uniforms.ambient_light * base_share();
    let unshadowed = from_all_around + lighting.direct.unshadowed;
    let shadowed = lighting.ambient + lighting.direct.contribution;
    return catcher_brightness(path, vec2(dot(shadowed, vec3(1.0)), dot(unshadowed, vec3(1.0))));
}

// What the hit emits, and what it scatters of the gathered light.
fn pbr_radiance(hit: ShadingPoint, lighting: Lighting, diffuse_share: f32) -> vec3f {
    let params = hit.surface.params;
    let diffuse = pbr_ambient_albedo(hit.bsdf, hit.surface, diffuse_share) * lighting.ambient * params.occlusion;
    let indirect = diffuse + lighting.environment.specular;
    let radiance = indirect + params.emission * base_share() + lighting.direct.contribution;
    return select(radiance, params.color * base_share(), has(hit.surface.material.flags, UNLIT));
}

// One ray carries both the BSDF's transmission and the `gap`. The larger of the two gives its direction.
fn pbr_transmitted_branch(parent: Branch, hit: ShadingPoint, lobe: LobeSample, gap: f32) -> Branch {
    let weight = lobe.color * (lobe.scale * hit.surface.params.coverage);
    let through_gap = gap > max_element(weight);
    var branch = refracted_branch(parent, hit.surface, select(lobe.direction, parent.ray.direction, through_gap));
    branch.throughput = parent.throughput * (weight + gap);
    branch.lobe_alpha = select(hit.bsdf.pbr.specular.eye.alpha, parent.lobe_alpha, through_gap);
    let pdf = select(pdf_beyond(parent, weight + gap), FAR, has(hit.surface.material.flags, ABSORBS));
    branch.pdf = select(pdf, parent.pdf, is_catcher(hit.surface));
    return branch;
}

// If this ray escapes, it is weighed against the hit's samples of the sky map.
fn pbr_reflected_branch(parent: Branch, hit: ShadingPoint, sampled: BsdfSample, throughput: vec3f) -> Branch {
    let lobe = sampled.reflection;
    var branch = reflected_branch(parent, hit.surface, lobe.direction);
    branch.lobe_alpha = sampled.reflection_alpha;
    if hit.lit && !is_catcher(hit.surface) {
        branch.throughput = lobe_throughput(lobe, throughput);
    }
    if hit.sky_mis && sampled.reflection_alpha > 0.0 {
        branch.pdf = pbr_pdf(hit.bsdf, lobe.direction) / f32(hit.sky_rays);
    }
    return branch;
}
