// A ray against the triangles in one leaf of a mesh.

// Triangles whose cosines to a ray differ by less are taken to be parallel, and not the two sides of an edge.
const PARALLEL = 1e-3f;

// One ray through one triangle.
struct Piercing {
    triangle: u32,
    // The weights of the second and third corners.
    weights: vec2f,
}

struct TriangleCrossing {
    // Negative on a miss.
    distance: f32,
    piercing: Piercing,
    from_front: bool,
}

// The triangles are the first rows of `mesh_rows`: each corner's position with its vertex's index, then the plane.
const TRIANGLE_ROWS = 4u;

fn corners_of(triangle: u32) -> mat3x3f {
    let row = triangle * TRIANGLE_ROWS;
    return mat3x3f(float_row(row).xyz, float_row(row + 1u).xyz, float_row(row + 2u).xyz);
}

fn vertices_of(triangle: u32) -> vec3u {
    let row = triangle * TRIANGLE_ROWS;
    return vec3(mesh_rows[row].w, mesh_rows[row + 1u].w, mesh_rows[row + 2u].w);
}

// The unit normal in the mesh's space, and its product with any point of the triangle.
fn plane_of(triangle: u32) -> vec4f {
    return float_row(triangle * TRIANGLE_ROWS + 3u);
}

fn float_row(row: u32) -> vec4f {
    return bitcast<vec4f>(mesh_rows[row]);
}

struct Shear {
    // Projects along the ray, onto the two axes along which it moves least.
    axes: mat2x3f,
    // Gives the distance at which the ray has gone as far as an offset along the third axis.
    depth: vec3f,
}

fn shear_of(walk: Walk) -> Shear {
    let way = walk.ray.direction;
    let speed = abs(way);
    if speed.x >= max(speed.y, speed.z) {
        let slopes = -way.yz * walk.inverse.x;
        return Shear(mat2x3f(slopes.x, 1.0, 0.0, slopes.y, 0.0, 1.0), vec3(walk.inverse.x, 0.0, 0.0));
    }
    if speed.y >= speed.z {
        let slopes = -way.zx * walk.inverse.y;
        return Shear(mat2x3f(0.0, slopes.x, 1.0, 1.0, slopes.y, 0.0), vec3(0.0, walk.inverse.y, 0.0));
    }
    let slopes = -way.xy * walk.inverse.z;
    return Shear(mat2x3f(1.0, 0.0, slopes.x, 0.0, 1.0, slopes.y), vec3(0.0, 0.0, walk.inverse.z));
}

// The watertight test of Woop et al. (2013). The ray is in the mesh's space. The distance comes from the triangle's
// plane, because a blend of the corners' depths loses all its digits in a sliver or a huge triangle.
fn cross_triangle(triangle: u32, ray: Ray, shear: Shear) -> TriangleCrossing {
    let corners = corners_of(triangle);
    let a = project(corners[0] - ray.origin, shear.axes);
    let b = project(corners[1] - ray.origin, shear.axes);
    let c = project(corners[2] - ray.origin, shear.axes);
    let sides = vec3(edge_side(b, c), edge_side(c, a), edge_side(a, b));
    let areas = abs(vec3(b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x));
    let whole = areas.x + areas.y + areas.z;
    if !((min_element(sides) > 0.0 || max_element(sides) < 0.0) && whole > 0.0) {
        return TriangleCrossing(-1.0, Piercing(), false);
    }
    let plane = plane_of(triangle);
    let facing = dot(plane.xyz, ray.direction);
    let to_plane = (plane.w - dot(plane.xyz, ray.origin)) * finite_recip(facing);
    // A ray that runs nearly in the plane may meet it anywhere, but the triangle lies between its corners.
    let offsets = mat3x3f(corners[0] - ray.origin, corners[1] - ray.origin, corners[2] - ray.origin);
    let depths = shear.depth * offsets;
    let distance = clamp(to_plane, min_element(depths), max_element(depths));
    return TriangleCrossing(distance, Piercing(triangle, areas.yz / whole), facing < 0.0);
}

// Offers the triangles that are there for a camera ray: not cut away, and not the back of a one-sided one.
fn closest_triangles(hit: ptr<function, Hit>, walk: Walk, ray: Ray) {
    let shear = shear_of(walk);
    for (var triangle = walk.first; triangle < walk.end; triangle++) {
        let crossing = cross_triangle(triangle, walk.ray, shear);
        if crossing.distance <= 0.0 {
            continue;
        }
        let magnitude = instance_of(walk.instance).magnitude;
        if crossing.distance >= (*hit).distance + (*hit).slack + magnitude * SPAWN_OFFSET {
            continue;
        }
        let cosine = cosine_to(triangle, walk.ray);
        let distance = crossing.distance;
        let is_outdone = (*hit).primitive == walk.instance && !displaces(crossing, cosine, *hit, walk.ray, magnitude);
        if is_outdone || !is_there(walk.instance, crossing) {
            continue;
        }
        let slack = slack_of(distance, cosine, local_magnitude(magnitude, max_element(abs(ray.origin)), distance));
        // The surface adds the point's own rounding later, axis by axis.
        if offer(hit, walk.instance, distance, slack, local_magnitude(magnitude, 0.0, distance)) {
            (*hit).piercing = crossing.piercing;
        }
    }
}

fn cosine_to(triangle: u32, ray: Ray) -> f32 {
    return abs(dot(plane_of(triangle).xyz, unit(ray.direction)));
}

// Between two triangles of one mesh. Of two that lie in one plane, the one whose vertices come earlier wins.
fn displaces(crossing: TriangleCrossing, cosine: f32, best: Hit, ray: Ray, magnitude: f32) -> bool {
    let ahead = best.distance - crossing.distance;
    let origin_size = dot(abs(plane_of(crossing.piercing.triangle).xyz), abs(ray.origin)) / length(ray.direction);
    let slack = slack_of(crossing.distance, cosine, local_magnitude(magnitude, origin_size, crossing.distance));
    if abs(ahead) <= slack && abs(cosine - cosine_to(best.piercing.triangle, ray)) < PARALLEL {
        let rank = dot(vertices_of(crossing.piercing.triangle), vec3(1u));
        return rank < dot(vertices_of(best.piercing.triangle), vec3(1u));
    }
    return ahead > 0.0;
}

fn is_there(primitive: u32, crossing: TriangleCrossing) -> bool {
    let flags = flags_of(primitive);
    if has(flags, ONE_SIDED) && !crossing.from_front {
        return false;
    }
    if HAS_CUTOUTS && has(flags, MASK | BLEND) {
        return finish_at(mesh_point(primitive, crossing.piercing), 1u << BASE_COLOR).coverage > 0.0;
    }
    return true;
}

// What a shadow ray keeps as it goes through the leaf.
fn through_mesh(walk: Walk, limit: f32) -> vec3f {
    let shear = shear_of(walk);
    var carried = vec3(1.0);
    for (var triangle = walk.first; triangle < walk.end; triangle++) {
        let crossing = cross_triangle(triangle, walk.ray, shear);
        if crossing.distance > 0.0 && crossing.distance < limit {
            // Light passes through the back of a one-sided triangle, as sight does.
            if crossing.from_front && has(flags_of(walk.instance), ONE_SIDED) {
                continue;
            }
            if !HAS_SEE_THROUGH_MESHES || !has(flags_of(walk.instance), SEE_THROUGH | MASK) {
                return vec3(0.0);
            }
            carried *= passes(mesh_point(walk.instance, crossing.piercing), walk.ray.direction);
        }
    }
    return carried;
}
