// The GGX distribution of microfacet normals (Walter et al. 2007), with Smith's separable masking (Heitz 2014).

// Smoother surfaces are perfect mirrors, but keep a highlight this wide so that point lights still show in them.
const MIN_ALPHA = 1e-3f;

// The distribution, as the eye sees it.
struct Ggx {
    normal: vec3f,
    to_eye: vec3f,
    cos_eye: f32,
    // The square of the roughness, or 0 for a perfect mirror.
    alpha: f32,
}

// The microfacet reflection into one direction.
struct GgxReflection {
    // `D · G / (4 cos θₒ)`: the BRDF times the cosine, without its Fresnel term.
    value: f32,
    // `D · G₁(θₒ) / (4 cos θₒ)`: the pdf of the direction when visible normals are sampled.
    pdf: f32,
    // The cosine between the direction and the half vector.
    cos_half: f32,
}

fn new_ggx(normal: vec3f, to_eye: vec3f, alpha: f32) -> Ggx {
    return Ggx(normal, to_eye, clamp(dot(normal, to_eye), 1e-4, 1.0), select(0.0, alpha, alpha >= MIN_ALPHA));
}

fn ggx_reflection(ggx: Ggx, direction: vec3f) -> GgxReflection {
    let halfway = unit(direction + ggx.to_eye);
    let cosine = dot(ggx.normal, direction);
    let above = ggx_distribution(ggx, halfway) * smith_g1(ggx, ggx.cos_eye) / (ggx.cos_eye * 4.0);
    let pdf = select(0.0, above, cosine > 0.0);
    return GgxReflection(pdf * smith_g1(ggx, max(cosine, 0.0)), pdf, saturate(dot(halfway, ggx.to_eye)));
}

// `D`, the density of microfacets whose normal is `halfway`.
fn ggx_distribution(ggx: Ggx, halfway: vec3f) -> f32 {
    let alpha = max(ggx.alpha, MIN_ALPHA);
    let cosine = dot(ggx.normal, halfway);
    // The sine comes from the vectors, because `1 − cos²` would be all rounding error in a narrow lobe.
    let sin_squared = length_squared(halfway - ggx.normal * cosine);
    let ratio = alpha / (sin_squared + (alpha * cosine) * (alpha * cosine));
    return ratio * ratio * (1.0 / PI);
}

// The share of the microfacets that are not masked, from a direction with this cosine to the normal.
fn smith_g1(ggx: Ggx, cosine: f32) -> f32 {
    let alpha_squared = ggx.alpha * ggx.alpha;
    return cosine * 2.0 / max(cosine + sqrt(cosine * cosine * (1.0 - alpha_squared) + alpha_squared), 1e-20);
}

// Samples the microfacet normals that the eye sees, by way of a spherical cap (Dupuy and Benyoub 2023).
fn sample_visible_normal(ggx: Ggx, point: vec2f) -> vec3f {
    // Stretch the eye's direction into the space where alpha is 1.
    let axes = tangents(ggx.normal);
    let eye = unit(vec3(ggx.to_eye * axes * ggx.alpha, ggx.cos_eye));

    // Sample the cap of the unit sphere above `−eye.z`.
    let z = 1.0 - point.x * (eye.z + 1.0);
    let xy = cos_sin(point.y) * safe_sqrt(1.0 - z * z);

    // Take the half vector, and undo the stretch.
    return unit(axes * ((xy + eye.xy) * ggx.alpha) + ggx.normal * max(z + eye.z, 1e-6));
}
