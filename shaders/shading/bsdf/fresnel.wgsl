// Fresnel reflectance, exact and approximate.

struct Fresnel {
    reflectance: f32,
    // The cosine of the refracted ray's angle.
    cos_refracted: f32,
}

// The exact Fresnel reflectance of a dielectric for unpolarised light. `eta` is the refractive index on the ray's side
// over the index beyond.
fn fresnel(cosine: f32, eta: f32) -> Fresnel {
    let cos_squared = eta * eta * (cosine * cosine - 1.0) + 1.0;
    let cos_refracted = safe_sqrt(cos_squared);
    let perpendicular = (eta * cosine - cos_refracted) / (eta * cosine + cos_refracted);
    let parallel = (eta * cos_refracted - cosine) / (eta * cos_refracted + cosine);
    let partial = (perpendicular * perpendicular + parallel * parallel) * 0.5;
    let reflectance = select(1.0, partial, cos_squared > 0.0);
    return Fresnel(select(reflectance, 0.0, eta == 1.0), cos_refracted);
}

// The factor `(1 − cos θ)⁵` of Schlick's approximation (Schlick 1994).
fn schlick(cosine: f32) -> f32 {
    let grazing = 1.0 - cosine;
    return (grazing * grazing) * (grazing * grazing) * grazing;
}

// A Fresnel term by Schlick's approximation, from its values at normal and at grazing incidence.
struct Schlick {
    f0: f32,
    f90: f32,
}

fn schlick_at(term: Schlick, cosine: f32) -> f32 {
    return (term.f90 - term.f0) * schlick(cosine) + term.f0;
}
