// Chooses an emitter in proportion to an estimate of its light at a point (Conty and Kulla 2018).

const BOTH_WAYS = 0x80000000u;
const FRONT_ONLY = 0x40000000u;
const LEFT_COUNT_BITS = FRONT_ONLY - 1u;
const LIGHT_NODE_ROWS = 3u;

// The largest float below 1.
const BELOW_ONE = 0.99999994f;

struct ChosenEmitter {
    emitter: u32,
    // The chance that a random route ends there.
    chance: f32,
}

// Goes down the BVH towards the emitter `goal`. If that is `NO_EMITTER`, it takes a random route by `first_pick`.
fn descend(receiver: Receiver, first_pick: f32, goal: u32) -> ChosenEmitter {
    var chosen = ChosenEmitter(0u, 1.0);
    var pick = first_pick;
    var node = 0u;
    var left_count = light_link(0u) & LEFT_COUNT_BITS;
    while left_count != 0u && chosen.chance > 0.0 {
        let left = node + 1u;
        let right = node + 2u * left_count;
        let of_left = importance(left, receiver);
        let total = of_left + importance(right, receiver);
        let left_share = of_left / max(total, 1e-37);
        let goes_left = select(goal < chosen.emitter + left_count, pick < left_share, goal == NO_EMITTER);
        let share = select(0.0, select(1.0 - left_share, left_share, goes_left), total > 1e-37);
        pick = min(select(pick - left_share, pick, goes_left) / max(share, 1e-30), BELOW_ONE);

        chosen.chance *= share;
        chosen.emitter += select(left_count, 0u, goes_left);
        node = select(right, left, goes_left);
        left_count = light_link(node) & LEFT_COUNT_BITS;
    }
    return chosen;
}

fn light_link(node: u32) -> u32 {
    return emitter_rows[node * LIGHT_NODE_ROWS + 2u].w;
}

// A bound on the node's cosines at both ends, times its intensity and falloff. Its rows are those of a `LightNode`.
fn importance(node: u32, receiver: Receiver) -> f32 {
    let sphere = emitter_floats(node * LIGHT_NODE_ROWS);
    let cone = emitter_floats(node * LIGHT_NODE_ROWS + 1u);
    let light = emitter_floats(node * LIGHT_NODE_ROWS + 2u);
    let offset = receiver.point - sphere.xyz;
    let distance_squared = max(length_squared(offset), 1e-36);
    let inverse = inverseSqrt(distance_squared);

    // The bounding sphere covers this angle around its centre.
    let sin_bounds = min(sphere.w * inverse, 1.0);
    let cos_bounds = select(-1.0, safe_sqrt(1.0 - sin_bounds * sin_bounds), sin_bounds < 1.0);

    var cos_to_axis = dot(cone.xyz, offset) * inverse;
    let is_behind = has(light_link(node), FRONT_ONLY) && cos_to_axis <= 0.0;
    cos_to_axis = select(cos_to_axis, abs(cos_to_axis), has(light_link(node), BOTH_WAYS));
    let cos_leaving = cos_of_difference(cos_of_difference(cos_to_axis, cone.w), cos_bounds);
    var cos_arriving = max(cos_of_difference(-dot(receiver.normal, offset) * inverse, cos_bounds), 0.0);
    cos_arriving = select(1.0, cos_arriving, length_squared(receiver.normal) > 0.0);

    let intensity = light.x / (sphere.w * sphere.w * 0.25 + distance_squared) + light.y;
    return select(0.0, intensity * cos_leaving * cos_arriving, cos_leaving > light.z && !is_behind);
}

// The cosine of `max(0, a − b)`, from the cosines of the angles.
fn cos_of_difference(cos_a: f32, cos_b: f32) -> f32 {
    return select(cos_a * cos_b + safe_sqrt((1.0 - cos_a * cos_a) * (1.0 - cos_b * cos_b)), 1.0, cos_a >= cos_b);
}
