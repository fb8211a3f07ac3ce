// Walks a ray or a cone down the tree, nearer child first.
//
// A walk hands out runs of primitives: first those outside the tree, then one leaf at a time. Threads so descend
// together and test together (Aila and Laine 2009). Each primitive comes at most once. A ray goes on into an
// instance within the same loop, so threads in different meshes, or in none, stay together too.

// Covers the rounding of a slab test.
const SLAB_MARGIN = 1.000001f;

const HAS_TREE = TREE_DEPTH > 0u;

// On the stack, the way back out of an instance.
const LEAVE_MESH = 0xfffffffeu;

// Walks never overlap, so they share one stack.
var<private> pending: array<u32, max(TREE_DEPTH, 1u)>;

struct Walk {
    // The primitives to test now, or the triangles of `instance`.
    first: u32,
    end: u32,
    // Where to go on.
    link: u32,
    depth: u32,
    instance: u32,
    // In the space of `instance`.
    ray: Ray,
    inverse: vec3f,
    offset: vec3f,
}

fn start_walk(ray: Ray) -> Walk {
    var walk = Walk(world.first_loose, world.end_loose, world.root, 0u, NOTHING, ray, vec3(0.0), vec3(0.0));
    aim(&walk, ray);
    return walk;
}

fn aim(walk: ptr<function, Walk>, ray: Ray) {
    let inverse = vec3(finite_recip(ray.direction.x), finite_recip(ray.direction.y), finite_recip(ray.direction.z));
    (*walk).ray = ray;
    (*walk).inverse = inverse;
    (*walk).offset = -ray.origin * inverse;
}

fn is_in_mesh(walk: Walk) -> bool {
    return HAS_ONLY_MESHES || (HAS_MESHES && walk.instance != NOTHING);
}

// Moves on to the next leaf within `limit`, if there is one. `spread` is the tangent of a cone's half angle, or 0.
// A cone stays out of meshes: to it, an instance is a leaf.
fn next_leaf(walk: ptr<function, Walk>, ray: Ray, spread: f32, limit: f32) -> bool {
    if !HAS_TREE {
        return false;
    }
    var link = (*walk).link;
    loop {
        if HAS_MESHES && spread == 0.0 {
            link = cross_levels(walk, link, ray);
        }
        if link < LEAF {
            link = open_node(walk, link, spread, limit);
        } else if !HAS_MESHES || spread > 0.0 || (link != LEAVE_MESH && !names_instance(link)) {
            break;
        }
    }
    (*walk).first = link & PRIMITIVE_BITS;
    (*walk).end = (*walk).first + ((link ^ LEAF) >> COUNT_SHIFT);
    (*walk).link = take_pending(walk);
    return link != NO_LINK;
}

// An instance is a leaf with a count of 0.
fn names_instance(link: u32) -> bool {
    return (link & ~PRIMITIVE_BITS) == LEAF;
}

// Leaves or enters an instance, if `link` says so, and returns where to go on.
fn cross_levels(walk: ptr<function, Walk>, link: u32, ray: Ray) -> u32 {
    if link == LEAVE_MESH {
        (*walk).instance = NOTHING;
        aim(walk, ray);
        return take_pending(walk);
    }
    if !names_instance(link) {
        return link;
    }
    if (*walk).depth > 0u {
        put_off(walk, LEAVE_MESH);
    }
    (*walk).instance = link & PRIMITIVE_BITS;
    let instance = instances[(*walk).instance - world.first_instance];
    aim(walk, Ray(vec4(ray.origin, 1.0) * instance.mesh_from_packed, vec4(ray.direction, 0.0) * instance.mesh_from_packed));
    return instance.root;
}

// Tests a node's children, and returns where to go on.
fn open_node(walk: ptr<function, Walk>, link: u32, spread: f32, limit: f32) -> u32 {
    let left = nodes[link];
    let right = nodes[link + 1u];
    let to_left = enter_box(left, *walk, (*walk).ray, spread, limit);
    let to_right = enter_box(right, *walk, (*walk).ray, spread, limit);
    let left_first = to_left <= to_right;
    if max(to_left, to_right) < FAR {
        put_off(walk, select(left.link, right.link, left_first));
    } else if min(to_left, to_right) >= FAR {
        return take_pending(walk);
    }
    return select(right.link, left.link, left_first);
}

fn put_off(walk: ptr<function, Walk>, link: u32) {
    pending[(*walk).depth] = link;
    (*walk).depth++;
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
