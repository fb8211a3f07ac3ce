// Samples a direction to one emitter: a sphere evenly by solid angle, and any other shape evenly by area.

struct ShapeSample {
    direction: vec3f,
    distance: f32,
    // Where it is on a flat shape, as multiples of `a` and `b`.
    along: vec2f,
}

fn shape_of(emitter: Emitter) -> u32 {
    return emitter.kind & EMITTER_SHAPE_BITS;
}

// Whether it is a sphere that has no size, or that holds `seen_from`. Its sample is then its centre.
fn is_point_from(emitter: Emitter, seen_from: vec3f) -> bool {
    return shape_of(emitter) == EMITTER_SPHERE && cap_height(emitter, seen_from) == 0.0;
}

// `1 − cos θ` of the cone around a sphere, or 0 from inside it.
fn cap_height(emitter: Emitter, seen_from: vec3f) -> f32 {
    let sin_squared = emitter.radius * emitter.radius / max(length_squared(emitter.origin - seen_from), 1e-30);
    return select(0.0, sin_squared / (safe_sqrt(1.0 - sin_squared) + 1.0), sin_squared < 1.0);
}

fn sample_shape(emitter: Emitter, seen_from: vec3f, point: vec2f) -> ShapeSample {
    let along = flat_coordinates(emitter, point);
    var offset = emitter.a * along.x + emitter.b * along.y + emitter.origin - seen_from;
    if HAS_GLOW && HAS_SOLIDS && shape_of(emitter) == EMITTER_TUBE {
        offset = tube_point(emitter, seen_from, point) - seen_from;
    }
    var sampled = ShapeSample(unit(offset), length(offset), along);

    // A sphere has no edges, so its offset leads to its centre.
    let height = cap_height(emitter, seen_from);
    if shape_of(emitter) == EMITTER_SPHERE && height > 0.0 {
        sampled.direction = sample_cone(sampled.direction, height, point);
        let middle = dot(offset, sampled.direction);
        let aside = offset - sampled.direction * middle;
        sampled.distance = middle - safe_sqrt(emitter.radius * emitter.radius - length_squared(aside));
    }
    return sampled;
}

// The pdf, per solid angle, of a direction that meets the shape at `distance`. It is 0 on a side that is not sampled.
fn shape_pdf(emitter: Emitter, seen_from: vec3f, direction: vec3f, distance: f32) -> f32 {
    let cosine = -dot(direction, emitter.normal);
    var seen_area = select(cosine, abs(cosine), has(emitter.kind, TWO_SIDED)) * emitter.area;
    if HAS_GLOW && HAS_SOLIDS && shape_of(emitter) == EMITTER_TUBE {
        seen_area = -dot(direction, across_axis(emitter, direction * distance + seen_from)) * emitter.area * 0.5;
    }
    let of_sphere = cap_height(emitter, seen_from) * (2.0 * PI);
    let solid_angle = select(seen_area / max(distance * distance, 1e-30), of_sphere, shape_of(emitter) == EMITTER_SPHERE);
    return select(0.0, 1.0 / max(solid_angle, 1e-18), solid_angle > 1e-18);
}

// Spreads a point of the unit square evenly over a flat shape.
fn flat_coordinates(emitter: Emitter, point: vec2f) -> vec2f {
    let root = sqrt(point.x);
    if shape_of(emitter) == EMITTER_TRIANGLE {
        return vec2(root * point.y, root - root * point.y);
    }
    return select(point * 2.0 - 1.0, cos_sin(point.y) * root, shape_of(emitter) == EMITTER_ELLIPSE);
}

// A point on the half of a tube that is turned towards `seen_from`.
fn tube_point(emitter: Emitter, seen_from: vec3f, point: vec2f) -> vec3f {
    let towards = across_axis(emitter, seen_from);
    let turn = cos_sin(point.y * 0.5);
    let outward = towards * turn.y + cross(unit(emitter.a), towards) * turn.x;
    return outward * emitter.radius + emitter.a * (point.x * 2.0 - 1.0) + emitter.origin;
}

// The unit vector from a tube's axis towards a point.
fn across_axis(emitter: Emitter, point: vec3f) -> vec3f {
    let axis = unit(emitter.a);
    let offset = point - emitter.origin;
    return unit(offset - axis * dot(offset, axis));
}

// How far along a ray it meets the side of a light that shines, or `FAR`.
fn meet_light(emitter: Emitter, ray: Ray) -> f32 {
    let offset = ray.origin - emitter.origin;
    if shape_of(emitter) == EMITTER_SPHERE {
        let middle = -dot(offset, ray.direction);
        let half_chord_squared = emitter.radius * emitter.radius - length_squared(ray.direction * middle + offset);
        let distance = middle - safe_sqrt(half_chord_squared);
        return select(FAR, distance, half_chord_squared > 0.0 && distance > 0.0);
    }
    let approach = -dot(ray.direction, emitter.normal);
    let distance = dot(offset, emitter.normal) * finite_recip(approach);
    let within = ray.direction * distance + offset;
    let along = abs(within * mat2x3f(emitter.a / length_squared(emitter.a), emitter.b / length_squared(emitter.b)));
    let reach = select(max(along.x, along.y), dot(along, along), shape_of(emitter) == EMITTER_ELLIPSE);
    return select(FAR, distance, approach > 0.0 && distance > 0.0 && reach <= 1.0);
}
