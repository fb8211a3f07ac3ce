// Next-event estimation: connects a vertex to a sampled light by a shadow ray.
//
// Drivers inline every call. So one loop serves all of a vertex's samples of light, those of a shadow catcher too.

// Shadow rays stop just short, so that a glowing surface does not hide itself.
const CONNECTION_REACH = 0.999f;

const TO_EMITTER = 0u;
const TO_DISTANT = 1u;
const TO_PHOTONS = 2u;

fn connect(path: ptr<function, Path>, vertex: Vertex, bsdf: Scattering, light_choice: f32, photon_choice: f32) {
    let surface = vertex.surface;
    let after_broad = has((*path).flags, AFTER_BROAD);
    let is_caught = is_catcher(surface) && surface.entering && !after_broad;
    var count = 0u;
    if is_caught {
        count = TO_FIRST_LIGHT + uniforms.light_count;
    } else if scatters(vertex) && !scattering_is_all_delta(bsdf) && (*path).depth < uniforms.max_depth {
        count = TO_PHOTONS + u32(HAS_PHOTONS && scattering_has_broad(bsdf));
    }
    glass_blocks = !is_caught;

    var shadowed = 1e-20;
    var unshadowed = 1e-20;
    for (var number = 0u; number < count; number++) {
        let point = sample_2d((*path).rng, LIGHT_DIMENSION + select(0u, number, is_caught));
        let is_gathered = HAS_PHOTONS && !is_caught && number == TO_PHOTONS;
        var sampled = LightSample();
        if number == TO_EMITTER {
            if HAS_EMITTERS {
                sampled = sample_emitter(receiver_at(vertex), light_choice, point);
            }
        } else if is_caught {
            sampled = sample_for_catcher(surface.shading_normal, (*path).rng, number, point);
        } else if is_gathered {
            sampled = gather_photons(*path, surface, photon_choice);
        } else {
            sampled = sample_distant(light_choice, point);
        }

        let cosine = dot(sampled.direction, surface.shading_normal);
        var light = vec3(0.0);
        if sampled.pdf > 0.0 && is_caught {
            light = sampled.radiance * (max(cosine, 0.0) / (PI * sampled.pdf));
        } else if sampled.pdf > 0.0 && (cosine >= 0.0 || transmits(surface)) {
            light = unshadowed_light(*path, vertex, bsdf, sampled, is_gathered);
        }
        unshadowed += dot(light, vec3(1.0));
        if max_element(light) > 0.0 && !is_gathered {
            let origin = select(surface.shadow_origin, spawn_point(surface, -1.0), cosine < 0.0);
            light *= trace_transmittance(Ray(origin, sampled.direction), sampled.distance * CONNECTION_REACH, UNLISTED);
        }
        shadowed += dot(light, vec3(1.0));
        if !is_caught {
            add_light(path, light, after_broad);
        }
    }
    if is_caught {
        (*path).throughput *= min(shadowed / unshadowed, 1.0);
    }
}

// What a sample adds to the pixel, if nothing is in the way. Photons light only the broad lobes.
fn unshadowed_light(path: Path, vertex: Vertex, bsdf: Scattering, sampled: LightSample, is_gathered: bool) -> vec3f {
    let surface = vertex.surface;
    let is_behind = dot(sampled.direction, surface.shading_normal) < 0.0;
    let is_hidden = uniforms.hide_sky != 0u && sampled.is_sky && !has(path.flags, REFLECTED);
    if is_hidden && is_behind && surface.params.transparency > 0.0 {
        // What shows through rough glass is then alpha.
        return vec3(0.0);
    }

    let value = scattering_eval(bsdf, sampled.direction);
    let after_broad = has(path.flags, AFTER_BROAD);
    let sky_light = select(1.0, uniforms.sky_light, sampled.is_sky);
    let by_photons = after_broad && sampled.sends_photons && has(surface.material.flags, CASTS_CAUSTICS);
    let of_broad = power_heuristic(sampled.pdf, select(value.broad.pdf, 0.0, sampled.is_delta)) * sky_light;
    var of_sharp = power_heuristic(sampled.pdf, select(value.sharp.pdf, 0.0, sampled.is_delta));
    of_sharp = select(of_sharp * select(1.0, sky_light, after_broad), 0.0, by_photons || is_gathered);
    let scattered = value.broad.value * of_broad + value.sharp.value * of_sharp;
    return path.throughput * scattered * sampled.radiance * (index_scale(vertex, is_behind) / sampled.pdf);
}
