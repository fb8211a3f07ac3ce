// Ghosts: objects that show only their nearest surface, blended over what lies behind them.

// The last eight ghosts whose nearest surface a ray has passed. All is zero at the start of a ray.
struct Ghosts {
    // Two ghosts' numbers in each, the latest first.
    words: vec4u,
}

// Notes the ghost that the ray goes through at its hit. Other surfaces change nothing.
fn ghost_pass(ghosts: ptr<function, Ghosts>, hit: Hit) {
    if HAS_GHOSTS {
        ghost_insert(ghosts, ghost_number(hit.primitive));
    }
}

fn ghost_contains(ghosts: Ghosts, number: u32) -> bool {
    let wanted = vec4(number);
    return number != 0u && any(((ghosts.words & vec4(0xffffu)) == wanted) | ((ghosts.words >> vec4(16u)) == wanted));
}

// Adds a ghost, unless its number is 0. Returns whether it is new.
fn ghost_insert(ghosts: ptr<function, Ghosts>, number: u32) -> bool {
    let words = (*ghosts).words;
    let is_new = number != 0u && !ghost_contains(*ghosts, number);
    if is_new {
        (*ghosts).words = (words << vec4(16u)) | vec4(number, words.xyz >> vec3(16u));
    }
    return is_new;
}

// The number of the ghost that a primitive is part of, or 0.
fn ghost_number(primitive: u32) -> u32 {
    let appearance = info_of(primitive).appearance;
    return select(0u, appearances[appearance].group, has(appearances[appearance].material.flags, GHOST));
}
