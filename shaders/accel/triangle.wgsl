// The watertight ray-triangle test of Woop et al. (2013), for meshes.

// Where a ray hits a triangle of a mesh.
struct TriangleHit {
    triangle: u32,
    // The barycentric coordinates of the second and third vertices.
    barycentrics: vec2f,
}

struct CandidateHit {
    // Negative on a miss.
    distance: f32,
    triangle_hit: TriangleHit,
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

// The triangle's plane in the mesh's space: its unit normal, and the dot product of that with any of its points.
fn plane_of(triangle: u32) -> vec4f {
    return float_row(triangle * TRIANGLE_ROWS + 3u);
}

struct Shear {
    // Projects along the ray, onto the two axes along which it moves least.
    axes: mat2x3f,
    // Its dot product with an offset is the distance at which the ray has gone as far along its dominant axis.
    depth: vec3f,
}

fn shear_of(traversal: Traversal) -> Shear {
    let direction = traversal.ray.direction;
    let speed = abs(direction);
    if speed.x >= max(speed.y, speed.z) {
        let slopes = -direction.yz * traversal.inverse.x;
        return Shear(mat2x3f(slopes.x, 1.0, 0.0, slopes.y, 0.0, 1.0), vec3(traversal.inverse.x, 0.0, 0.0));
    }
    if speed.y >= speed.z {
        let slopes = -direction.zx * traversal.inverse.y;
        return Shear(mat2x3f(0.0, slopes.x, 1.0, 1.0, slopes.y, 0.0), vec3(0.0, traversal.inverse.y, 0.0));
    }
    let slopes = -direction.xy * traversal.inverse.z;
    return Shear(mat2x3f(1.0, 0.0, slopes.x, 0.0, 1.0, slopes.y), vec3(0.0, 0.0, traversal.inverse.z));
}

// The ray is in the mesh's space. The distance comes from the triangle's plane, because interpolating the vertices'
// depths loses all precision in a sliver or a huge triangle.
fn cross_triangle(triangle: u32, ray: Ray, shear: Shear) -> CandidateHit {
    let corners = corners_of(triangle);
    let a = project(corners[0] - ray.origin, shear.axes);
    let b = project(corners[1] - ray.origin, shear.axes);
    let c = project(corners[2] - ray.origin, shear.axes);
    let sides = vec3(edge_side(b, c), edge_side(c, a), edge_side(a, b));
    let areas = abs(vec3(b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x));
    let whole = areas.x + areas.y + areas.z;
    if !((min_element(sides) > 0.0 || max_element(sides) < 0.0) && whole > 0.0) {
        return CandidateHit(-1.0, TriangleHit(), false);
    }
    let plane = plane_of(triangle);
    let facing = dot(plane.xyz, ray.direction);
    let to_plane = (plane.w - dot(plane.xyz, ray.origin)) * finite_recip(facing);
    // A ray that runs nearly in the plane may meet it anywhere, but the triangle lies between its corners.
    let offsets = mat3x3f(corners[0] - ray.origin, corners[1] - ray.origin, corners[2] - ray.origin);
    let depths = shear.depth * offsets;
    let distance = clamp(to_plane, min_element(depths), max_element(depths));
    return CandidateHit(distance, TriangleHit(triangle, areas.yz / whole), facing < 0.0);
}
