// A surface's answer to light, and the weights of the rays that leave it.

// A highlight is below e⁻¹⁶ of its peak where `shininess · (1 − n·h)` exceeds this, and is taken as 0.
const HIGHLIGHT_CUTOFF = 16f;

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

// How a surface divides what it shows among its body, its mirror and its glass.
struct Shares {
    // Of the angle between the ray and the normal.
    cos: f32,
    body: f32,
    mirror: f32,
    // The colour of reflections and highlights.
    sheen: vec3f,
}

fn shares(surface: Surface, direction: vec3f) -> Shares {
    let material = surface.material;
    let cosine = saturate(-dot(surface.normal, direction));
    let grazing = 1.0 - cosine;
    let schlick = (1.0 - material.reflectivity) * (grazing * grazing * grazing) + material.reflectivity;
    let mirrored = select(0.0, schlick, material.reflectivity > 0.0);
    let opacity = 1.0 - material.transparency;
    return Shares(cosine, opacity * (1.0 - mirrored), opacity * mirrored, (surface.color - 1.0) * material.tint + 1.0);
}

// A hit with all that shading needs to know of it.
struct Shaded {
    direction: vec3f,
    surface: Surface,
    shares: Shares,
    draw: Sampler,
}

// Emission, ambient light and sky light: what a surface shows with no light that has a direction.
fn indirect_light(hit: Shaded) -> vec3f {
    let material = hit.surface.material;
    var around = Surroundings(vec3(base_share()), vec3(0.0));
    if HAS_AO && hit.shares.body > 0.0 {
        around = surroundings(spawn_point(hit.surface, 1.0), hit.surface.normal, hit.draw);
    }
    let ambient = (material.ambient + frame.ambient_light) * around.openness;
    let lighting = ambient + around.skylight * (material.diffuse * frame.sky_light);
    return hit.surface.color * hit.shares.body * lighting + material.emission * base_share();
}

// The matte and highlight terms of every point, spot and directional light.
fn direct_light(hit: Shaded) -> vec3f {
    let origin = spawn_point(hit.surface, 1.0);
    let matte = hit.surface.color * (hit.shares.body * hit.surface.material.diffuse);
    var sum = vec3(0.0);
    for (var index = batch.first_light; index < batch.end_light; index++) {
        let light = lights[index];
        let count = select(1u, batch.light_rays, HAS_SOFT_LIGHTS && light.radius > 0.0);
        let own = own_rays(batch.ao_rays + index * batch.light_rays, count);
        let way = incoming(light, hit.surface.point);
        let facing = dot(hit.surface.normal, way.direction);
        if facing > 0.0 && own.x < own.y {
            let response = matte * facing + hit.shares.sheen * highlight(hit, way.direction);
            let unshadowed = response * (strength(light, way) * f32(own.y - own.x) / f32(count)) * light.color;
            if max_element(unshadowed) > 0.0 {
                let visible = visibility(light, origin, way, own, count, hit.draw);
                sum += unshadowed * (visible * (1.0 - frame.shadow_floor) + frame.shadow_floor);
            }
        }
    }
    return sum;
}

// `specular · max(0, n·h)^shininess`.
fn highlight(hit: Shaded, to_light: vec3f) -> f32 {
    let material = hit.surface.material;
    let alignment = clamp(dot(hit.surface.normal, unit(to_light - hit.direction)), 1e-20, 1.0);
    let bright = (1.0 - alignment) * material.shininess < HIGHLIGHT_CUTOFF;
    return select(0.0, min(pow(alignment, material.shininess), 1.0) * material.specular, bright);
}
