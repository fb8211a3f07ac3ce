// Shadow rays: how much of a light a shading point sees.

// Shadow rays stop just short, so that a surface that a light sits on does not hide it.
const SHADOW_REACH = 0.9999f;

// The mean transmittance of shadow rays to a light. It traces samples `own.x` up to `own.y`, out of `count`.
fn visibility(light: PackedLight, sample: SeenLight, own: vec2u, count: u32, rng: Sampler) -> vec3f {
    let origin = sample.points.origin;
    let to_light = sample.to_light;
    let axis = Ray(origin, to_light.direction);
    let reach = to_light.distance * SHADOW_REACH;
    if !HAS_SOFT_LIGHTS {
        return trace_transmittance(axis, reach, UNLISTED);
    }
    var listed = UNLISTED;
    if !HAS_ONLY_MESHES && !is_area_light(light) && own.y - own.x >= FEWEST_RAYS_TO_CULL && to_light.spread > 0.0 {
        listed = list_occluders(new_cone(axis, reach, to_light.spread));
        if listed == 0u || listed == COVERED {
            return vec3(f32(listed == 0u));
        }
    }

    // A hard light among soft ones is a disk of no size.
    let area = light_disk(to_light);
    var points = disk(rng, LIGHT_DIMENSION + light.index, own.x, count);
    var sum = vec3(0.0);
    for (var index = own.x; index < own.y; index++) {
        let toward = sample_light_disk(area, next_point(&points));
        var direction = toward.xyz;
        var limit = reach * toward.w;
        var weight = 1.0;
        // An area light's rays count for their points' shares of its light.
        if is_area_light(light) {
            let point = sample_area(light, sample.points, index);
            direction = point.direction;
            limit = point.distance * SHADOW_REACH;
            weight = point.strength * dot(direction, sample.points.normal) / (sample.strength * abs(sample.cosine));
        }
        if weight > 0.0 {
            sum += trace_transmittance(Ray(origin, direction), limit, listed) * weight;
        }
    }
    return sum / f32(own.y - own.x);
}
