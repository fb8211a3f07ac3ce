// The path tracer (Kajiya 1986), with next-event estimation, multiple importance sampling (Veach and Guibas 1995),
// Russian roulette, and photons for caustics. `docs/path-tracing.md` has the method.

// A path whose throughput is below this goes on by chance, in proportion.
const ROULETTE_THROUGHPUT = 0.5f;

// Takes a path through the steps from `batch.first_ray` up to `batch.end_ray`, which are usually all of them.
// Otherwise the path waits for the next pass in the film, from `first_slot` on.
fn trace_path(ray: Ray, rng: Sampler, first_slot: u32) -> Radiance {
    let is_split = IS_SOFTWARE && batch.path_slots != 0u;
    var path = path_from_camera(ray, rng);
    if is_split && batch.first_ray != 0u {
        path = load_path(first_slot);
    }
    for (var step = batch.first_ray; step < batch.end_ray && path.is_live; step++) {
        trace_path_step(&path);
    }
    if is_split {
        store_path(path, first_slot);
    }
    return path.sum;
}

// Finds the path's hit, adds the light there, and scatters.
fn trace_path_step(path: ptr<function, Path>) {
    // Only the camera looks through the back of a one-sided triangle. Light must be stopped alike from either side, or
    // shadow rays and paths would disagree.
    sees_backs = has((*path).flags, SCATTERED);
    if HAS_GHOSTS {
        passed_ghosts = (*path).ghosts;
    }
    let hit = closest_hit((*path).ray);
    sees_backs = false;
    if HAS_SIZED_LIGHTS && has((*path).flags, SCATTERED) {
        add_lights_on_the_way(path, hit);
    }
    if hit.primitive == NOTHING || (!has((*path).flags, REFLECTED) && is_beyond_far_plane((*path).ray, hit.distance)) {
        add_distant_light(path);
        (*path).is_live = false;
        return;
    }
    let vertex = new_vertex(path, hit);
    add_surface_emission(path, hit, vertex);

    // Sample the lights.
    let min_alpha = select(0.0, lighting.settings.min_alpha, has((*path).flags, AFTER_BROAD));
    let bsdf = new_scattering(vertex.surface, -(*path).ray.direction, vertex.eta, min_alpha);
    let choices = sample_2d((*path).rng, CHOICE_DIMENSION);
    let chances = sample_2d((*path).rng, ROULETTE_DIMENSION);
    connect(path, vertex, bsdf, choices.y, chances.y);

    // Sample the BSDF.
    let bounced = bounce(vertex, path, hit, bsdf, choices.x);
    let scale = index_scale(vertex, bounced.transmitted);
    (*path).throughput *= scale;
    (*path).index_scale *= scale;

    // Play Russian roulette.
    if bounced.turned && has((*path).flags, AFTER_BROAD) {
        let chance = min(max_element((*path).throughput) / ((*path).index_scale * ROULETTE_THROUGHPUT), 1.0);
        (*path).is_live &= chances.x < chance;
        (*path).throughput /= max(chance, 1e-30);
    }
}
