// Direct light: the sum over the point, spot, area and directional lights.

struct DirectLight {
    contribution: vec3f,
    // The contribution with nothing in the way.
    unshadowed: vec3f,
}

// One light, as seen from one side of a surface.
struct SeenLight {
    to_light: LightDirection,
    // The falloff. For an area light it includes the cosine at the light.
    strength: f32,
    // To the shading normal. It is negative for light from behind.
    cosine: f32,
    extent: LightExtent,
    // Where shadow rays start, and the points of an area light that they go to.
    points: AreaPoints,
}

fn direct_light(hit: ShadingPoint) -> DirectLight {
    var sum = DirectLight();
    // An area light may reach both sides of a surface, so then each light has a second turn.
    let sides = select(1u, 2u, HAS_AREA_LIGHTS && hit.backlit);
    for (var turn = batch.first_light * sides; turn < batch.end_light * sides; turn++) {
        let index = turn / sides;
        let is_second = turn % sides == 1u;
        let light = lights[index];
        let count = select(1u, batch.light_rays, HAS_SOFT_LIGHTS && light.radius > 0.0);
        let own = own_rays(batch.ao_rays + index * batch.light_rays, count);
        var sample = SeenLight();
        if is_area_light(light) {
            sample = sample_area_light(hit, light, count, is_second);
        } else if !is_second {
            sample = sample_round_light(hit, light);
        }
        if (sample.cosine > 0.0 || (hit.backlit && sample.cosine < 0.0)) && own.x < own.y {
            let share = sample.strength * f32(own.y - own.x) / f32(count);
            let scattered = bsdf_eval(hit.bsdf, hit.surface, sample.to_light.direction, sample.cosine, sample.extent);
            let unshadowed = scattered * share * light.color;
            if max_element(unshadowed) > 0.0 {
                let visible = visibility(light, sample, own, count, hit.rng);
                sum.contribution += unshadowed * (visible * (1.0 - uniforms.shadow_floor) + uniforms.shadow_floor);
                sum.unshadowed += unshadowed;
            }
        }
    }
    return sum;
}

fn sample_round_light(hit: ShadingPoint, light: PackedLight) -> SeenLight {
    // On a smooth mesh this is the curved surface's point, so that shadow rays aim at the light from where they start.
    let to_light = light_direction(light, hit.surface.shadow_origin - hit.surface.spawn_offset);
    let cosine = dot(hit.surface.shading_normal, to_light.direction);
    var points = AreaPoints();
    points.origin = select(hit.surface.shadow_origin, spawn_point(hit.surface, -1.0), hit.backlit && cosine < 0.0);
    return SeenLight(to_light, falloff(light, to_light), cosine, round_extent(light, to_light), points);
}

// An area light is the mean of a few of its points. To a matte surface, they are one light along the sum of their
// vectors.
fn sample_area_light(hit: ShadingPoint, light: PackedLight, count: u32, behind: bool) -> SeenLight {
    let origin = select(hit.surface.shadow_origin, spawn_point(hit.surface, -1.0), behind);
    let normal = select(hit.surface.shading_normal, -hit.surface.shading_normal, behind);
    let points = AreaPoints(sample_2d(hit.rng, LIGHT_DIMENSION + light.index), count, origin, normal);
    var sum = vec3(0.0);
    for (var index = 0u; index < count; index++) {
        let point = sample_area(light, points, index);
        sum += point.direction * point.strength;
    }
    let total = dot(sum, normal);
    let direction = select(vec3(0.0), unit(sum / total), total > 0.0);
    let strength = dot(sum, direction) / f32(count);

    var to_light = light_direction(light, origin);
    let extent = flat_extent(light, to_light, strength);
    to_light.direction = direction;
    return SeenLight(to_light, strength, dot(direction, hit.surface.shading_normal), extent, points);
}
