// The classic ray tracer's BSDF: Lambert's term and an unnormalised highlight (Blinn 1977), with a perfect mirror and
// smooth glass (Whitted 1980). The lobes that it samples are deltas, so it has no pdf.

// A highlight is below e⁻¹⁶ of its peak where `shininess · (1 − n·h)` exceeds this, and is taken as 0.
const HIGHLIGHT_CUTOFF = 16f;

struct PhongBsdf {
    cos_eye: f32,
    // How the opaque part of the surface divides between its diffuse body and a mirror, at the eye's angle.
    body: f32,
    mirror: f32,
    // The colour of reflections and highlights.
    specular_color: vec3f,
}

fn init_phong_bsdf(bsdf: ptr<function, Bsdf>, surface: Surface) {
    let material = surface.material;
    let color = surface.params.color;
    let cos_eye = saturate(-dot(surface.shading_normal, (*bsdf).ray_direction));
    let grazing = 1.0 - cos_eye;
    let at_angle = (1.0 - material.reflectivity) * (grazing * grazing * grazing) + material.reflectivity;
    let reflectance = select(0.0, at_angle, HAS_MIRRORS && material.reflectivity > 0.0);
    let opacity = select(1.0, 1.0 - material.transparency, HAS_GLASS);
    let body = opacity * (1.0 - reflectance);
    (*bsdf).phong = PhongBsdf(cos_eye, body, opacity * reflectance, (color - 1.0) * material.tint + 1.0);
    (*bsdf).diffuse_albedo = color * (body * material.diffuse);
}

fn phong_eval(bsdf: Bsdf, surface: Surface, direction: vec3f, cosine: f32) -> vec3f {
    let material = surface.material;
    let cos_half = clamp(dot(surface.shading_normal, unit(direction - bsdf.ray_direction)), 1e-20, 1.0);
    let bright = (1.0 - cos_half) * material.shininess < HIGHLIGHT_CUTOFF;
    let highlight = select(0.0, min(pow(cos_half, material.shininess), 1.0) * material.specular, bright);
    return bsdf.diffuse_albedo * cosine + bsdf.phong.specular_color * highlight;
}

// The mirror and the glass. The highlight shows only lights, and is never sampled.
fn phong_sample(bsdf: Bsdf, surface: Surface) -> BsdfSample {
    let material = surface.material;
    let normal = surface.shading_normal;
    let cos_eye = bsdf.phong.cos_eye;
    var out: BsdfSample;
    var reflectance = bsdf.phong.specular_color * bsdf.phong.mirror;
    if HAS_GLASS && material.transparency > 0.0 {
        let eta = select(material.ior, 1.0 / material.ior, surface.entering);
        let glass = fresnel(cos_eye, eta);
        reflectance += material.transparency * glass.reflectance;
        let direction = unit(normal * (eta * cos_eye - glass.cos_refracted) + bsdf.ray_direction * eta);
        let scale = material.transparency * (1.0 - glass.reflectance);
        out.transmission = LobeSample(direction, surface_tint(material, surface.params.color), scale);
    }
    out.reflection = LobeSample(unit(normal * (cos_eye * 2.0) + bsdf.ray_direction), reflectance, 1.0);
    out.diffuse_share = 1.0;
    return out;
}
