// Elementary functions of numbers and vectors.

// The square root, or 0 of a value that rounded below zero.
fn safe_sqrt(value: f32) -> f32 {
    return sqrt(max(value, 0.0));
}

fn sign_of(value: f32) -> f32 {
    return select(1.0, -1.0, value < 0.0);
}

// `1 / value`, kept finite so that a ray along an axis gives no NaN in a slab test.
fn finite_recip(value: f32) -> f32 {
    return sign_of(value) / max(abs(value), 1e-18);
}

fn length_squared(vector: vec3f) -> f32 {
    return dot(vector, vector);
}

// Unlike `normalize`, it gives no NaN for a vector of length 0.
fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(length_squared(vector), 1e-37));
}

fn max_element(vector: vec3f) -> f32 {
    return max(max(vector.x, vector.y), vector.z);
}

fn min_element(vector: vec3f) -> f32 {
    return min(min(vector.x, vector.y), vector.z);
}

// Completes this unit vector to an orthonormal basis (Duff et al. 2017).
fn tangents(axis: vec3f) -> mat2x3f {
    // The threshold keeps the seam off the axes, where rounding would pick a different side on each back end.
    let side = select(1.0, -1.0, axis.z < -0.123);
    let scale = -1.0 / (side + axis.z);
    let mixed = axis.x * axis.y * scale;
    return mat2x3f(
        vec3(side * axis.x * axis.x * scale + 1.0, side * mixed, -side * axis.x),
        vec3(mixed, axis.y * axis.y * scale + side, -axis.y),
    );
}

// Unlike `mix`, it is exact where both ends are the same.
fn lerp(start: vec4f, end: vec4f, share: f32) -> vec4f {
    return (end - start) * share + start;
}

// Whether `flags` has any of `wanted`.
fn has(flags: u32, wanted: u32) -> bool {
    return (flags & wanted) != 0u;
}
