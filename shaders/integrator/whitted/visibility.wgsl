// Shadow rays: how much of a light a shading point sees.

// Shadow rays stop just short, so that a surface that a light sits on does not hide it.
const SHADOW_REACH = 0.9999f;

// The mean transmittance of shadow rays from `origin` to a light. It traces samples `own.x` up to `own.y`, out of
// `count`.
fn visibility(
    light: PackedLight,
    origin: vec3f,
    to_light: LightDirection,
    own: vec2u,
    count: u32,
    rng: Sampler,
) -> vec3f {
    let axis = Ray(origin, to_light.direction);
    let reach = to_light.distance * SHADOW_REACH;
    if !HAS_SOFT_LIGHTS {
        return trace_transmittance(axis, reach, UNLISTED);
    }
    var listed = UNLISTED;
    if !HAS_ONLY_MESHES && own.y - own.x >= FEWEST_RAYS_TO_CULL && to_light.spread > 0.0 {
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
        sum += trace_transmittance(Ray(origin, toward.xyz), reach * toward.w, listed);
    }
    return sum / f32(own.y - own.x);
}
