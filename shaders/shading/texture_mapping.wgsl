// How the image of a scene's material lies on each kind of shape, and on meshes.

// Across the image, and down it. Each column is a coordinate's gradient in packed space, and in `w` its value.
alias Mapping = mat2x4f;

fn linear_coordinate(offset: vec3f, gradient: vec3f, start: f32) -> vec4f {
    return vec4(gradient, dot(offset, gradient) + start);
}

// Turns about an axis, from the back by way of the left. `offset` starts on the axis.
fn coordinate_around(offset: vec3f, right: vec3f, front: vec3f) -> vec4f {
    let x = dot(offset, right);
    let z = dot(offset, front);
    let rate = (0.5 / PI) / max(x * x + z * z, 1e-30);
    return vec4((right * z - front * x) * rate, arc_tangent(x, z) * (0.5 / PI) + 0.5);
}

// The colour of the material's texture, filtered over the ray's cone.
fn texture_color(ray: Ray, hit: Hit, surface: Surface) -> vec3f {
    let row = world.first_texture_row + surface.material.texture * TEXTURE_ROWS;
    let size = vec2f(level_size(mesh_rows[mesh_rows[row + 1u].w]));
    let aspect = size.x / size.y;
    var mapping: Mapping;
    if is_instance(hit.primitive) {
        mapping = mapping_on_mesh(mesh_point(hit.primitive, hit.triangle_hit), surface, aspect);
    } else if is_sphere(hit.primitive) {
        mapping = mapping_on_sphere(surface.point - sphere_of(hit.primitive).center);
    } else {
        mapping = mapping_on_shape(shapes[hit.primitive], surface, aspect);
    }
    mapping *= surface.material.texture_repeats;

    // These steps along the surface span a ray's width.
    let normal = surface.smooth_normal;
    let slide = ray.direction * finite_recip(-dot(ray.direction, normal));
    let axes = tangents(ray.direction);
    let first = vec4((slide * dot(axes[0], normal) + axes[0]) * surface.cone.width, 0.0) * mapping;
    let second = vec4((slide * dot(axes[1], normal) + axes[1]) * surface.cone.width, 0.0) * mapping;
    let uv = vec2(mapping[0].w, mapping[1].w);
    return sample_texture(row, TexturePoint(uv.xyxy, mat2x4f(first.xyxy, second.xyxy), true)).rgb;
}

// As on a globe whose north is +Y, with the middle of the image towards +Z.
fn mapping_on_sphere(offset: vec3f) -> Mapping {
    let gradient = upright_axes(unit(offset))[1] / (length(offset) * -PI);
    let down = vec4(gradient, arc_tangent(length(offset.xz), offset.y) * (1.0 / PI));
    return Mapping(coordinate_around(offset, vec3(1.0, 0.0, 0.0), vec3(0.0, 0.0, 1.0)), down);
}

// A flat shape is tiled from its first point. A box has the image on each face, and a cylinder on each end and around
// its side.
fn mapping_on_shape(shape: PackedShape, surface: Surface, aspect: f32) -> Mapping {
    let offset = surface.point - shape.a;
    let normal = surface.smooth_normal;
    if is_flat(shape) {
        return tiled_mapping(offset, upright_axes(normal), aspect);
    }
    let outward = select(-normal, normal, surface.entering);
    if shape.kind == BOX {
        let packed_from_box = mat3x3f(shape.b, shape.c, cross(shape.b, shape.c));
        let axes = upright_axes(outward * packed_from_box);
        let per_edge = 0.5 / shape.d;
        return centered_mapping(offset, packed_from_box * mat2x3f(axes[0] * per_edge, axes[1] * per_edge));
    }
    if abs(dot(outward, shape.b)) > 0.5 {
        return centered_mapping(offset, upright_axes(outward) * (0.5 / shape.size_y));
    }
    let axes = upright_axes(shape.b);
    let down = linear_coordinate(offset, shape.b * (-0.5 / shape.size_x), 0.5);
    return Mapping(coordinate_around(offset, axes[0], -axes[1]), down);
}

// By the mesh's first set of coordinates. A mesh that has none is tiled from the nearest of its own axes.
fn mapping_on_mesh(point: MeshPoint, surface: Surface, aspect: f32) -> Mapping {
    let instance = point.instance;
    let to_packed = instance.packed_from_mesh;
    if instance.uvs == ABSENT {
        let normal = (to_packed * surface.smooth_normal).xyz;
        let size = abs(normal);
        let is_x = size.x >= max(size.y, size.z);
        let is_y = !is_x && size.y >= size.z;
        let axes = upright_axes(unit(select(vec3(0.0), normal, vec3(is_x, is_y, !(is_x || is_y)))));
        let right = axes[0] * length(vec4(axes[0], 0.0) * to_packed);
        let up = axes[1] * length(vec4(axes[1], 0.0) * to_packed);
        let own = tiled_mapping(vec4(surface.point, 1.0) * instance.mesh_from_packed, mat2x3f(right, up), aspect);
        let across = vec4(normal_to_packed(instance, own[0].xyz), own[0].w);
        return Mapping(across, vec4(normal_to_packed(instance, own[1].xyz), own[1].w));
    }

    let uvs = at_corners(point, instance.uvs);
    let corners = corners_of(point.triangle);
    let to_b = vec4(corners[1] - corners[0], 0.0) * to_packed;
    let to_c = vec4(corners[2] - corners[0], 0.0) * to_packed;
    let normal = unit(cross(to_b, to_c));
    // The gradients of the last two barycentrics.
    let towards = mat2x3f(cross(to_c, normal), cross(normal, to_b)) * finite_recip(dot(to_b, cross(to_c, normal)));
    let uv_to_b = uvs[1].xy - uvs[0].xy;
    let uv_to_c = uvs[2].xy - uvs[0].xy;
    let uv = uvs * point.barycentrics;
    return Mapping(vec4(towards * vec2(uv_to_b.x, uv_to_c.x), uv.x), vec4(towards * vec2(uv_to_b.y, uv_to_c.y), uv.y));
}

// The image keeps its `aspect`, and has its lower left corner where `offset` starts. The axes are right and up.
fn tiled_mapping(offset: vec3f, axes: mat2x3f, aspect: f32) -> Mapping {
    return Mapping(linear_coordinate(offset, axes[0], 0.0), linear_coordinate(offset, axes[1] * -aspect, 0.0));
}

// The image has its middle where `offset` starts. The axes are divided by its sides.
fn centered_mapping(offset: vec3f, axes: mat2x3f) -> Mapping {
    return Mapping(linear_coordinate(offset, axes[0], 0.5), linear_coordinate(offset, -axes[1], 0.5));
}
