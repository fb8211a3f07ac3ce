// The shadow catcher. It dims what is behind it by the share of its direct light that shadows take away.
//
// That share is a ratio estimate from a few shadow rays, so open ground has no noise. `connect` traces them.

// After the ray to an emitter come one to the sky by the cosine, one to the sky map by its brightness, and one for each
// directional light.
const TO_SKY = 1u;
const TO_SKY_MAP = 2u;
const TO_FIRST_LIGHT = 3u;

// Its radiance includes its weight beside the other rays.
fn sample_for_catcher(normal: vec3f, rng: Sampler, number: u32, point: vec2f) -> LightSample {
    var sampled = LightSample();
    sampled.distance = FAR;
    if number >= TO_FIRST_LIGHT {
        let light = lights[number - TO_FIRST_LIGHT];
        let sun = sun_of(light);
        sampled.direction = sample_cone(light.position, sun.height, point);
        sampled.radiance = sun.radiance;
        sampled.pdf = select(0.0, sun.pdf, has(light.flags, DIRECTIONAL));
        return sampled;
    }

    let has_map = HAS_SKY_MAP && lighting.settings.sky_probability > 0.0;
    if number == TO_SKY {
        var points = disk(rng, AO_DIMENSION, 0u, 1u);
        let on_disk = next_point(&points);
        sampled.direction = tangents(normal) * on_disk + normal * safe_sqrt(1.0 - dot(on_disk, on_disk));
    } else if has_map {
        sampled.direction = sample_sky_map(point, 0u, 1u);
    } else {
        return sampled;
    }
    let seen = eval_sky(sampled.direction);
    let by_cosine = max(dot(sampled.direction, normal), 0.0) / PI;
    let by_map = select(0.0, seen.pdf, has_map);
    sampled.pdf = select(by_map, by_cosine, number == TO_SKY);
    let weight = power_heuristic(sampled.pdf, select(by_cosine, by_map, number == TO_SKY));
    sampled.radiance = seen.radiance * (uniforms.sky_light * weight) + uniforms.ambient_light * f32(number == TO_SKY);
    return sampled;
}
