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

// The triangles are the first rows of `mesh_rows`: each corner's position, with its vertex's index.
fn corners_of(triangle: u32) -> mat3x3f {
    let row = triangle * 3u;
    return mat3x3f(float_row(row).xyz, float_row(row + 1u).xyz, float_row(row + 2u).xyz);
}

fn vertices_of(triangle: u32) -> vec3u {
    let row = triangle * 3u;
    return vec3(mesh_rows[row].w, mesh_rows[row + 1u].w, mesh_rows[row + 2u].w);
}

fn float_row(row: u32) -> vec4f {
    return bitcast<vec4f>(mesh_rows[row]);
}

// Projects along the ray, onto the two axes along which it moves least.
struct Shear {
    axes: mat2x3f,
    // Whether the ray moves down the third axis.
    descends: bool,
}

fn shear_of(walk: Walk) -> Shear {
    let way = walk.ray.direction;
    let speed = abs(way);
    if speed.x >= max(speed.y, speed.z) {
        let slopes = -way.yz * walk.inverse.x;
        return Shear(mat2x3f(slopes.x, 1.0, 0.0, slopes.y, 0.0, 1.0), way.x < 0.0);
    }
    if speed.y >= speed.z {
        let slopes = -way.zx * walk.inverse.y;
        return Shear(mat2x3f(0.0, slopes.x, 1.0, 1.0, slopes.y, 0.0), way.y < 0.0);
    }
    let slopes = -way.xy * walk.inverse.z;
    return Shear(mat2x3f(1.0, 0.0, slopes.x, 0.0, 1.0, slopes.y), way.z < 0.0);
}

// The watertight test of Woop et al. (2013). The ray is in the mesh's space.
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
    let weights = areas / whole;
    let offset = mat3x3f(corners[0] - ray.origin, corners[1] - ray.origin, corners[2] - ray.origin) * weights;
    let distance = dot(offset, ray.direction) / length_squared(ray.direction);
    return TriangleCrossing(distance, Piercing(triangle, weights.yz), (sides.x > 0.0) == shear.descends);
}

// Offers the triangles that are there for a camera ray: not cut away, and not the back of a one-sided one.
fn closest_triangles(hit: ptr<function, Hit>, walk: Walk) {
    let shear = shear_of(walk);
    for (var triangle = walk.first; triangle < walk.end; triangle++) {
        let crossing = cross_triangle(triangle, walk.ray, shear);
        if crossing.distance <= 0.0 {
            continue;
        }
        let magnitude = instances[walk.instance - world.first_instance].magnitude;
        if crossing.distance >= (*hit).distance + (*hit).slack + magnitude * SPAWN_OFFSET {
            continue;
        }
        let cosine = cosine_to(triangle, walk.ray);
        let is_outdone = (*hit).primitive == walk.instance && !displaces(crossing, cosine, *hit, walk.ray);
        if !is_outdone && is_there(walk.instance, crossing) && offer(hit, walk.instance, crossing.distance, cosine, magnitude) {
            (*hit).piercing = crossing.piercing;
        }
    }
}

fn cosine_to(triangle: u32, ray: Ray) -> f32 {
    return abs(dot(own_normal(corners_of(triangle)), unit(ray.direction)));
}

// Between two triangles of one mesh. Of two that lie in one plane, the one whose vertices come earlier wins.
fn displaces(crossing: TriangleCrossing, cosine: f32, best: Hit, ray: Ray) -> bool {
    let ahead = best.distance - crossing.distance;
    if abs(ahead) <= best.slack && abs(cosine - cosine_to(best.piercing.triangle, ray)) < PARALLEL {
        return dot(vertices_of(crossing.piercing.triangle), vec3(1u)) < dot(vertices_of(best.piercing.triangle), vec3(1u));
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
