// Lists the primitives in the cone from a point to an area light, so that its shadow rays need no traversal.

// With more occluders or candidates than these, a BVH traversal for each sample is cheaper than a list.
const MOST_OCCLUDERS = 16u;
const MOST_CANDIDATES = 96u;

// Listing the occluders costs about as much as two rays.
const FEWEST_RAYS_TO_CULL = 3u;

// In place of a number of occluders: they were not listed, or one hides all of the light.
const UNLISTED = 0xffffffffu;
const COVERED = 0xfffffffeu;

// Lists the primitives in the cone to a light. Returns their number, or `UNLISTED` or `COVERED`.
fn list_occluders(cone: Cone) -> u32 {
    var traversal = start_traversal(cone.axis, false);
    var listed = 0u;
    var candidates = 0u;
    loop {
        for (var primitive = traversal.first; primitive < traversal.end; primitive++) {
            let extent = cone_overlap(cone, primitive);
            if extent != CLEAR {
                if extent == COVERS && !is_see_through(primitive) {
                    return COVERED;
                }
                if listed == MOST_OCCLUDERS {
                    return UNLISTED;
                }
                scratch_store(FIRST_OCCLUDER + listed, primitive);
                listed++;
            }
        }
        candidates += traversal.end - traversal.first;
        if !next_leaf(&traversal, cone.axis, cone.spread, cone.length) {
            break;
        }
        // A mesh has too many triangles to list.
        if candidates > MOST_CANDIDATES || is_instance(traversal.first) {
            return UNLISTED;
        }
    }
    return listed;
}
