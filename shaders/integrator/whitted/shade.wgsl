// Shades one hit, on either kind of material.

// A hit, with all that gathering light needs to know of it. Both kinds of material gather through the same calls.
struct ShadingPoint {
    surface: Surface,
    rng: Sampler,
    bsdf: Bsdf,
    // Whether lights in front of it have any effect, and lights behind it too.
    lit: bool,
    backlit: bool,
    // Whether it needs environment light, and from how many rays.
    needs_environment: bool,
    sky_rays: u32,
    // Whether its reflection of the sky map uses multiple importance sampling.
    sky_mis: bool,
}

// What a hit adds to the pixel, and the rays that leave it. A ray that does not exist has no throughput.
struct Scattered {
    color: vec3f,
    reflected: Branch,
    refracted: Branch,
}

fn shade(parent: Branch, surface: Surface, rng: Sampler) -> Scattered {
    var point: ShadingPoint;
    point.bsdf.ray_direction = parent.ray.direction;
    point.surface = surface;
    point.rng = rng;
    if is_pbr(point.surface) {
        prepare_pbr(&point, parent);
    } else {
        prepare_phong(&point);
    }

    var environment = EnvironmentLight();
    if HAS_AO && point.needs_environment && gathers_light(point.surface) {
        environment = environment_light(point, point.sky_rays);
    }
    if !HAS_AO || uniforms.ao_samples == 0u {
        environment.ambient_occlusion = vec3(base_share());
    }
    var direct = DirectLight();
    if HAS_LIGHTS && point.lit && gathers_light(point.surface) {
        direct = direct_light(point);
    }
    if is_pbr(point.surface) {
        return shade_pbr(parent, point, environment, direct);
    }
    return shade_phong(parent, point, environment, direct);
}
