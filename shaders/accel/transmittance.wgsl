// The any-hit query for shadow rays: whether anything opaque occludes them, and their transmittance through the rest.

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
    // The test stands at the top: after a `break` at the bottom, Mesa 22's software Vulkan goes on multiplying for the
    // threads that have left.
    var is_running = true;
    while is_running {
        if is_in_mesh(traversal) {
            transmittance *= triangles_transmittance(traversal, limit);
        } else {
            transmittance *= primitives_transmittance(traversal, ray, limit, listed != UNLISTED);
        }
        is_running = max_element(transmittance) > 0.0 && next_leaf(&traversal, ray, 0.0, limit);
    }
    return transmittance;
}

fn primitives_transmittance(traversal: Traversal, ray: Ray, limit: f32, from_list: bool) -> vec3f {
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
            if !is_see_through(primitive) {
                return vec3(0.0);
            }
            transmittance *= glass_transmittance(primitive, ray, span, crosses);
        }
    }
    return transmittance;
}
