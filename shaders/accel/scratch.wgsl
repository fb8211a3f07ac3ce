// Each thread's words for the tree's stack and the list of occluders. Walks never overlap, so they share one stack.
//
// `src/gpu/variant.rs` declares `scratch` in the workgroup's memory where it fits: that is on the chip, and unlike a
// private array it is not cleared for every pixel. Threads' words are then interleaved, so that no banks conflict.

const FIRST_OCCLUDER = 2u * TREE_DEPTH;

var<private> scratch_lane: u32;

fn keep(word: u32, value: u32) {
    scratch[word * SCRATCH_LANES + scratch_lane] = value;
}

fn kept(word: u32) -> u32 {
    return scratch[word * SCRATCH_LANES + scratch_lane];
}
