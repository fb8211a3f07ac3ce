// The light that a path runs into: the sky, lights with a size, and glowing surfaces.
//
// Each is weighed against the chance that the last vertex sampled the same light.

// For a path that hits nothing.
fn add_distant_light(path: ptr<function, Path>) {
    let direction = (*path).ray.direction;
    let flags = (*path).flags;
    // A sea has no far side.
    (*path).throughput *= beer_lambert(interior_absorption((*path).interior) * FAR);
    for (var slot = 0u; HAS_SUNS && has(flags, SCATTERED) && slot < uniforms.light_count; slot++) {
        let choice = lighting.choices[slot];
        let sun = sun_of(lights[slot]);
        let is_within = choice.probability > 0.0 && length_squared(direction - lights[slot].position) < 2.0 * sun.height;
        if is_within && !(is_caustic(*path) && choice.sends_photons != 0u) {
            let weight = power_heuristic((*path).pdf, sun.pdf * choice.probability);
            add_light(path, (*path).throughput * sun.radiance * weight, has(flags, INDIRECT));
        }
    }

    if uniforms.hide_sky != 0u && !has(flags, REFLECTED) {
        (*path).sum.clear += dot((*path).throughput, vec3(1.0 / 3.0)) / (*path).index_scale;
        return;
    }
    let seen = eval_sky(direction);
    var radiance = seen.radiance * power_heuristic((*path).pdf, seen.pdf * lighting.settings.sky_probability);
    if has(flags, AFTER_BROAD) {
        radiance = radiance * uniforms.sky_light + uniforms.ambient_light;
    }
    add_light(path, (*path).throughput * radiance, has(flags, INDIRECT));
}

// Adds the lights that the ray passes through before its hit. Lights hide nothing, and the camera does not see them.
fn add_lights_on_the_way(path: ptr<function, Path>, hit: Hit) {
    let ray = (*path).ray;
    for (var slot = 0u; slot < uniforms.light_count; slot++) {
        let index = lighting.choices[slot].emitter;
        var distance = FAR;
        if index != NO_EMITTER && emitter_at(index).area > 0.0 {
            distance = meet_light(emitter_at(index), ray);
        }
        if distance < hit.distance {
            let whole_way = dot(ray.origin - (*path).previous.point, ray.direction) + distance;
            let radiance = light_radiance(emitter_at(index), (*path).previous.point, ray.direction, whole_way);
            let passed = beer_lambert(interior_absorption((*path).interior) * distance);
            let weight = emitter_weight(*path, index, whole_way);
            add_light(path, (*path).throughput * radiance * passed * weight, has((*path).flags, INDIRECT));
        }
    }
}

fn add_surface_emission(path: ptr<function, Path>, hit: Hit, vertex: Vertex) {
    let surface = vertex.surface;
    let emission = select(surface.params.emission, surface.params.color, has(surface.material.flags, UNLIT));
    if max_element(emission) <= 0.0 || (has(surface.material.flags, ONE_SIDED) && !surface.entering) {
        return;
    }
    var weight = vertex.coverage;
    if HAS_GLOW && ((*path).pdf < FAR || is_caustic(*path)) {
        // Light sampling knows only the outside of a solid.
        let index = find_emitter(hit, surface.smooth_normal);
        if index != NO_EMITTER && (surface.entering || has(emitter_at(index).kind, TWO_SIDED)) {
            weight *= emitter_weight(*path, index, dot(surface.point - (*path).previous.point, (*path).ray.direction));
        }
    }
    add_light(path, (*path).throughput * emission * weight, has((*path).flags, INDIRECT));
}

// The path's share of an emitter's light, beside light sampling and photons.
fn emitter_weight(path: Path, index: u32, distance: f32) -> f32 {
    if is_caustic(path) && has(emitter_at(index).kind, SENDS_PHOTONS) {
        return 0.0;
    }
    return power_heuristic(path.pdf, emitter_pdf(path.previous, index, path.ray.direction, distance));
}
