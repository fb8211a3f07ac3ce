// The first surface along a ray.

// How far new rays start from a surface, as a share of the size of its coordinates: several times their rounding.
const SPAWN_OFFSET = 1e-6f;

// The nearest hit so far.
struct Hit {
    distance: f32,
    primitive: u32,
    // The greatest magnitude among the surfaces that coincide here, so that new rays start clear of them all.
    magnitude: f32,
    // Surfaces within this distance of the hit coincide with it.
    slack: f32,
    // Where it is on a mesh.
    piercing: Piercing,
}

fn closest_hit(ray: Ray) -> Hit {
    var hit = Hit(FAR, NOTHING, 0.0, 0.0, Piercing());
    var walk = start_walk(ray, true);
    var goes_on = true;
    while goes_on {
        if is_in_mesh(walk) {
            closest_triangles(&hit, walk, ray);
        } else {
            closest_primitives(&hit, walk, ray);
        }
        goes_on = next_leaf(&walk, ray, 0.0, hit.distance + hit.slack);
    }
    return hit;
}

fn closest_primitives(hit: ptr<function, Hit>, walk: Walk, ray: Ray) {
    for (var primitive = walk.first; primitive < walk.end; primitive++) {
        let span = intersect(primitive, ray, (*hit).distance + (*hit).slack);
        let from_outside = span.near > 0.0;
        let distance = select(span.far, span.near, from_outside);
        if span.met && distance > 0.0 {
            let cosine = select(span.far_cos, span.near_cos, from_outside);
            offer(hit, primitive, distance, slack_of(distance, cosine, span.magnitude), span.magnitude);
        }
    }
}

// Surfaces within this distance of a hit coincide with it. It is wider than the spawn offset, so that no ray starts
// beyond a surface that it should have met.
fn slack_of(distance: f32, cosine: f32, magnitude: f32) -> f32 {
    return (distance * (0.5 * SPAWN_OFFSET) + magnitude * (2.0 * SPAWN_OFFSET)) / max(cosine, 0.02);
}

// Weighs a primitive against the hit so far, and tells whether it wins.
fn offer(hit: ptr<function, Hit>, primitive: u32, distance: f32, slack: f32, magnitude: f32) -> bool {
    let best = *hit;
    var wins = distance < best.distance;
    if best.primitive != NOTHING && abs(distance - best.distance) <= max(slack, best.slack) {
        wins = rank(primitive) <= rank(best.primitive);
        (*hit).magnitude = max(best.magnitude, magnitude);
    } else if wins {
        (*hit).magnitude = magnitude;
    }
    if wins {
        (*hit).distance = distance;
        (*hit).primitive = primitive;
        (*hit).slack = slack;
    }
    return wins;
}

// Of surfaces that coincide, the lowest wins: opaque before transparent, then in file order.
fn rank(primitive: u32) -> u32 {
    return info_of(primitive).id | (u32(is_see_through(primitive)) << 31u);
}
