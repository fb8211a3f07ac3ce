// Follows one sample's tree of rays, depth first, and sums what they bring.

// Glass doubles the rays at every hit. Past this depth, branches lighter than `DEEP_WEIGHT` end whatever the
// settings say, which bounds a sample's work.
const DEEP = 12u;
const DEEP_WEIGHT = 1e-4f;

// A ray that is yet to be traced.
struct Branch {
    ray: Ray,
    cone: RayCone,
    // The share of what it brings that reaches the pixel.
    weight: vec3f,
    // The GGX width of the lobe that it was drawn from.
    blur: f32,
    // The density with which it was drawn, for each ray that also sampled the sky; `FAR` if none did.
    density: f32,
    // Surfaces hit before it.
    depth: u32,
    path: u32,
    // Whether it came from the camera without a reflection.
    straight: bool,
}

// Premultiplied colour, and the share of the pixel through which hidden sky would show.
struct Radiance {
    color: vec3f,
    clear: f32,
}

// Refracted rays wait here while their reflected siblings are followed.
var<private> branches: array<Branch, max(MOST_BRANCHES, 1u)>;
var<private> branch_count: u32;

fn trace(ray: Ray, pixel_draw: Sampler) -> Radiance {
    var sum = Radiance();
    var branch = Branch(ray, camera_cone(ray.direction), vec3(1.0), 0.0, FAR, 0u, 1u, true);
    loop {
        if !follow(&branch, Sampler(pixel_draw.pixel, branch.path), &sum) {
            if !HAS_GLASS || branch_count == 0u {
                break;
            }
            branch_count--;
            branch = branches[branch_count];
        }
    }
    return sum;
}

// Adds what a branch meets. If a ray goes on from there, it takes the branch's place and the result is true.
fn follow(branch: ptr<function, Branch>, draw: Sampler, sum: ptr<function, Radiance>) -> bool {
    let hit = closest_hit((*branch).ray);
    if hit.primitive == NOTHING || ((*branch).straight && is_beyond_far_plane((*branch).ray, hit.distance)) {
        if uniforms.hide_sky != 0u && (*branch).straight {
            (*sum).clear += dot((*branch).weight, vec3(1.0 / 3.0)) * base_share();
        } else {
            (*sum).color += seen_sky(*branch);
        }
        return false;
    }
    let scattered = shade(*branch, hit, draw);
    (*sum).color += scattered.color;
    let refracts = HAS_GLASS && spawn(scattered.refracted, sum);
    let reflects = spawn(scattered.reflected, sum);
    *branch = scattered.reflected;
    if refracts && reflects {
        branches[branch_count] = scattered.refracted;
        branch_count++;
    } else if refracts {
        *branch = scattered.refracted;
    }
    return refracts || reflects;
}

// These two leave the weight to the caller.
fn reflected_branch(parent: Branch, surface: Surface, direction: vec3f) -> Branch {
    let ray = Ray(spawn_point(surface, 1.0), direction);
    let cone = reflected_cone(surface, parent.ray.direction);
    return Branch(ray, cone, vec3(0.0), parent.blur, FAR, parent.depth + 1u, parent.path << 1u, false);
}

fn refracted_branch(parent: Branch, surface: Surface, direction: vec3f) -> Branch {
    let ray = Ray(spawn_point(surface, -1.0), direction);
    let cone = refracted_cone(surface, parent.ray.direction);
    return Branch(ray, cone, vec3(0.0), parent.blur, FAR, parent.depth + 1u, (parent.path << 1u) | 1u, parent.straight);
}

// What the sky adds to the pixel, less the part that rays to a map's bright places have brought already.
fn seen_sky(branch: Branch) -> vec3f {
    let seen = sky(branch.ray.direction);
    let share = select(1.0, branch.density / max(branch.density + seen.density, 1e-30), HAS_SKY_MAP && HAS_PBR);
    return branch.weight * seen.color * (share * base_share());
}

// Whether a branch matters. One that is too deep or too faint sees the sky instead.
fn spawn(branch: Branch, sum: ptr<function, Radiance>) -> bool {
    let heaviest = max_element(branch.weight);
    let least = select(uniforms.min_weight, max(uniforms.min_weight, DEEP_WEIGHT), branch.depth > DEEP);
    let matters = heaviest > 0.0 && heaviest >= least && branch.depth < uniforms.max_depth;
    if heaviest > 0.0 && !matters {
        (*sum).color += seen_sky(branch);
    }
    return matters;
}
