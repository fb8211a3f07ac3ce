// The memory that one thread's ray queries work in: the traversal stack and the list of occluders. Traversals never
// overlap, so they share one stack.
//
// `src/gpu/pipelines/variant.rs` declares `scratch` in workgroup memory where it fits. That is on the chip, and unlike
// a private array it is not cleared for every pixel. The threads' words are interleaved, to avoid bank conflicts.

const FIRST_OCCLUDER = 2u * TREE_DEPTH;

var<private> scratch_lane: u32;

fn scratch_store(word: u32, value: u32) {
    scratch[word * SCRATCH_LANES + scratch_lane] = value;
}

fn scratch_load(word: u32) -> u32 {
    return scratch[word * SCRATCH_LANES + scratch_lane];
}
