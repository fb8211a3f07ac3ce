// Environment light: ambient occlusion and the light of the sky.

// The light from all around a point, as means over cosine-weighted directions. Each holds only this pass's part.
struct EnvironmentLight {
    // The mean transmittance, which is 1 in the open.
    ambient_occlusion: vec3f,
    // The mean of the transmittance times the sky's radiance.
    skylight: vec3f,
    // The mean of the sky's radiance alone.
    unshadowed: vec3f,
    // The part of the sky's specular reflection that MIS gives to the samples of the sky map.
    specular: vec3f,
}

// Traces `count` cosine-weighted rays and, under a sky map, as many importance samples of the map.
//
// Under a map the estimate is a ratio, whose denominator needs every direction but no ray. So a pass that owns any of
// the rays evaluates the sky in all the directions, and traces only its own.
fn environment_light(hit: ShadingPoint, count: u32) -> EnvironmentLight {
    let normal = hit.surface.smooth_normal;
    let axes = tangents(normal);
    let mapped = HAS_SKY_MAP && uniforms.sky_light > 0.0;
    let own = own_rays(0u, count);
    let all_samples = vec2(0u, select(count, 2u * count, sky_map.slot_count > 0u));
    let samples = select(own, all_samples, mapped && own.x < own.y);
    var points = disk(hit.rng, AO_DIMENSION, samples.x, count);
    let start = sample_2d(hit.rng, SKY_DIMENSION);
    var sum = EnvironmentLight();
    for (var number = samples.x; number < samples.y; number++) {
        let from_map = HAS_SKY_MAP && number >= count;
        let index = select(number, number - count, from_map);
        var direction: vec3f;
        var cosine: f32;
        if from_map {
            direction = sample_sky_map(start, index, count);
            cosine = dot(direction, normal);
            if cosine <= 0.0 {
                continue;
            }
        } else {
            let point = next_point(&points);
            cosine = safe_sqrt(1.0 - dot(point, point));
            direction = axes * point + normal * cosine;
        }
        var transmittance = vec3(0.0);
        if !HAS_SKY_MAP || (index >= own.x && index < own.y) {
            let ray = Ray(hit.surface.shadow_origin, direction);
            transmittance = trace_transmittance(ray, uniforms.ao_distance, UNLISTED);
        }
        sum.ambient_occlusion += select(transmittance, vec3(0.0), from_map);
        let seen = eval_sky(direction);
        add_sky(&sum, seen, cosine, transmittance);
        // The sky behind glass is left to the BSDF's sample, which refracts there.
        if HAS_PBR && from_map && hit.sky_mis && min_element(transmittance) == 1.0 {
            sum.specular += reflected_sky(hit.bsdf, direction, seen, count);
        }
    }
    let weight = 1.0 / f32(count);
    sum.ambient_occlusion *= weight;
    if !mapped {
        return EnvironmentLight(sum.ambient_occlusion, sum.skylight * weight, sum.unshadowed * weight, sum.specular);
    }

    // Ratio estimator (Heitz et al. 2018): rays estimate visibility, which scales the exact unshadowed irradiance. So
    // open ground has no noise.
    let unshadowed = irradiance(hit.surface.shading_normal);
    let tiny = 1e-20;
    let visible = (sum.ambient_occlusion * tiny + sum.skylight) / (sum.unshadowed + tiny);
    return EnvironmentLight(sum.ambient_occlusion, unshadowed * visible, unshadowed * base_share(), sum.specular);
}

// Adds one ray, weighted by the balance heuristic between cosine sampling and sampling of the map.
fn add_sky(sum: ptr<function, EnvironmentLight>, seen: SkySample, cosine: f32, transmittance: vec3f) {
    var weighted = seen.radiance;
    if HAS_SKY_MAP {
        weighted *= max(cosine, 1e-6) / (seen.pdf * PI + max(cosine, 1e-6));
    }
    (*sum).skylight += weighted * transmittance;
    (*sum).unshadowed += weighted;
}

// What one of `count` samples of the sky map adds to the specular reflection. The balance heuristic weighs it against
// the one sample of the BSDF.
fn reflected_sky(bsdf: Bsdf, direction: vec3f, seen: SkySample, count: u32) -> vec3f {
    let specular = pbr_eval_specular(bsdf, direction);
    let bsdf_pdf = pbr_pdf(bsdf, direction);
    let weight = select(0.0, 1.0 / (seen.pdf * f32(count) + bsdf_pdf), bsdf_pdf > 0.0);
    return seen.radiance * specular * weight;
}
