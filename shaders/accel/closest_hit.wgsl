// The closest-hit query: the first surface along a ray.

// New rays start this far from a surface, relative to the size of its coordinates. That is several times their rounding
// error, so a ray never hits the surface that it leaves.
const SPAWN_OFFSET = 1e-6f;

// The closest hit so far.
struct Hit {
    distance: f32,
    primitive: u32,
    // The largest size of coordinates among the surfaces that coincide here, so that new rays start clear of them all.
    magnitude: f32,
    // Surfaces within this distance of the hit coincide with it.
    tolerance: f32,
    // Where it is on a mesh.
    triangle_hit: TriangleHit,
    // Where glass lies against glass, the other primitive. It is kept only in scenes that need a ray's history.
    twin: u32,
}

// The ghosts that `closest_hit` goes through as if they were not there. Callers set it.
var<private> passed_ghosts: Ghosts;

fn is_passed(primitive: u32) -> bool {
    return HAS_GHOSTS && ghost_contains(passed_ghosts, ghost_number(primitive));
}

fn closest_hit(ray: Ray) -> Hit {
    var hit = Hit(FAR, NOTHING, 0.0, 0.0, TriangleHit(), NOTHING);
    var traversal = start_traversal(ray, true);
    var is_running = true;
    while is_running {
        if is_in_mesh(traversal) {
            closest_triangles(&hit, traversal, ray);
        } else {
            closest_primitives(&hit, traversal, ray);
        }
        is_running = next_leaf(&traversal, ray, 0.0, hit.distance + hit.tolerance);
    }
    return hit;
}

fn closest_primitives(hit: ptr<function, Hit>, traversal: Traversal, ray: Ray) {
    for (var primitive = traversal.first; primitive < traversal.end; primitive++) {
        let span = intersect(primitive, ray, (*hit).distance + (*hit).tolerance);
        let from_outside = span.near > 0.0;
        let distance = select(span.far, span.near, from_outside);
        if span.met && distance > 0.0 && !is_passed(primitive) {
            let cosine = select(span.far_cos, span.near_cos, from_outside);
            offer(hit, primitive, distance, tolerance_of(distance, cosine, span.magnitude), span.magnitude);
        }
    }
}

// Surfaces within this distance of a hit count as coincident with it. The distance exceeds the spawn offset, so that no
// new ray starts beyond a surface that it should have hit.
fn tolerance_of(distance: f32, cosine: f32, magnitude: f32) -> f32 {
    return (distance * (0.5 * SPAWN_OFFSET) + magnitude * (2.0 * SPAWN_OFFSET)) / max(cosine, 0.02);
}

// Compares a primitive with the closest hit so far, and returns whether it wins.
fn offer(hit: ptr<function, Hit>, primitive: u32, distance: f32, tolerance: f32, magnitude: f32) -> bool {
    let best = *hit;
    var wins = distance < best.distance;
    if best.primitive != NOTHING && abs(distance - best.distance) <= max(tolerance, best.tolerance) {
        wins = rank(primitive) <= rank(best.primitive);
        (*hit).magnitude = max(best.magnitude, magnitude);
        if HAS_HISTORY && primitive != best.primitive {
            (*hit).twin = select(primitive, best.primitive, wins);
        }
    } else if wins {
        (*hit).twin = NOTHING;
        (*hit).magnitude = magnitude;
    }
    if wins {
        (*hit).distance = distance;
        (*hit).primitive = primitive;
        (*hit).tolerance = tolerance;
    }
    return wins;
}

// Among coincident surfaces the lowest rank wins: opaque before transparent, then in file order.
fn rank(primitive: u32) -> u32 {
    return info_of(primitive).id | (u32(is_see_through(primitive)) << 31u);
}
