// How much light gets past the things in the way.

// Shadow rays stop just short, so that a surface that a light sits on does not hide it.
const SHADOW_REACH = 0.9999f;
// With more occluders or candidates than these, walking the tree for each sample is cheaper than a list.
const MOST_OCCLUDERS = 16u;
const MOST_CANDIDATES = 96u;
// Listing the occluders costs about as much as two rays.
const FEWEST_RAYS_TO_CULL = 3u;

// In place of a number of occluders: they were not listed, or one hides all of the light.
const UNLISTED = 0xffffffffu;
const COVERED = 0xfffffffeu;

// What a shadow ray of length `limit` carries: 1 in the open, 0 behind anything opaque. It is tested against the
// first `listed` occluders, or against the whole scene.
fn transmittance(ray: Ray, limit: f32, listed: u32) -> vec3f {
    var walk = start_walk(ray, false);
    if listed != UNLISTED {
        walk.first = 0u;
        walk.end = listed;
        walk.link = NO_LINK;
    }
    var carried = vec3(1.0);
    // The test stands at the top: after a `break` at the bottom, Mesa 22's software Vulkan goes on multiplying for the
    // threads that have left.
    var goes_on = true;
    while goes_on {
        if is_in_mesh(walk) {
            carried *= through_mesh(walk, limit);
        } else {
            carried *= through_primitives(walk, ray, limit, listed != UNLISTED);
        }
        goes_on = max_element(carried) > 0.0 && next_leaf(&walk, ray, 0.0, limit);
    }
    return carried;
}

fn through_primitives(walk: Walk, ray: Ray, limit: f32, from_list: bool) -> vec3f {
    var carried = vec3(1.0);
    for (var index = walk.first; index < walk.end; index++) {
        var primitive = index;
        if from_list {
            primitive = kept(FIRST_OCCLUDER + index);
        }
        let span = intersect(primitive, ray, limit);
        let distances = vec2(span.near, span.far);
        let crosses = (distances > vec2(0.0)) & (distances < vec2(limit));
        if span.met && any(crosses) {
            if !is_see_through(primitive) {
                return vec3(0.0);
            }
            carried *= through_glass(primitive, ray, span, crosses);
        }
    }
    return carried;
}

// The product of `T · C · (1 − F)` over the crossings that happen.
fn through_glass(primitive: u32, ray: Ray, span: Span, crosses: vec2<bool>) -> vec3f {
    let appearance = appearances[info_of(primitive).appearance];
    if HAS_CATCHER && has(appearance.material.flags, CATCHER) {
        return vec3(1.0);
    }
    var color = appearance.color;
    if has_pattern(primitive) {
        color = pattern_color(primitive, ray.direction * span.near + ray.origin, ray.direction, 0.0);
    }
    let eta = 1.0 / appearance.material.ior;
    let passed = color * (appearance.material.transparency * select(1.0, 1.0 - appearance.material.metallic, HAS_PBR));
    let near = passed * (1.0 - fresnel(min(span.near_cos, 1.0), eta).reflectance);
    let far = passed * (1.0 - fresnel(min(span.far_cos, 1.0), eta).reflectance);
    return select(vec3(1.0), near, crosses.x) * select(vec3(1.0), far, crosses.y);
}

// Lists what is in the cone to a light, and returns how many that is.
fn gather(cone: Cone) -> u32 {
    var walk = start_walk(cone.axis, false);
    var listed = 0u;
    var candidates = 0u;
    loop {
        for (var primitive = walk.first; primitive < walk.end; primitive++) {
            let extent = cone_overlap(cone, primitive);
            if extent != CLEAR {
                if extent == COVERS && !is_see_through(primitive) {
                    return COVERED;
                }
                if listed == MOST_OCCLUDERS {
                    return UNLISTED;
                }
                keep(FIRST_OCCLUDER + listed, primitive);
                listed++;
            }
        }
        candidates += walk.end - walk.first;
        if !next_leaf(&walk, cone.axis, cone.spread, cone.length) {
            break;
        }
        // A mesh has too many triangles to list.
        if candidates > MOST_CANDIDATES || is_instance(walk.first) {
            return UNLISTED;
        }
    }
    return listed;
}

// The mean of what shadow rays from `origin` carry to a light: those from `own.x` up to `own.y`, out of `count`.
fn visibility(light: PackedLight, origin: vec3f, way: Incoming, own: vec2u, count: u32, draw: Sampler) -> vec3f {
    let axis = Ray(origin, way.direction);
    let reach = way.distance * SHADOW_REACH;
    if !HAS_SOFT_LIGHTS {
        return transmittance(axis, reach, UNLISTED);
    }
    var listed = UNLISTED;
    if !HAS_ONLY_MESHES && own.y - own.x >= FEWEST_RAYS_TO_CULL && way.spread > 0.0 {
        listed = gather(new_cone(axis, reach, way.spread));
        if listed == 0u || listed == COVERED {
            return vec3(f32(listed == 0u));
        }
    }

    // A hard light among soft ones is a disk of no size.
    let axes = tangents(way.direction) * way.spread;
    var points = disk(draw, LIGHT_DIMENSION + light.index, own.x, count);
    var sum = vec3(0.0);
    for (var index = own.x; index < own.y; index++) {
        let toward = axes * next_point(&points) + way.direction;
        let stretch = length(toward);
        sum += transmittance(Ray(origin, toward / stretch), reach * stretch, listed);
    }
    return sum / f32(own.y - own.x);
}
