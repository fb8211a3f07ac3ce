// A vertex of a path: what it meets at a hit, and how it goes on from there.

// What each step adds to the sampler's key.
const STEP_KEY = 0x9e3779b9u;

struct Vertex {
    surface: Surface,
    // The share of the surface that exists for this path, after alpha and ghosts.
    coverage: f32,
    // Whether the path meets the surface, by that chance. If not, it goes straight on.
    meets: bool,
    // Whether one medium fills both sides. The path then goes straight on too.
    is_false: bool,
    // The refractive index on the path's side over the index beyond, and the wavelength that it is for.
    eta: f32,
    wavelength: f32,
    // The glass that the path is in if it goes through.
    beyond: Interior,
}

// What happened at a vertex.
struct Bounce {
    // Whether the path scattered, and whether it went through the surface.
    turned: bool,
    transmitted: bool,
}

// Also dims the path by what it has crossed on its way here.
fn new_vertex(path: ptr<function, Path>, hit: Hit) -> Vertex {
    let surface = surface_at((*path).ray, (*path).cone, hit);
    let eta = 1.0 / surface.material.ior;
    var vertex = Vertex(surface, surface.params.coverage, true, false, eta, (*path).wavelength, (*path).interior);
    if !HAS_GLASS {
        return vertex;
    }

    if HAS_ABSORPTION {
        if is_solid(surface) {
            // Naga cannot pass a pointer to a field on to a function.
            var interior = (*path).interior;
            interior_note_start(&interior, info_of(hit.primitive).appearance, surface.entering);
            (*path).interior = interior;
        }
        (*path).throughput *= beer_lambert(interior_absorption((*path).interior) * hit.distance);
    }

    let chances = sample_2d((*path).rng, SURFACE_DIMENSION);
    vertex.coverage = select(vertex.coverage, 0.0, is_catcher(surface));
    vertex.meets = chances.x < vertex.coverage;
    if is_solid(surface) {
        if surface.material.dispersion > 0.0 && vertex.wavelength == 0.0 {
            vertex.wavelength = sample_wavelength(chances.y);
        }
        var beyond = (*path).interior;
        let boundary = interior_cross_hit(&beyond, hit, surface.entering, vertex.wavelength);
        vertex.beyond = beyond;
        vertex.eta = boundary.eta;
        vertex.is_false = vertex.meets && !boundary.is_real;
    }
    return vertex;
}

// Whether the path scatters here, unless it is too long.
fn scatters(vertex: Vertex) -> bool {
    return vertex.meets && !vertex.is_false && !has(vertex.surface.material.flags, UNLIT);
}

// The point and the side that light is sampled for.
fn receiver_at(vertex: Vertex) -> Receiver {
    return Receiver(vertex.surface.shadow_origin, vertex.surface.shading_normal * f32(!transmits(vertex.surface)));
}

// What radiance is multiplied by where it comes through the surface: the square of the ratio of the indices.
fn index_scale(vertex: Vertex, through: bool) -> f32 {
    return select(1.0, vertex.eta * vertex.eta, through && is_solid(vertex.surface));
}

// Samples the BSDF with `choice`, and moves the path on. It ends if it has nowhere to go.
fn bounce(vertex: Vertex, path: ptr<function, Path>, hit: Hit, bsdf: Scattering, choice: f32) -> Bounce {
    let surface = vertex.surface;
    let incoming = (*path).ray.direction;
    var sampled = Scatter(incoming, vec3(1.0), FAR, true, false, LOBE_TRANSMISSION);
    if scatters(vertex) {
        sampled = scattering_sample(bsdf, choice, sample_2d((*path).rng, BSDF_DIMENSION));
    }

    // Shadow rays cross what does not bend light, so to the weights of light samples it is no vertex at all.
    let unbending = HAS_GLASS && has(surface.material.flags, UNBENDING);
    let is_straight = unbending && (has(surface.material.flags, THIN) || vertex.eta == 1.0);
    let turned = scatters(vertex) && !(sampled.transmitted && sampled.pdf == FAR && is_straight);
    let is_broad = turned && !sampled.sharp;
    let passes = !vertex.meets || vertex.is_false;

    (*path).throughput *= sampled.weight;
    (*path).ray.origin = select(spawn_point(surface, 1.0), surface.shadow_origin, is_broad);
    if passes || sampled.transmitted {
        (*path).ray.origin = spawn_point(surface, -1.0);
    }
    (*path).cone = surface.cone;
    var flags = (*path).flags;
    if turned {
        // Without this, the error in its length grows with each bounce until the ray slips through a sphere.
        (*path).ray.direction = unit(sampled.direction);
        (*path).depth++;
        (*path).ghosts = Ghosts();
        (*path).cone = reflected_cone(surface, incoming);
        if sampled.transmitted {
            (*path).cone = refracted_cone(surface, incoming);
        }
        flags |= select(0u, INDIRECT, has(flags, AFTER_BROAD)) | select(0u, AFTER_BROAD, is_broad);
        flags |= select(REFLECTED, 0u, sampled.transmitted && sampled.lobe == LOBE_TRANSMISSION);
    }
    if turned || (vertex.is_false && !unbending) {
        (*path).previous = receiver_at(vertex);
        (*path).pdf = sampled.pdf;
        let casts = !is_broad && has(surface.material.flags, CASTS_CAUSTICS);
        flags = (flags & ~FROM_CASTER) | SCATTERED | select(0u, FROM_CASTER, casts);
    }
    (*path).flags = flags;
    (*path).rng.pixel += STEP_KEY;
    (*path).is_live = (passes || scatters(vertex))
        && max_element((*path).throughput) > 0.0
        && (*path).depth <= uniforms.max_depth;

    // After a broad lobe the samples themselves average a texture, so it is read unfiltered.
    if has(flags, AFTER_BROAD) {
        (*path).cone = RayCone();
    }
    if HAS_GLASS {
        if sampled.transmitted && vertex.wavelength != (*path).wavelength {
            (*path).throughput *= wavelength_color(vertex.wavelength);
            (*path).wavelength = vertex.wavelength;
        }
        if (sampled.transmitted || vertex.is_false) && is_solid(surface) {
            (*path).interior = vertex.beyond;
        }
        if passes {
            var ghosts = (*path).ghosts;
            ghost_pass(&ghosts, hit);
            (*path).ghosts = ghosts;
        }
    }
    return Bounce(turned, sampled.transmitted);
}
