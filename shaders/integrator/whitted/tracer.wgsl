// The state that one thread integrates with, and which of a sample's rays belong to this pass.

// Refracted rays wait here while their reflected siblings are followed.
var<private> branches: array<Branch, max(MOST_BRANCHES, 1u)>;
var<private> branch_count: u32;
// Each part of their histories waits apart, so that a scene has only those that it needs.
var<private> waiting_interiors: array<Interior, max(MOST_BRANCHES * u32(HAS_HISTORY), 1u)>;
var<private> waiting_free_crossings: array<u32, max(MOST_BRANCHES * u32(HAS_HISTORY), 1u)>;
var<private> waiting_ghosts: array<Ghosts, max(MOST_BRANCHES * u32(HAS_GHOSTS), 1u)>;
var<private> waiting_wavelengths: array<f32, max(MOST_BRANCHES * u32(HAS_DISPERSION), 1u)>;

fn push_branch(branch: Branch, history: History) {
    branches[branch_count] = branch;
    if HAS_HISTORY {
        waiting_interiors[branch_count] = history.interior;
        waiting_free_crossings[branch_count] = history.free_crossings;
    }
    if HAS_GHOSTS {
        waiting_ghosts[branch_count] = history.ghosts;
    }
    if HAS_DISPERSION {
        waiting_wavelengths[branch_count] = history.wavelength;
    }
    branch_count++;
}

fn pop_branch(history: ptr<function, History>) -> Branch {
    branch_count--;
    if HAS_HISTORY {
        (*history).interior = waiting_interiors[branch_count];
        (*history).free_crossings = waiting_free_crossings[branch_count];
    }
    if HAS_GHOSTS {
        (*history).ghosts = waiting_ghosts[branch_count];
    }
    if HAS_DISPERSION {
        (*history).wavelength = waiting_wavelengths[branch_count];
    }
    return branches[branch_count];
}

// A pass may trace only some of the shadow and occlusion rays of each hit. Of the `count` rays that are numbered from
// `first` on, this gives the range that is its own.
fn own_rays(first: u32, count: u32) -> vec2u {
    return clamp(vec2(batch.first_ray, batch.end_ray), vec2(first), vec2(first + count)) - first;
}

// 1 in the one pass that adds the terms which need no shadow or occlusion ray, and 0 in the others.
fn base_share() -> f32 {
    return f32(batch.first_ray == 0u);
}

// The light on a shadow catcher scales all that is behind it, so it must be known whole. Where a sample takes several
// passes, a first round of them sums that light in slots after the band's pixels, one for each hit on a catcher. The
// second round shades, and traces no ray from a catcher.
var<private> first_catcher_slot: u32;
var<private> catchers_met: u32;

fn measures_catchers() -> bool {
    return HAS_CATCHER && batch.measures_catchers != 0u;
}

// Whether this pass traces the surface's shadow and occlusion rays.
fn gathers_light(surface: Surface) -> bool {
    return !HAS_CATCHER || batch.catcher_slots == 0u || is_catcher(surface) == measures_catchers();
}

// What a catcher lets through. `part` is this pass's part of its light: as it arrives, and with nothing in the way.
fn catcher_brightness(path: u32, part: vec2f) -> f32 {
    // A float holds half of the path's bits exactly.
    let key = vec2f(vec2(path & 0xffffu, path >> 16u));
    if measures_catchers() {
        if catchers_met < batch.catcher_slots {
            let slot = first_catcher_slot + catchers_met;
            film.pixels[slot] = vec4(select(film.pixels[slot].xy + part, part, batch.first_ray == 0u), key);
        }
        catchers_met++;
        return 1.0;
    }
    // The first round dims no ray, so it meets every catcher that the second does, and in the same order.
    var light = part;
    var found = false;
    while !found && catchers_met < batch.catcher_slots {
        let slot = film.pixels[first_catcher_slot + catchers_met];
        light = slot.xy;
        found = all(slot.zw == key);
        catchers_met++;
    }
    return min((light.x + 1e-20) / (light.y + 1e-20), 1.0);
}
