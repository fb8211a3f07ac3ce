// The first surface along a ray.

// How far new rays start from a surface, as a share of the size of its coordinates: several times their rounding.
const SPAWN_OFFSET = 1e-6f;

const NOTHING = 0xffffffffu;

// The nearest hit so far.
struct Hit {
    distance: f32,
    primitive: u32,
    // The greatest magnitude among the surfaces that coincide here, so that new rays start clear of them all.
    magnitude: f32,
    // Surfaces within this distance of the hit coincide with it.
    slack: f32,
}

fn closest_hit(ray: Ray) -> Hit {
    var hit = Hit(FAR, NOTHING, 0.0, 0.0);
    var walk = start_walk(ray);
    loop {
        for (var primitive = walk.first; primitive < walk.end; primitive++) {
            let span = intersect(primitive, ray, hit.distance + hit.slack);
            if span.met {
                keep_nearer(&hit, span, primitive);
            }
        }
        if !next_leaf(&walk, ray, 0.0, hit.distance + hit.slack) {
            break;
        }
    }
    return hit;
}

fn keep_nearer(hit: ptr<function, Hit>, span: Span, primitive: u32) {
    let from_outside = span.near > 0.0;
    let distance = select(span.far, span.near, from_outside);
    let cosine = select(span.far_cos, span.near_cos, from_outside);
    // Wider than the spawn offset, so that no ray starts beyond a surface that it should have met.
    let slack = (distance * (0.5 * SPAWN_OFFSET) + span.magnitude * (2.0 * SPAWN_OFFSET)) / max(cosine, 0.02);
    if distance <= 0.0 {
        return;
    }
    let best = *hit;
    if best.primitive != NOTHING && abs(distance - best.distance) <= max(slack, best.slack) {
        if rank(primitive) < rank(best.primitive) {
            *hit = Hit(distance, primitive, 0.0, slack);
        }
        (*hit).magnitude = max(best.magnitude, span.magnitude);
    } else if distance < best.distance {
        *hit = Hit(distance, primitive, span.magnitude, slack);
    }
}

// Of surfaces that coincide, the lowest wins: opaque before transparent, then in file order.
fn rank(primitive: u32) -> u32 {
    return tags[primitive].order | (u32(is_glass(primitive)) << 31u);
}
