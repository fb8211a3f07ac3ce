// BVH traversal, for a ray or a cone, nearer children first.
//
// A traversal hands out runs of primitives: first those outside the BVH, then one leaf at a time. So threads descend
// together and test together (the while-while loop of Aila and Laine 2009). Each primitive comes at most once. A ray
// enters an instance within the same loop, so threads in different meshes, or in none, stay together too.

// Covers the rounding of a slab test.
const SLAB_MARGIN = 1.000001f;

const HAS_BVH = TREE_DEPTH > 0u;

// The key of a child that the ray does not enter. Any other is its distance, with its slot in the low two bits.
const MISSED = 0xffffffffu;

// The stack has one entry for each node with unvisited children: the node's index, then a leading 1 and their slots,
// the nearest last. A second word holds the distance to the nearest of them.
const QUEUE_BITS = 7u;
const EMPTY_QUEUE = 1u;

struct Traversal {
    // The primitives to test now, or the triangles of `instance`.
    first: u32,
    end: u32,
    // The next child to visit. With `NO_LINK`, it is taken from the stack.
    link: u32,
    depth: u32,
    // Whether the limit can shrink, as in a closest-hit query, and so put children on the stack out of reach.
    narrows: bool,
    instance: u32,
    // The stack's depth when the ray entered it, or 0.
    outer_depth: u32,
    // In the space of `instance`.
    ray: Ray,
    inverse: vec3f,
    offset: vec3f,
}

fn start_traversal(ray: Ray, narrows: bool) -> Traversal {
    var traversal = Traversal(
        world.first_loose, world.end_loose, world.root, 0u, narrows, NOTHING, 0u, ray, vec3f(), vec3f(),
    );
    set_ray(&traversal, ray);
    return traversal;
}

fn set_ray(traversal: ptr<function, Traversal>, ray: Ray) {
    let inverse = vec3(finite_recip(ray.direction.x), finite_recip(ray.direction.y), finite_recip(ray.direction.z));
    (*traversal).ray = ray;
    (*traversal).inverse = inverse;
    (*traversal).offset = -ray.origin * inverse;
}

fn is_in_mesh(traversal: Traversal) -> bool {
    return HAS_ONLY_MESHES || (HAS_MESHES && traversal.instance != NOTHING);
}

// Moves on to the next leaf within `limit`, if there is one. `spread` is the tangent of a cone's half angle, or 0.
// A cone stays out of meshes: to it, an instance is a leaf.
fn next_leaf(traversal: ptr<function, Traversal>, ray: Ray, spread: f32, limit: f32) -> bool {
    if !HAS_BVH {
        return false;
    }
    let enters_meshes = HAS_MESHES && spread == 0.0;
    var link = (*traversal).link;
    loop {
        if link == NO_LINK {
            link = pop_child(traversal, ray, limit);
            if link == NO_LINK {
                return false;
            }
        }
        if enters_meshes && link >= INSTANCE {
            link = enter_instance(traversal, link & PRIMITIVE_BITS, ray);
        }
        if link < LEAF {
            link = visit_node(traversal, link, spread, limit);
        }
        if link >= LEAF && link < select(NO_LINK, INSTANCE, enters_meshes) {
            break;
        }
    }
    (*traversal).first = link & PRIMITIVE_BITS;
    (*traversal).end = (*traversal).first + ((link ^ LEAF) >> COUNT_SHIFT);
    (*traversal).link = NO_LINK;
    return true;
}

fn enter_instance(traversal: ptr<function, Traversal>, primitive: u32, ray: Ray) -> u32 {
    let instance = instance_of(primitive);
    let origin = vec4(ray.origin, 1.0) * instance.mesh_from_packed;
    set_ray(traversal, Ray(origin, vec4(ray.direction, 0.0) * instance.mesh_from_packed));
    (*traversal).instance = primitive;
    (*traversal).outer_depth = (*traversal).depth;
    return instance.root;
}

// Returns the nearest child that the ray enters, and leaves the others on the stack.
fn visit_node(traversal: ptr<function, Traversal>, index: u32, spread: f32, limit: f32) -> u32 {
    let node = nodes[index];
    let keys = sorted(enter_boxes(node, *traversal, spread, limit));
    if keys.y != MISSED {
        var queue = select((EMPTY_QUEUE << 2u) | (keys.w & 3u), EMPTY_QUEUE, keys.w == MISSED);
        queue = select((queue << 2u) | (keys.z & 3u), queue, keys.z == MISSED);
        scratch_store((*traversal).depth, (index << QUEUE_BITS) | (queue << 2u) | (keys.y & 3u));
        if (*traversal).narrows {
            scratch_store(TREE_DEPTH + (*traversal).depth, keys.y & ~3u);
        }
        (*traversal).depth++;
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

// Pops the next child within `limit`, or returns `NO_LINK`. If that child is outside the current mesh, the ray returns
// to the scene's space.
fn pop_child(traversal: ptr<function, Traversal>, ray: Ray, limit: f32) -> u32 {
    while (*traversal).narrows && (*traversal).depth > 0u && nearest_pending(*traversal) > limit * SLAB_MARGIN {
        (*traversal).depth--;
    }
    if (*traversal).depth == 0u {
        return NO_LINK;
    }
    if HAS_MESHES && (*traversal).depth <= (*traversal).outer_depth {
        (*traversal).instance = NOTHING;
        (*traversal).outer_depth = 0u;
        set_ray(traversal, ray);
    }
    let entry = scratch_load((*traversal).depth - 1u);
    let queue = entry & ((1u << QUEUE_BITS) - 1u);
    if queue >> 2u == EMPTY_QUEUE {
        (*traversal).depth--;
    } else {
        scratch_store((*traversal).depth - 1u, entry - queue + (queue >> 2u));
    }
    return nodes[entry >> QUEUE_BITS].links[queue & 3u];
}

fn nearest_pending(traversal: Traversal) -> f32 {
    return bitcast<f32>(scratch_load(TREE_DEPTH + traversal.depth - 1u));
}

// The keys of a node's children. For a cone, each box grows by the cone's radius at its far end.
fn enter_boxes(node: Bvh4Node, traversal: Traversal, spread: f32, limit: f32) -> vec4u {
    let backwards = traversal.inverse < vec3(0.0);
    let near_side = select(node.low, node.high, backwards);
    let far_side = select(node.high, node.low, backwards);
    let steps = vec3(node.step_x, node.step_y, node.step_z);
    let start = node.corner * traversal.inverse + traversal.offset;
    let pace = steps * traversal.inverse;
    var near = distances(near_side, start, pace);
    var far = distances(far_side, start, pace);
    if spread > 0.0 {
        let direction = traversal.ray.direction;
        let to_corner = node.corner - traversal.ray.origin;
        let farthest = distances(far_side, to_corner * direction, steps * direction) * vec3(1.0);
        let growth = spread * clamp(farthest, vec4(0.0), vec4(limit));
        let scale = abs(traversal.inverse);
        let leeway = mat3x4f(growth * scale.x, growth * scale.y, growth * scale.z);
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
