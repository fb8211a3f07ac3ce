// What each query does with the triangles of a mesh: it keeps the closest, or multiplies their transmittance.

// Triangles whose cosines to a ray differ by less are taken to be parallel, and not the two sides of an edge.
const PARALLEL = 1e-3f;

// Whether the back of a one-sided triangle stops the next closest-hit query. Callers set it.
var<private> sees_backs: bool;

// Offers the leaf's visible triangles to the closest hit. Alpha cut-outs and the backs of one-sided triangles are not
// visible.
fn closest_triangles(hit: ptr<function, Hit>, traversal: Traversal, ray: Ray) {
    let shear = shear_of(traversal);
    for (var triangle = traversal.first; triangle < traversal.end; triangle++) {
        let candidate = cross_triangle(triangle, traversal.ray, shear);
        if candidate.distance <= 0.0 {
            continue;
        }
        let magnitude = instance_of(traversal.instance).magnitude;
        if candidate.distance >= (*hit).distance + (*hit).tolerance + magnitude * SPAWN_OFFSET {
            continue;
        }
        let cosine = cosine_to(triangle, traversal.ray);
        let distance = candidate.distance;
        let is_outdone = (*hit).primitive == traversal.instance
            && !displaces(candidate, cosine, *hit, traversal.ray, magnitude);
        if is_outdone || is_passed(traversal.instance) || !is_visible(traversal.instance, candidate) {
            continue;
        }
        let origin_size = max_element(abs(ray.origin));
        let tolerance = tolerance_of(distance, cosine, local_magnitude(magnitude, origin_size, distance));
        // The rounding of the hit point itself is added later, axis by axis, with the shading frame.
        if offer(hit, traversal.instance, distance, tolerance, local_magnitude(magnitude, 0.0, distance)) {
            (*hit).triangle_hit = candidate.triangle_hit;
        }
    }
}

fn cosine_to(triangle: u32, ray: Ray) -> f32 {
    return abs(dot(plane_of(triangle).xyz, unit(ray.direction)));
}

// Whether a candidate beats the best hit on the same mesh. Of two coplanar triangles, the one whose vertices come
// earlier wins.
fn displaces(candidate: CandidateHit, cosine: f32, best: Hit, ray: Ray, magnitude: f32) -> bool {
    let ahead = best.distance - candidate.distance;
    let origin_size = dot(abs(plane_of(candidate.triangle_hit.triangle).xyz), abs(ray.origin)) / length(ray.direction);
    let size = local_magnitude(magnitude, origin_size, candidate.distance);
    let tolerance = tolerance_of(candidate.distance, cosine, size);
    if abs(ahead) <= tolerance && abs(cosine - cosine_to(best.triangle_hit.triangle, ray)) < PARALLEL {
        let rank = dot(vertices_of(candidate.triangle_hit.triangle), vec3(1u));
        return rank < dot(vertices_of(best.triangle_hit.triangle), vec3(1u));
    }
    return ahead > 0.0;
}

fn is_visible(primitive: u32, candidate: CandidateHit) -> bool {
    let flags = flags_of(primitive);
    if has(flags, ONE_SIDED) && !candidate.from_front && !sees_backs {
        return false;
    }
    if HAS_CUTOUTS && has(flags, MASK | BLEND) {
        return coverage(primitive, candidate.triangle_hit) > 0.0;
    }
    return true;
}

// The transmittance through the triangles of a leaf.
fn triangles_transmittance(traversal: Traversal, limit: f32, crossings: ptr<function, ShadowCrossings>) -> vec3f {
    let shear = shear_of(traversal);
    var transmittance = vec3(1.0);
    for (var triangle = traversal.first; triangle < traversal.end; triangle++) {
        let candidate = cross_triangle(triangle, traversal.ray, shear);
        if candidate.distance > 0.0 && candidate.distance < limit {
            // A shadow ray runs against the light. So this lets light through the back of a one-sided triangle, like
            // camera rays. Under the path tracer, light is stopped from either side.
            if candidate.from_front && !glass_blocks && has(flags_of(traversal.instance), ONE_SIDED) {
                continue;
            }
            if !HAS_SEE_THROUGH_MESHES || !has(flags_of(traversal.instance), SEE_THROUGH | MASK) {
                return vec3(0.0);
            }
            var passed = mesh_transmittance(traversal.instance, candidate.triangle_hit, traversal.ray.direction);
            // Where a mask cuts a ghost away, all the light passes.
            if is_ghost(traversal.instance) && passed.x < 1.0 {
                passed = vec3(cross_ghost(crossings, traversal.instance));
            }
            if absorbs(traversal.instance) {
                add_boundary(crossings, traversal.instance, candidate.distance, candidate.from_front);
            }
            transmittance *= passed;
        }
    }
    return transmittance;
}
