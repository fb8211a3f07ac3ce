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
    // With anisotropy: a unit vector at right angles to the normal, and the greater alpha along it.
    tangent: vec3f,
    tangent_alpha: f32,
}

// How a direction meets the microfacets, from either side.
struct Slant {
    cosine: f32,
    // Smith's `G₁`: the share of the facets that are not masked.
    g1: f32,
    // From 0 to 1: one less the cosine, in the space where alpha is 1.
    grazing: f32,
    // With anisotropy, the root mean square of the two, which has about the same albedo.
    alpha: f32,
}

fn new_ggx(normal: vec3f, to_eye: vec3f, alpha: f32) -> Ggx {
    let cos_eye = clamp(dot(normal, to_eye), 1e-4, 1.0);
    return Ggx(normal, to_eye, cos_eye, select(0.0, alpha, alpha >= MIN_ALPHA), vec3(0.0), 0.0);
}

fn is_anisotropic(ggx: Ggx) -> bool {
    return HAS_ANISOTROPY && ggx.tangent_alpha > 0.0;
}

// `sideways` is the square of the direction's part along the surface, stretched by alpha.
fn new_slant(cosine: f32, sideways: f32, alpha: f32) -> Slant {
    // A GPU's root is inexact, and a mirror must keep all its light.
    let stretched = select(cosine * inverseSqrt(max(cosine * cosine + sideways, 1e-30)), 1.0, alpha == 0.0);
    let kept = select(0.0, stretched, cosine > 0.0);
    return Slant(cosine, kept * 2.0 / (kept + 1.0), 1.0 - kept, alpha);
}

fn isotropic_slant(cosine: f32, alpha: f32) -> Slant {
    return new_slant(cosine, alpha * alpha * (1.0 - cosine * cosine), alpha);
}

// `cosine` is the size of the direction's cosine to the normal.
fn ggx_slant(ggx: Ggx, direction: vec3f, cosine: f32) -> Slant {
    if !is_anisotropic(ggx) {
        return isotropic_slant(cosine, ggx.alpha);
    }
    let alphas = vec2(ggx.tangent_alpha, ggx.alpha);
    let sideways = direction * ggx_axes(ggx) * alphas;
    return new_slant(cosine, dot(sideways, sideways), sqrt(dot(alphas, alphas) * 0.5));
}

fn ggx_axes(ggx: Ggx) -> mat2x3f {
    if is_anisotropic(ggx) {
        return mat2x3f(ggx.tangent, cross(ggx.normal, ggx.tangent));
    }
    return tangents(ggx.normal);
}

// `D`, the density of microfacets whose normal is `halfway`.
fn ggx_distribution(ggx: Ggx, halfway: vec3f) -> f32 {
    let alpha = max(ggx.alpha, MIN_ALPHA);
    let cosine = dot(ggx.normal, halfway);
    if is_anisotropic(ggx) {
        let stretched = vec3(halfway * ggx_axes(ggx) / vec2(ggx.tangent_alpha, alpha), cosine);
        let squared = length_squared(stretched);
        return (1.0 / PI) / (ggx.tangent_alpha * alpha * squared * squared);
    }
    // The sine comes from the vectors, because `1 − cos²` would be all rounding error in a narrow lobe.
    let sin_squared = length_squared(halfway - ggx.normal * cosine);
    let ratio = alpha / (sin_squared + (alpha * cosine) * (alpha * cosine));
    return ratio * ratio * (1.0 / PI);
}

// Samples the microfacet normals that the eye sees, by way of a spherical cap (Dupuy and Benyoub 2023).
fn sample_visible_normal(ggx: Ggx, point: vec2f) -> vec3f {
    // Stretch the eye's direction into the space where alpha is 1.
    let axes = ggx_axes(ggx);
    let alphas = vec2(select(ggx.alpha, ggx.tangent_alpha, is_anisotropic(ggx)), ggx.alpha);
    let eye = unit(vec3(ggx.to_eye * axes * alphas, ggx.cos_eye));

    // Sample the cap of the unit sphere above `−eye.z`.
    let z = 1.0 - point.x * (eye.z + 1.0);
    let xy = cos_sin(point.y) * safe_sqrt(1.0 - z * z);

    // Take the half vector, and undo the stretch.
    return unit(axes * ((xy + eye.xy) * alphas) + ggx.normal * max(z + eye.z, 1e-6));
}
