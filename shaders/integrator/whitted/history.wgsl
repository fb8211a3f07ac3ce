// What a ray has been through, and what that does at its hit: glass inside glass, absorption, dispersion and ghosts.
//
// Only scenes that need it keep a history, and they keep it apart from `Branch`.

// A path crosses this many surfaces unbent before they count towards its depth.
const MOST_FREE_CROSSINGS = 256u;
// The middles of the red, green and blue bands, and their width, in nanometres.
const BAND_MIDDLES = vec3f(620.0, 540.0, 460.0);
const BAND_WIDTH = 80f;

struct History {
    interior: Interior,
    ghosts: Ghosts,
    // The surfaces that it has crossed unbent, which do not count towards its depth.
    free_crossings: u32,
    // In nanometres, or 0 until it meets glass that disperses.
    wavelength: f32,
}

// What a ray's history has made of its hit.
struct Arrival {
    is_false_boundary: bool,
    // The share of its throughput that goes straight on and that no BSDF carries: at a false boundary, or a
    // Blinn-Phong ghost.
    passing: f32,
    // What absorption has left of it.
    unabsorbed: vec3f,
    reflected: History,
    refracted: History,
}

// Leaves in `surface` the index relative to what is around.
fn arrive(history: History, hit: Hit, surface: ptr<function, Surface>) -> Arrival {
    let entering = (*surface).entering;
    let flags = (*surface).material.flags;
    var arrival = Arrival(false, 0.0, vec3(1.0), history, history);
    if HAS_ABSORPTION {
        var interior = history.interior;
        if is_solid(*surface) {
            interior_note_start(&interior, info_of(hit.primitive).appearance, entering);
        }
        arrival.unabsorbed = beer_lambert(interior_absorption(interior) * hit.distance);
        arrival.reflected.interior = interior;
    }
    var ghosts = history.ghosts;
    ghost_pass(&ghosts, hit);
    arrival.refracted.ghosts = ghosts;
    arrival.reflected.ghosts = Ghosts();

    var is_unbent = has(flags, UNBENDING) && !has(flags, CATCHER);
    if is_solid(*surface) {
        var interior = history.interior;
        let boundary = interior_cross_hit(&interior, hit, entering, history.wavelength);
        arrival.refracted.interior = interior;
        arrival.is_false_boundary = !boundary.is_real;
        (*surface).material.ior = select(boundary.eta, 1.0 / boundary.eta, entering);
        is_unbent = boundary.eta == 1.0;
    }
    arrival.refracted.free_crossings += u32(is_unbent && history.free_crossings < MOST_FREE_CROSSINGS);

    let shaded = select((*surface).params.coverage, 1.0, is_pbr(*surface));
    arrival.passing = select(1.0 - shaded, 1.0, arrival.is_false_boundary);
    return arrival;
}

// Leaves a ray the first of its three colours, with a wavelength from its band. The other colours wait on the stack.
//
// Each colour gets a ray of its own, so where all three see the same there is no noise.
fn take_one_color(branch: ptr<function, Branch>, history: ptr<function, History>, rng: Sampler) {
    let colors = (*branch).throughput;
    let green_or_blue = select(vec3(0.0, 0.0, 1.0), vec3(0.0, 1.0, 0.0), colors.y > 0.0);
    let chosen = select(green_or_blue, vec3(1.0, 0.0, 0.0), colors.x > 0.0);
    var others = *branch;
    others.throughput = colors * (1.0 - chosen);
    if max_element(others.throughput) > 0.0 {
        push_branch(others, *history);
    }
    let width = select(0.0, BAND_WIDTH, uniforms.jitter != 0u);
    (*history).wavelength = (sample_2d(rng, SURFACE_DIMENSION).y - 0.5) * width + dot(chosen, BAND_MIDDLES);
    (*branch).throughput = colors * chosen;
}
