// Traces the denoiser's guides: the albedo, normal and depth that a camera ray sees.
//
// A ray follows mirrors and smooth glass, so that what they show stays sharp. It makes no random choice, so the guides
// have no noise but that of the camera's own samples. What is not followed counts as if it showed white.

// The surfaces that a ray meets at most.
const MOST_GUIDE_HITS = 8u;
// Following fades out between these two, so that no threshold shows in the picture: as a surface gets rougher, and as
// the throughput gets smaller.
const FADING_ROUGHNESS = vec2f(0.02, 0.06);
const FADING_THROUGHPUT = vec2f(0.25, 0.1);
// Even a perfect mirror keeps a part of the normal for itself, so that its own edges show.
const ONWARD_NORMAL = 0.75f;

struct GuideSums {
    // Emitters and the sky count with their radiance, scaled down to at most 1. A hidden sky is black.
    albedo: vec3f,
    // In the camera's axes: right, down and forward.
    normal: vec3f,
    // Of the first surface, from −1 to 1. It is 0 at the focus, and a half at half the picture's height beyond that.
    depth: f32,
}

struct GuideRay {
    ray: Ray,
    cone: RayCone,
    throughput: vec3f,
    // The part of the normal that the surfaces so far have left over.
    normal_share: f32,
    unreflected: bool,
    interior: Interior,
    ghosts: Ghosts,
}

fn trace_guides(ray: Ray) -> GuideSums {
    var sums = GuideSums(vec3(0.0), vec3(0.0), 1.0);
    var guide = GuideRay(ray, camera_cone(ray.direction), vec3(1.0), 1.0, true, Interior(), Ghosts());
    let most_hits = min(uniforms.max_depth, MOST_GUIDE_HITS);
    for (var bounce = 0u; bounce < most_hits && guide.normal_share > 0.0; bounce++) {
        passed_ghosts = guide.ghosts;
        let hit = closest_hit(guide.ray);
        if hit.primitive == NOTHING || (guide.unreflected && is_beyond_far_plane(guide.ray, hit.distance)) {
            if uniforms.hide_sky == 0u || !guide.unreflected {
                sums.albedo += guide.throughput * at_most_white(eval_sky(guide.ray.direction).radiance);
            }
            break;
        }
        if bounce == 0u {
            sums.depth = guide_depth(ray, hit);
        }
        guide = guide_step(guide, hit, bounce + 1u == most_hits, &sums);
    }
    return sums;
}

// Adds a hit's part of the guides, and sends the ray on along the strongest of its smooth lobes.
fn guide_step(guide: GuideRay, hit: Hit, is_last: bool, sums: ptr<function, GuideSums>) -> GuideRay {
    let incoming = guide.ray.direction;
    let surface = surface_at(guide.ray, guide.cone, hit);

    // A surface is absent where it has the same glass on both sides.
    var beyond = guide.interior;
    var boundary = Boundary(true, 1.0);
    if is_solid(surface) {
        boundary = interior_cross_hit(&beyond, hit, surface.entering, 0.0);
    }
    let eta = boundary.eta;
    let is_absent = !boundary.is_real;
    let lobes = guide_lobes(surface, incoming, eta, is_absent);

    // Refraction is preferred, since it has the more detail until the surface is seen nearly edge on.
    let refracts = max_element(lobes.transmitted) * 4.0 > max_element(lobes.reflected);
    var onward = select(lobes.reflected, lobes.transmitted, refracts) * lobes.smoothness;
    let passes = lobes.gap > max_element(onward);
    onward = select(onward, vec3(lobes.gap), passes);
    onward *= select(guide_fade(max_element(guide.throughput * onward), FADING_THROUGHPUT), 0.0, is_last);

    let albedo = lobes.diffuse + lobes.reflected + lobes.transmitted;
    (*sums).albedo += guide.throughput * (albedo + lobes.gap - onward + at_most_white(lobes.emission));
    let normal = surface.shading_normal;
    let seen = normal * mat3x3f(uniforms.right, uniforms.down, uniforms.forward);
    let onward_normal = max_element(onward) * select(ONWARD_NORMAL, 1.0, is_absent);
    (*sums).normal += seen * (guide.normal_share * (1.0 - onward_normal));

    let cosine = saturate(-dot(normal, incoming));
    let bend = eta * cosine - fresnel(cosine, eta).cos_refracted;
    let direction = select(normal * (cosine * 2.0) + incoming, normal * bend + incoming * eta, refracts);
    let crosses = refracts || passes;
    var cone = reflected_cone(surface, incoming);
    if crosses {
        cone = refracted_cone(surface, incoming);
    }
    var interior = guide.interior;
    if is_solid(surface) && ((refracts && !passes) || !boundary.is_real) {
        interior = beyond;
    }
    var ghosts = guide.ghosts;
    if passes {
        ghost_pass(&ghosts, hit);
    }
    return GuideRay(
        Ray(spawn_point(surface, select(1.0, -1.0, crosses)), unit(select(direction, incoming, passes))),
        cone,
        guide.throughput * onward,
        guide.normal_share * onward_normal,
        guide.unreflected && crosses,
        interior,
        ghosts,
    );
}

