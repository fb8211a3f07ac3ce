// The glass that a ray is in, and what happens at its boundaries (Schmidt and Budge 2002).
//
// Overlapping bodies of one medium are counted and not listed, so any number of glass atoms takes one slot.

// A slot holds a medium's number above these bits, and in them how many of its bodies the ray is in.
const BODY_BITS = 7u;
const MOST_BODIES = (1u << BODY_BITS) - 1u;
const AIR = 0u;

// The media that a ray is in. All is zero in the air.
struct Interior {
    // The one that was entered last comes first.
    words: vec4u,
}

// What a ray meets at a surface.
struct Boundary {
    // A boundary is false where one medium fills both its sides. Rays go straight through it.
    is_real: bool,
    // The refractive index on the ray's side over the index beyond. It is 1 unless the surface bounds glass.
    eta: f32,
}

// The absorption coefficient of the medium that fills the space.
fn interior_absorption(interior: Interior) -> vec3f {
    if !HAS_ABSORPTION || interior.words.x == 0u {
        return vec3(0.0);
    }
    return appearances[filling_medium(interior.words) - 1u].material.absorption;
}

// A ray that is about to leave glass that it never entered started inside it. This notes so, for the absorption.
fn interior_note_start(interior: ptr<function, Interior>, appearance: u32, entering: bool) {
    let medium = medium_of(appearance);
    if medium != AIR && !entering {
        (*interior).words = within_medium((*interior).words, medium);
    }
}

fn interior_boundary(interior: Interior, appearance: u32, entering: bool, wavelength: f32) -> Boundary {
    let own = appearances[appearance].material;
    let medium = medium_of(appearance);
    if medium == AIR {
        let bounds_glass = HAS_GLASS && own.transparency > 0.0 && !has(own.flags, THIN);
        return Boundary(true, select(1.0, select(own.ior, 1.0 / own.ior, entering), bounds_glass));
    }
    let before = select(within_medium(interior.words, medium), interior.words, entering);
    let near = filling_medium(before);
    let far = filling_medium(crossed_media(before, medium, entering));
    let near_index = refractive_index(near, wavelength);
    let far_index = refractive_index(far, wavelength);
    // Where nothing bends light, every surface counts, as it does for a shadow ray.
    let is_real = near != far || (own.ior == 1.0 && near_index == 1.0);
    // A device may round the quotient of equal numbers.
    return Boundary(is_real, select(near_index / far_index, 1.0, near_index == far_index));
}

// Takes a ray through the glass that it hit, and any that lies against it. Returns the boundary that it met.
// `wavelength` is in nanometres, or 0 for light that is not dispersed.
fn interior_cross_hit(interior: ptr<function, Interior>, hit: Hit, entering: bool, wavelength: f32) -> Boundary {
    let own = info_of(hit.primitive).appearance;
    var twin = own;
    // Entering comes before leaving, so that no air lies between the two. Step 1 is the hit's own surface.
    var steps = vec2(1u, 2u);
    if hit.twin != NOTHING && medium_of(own) != AIR {
        twin = info_of(hit.twin).appearance;
        let words = (*interior).words;
        let left_in = select(crossed_media(words, medium_of(own), false), words, entering);
        if medium_of(twin) != AIR {
            steps = select(vec2(0u, 2u), vec2(1u, 3u), find_medium(left_in, medium_of(twin)) < 4u);
        }
    }
    var whole = Boundary(false, 1.0);
    for (var index = steps.x; index < steps.y; index++) {
        let appearance = select(twin, own, index == 1u);
        let enters = select(index == 0u, entering, index == 1u);
        let part = interior_boundary(*interior, appearance, enters, wavelength);
        whole = Boundary(whole.is_real || part.is_real, whole.eta * part.eta);
        interior_cross(interior, appearance, enters);
    }
    return whole;
}

// Takes a ray through a surface, whether its boundary is real or false.
fn interior_cross(interior: ptr<function, Interior>, appearance: u32, entering: bool) {
    let medium = medium_of(appearance);
    if medium != AIR {
        (*interior).words = crossed_media((*interior).words, medium, entering);
    }
}

// The medium with the highest priority, and among equals the one that was entered last.
fn filling_medium(words: vec4u) -> u32 {
    let media = words >> vec4(BODY_BITS);
    return higher_medium(higher_medium(higher_medium(media.x, media.y), media.z), media.w);
}

fn higher_medium(later: u32, earlier: u32) -> u32 {
    if earlier != AIR && appearances[earlier - 1u].material.priority > appearances[later - 1u].material.priority {
        return earlier;
    }
    return later;
}

// The first slot that holds a medium, or 4.
fn find_medium(words: vec4u, medium: u32) -> u32 {
    let slots = select(vec4(4u), vec4(0u, 1u, 2u, 3u), (words >> vec4(BODY_BITS)) == vec4(medium));
    return min(min(slots.x, slots.y), min(slots.z, slots.w));
}

// With `medium` as the first that was entered, if it is missing and there is room.
fn within_medium(words: vec4u, medium: u32) -> vec4u {
    let free = select(4u, find_medium(words, AIR), find_medium(words, medium) == 4u);
    return select(words, vec4((medium << BODY_BITS) | 1u), vec4(0u, 1u, 2u, 3u) == vec4(free));
}

// A full stack forgets the medium that was entered first.
fn crossed_media(words: vec4u, medium: u32, entering: bool) -> vec4u {
    let slot = find_medium(words, medium);
    let at_slot = vec4u(vec4(0u, 1u, 2u, 3u) == vec4(slot));
    let bodies = dot(words, at_slot) & MOST_BODIES;
    if entering {
        if slot == 0u || (slot < 4u && words.w != 0u) {
            return words + at_slot * u32(bodies < MOST_BODIES);
        }
        return vec4((medium << BODY_BITS) | 1u, words.xyz);
    }
    if bodies > 1u {
        return words - at_slot;
    }
    return select(words, vec4(words.yzw, 0u), vec4(0u, 1u, 2u, 3u) >= vec4(slot));
}

// The number of the medium that an appearance bounds, or `AIR`. Numbers too large for a slot are not kept count of.
fn medium_of(appearance: u32) -> u32 {
    let medium = appearances[appearance].group;
    let is_medium = HAS_GLASS && has(appearances[appearance].material.flags, MEDIUM);
    return select(AIR, medium, is_medium && medium < (1u << (32u - BODY_BITS)));
}

// Cauchy's equation, with the constants of glTF's `KHR_materials_dispersion`.
fn refractive_index(medium: u32, wavelength: f32) -> f32 {
    if medium == AIR {
        return 1.0;
    }
    let ior = appearances[medium - 1u].material.ior;
    let shift = select(0.0, 523655.0 / max(wavelength * wavelength, 1.0) - 1.5168, wavelength > 0.0);
    return max(shift * ((ior - 1.0) * appearances[medium - 1u].material.dispersion / 20.0) + ior, 1.0);
}

// The Beer-Lambert law: the share of light that is left after an optical depth, which is absorption times distance.
fn beer_lambert(optical_depth: vec3f) -> vec3f {
    return exp(-clamp(optical_depth, vec3(0.0), vec3(69.0)));
}
