// Follows one sample's tree of rays, depth first, and sums what they bring.

// Glass doubles the rays at every hit. Past this depth, branches lighter than `DEEP_WEIGHT` end whatever the
// settings say, which bounds a sample's work.
const DEEP = 12u;
const DEEP_WEIGHT = 1e-4f;

// A ray that is yet to be traced.
struct Branch {
    ray: Ray,
    // The share of what it brings that reaches the pixel.
    weight: vec3f,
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
    var branch = Branch(ray, vec3(1.0), 0u, 1u, true);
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
    let ray = (*branch).ray;
    let weight = (*branch).weight;
    let hit = closest_hit(ray);
    if hit.primitive == NOTHING {
        if frame.hide_sky != 0u && (*branch).straight {
            (*sum).clear += dot(weight, vec3(1.0 / 3.0)) * base_share();
        } else {
            (*sum).color += weight * sky(ray.direction) * base_share();
        }
        return false;
    }
    let surface = surface_at(ray, hit);
    let shaded = Shaded(ray.direction, surface, shares(surface, ray.direction), draw);
    (*sum).color += weight * (indirect_light(shaded) + direct_light(shaded));
    return shaded.shares.mirror + surface.material.transparency > 0.0 && scatter(branch, shaded, sum);
}

// Makes the reflected and the refracted ray. One that matters takes the place of `branch`.
fn scatter(branch: ptr<function, Branch>, hit: Shaded, sum: ptr<function, Radiance>) -> bool {
    let parent = *branch;
    let surface = hit.surface;
    let transparency = surface.material.transparency;
    var mirrored = hit.shares.sheen * hit.shares.mirror;
    var refracted: Branch;
    var refracts = false;
    if HAS_GLASS && transparency > 0.0 {
        let eta = select(surface.material.ior, 1.0 / surface.material.ior, surface.entering);
        let glass = fresnel(hit.shares.cos, eta);
        mirrored += transparency * glass.reflectance;
        let weight = parent.weight * surface.color * (transparency * (1.0 - glass.reflectance));
        let direction = unit(surface.normal * (eta * hit.shares.cos - glass.cos_refracted) + hit.direction * eta);
        let ray = Ray(spawn_point(surface, -1.0), direction);
        refracted = Branch(ray, weight, parent.depth + 1u, (parent.path << 1u) | 1u, parent.straight);
        refracts = spawn(refracted, sum);
    }
    let ray = Ray(spawn_point(surface, 1.0), unit(surface.normal * (hit.shares.cos * 2.0) + hit.direction));
    *branch = Branch(ray, parent.weight * mirrored, parent.depth + 1u, parent.path << 1u, false);
    let reflects = spawn(*branch, sum);
    if refracts && reflects {
        branches[branch_count] = refracted;
        branch_count++;
    } else if refracts {
        *branch = refracted;
    }
    return refracts || reflects;
}

// Whether a branch matters. One that is too deep or too faint sees the sky instead.
fn spawn(branch: Branch, sum: ptr<function, Radiance>) -> bool {
    let heaviest = max_element(branch.weight);
    let least = select(frame.min_weight, max(frame.min_weight, DEEP_WEIGHT), branch.depth > DEEP);
    let matters = heaviest > 0.0 && heaviest >= least && branch.depth < frame.max_depth;
    if heaviest > 0.0 && !matters {
        (*sum).color += branch.weight * sky(branch.ray.direction) * base_share();
    }
    return matters;
}
