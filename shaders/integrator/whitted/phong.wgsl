// The Blinn-Phong material, with its mirror and glass terms.

// A highlight is below e⁻¹⁶ of its peak where `shininess · (1 − n·h)` exceeds this, and is taken as 0.
const HIGHLIGHT_CUTOFF = 16f;

// A material as one ray sees it.
struct Phong {
    // Of the angle between the ray and the normal.
    cos: f32,
    // The shares of the surface that show its body, and that act as a mirror.
    body: f32,
    mirror: f32,
    // The colour of reflections and highlights.
    sheen: vec3f,
}

fn prepare_phong(hit: ptr<function, Shaded>) {
    let material = (*hit).surface.material;
    let color = (*hit).surface.finish.color;
    let cosine = saturate(-dot((*hit).surface.normal, (*hit).direction));
    let grazing = 1.0 - cosine;
    let at_angle = (1.0 - material.reflectivity) * (grazing * grazing * grazing) + material.reflectivity;
    let mirrored = select(0.0, at_angle, HAS_MIRRORS && material.reflectivity > 0.0);
    let opacity = select(1.0, 1.0 - material.transparency, HAS_GLASS);
    let body = opacity * (1.0 - mirrored);
    (*hit).phong = Phong(cosine, body, opacity * mirrored, (color - 1.0) * material.tint + 1.0);
    (*hit).matte = color * (body * material.diffuse);
    (*hit).lit = true;
    (*hit).looks_around = body > 0.0;
    (*hit).ao_rays = batch.ao_rays;
}

fn phong_response(hit: Shaded, to_light: vec3f, facing: f32) -> vec3f {
    let material = hit.surface.material;
    let alignment = clamp(dot(hit.surface.normal, unit(to_light - hit.direction)), 1e-20, 1.0);
    let bright = (1.0 - alignment) * material.shininess < HIGHLIGHT_CUTOFF;
    let highlight = select(0.0, min(pow(alignment, material.shininess), 1.0) * material.specular, bright);
    return hit.matte * facing + hit.phong.sheen * highlight;
}

fn shade_phong(parent: Branch, hit: Shaded, around: Surroundings, direct: DirectLight) -> Scattered {
    let surface = hit.surface;
    let material = surface.material;
    let ambient = (material.ambient + uniforms.ambient_light) * around.openness;
    let lighting = ambient + around.skylight * (material.diffuse * uniforms.sky_light);
    let indirect = surface.finish.color * hit.phong.body * lighting + material.emission * base_share();
    var out: Scattered;
    out.color = parent.weight * (indirect + direct.given);

    var mirrored = hit.phong.sheen * hit.phong.mirror;
    if HAS_GLASS && material.transparency > 0.0 {
        let eta = select(material.ior, 1.0 / material.ior, surface.entering);
        let glass = fresnel(hit.phong.cos, eta);
        mirrored += material.transparency * glass.reflectance;
        let direction = unit(surface.normal * (eta * hit.phong.cos - glass.cos_refracted) + hit.direction * eta);
        out.refracted = refracted_branch(parent, surface, direction);
        let passed = material.transparency * (1.0 - glass.reflectance);
        out.refracted.weight = parent.weight * surface.finish.color * passed;
    }
    if HAS_MIRRORS || HAS_GLASS {
        out.reflected = reflected_branch(parent, surface, unit(surface.normal * (hit.phong.cos * 2.0) + hit.direction));
        out.reflected.weight = parent.weight * mirrored;
    }
    return out;
}
