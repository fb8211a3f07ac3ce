// Follows the tree of reflected and refracted rays, depth first, and sums their radiance.

// Glass doubles the rays at every hit. Past this depth, rays with a throughput below `DEEP_THROUGHPUT` are dropped
// whatever the settings say, so that scenes full of glass finish.
const DEEP = 12u;
const DEEP_THROUGHPUT = 1e-4f;

// A branch of the tree of rays: a ray that is yet to be traced, with the state of its path.
struct Branch {
    ray: Ray,
    cone: RayCone,
    // The share of its radiance that reaches the pixel.
    throughput: vec3f,
    // The GGX alpha of the lobe that was sampled, for path regularisation.
    lobe_alpha: f32,
    // The BSDF's pdf over the number of sky map samples at the same hit, for MIS. It is `FAR` if there were none.
    pdf: f32,
    // Surfaces hit before it.
    depth: u32,
    path: u32,
    // Whether it came from the camera without a reflection.
    unreflected: bool,
}

// Premultiplied colour, and the share of the pixel that is transparent because the sky is hidden.
struct Radiance {
    color: vec3f,
    clear: f32,
}

fn trace(ray: Ray, pixel_rng: Sampler) -> Radiance {
    var sum = Radiance();
    var branch = Branch(ray, camera_cone(ray.direction), vec3(1.0), 0.0, FAR, 0u, 1u, true);
    var history = History();
    loop {
        if !trace_step(&branch, &history, Sampler(pixel_rng.pixel, branch.path), &sum) {
            if !HAS_GLASS || branch_count == 0u {
                break;
            }
            branch = pop_branch(&history);
        }
    }
    return sum;
}

// Finds and shades a ray's closest hit. If a ray goes on from there, it replaces `branch` and `history`, and the result
// is true.
fn trace_step(
    branch: ptr<function, Branch>,
    history: ptr<function, History>,
    rng: Sampler,
    sum: ptr<function, Radiance>,
) -> bool {
    if HAS_GHOSTS {
        passed_ghosts = (*history).ghosts;
    }
    let hit = closest_hit((*branch).ray);
    // A ray past the greatest depth only looks for the sky. If something opaque stops it, it brings nothing.
    let is_last = HAS_PBR && !is_within_depth(*branch, *history);
    if is_last && hit.primitive != NOTHING && !is_see_through(hit.primitive) {
        return false;
    }
    let is_clipped = (*branch).unreflected && is_beyond_far_plane((*branch).ray, hit.distance);
    if hit.primitive == NOTHING || is_clipped || is_last {
        if uniforms.hide_sky != 0u && (*branch).unreflected {
            (*sum).clear += dot((*branch).throughput, vec3(1.0 / 3.0)) * base_share();
        } else {
            (*sum).color += sky_contribution(*branch);
        }
        return false;
    }

    var surface = surface_at((*branch).ray, (*branch).cone, hit);
    var arrival = Arrival();
    var passing = vec3(0.0);
    if HAS_HISTORY {
        if HAS_DISPERSION && has(surface.material.flags, DISPERSES) && (*history).wavelength == 0.0 {
            take_one_color(branch, history, rng);
        }
        arrival = arrive(*history, hit, &surface);
        passing = (*branch).throughput * arrival.unabsorbed * arrival.passing;
        (*branch).throughput *= arrival.unabsorbed * (1.0 - arrival.passing);
    }
    var scattered = Scattered();
    if !arrival.is_false_boundary {
        scattered = shade(*branch, surface, rng);
    }
    if HAS_HISTORY && arrival.passing > 0.0 {
        scattered.refracted = refracted_branch(*branch, surface, (*branch).ray.direction);
        scattered.refracted.throughput = passing;
        scattered.refracted.pdf = pdf_beyond(*branch, arrival.unabsorbed * arrival.passing);
    }

    (*sum).color += scattered.color;
    let refracts = HAS_GLASS && spawn(scattered.refracted, arrival.refracted, false, sum);
    // In a crevice between opaque things, the last ray must not see the sky.
    let looks = HAS_PBR && is_pbr(surface) && surface.params.transparency == 0.0;
    let reflects = spawn(scattered.reflected, arrival.reflected, looks, sum);
    *branch = scattered.reflected;
    *history = arrival.reflected;
    if refracts && reflects {
        push_branch(scattered.refracted, arrival.refracted);
    } else if refracts {
        *branch = scattered.refracted;
        *history = arrival.refracted;
    }
    return refracts || reflects;
}

fn is_within_depth(branch: Branch, history: History) -> bool {
    return branch.depth < uniforms.max_depth + select(0u, history.free_crossings, HAS_HISTORY);
}

// The `pdf` of a ray that goes through a surface with this `weight`. Samples of the sky map count only where nothing
// dims them, so only there is the ray still weighed against them.
fn pdf_beyond(parent: Branch, weight: vec3f) -> f32 {
    return select(FAR, parent.pdf, HAS_HISTORY && min_element(weight) >= 1.0);
}

// These two leave the throughput to the caller.
fn reflected_branch(parent: Branch, surface: Surface, direction: vec3f) -> Branch {
    let ray = Ray(spawn_point(surface, 1.0), direction);
    let cone = reflected_cone(surface, parent.ray.direction);
    return Branch(ray, cone, vec3(0.0), parent.lobe_alpha, FAR, parent.depth + 1u, parent.path << 1u, false);
}

fn refracted_branch(parent: Branch, surface: Surface, direction: vec3f) -> Branch {
    let ray = Ray(spawn_point(surface, -1.0), direction);
    let cone = refracted_cone(surface, parent.ray.direction);
    let path = (parent.path << 1u) | 1u;
    return Branch(ray, cone, vec3(0.0), parent.lobe_alpha, FAR, parent.depth + 1u, path, parent.unreflected);
}

// What the sky adds to the pixel. The balance heuristic (Veach and Guibas 1995) weighs it against the samples of the
// sky map that the previous hit took.
fn sky_contribution(branch: Branch) -> vec3f {
    let seen = eval_sky(branch.ray.direction);
    let share = select(1.0, branch.pdf / max(branch.pdf + seen.pdf, 1e-30), HAS_SKY_MAP && HAS_PBR);
    return branch.throughput * seen.radiance * (share * base_share());
}

// Returns whether a ray is worth tracing. One that is too deep or too faint takes the sky's radiance. One that
// `looks` is traced though it is too deep, to find whether it sees the sky.
fn spawn(branch: Branch, history: History, looks: bool, sum: ptr<function, Radiance>) -> bool {
    let largest = max_element(branch.throughput);
    let least = select(uniforms.min_weight, max(uniforms.min_weight, DEEP_THROUGHPUT), branch.depth > DEEP);
    let matters = largest > 0.0 && largest >= least && (is_within_depth(branch, history) || looks);
    if largest > 0.0 && !matters {
        (*sum).color += sky_contribution(branch);
    }
    return matters;
}