// How much light a surface scatters in each way, roughly.
struct GuideLobes {
    diffuse: vec3f,
    reflected: vec3f,
    transmitted: vec3f,
    emission: vec3f,
    // The share of a ray that goes straight on, as if the surface were not there.
    gap: f32,
    // 1 if the reflected and transmitted images are sharp.
    smoothness: f32,
}

// `eta` is that of solid glass.
fn guide_lobes(surface: Surface, incoming: vec3f, eta: f32, is_absent: bool) -> GuideLobes {
    let params = surface.params;
    let material = surface.material;
    let cosine = saturate(-dot(surface.shading_normal, incoming));
    let gloss = ((1.0 - material.reflectivity) * schlick(cosine) + material.reflectivity) * params.specular;
    let dielectric = select(select(0.0, gloss, is_pbr(surface)), fresnel(cosine, eta).reflectance, is_solid(surface));
    let coverage = select(params.coverage, 0.0, is_absent || is_catcher(surface));
    let lit = select(coverage, 0.0, has(material.flags, UNLIT));
    let base = (1.0 - dielectric) * lit;
    let metal = (1.0 - params.color) * schlick(cosine) + params.color;
    let tinted = reflection_tint(surface) * dielectric;
    var lobes = GuideLobes(
        (diffuse_albedo(surface, 1.0) + diffuse_transmission_albedo(surface)) * base + params.color * (coverage - lit),
        ((metal - tinted) * params.metallic + tinted) * lit,
        transmission_color(surface) * base,
        params.emission * coverage,
        1.0 - coverage,
        guide_fade(params.roughness, FADING_ROUGHNESS),
    );
    if !is_pbr(surface) {
        var bsdf: Bsdf;
        bsdf.ray_direction = incoming;
        init_phong_bsdf(&bsdf, surface);
        let mirror = bsdf.phong.specular_color * bsdf.phong.mirror;
        lobes.diffuse = bsdf.diffuse_albedo * coverage;
        lobes.reflected = (mirror + material.transparency * dielectric) * coverage;
        lobes.smoothness = 1.0;
    }
    return lobes;
}

fn guide_depth(ray: Ray, hit: Hit) -> f32 {
    let along = dot(ray.direction * hit.distance + ray.origin - uniforms.eye, uniforms.forward);
    let pixel = uniforms.pixel_size * select(uniforms.focus_distance, 1.0, uniforms.orthographic != 0u);
    let beyond = along - uniforms.focus_distance;
    return beyond / (abs(beyond) + pixel * f32(uniforms.height) * 0.5);
}

// 1 at the first of `ends`, and 0 at the second.
fn guide_fade(value: f32, ends: vec2f) -> f32 {
    return saturate((value - ends.y) / (ends.x - ends.y));
}

fn at_most_white(radiance: vec3f) -> vec3f {
    return radiance / max(max_element(radiance), 1.0);
}
