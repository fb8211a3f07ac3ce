// Samples the light from infinitely far away: directional lights and the sky map.

// A directional light as a disk in the sky.
struct Sun {
    // `1 − cos θ` of its angular radius, which is 0 for a delta light.
    height: f32,
    // As in a `LightSample`.
    radiance: vec3f,
    pdf: f32,
}

fn sun_of(light: PackedLight) -> Sun {
    let sin_squared = light.radius * light.radius / (1.0 + light.radius * light.radius);
    let height = sin_squared / (1.0 + safe_sqrt(1.0 - sin_squared));
    if height > 1e-12 {
        return Sun(height, light.color / sin_squared, 1.0 / (2.0 * PI * height));
    }
    return Sun(0.0, light.color * PI, 1.0);
}

// Chooses one of them with `pick`, by its brightness, and a direction to it with `point`.
fn sample_distant(pick: f32, point: vec2f) -> LightSample {
    var slot = 0u;
    var total = 0.0;
    while HAS_SUNS && slot < uniforms.light_count && pick >= total + lighting.choices[slot].probability {
        total += lighting.choices[slot].probability;
        slot++;
    }
    if HAS_SUNS && slot < uniforms.light_count {
        let choice = lighting.choices[slot];
        let sun = sun_of(lights[slot]);
        let direction = sample_cone(lights[slot].position, sun.height, point);
        let pdf = sun.pdf * choice.probability;
        return LightSample(direction, FAR, sun.radiance, pdf, sun.height == 0.0, false, choice.sends_photons != 0u);
    }
    if !HAS_SKY_MAP || lighting.settings.sky_probability == 0.0 {
        return LightSample();
    }
    let direction = sample_sky_map(point, 0u, 1u);
    let seen = eval_sky(direction);
    return LightSample(direction, FAR, seen.radiance, seen.pdf * lighting.settings.sky_probability, false, true, false);
}
