// The any-hit query for shadow rays: whether anything opaque occludes them, and their transmittance through the rest.

// Whether only light that goes straight on gets through, so that glass which bends light is opaque. Callers set it.
var<private> glass_blocks: bool;

// The transmittance along a shadow ray of length `limit`: 1 in the open, and 0 if it is occluded. The ray is tested
// against the first `listed` occluders or, with `UNLISTED`, against the whole scene.
fn trace_transmittance(ray: Ray, limit: f32, listed: u32) -> vec3f {
    var traversal = start_traversal(ray, false);
    if listed != UNLISTED {
        traversal.first = 0u;
        traversal.end = listed;
        traversal.link = NO_LINK;
    }
    var transmittance = vec3(1.0);
    var crossings = ShadowCrossings();
    // The test stands at the top: after a `break` at the bottom, Mesa 22's software Vulkan goes on multiplying for the
    // threads that have left.
    var is_running = true;
    while is_running {
        if is_in_mesh(traversal) {
            transmittance *= triangles_transmittance(traversal, limit, &crossings);
        } else {
            transmittance *= primitives_transmittance(traversal, ray, limit, listed != UNLISTED, &crossings);
        }
        is_running = max_element(transmittance) > 0.0 && next_leaf(&traversal, ray, 0.0, limit);
    }
    if HAS_ABSORPTION {
        transmittance *= unabsorbed(crossings, limit);
    }
    return transmittance;
}

fn primitives_transmittance(
    traversal: Traversal,
    ray: Ray,
    limit: f32,
    from_list: bool,
    crossings: ptr<function, ShadowCrossings>,
) -> vec3f {
    var transmittance = vec3(1.0);
    for (var index = traversal.first; index < traversal.end; index++) {
        var primitive = index;
        if from_list {
            primitive = scratch_load(FIRST_OCCLUDER + index);
        }
        let span = intersect(primitive, ray, limit);
        let distances = vec2(span.near, span.far);
        let crosses = (distances > vec2(0.0)) & (distances < vec2(limit));
        if span.met && any(crosses) {
            if !is_see_through(primitive) || (glass_blocks && !has(flags_of(primitive), UNBENDING)) {
                return vec3(0.0);
            }
            if is_ghost(primitive) {
                transmittance *= cross_ghost(crossings, primitive);
            } else {
                transmittance *= glass_transmittance(primitive, ray, span, crosses);
            }
        }
        if span.met && absorbs(primitive) {
            transmittance *= cross_absorber(crossings, primitive, ray, span, limit);
        }
    }
    return transmittance;
}
