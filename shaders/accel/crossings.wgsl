// What a shadow ray remembers of ghosts and of glass that absorbs, whose surfaces it meets in no order.

struct ShadowCrossings {
    ghosts: Ghosts,
    // Absorption times distance: added where the ray leaves glass, and taken away where it enters.
    optical_depth: vec3f,
    // The absorption of the glass that it has entered, less that of the glass that it has left.
    entered: vec3f,
}

fn is_ghost(primitive: u32) -> bool {
    return HAS_GHOSTS && has(flags_of(primitive), GHOST);
}

fn absorbs(primitive: u32) -> bool {
    return HAS_ABSORPTION && has(flags_of(primitive), ABSORBS);
}

// The transmittance of a ghost's surface.
fn cross_ghost(crossings: ptr<function, ShadowCrossings>, primitive: u32) -> f32 {
    var ghosts = (*crossings).ghosts;
    let is_new = ghost_insert(&ghosts, ghost_number(primitive));
    (*crossings).ghosts = ghosts;
    return select(1.0, 1.0 - appearances[info_of(primitive).appearance].material.opacity, is_new);
}

// Crosses a flat boundary of glass that absorbs.
fn add_boundary(crossings: ptr<function, ShadowCrossings>, primitive: u32, distance: f32, from_front: bool) {
    let entering = appearances[info_of(primitive).appearance].material.absorption * select(-1.0, 1.0, from_front);
    (*crossings).optical_depth -= entering * distance;
    (*crossings).entered += entering;
}

// The share of the light that is left within a solid that absorbs. A flat shape only adds its boundary.
fn cross_absorber(crossings: ptr<function, ShadowCrossings>, primitive: u32, ray: Ray, span: Span, limit: f32) -> vec3f {
    if is_sphere(primitive) || !is_flat(shapes[primitive]) {
        let chord = max(min(span.far, limit) - max(span.near, 0.0), 0.0);
        return beer_lambert(appearances[info_of(primitive).appearance].material.absorption * chord);
    }
    if span.near > 0.0 && span.near < limit {
        add_boundary(crossings, primitive, span.near, dot(ray.direction, flat_normal(shapes[primitive])) < 0.0);
    }
    return vec3(1.0);
}

// The share of the light that is not absorbed. A ray that never leaves glass ends at a light within it, unless it has
// no end: then the glass was an open sheet.
fn unabsorbed(crossings: ShadowCrossings, limit: f32) -> vec3f {
    let at_end = max(crossings.entered, vec3(0.0));
    return beer_lambert(at_end * select(0.0, limit, limit < 0.5 * FAR) + crossings.optical_depth);
}
