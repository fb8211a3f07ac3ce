// The highlight of a light that has a size, in closed form.
//
// Over slopes, GGX is the kernel of a form factor, so its mean over a disk is known exactly (as for two parallel
// disks). Each light is taken to be the disk of its solid angle, with directions scaled so that the edges agree.

// The mean of `D` over a light, over its value for `direction`.
fn size_gain(ggx: Ggx, direction: vec3f, extent: LightExtent) -> f32 {
    if !HAS_SOFT_LIGHTS || extent.versine == 0.0 {
        return 1.0;
    }
    let halfway = unit(direction + ggx.to_eye);
    let alpha = max(ggx.alpha, MIN_ALPHA);
    let alpha_squared = alpha * select(alpha, max(ggx.tangent_alpha, MIN_ALPHA), is_anisotropic(ggx));
    // This is one more than the square of the facet's slope, in the space where alpha is 1.
    let point = inverseSqrt(ggx_distribution(ggx, halfway) * alpha_squared * PI);

    // Versines are measured in widths of the lobe.
    let cosine = max(clamp(dot(halfway, ggx.to_eye), ggx.cos_eye - alpha, ggx.cos_eye + alpha), 1e-4);
    let per_width = max(1.0 - alpha_squared, 0.0) / (alpha_squared * cosine * 2.0);
    let mirrored = ggx.normal * (ggx.cos_eye * 2.0) - ggx.to_eye;
    let size = extent.versine * per_width;
    let edge = versine_to_edge(extent, mirrored) * per_width;
    let offset = length_squared(mirrored - extent.center) * 0.5 * per_width;

    // The light's outline counts where the lobe is narrow and near it. Elsewhere the lobe's own shape does.
    let beyond = max(offset - edge, 0.0);
    let blur = beyond * beyond / max(offset, 1e-12) + 1.0;
    let inverse = 1.0 / (edge + blur);
    let by_outline = offset * inverse * (size + blur) + (1.0 - size);
    let outside = ((point - min(size, edge)) * blur + by_outline * edge) * inverse;
    let root = sqrt(outside * outside + size * 4.0);
    let sum = select(size * 4.0 / max(root - outside, 1e-12), root + outside, outside > 0.0);
    return point * point * 2.0 / max(root * sum, 1e-12);
}
