// Walks a ray or a cone down the tree, nearer children first.
//
// A walk hands out runs of primitives: first those outside the tree, then one leaf at a time. Threads so descend
// together and test together (Aila and Laine 2009). Each primitive comes at most once. A ray goes on into an
// instance within the same loop, so threads in different meshes, or in none, stay together too.

// Covers the rounding of a slab test.
const SLAB_MARGIN = 1.000001f;

const HAS_TREE = TREE_DEPTH > 0u;

// The key of a child that the ray does not enter. Any other is its distance, with its slot in the low two bits.
const MISSED = 0xffffffffu;

// The stack has one entry for each node with children that wait: the node, then a leading 1 and their slots, the
// nearest last. A second word holds the distance to the nearest of them.
const QUEUE_BITS = 7u;
const EMPTY_QUEUE = 1u;

struct Walk {
    // The primitives to test now, or the triangles of `instance`.
    first: u32,
    end: u32,
    // Where to go on; with `NO_LINK`, at the top of the stack.
    link: u32,
    depth: u32,
    // Whether the limit may fall on the way, and put children that wait out of reach.
    narrows: bool,
    instance: u32,
    // The stack's depth when the ray entered it, or 0.
    outer_depth: u32,
    // In the space of `instance`.
    ray: Ray,
    inverse: vec3f,
    offset: vec3f,
}

fn start_walk(ray: Ray, narrows: bool) -> Walk {
    var walk = Walk(world.first_loose, world.end_loose, world.root, 0u, narrows, NOTHING, 0u, ray, vec3f(), vec3f());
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
    let enters_meshes = HAS_MESHES && spread == 0.0;
    var link = (*walk).link;
    loop {
        if link == NO_LINK {
            link = take_pending(walk, ray, limit);
            if link == NO_LINK {
                return false;
            }
        }
        if enters_meshes && link >= INSTANCE {
            link = enter_instance(walk, link & PRIMITIVE_BITS, ray);
        }
        if link < LEAF {
            link = open_node(walk, link, spread, limit);
        }
        if link >= LEAF && link < select(NO_LINK, INSTANCE, enters_meshes) {
            break;
        }
    }
    (*walk).first = link & PRIMITIVE_BITS;
    (*walk).end = (*walk).first + ((link ^ LEAF) >> COUNT_SHIFT);
    (*walk).link = NO_LINK;
    return true;
}

fn enter_instance(walk: ptr<function, Walk>, primitive: u32, ray: Ray) -> u32 {
    let instance = instance_of(primitive);
    let origin = vec4(ray.origin, 1.0) * instance.mesh_from_packed;
    aim(walk, Ray(origin, vec4(ray.direction, 0.0) * instance.mesh_from_packed));
    (*walk).instance = primitive;
    (*walk).outer_depth = (*walk).depth;
    return instance.root;
}

// Returns the nearest child that the ray enters, and leaves the others on the stack.
fn open_node(walk: ptr<function, Walk>, index: u32, spread: f32, limit: f32) -> u32 {
    let node = nodes[index];
    let keys = sorted(enter_boxes(node, *walk, spread, limit));
    if keys.y != MISSED {
        var queue = select((EMPTY_QUEUE << 2u) | (keys.w & 3u), EMPTY_QUEUE, keys.w == MISSED);
        queue = select((queue << 2u) | (keys.z & 3u), queue, keys.z == MISSED);
        keep((*walk).depth, (index << QUEUE_BITS) | (queue << 2u) | (keys.y & 3u));
        if (*walk).narrows {
            keep(TREE_DEPTH + (*walk).depth, keys.y & ~3u);
        }
        (*walk).depth++;
    }
    let pair = select(node.links.xy, node.links.zw, has(keys.x, 2u));
    return select(select(pair.x, pair.y, has(keys.x, 1u)), NO_LINK, keys.x == MISSED);
}

fn sorted(keys: vec4u) -> vec4u {
    let low = min(keys.xz, keys.yw);
    let high = max(keys.xz, keys.yw);
    let middle = vec2(max(low.x, low.y), min(high.x, high.y));
    return vec4(min(low.x, low.y), min(middle.x, middle.y), max(middle.x, middle.y), max(high.x, high.y));
}

// The next child that waits within `limit`, or `NO_LINK`. If it is outside the mesh, the ray leaves that.
fn take_pending(walk: ptr<function, Walk>, ray: Ray, limit: f32) -> u32 {
    while (*walk).narrows && (*walk).depth > 0u && nearest_pending(*walk) > limit * SLAB_MARGIN {
        (*walk).depth--;
    }
    if (*walk).depth == 0u {
        return NO_LINK;
    }
    if HAS_MESHES && (*walk).depth <= (*walk).outer_depth {
        (*walk).instance = NOTHING;
        (*walk).outer_depth = 0u;
        aim(walk, ray);
    }
    let entry = kept((*walk).depth - 1u);
    let queue = entry & ((1u << QUEUE_BITS) - 1u);
    if queue >> 2u == EMPTY_QUEUE {
        (*walk).depth--;
    } else {
        keep((*walk).depth - 1u, entry - queue + (queue >> 2u));
    }
    return nodes[entry >> QUEUE_BITS].links[queue & 3u];
}

fn nearest_pending(walk: Walk) -> f32 {
    return bitcast<f32>(kept(TREE_DEPTH + walk.depth - 1u));
}

// The keys of a node's children. For a cone, each box grows by the cone's radius at its far end.
fn enter_boxes(node: Bvh4Node, walk: Walk, spread: f32, limit: f32) -> vec4u {
    let backwards = walk.inverse < vec3(0.0);
    let near_side = select(node.low, node.high, backwards);
    let far_side = select(node.high, node.low, backwards);
    let steps = vec3(node.step_x, node.step_y, node.step_z);
    let start = node.corner * walk.inverse + walk.offset;
    let pace = steps * walk.inverse;
    var near = distances(near_side, start, pace);
    var far = distances(far_side, start, pace);
    if spread > 0.0 {
        let way = walk.ray.direction;
        let farthest = distances(far_side, (node.corner - walk.ray.origin) * way, steps * way) * vec3(1.0);
        let growth = spread * clamp(farthest, vec4(0.0), vec4(limit));
        let leeway = mat3x4f(growth * abs(walk.inverse.x), growth * abs(walk.inverse.y), growth * abs(walk.inverse.z));
        near -= leeway;
        far += leeway;
    }
    let entry = max(max(near[0], near[1]), max(near[2], vec4(0.0)));
    let exit = min(min(far[0], far[1]), min(far[2], vec4(limit)));
    let keys = (bitcast<vec4u>(entry) & vec4(0x7ffffffcu)) | vec4(0u, 1u, 2u, 3u);
    return select(vec4(MISSED), keys, entry <= exit * SLAB_MARGIN);
}

// A column for each axis, and a row for each child.
fn distances(side: vec3u, start: vec3f, pace: vec3f) -> mat3x4f {
    return mat3x4f(
        bytes(side.x) * pace.x + start.x,
        bytes(side.y) * pace.y + start.y,
        bytes(side.z) * pace.z + start.z,
    );
}

fn bytes(word: u32) -> vec4f {
    return vec4f((vec4(word) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u));
}
