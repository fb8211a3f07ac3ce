// Direct light: the sum over the point, spot and directional lights.

struct DirectLight {
    contribution: vec3f,
    // The contribution with nothing in the way.
    unshadowed: vec3f,
}

// Sums the point, spot and directional lights.
fn direct_light(hit: ShadingPoint) -> DirectLight {
    var sum = DirectLight();
    // On a smooth mesh this is the curved surface's point, so that shadow rays aim at the light from where they start.
    let point = hit.surface.shadow_origin - hit.surface.spawn_offset;
    for (var index = batch.first_light; index < batch.end_light; index++) {
        let light = lights[index];
        let count = select(1u, batch.light_rays, HAS_SOFT_LIGHTS && light.radius > 0.0);
        let own = own_rays(batch.ao_rays + index * batch.light_rays, count);
        let to_light = light_direction(light, point);
        let cosine = dot(hit.surface.shading_normal, to_light.direction);
        let behind = hit.backlit && cosine < 0.0;
        if (cosine > 0.0 || behind) && own.x < own.y {
            let share = falloff(light, to_light) * f32(own.y - own.x) / f32(count);
            let unshadowed = bsdf_eval(hit.bsdf, hit.surface, to_light.direction, cosine) * share * light.color;
            if max_element(unshadowed) > 0.0 {
                let origin = select(hit.surface.shadow_origin, spawn_point(hit.surface, -1.0), behind);
                let visible = visibility(light, origin, to_light, own, count, hit.rng);
                sum.contribution += unshadowed * (visible * (1.0 - uniforms.shadow_floor) + uniforms.shadow_floor);
                sum.unshadowed += unshadowed;
            }
        }
    }
    return sum;
}
