// Walks a ray or a cone down the tree, nearer child first.
//
// A walk hands out runs of primitives: first those outside the tree, then one leaf at a time. Threads so descend
// together and test together (Aila and Laine 2009). Each primitive comes at most once.

// Covers the rounding of a slab test.
const SLAB_MARGIN = 1.000001f;

const HAS_TREE = TREE_DEPTH > 0u;

// Walks never overlap, so they share one stack.
var<private> pending: array<u32, max(TREE_DEPTH, 1u)>;

struct Walk {
    // The primitives to test now.
    first: u32,
    end: u32,
    // Where to go on.
    link: u32,
    depth: u32,
    inverse: vec3f,
    offset: vec3f,
}

fn start_walk(ray: Ray) -> Walk {
    let inverse = vec3(finite_recip(ray.direction.x), finite_recip(ray.direction.y), finite_recip(ray.direction.z));
    return Walk(world.first_loose, world.end_loose, world.root, 0u, inverse, -ray.origin * inverse);
}

// Moves on to the next leaf within `limit`, if there is one. `spread` is the tangent of a cone's half angle, or 0.
fn next_leaf(walk: ptr<function, Walk>, ray: Ray, spread: f32, limit: f32) -> bool {
    if !HAS_TREE {
        return false;
    }
    var link = (*walk).link;
    while link < LEAF {
        let left = nodes[link];
        let right = nodes[link + 1u];
        let to_left = enter_box(left, *walk, ray, spread, limit);
        let to_right = enter_box(right, *walk, ray, spread, limit);
        let left_first = to_left <= to_right;
        link = select(right.link, left.link, left_first);
        if max(to_left, to_right) < FAR {
            pending[(*walk).depth] = select(left.link, right.link, left_first);
            (*walk).depth++;
        } else if min(to_left, to_right) >= FAR {
            link = take_pending(walk);
        }
    }
    (*walk).first = link & ((1u << COUNT_SHIFT) - 1u);
    (*walk).end = (*walk).first + ((link ^ LEAF) >> COUNT_SHIFT);
    (*walk).link = take_pending(walk);
    return link != NO_LINK;
}

fn take_pending(walk: ptr<function, Walk>) -> u32 {
    if (*walk).depth == 0u {
        return NO_LINK;
    }
    (*walk).depth--;
    return pending[(*walk).depth];
}

// The distance at which the ray enters a box, or `FAR`. For a cone, the box grows by the cone's radius at its far end.
fn enter_box(node: Sibling, walk: Walk, ray: Ray, spread: f32, limit: f32) -> f32 {
    var half_size = node.half_size;
    if spread > 0.0 {
        let farthest = dot(node.center - ray.origin, ray.direction) + dot(half_size, abs(ray.direction));
        half_size += spread * clamp(farthest, 0.0, limit);
    }
    let middle = node.center * walk.inverse + walk.offset;
    let near = max(max_element(middle - half_size * abs(walk.inverse)), 0.0);
    let far = min(min_element(middle + half_size * abs(walk.inverse)), limit);
    return select(FAR, near, near <= far * SLAB_MARGIN);
}
