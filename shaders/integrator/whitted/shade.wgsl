// What all materials share: Fresnel reflectance, and the sum over lights.

struct Fresnel {
    reflectance: f32,
    // The cosine of the refracted ray's angle.
    cos_refracted: f32,
}

// Exact and unpolarised. `eta` is the index on the ray's side over the index beyond.
fn fresnel(cosine: f32, eta: f32) -> Fresnel {
    let cos_squared = eta * eta * (cosine * cosine - 1.0) + 1.0;
    let cos_refracted = safe_sqrt(cos_squared);
    let across = (eta * cosine - cos_refracted) / (eta * cosine + cos_refracted);
    let parallel = (eta * cos_refracted - cosine) / (eta * cos_refracted + cosine);
    let reflectance = select(1.0, (across * across + parallel * parallel) * 0.5, cos_squared > 0.0);
    return Fresnel(select(reflectance, 0.0, eta == 1.0), cos_refracted);
}

// A hit with all that gathering light needs to know of it. Both kinds of material gather through the same calls.
struct Shaded {
    direction: vec3f,
    surface: Surface,
    draw: Sampler,
    // The colour of matte light.
    matte: vec3f,
    // Whether it answers to lights, and to those behind it too.
    lit: bool,
    backlit: bool,
    // Whether it answers to its surroundings, and with how many rays.
    looks_around: bool,
    ao_rays: u32,
    // Only that of its own kind is set.
    phong: Phong,
    gloss: Gloss,
}

// What a hit adds to the pixel, and the rays that leave it. One that is not there has no weight.
struct Scattered {
    color: vec3f,
    reflected: Branch,
    refracted: Branch,
}

fn is_pbr(surface: Surface) -> bool {
    return !HAS_PHONG || (HAS_PBR && has(surface.material.flags, PBR));
}

fn shade(parent: Branch, hit: Hit, draw: Sampler) -> Scattered {
    var shaded: Shaded;
    shaded.direction = parent.ray.direction;
    shaded.surface = surface_at(parent.ray, parent.cone, hit);
    shaded.draw = draw;
    if is_pbr(shaded.surface) {
        prepare_pbr(&shaded, parent);
    } else {
        prepare_phong(&shaded);
    }

    var around = Surroundings();
    if HAS_AO && shaded.looks_around && gathers_light(shaded.surface) {
        around = surroundings(shaded, shaded.ao_rays);
    }
    if !HAS_AO || uniforms.ao_samples == 0u {
        around.openness = vec3(base_share());
    }
    var direct = DirectLight();
    if HAS_LIGHTS && shaded.lit && gathers_light(shaded.surface) {
        direct = direct_light(shaded);
    }
    if is_pbr(shaded.surface) {
        return shade_pbr(parent, shaded, hit.distance, around, direct);
    }
    return shade_phong(parent, shaded, around, direct);
}

// A batch may trace only some of the shadow and occlusion rays of each hit. Of the `count` that are numbered from
// `first` on, these are its own.
fn own_rays(first: u32, count: u32) -> vec2u {
    return clamp(vec2(batch.first_ray, batch.end_ray), vec2(first), vec2(first + count)) - first;
}

// 1 in the batch that adds the terms which need no such ray, and 0 in the others.
fn base_share() -> f32 {
    return f32(batch.first_ray == 0u);
}

struct DirectLight {
    given: vec3f,
    // What the lights would give with nothing in the way.
    unblocked: vec3f,
}

// Sums the point, spot and directional lights.
fn direct_light(hit: Shaded) -> DirectLight {
    var sum = DirectLight();
    // On a smooth mesh this is the curved surface's point, so that shadow rays aim at the light from where they start.
    let point = hit.surface.shadow_origin - hit.surface.clearance;
    for (var index = batch.first_light; index < batch.end_light; index++) {
        let light = lights[index];
        let count = select(1u, batch.light_rays, HAS_SOFT_LIGHTS && light.radius > 0.0);
        let own = own_rays(batch.ao_rays + index * batch.light_rays, count);
        let way = incoming(light, point);
        let facing = dot(hit.surface.normal, way.direction);
        let behind = hit.backlit && facing < 0.0;
        if (facing > 0.0 || behind) && own.x < own.y {
            let share = strength(light, way) * f32(own.y - own.x) / f32(count);
            let unblocked = response(hit, way.direction, facing) * share * light.color;
            if max_element(unblocked) > 0.0 {
                let origin = select(hit.surface.shadow_origin, spawn_point(hit.surface, -1.0), behind);
                let visible = visibility(light, origin, way, own, count, hit.draw);
                sum.given += unblocked * (visible * (1.0 - uniforms.shadow_floor) + uniforms.shadow_floor);
                sum.unblocked += unblocked;
            }
        }
    }
    return sum;
}

// What a hit shows of a white light of strength 1. `facing` is its cosine to the normal.
fn response(hit: Shaded, to_light: vec3f, facing: f32) -> vec3f {
    if is_pbr(hit.surface) {
        return pbr_response(hit, to_light, facing);
    }
    return phong_response(hit, to_light, facing);
}
