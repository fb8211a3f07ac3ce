// Directional albedos: the share of the light from one direction that a lobe scatters. Layers need them to conserve
// energy. They are polynomials that `tools/fit_albedo.py` fits, to about 0.01.

// Line `i`, entry `j` is the coefficient of `xⁱ yʲ`.
const GGX_ALBEDO = mat4x4f(
    0.0, 0.0072, -1.8093, 1.1141,
    -1.0381, 0.9454, 3.2498, -3.0277,
    2.3281, -2.9988, -3.4280, 4.1827,
    -1.4120, 2.1599, 1.3564, -2.0187,
);
const SCHLICK_ALBEDO = mat4x4f(
    0.0, 1.3493, -4.4752, 3.5421,
    -1.1211, 0.1140, 12.1303, -13.0443,
    1.9238, -6.3580, -5.3232, 12.5961,
    -1.1904, 5.2081, -2.2177, -3.2782,
);
const MIRROR_GAIN = mat4x4f(
    0.0, -0.0448, 0.7998, 0.2653,
    0.7427, -0.1787, -2.1294, 0.4207,
    -1.6270, 1.2173, 1.4939, -0.8187,
    0.9561, -1.0922, -0.1273, 0.1184,
);
const SHEEN_ALBEDO = mat4x4f(
    -0.0099, 0.8927, -3.5912, 1.1226,
    -0.4147, -4.1005, 18.5388, -6.7801,
    2.0110, 5.7022, -30.3750, 12.2405,
    -0.6566, -3.0186, 16.3585, -6.9899,
);
const ENTERING_ALBEDO_0 = mat4x4f(
    0.0, 0.0027, -0.0782, 0.0446,
    -0.3882, -0.6467, 1.0555, -0.5485,
    0.7622, -3.1952, 4.0057, -1.5676,
    -0.2463, -0.5727, 0.8616, -0.4652,
);
const ENTERING_ALBEDO_1 = mat4x4f(
    0.0, -0.0216, 0.5590, -0.3789,
    -0.5948, 4.4622, -8.9341, 5.3911,
    1.2516, 0.1412, -2.9434, 0.5148,
    -0.9192, 5.4119, -7.7040, 4.1292,
);
const ENTERING_ALBEDO_2 = mat4x4f(
    0.0, 0.0436, -1.1422, 0.6434,
    0.2072, -1.6017, 5.1815, -3.7627,
    -0.4252, -2.5363, 6.1843, -2.1681,
    0.2375, -1.5091, 2.6247, -1.7962,
);
const LEAVING_ALBEDO_0 = mat4x4f(
    0.0, 0.1803, -0.1689, 0.0846,
    -2.4751, 4.1158, 0.5717, -3.2818,
    5.4047, -25.2138, 28.3879, -7.6791,
    -3.0101, 16.5660, -22.7140, 8.1679,
);
const LEAVING_ALBEDO_1 = mat4x4f(
    0.0, -1.2843, 1.1232, -1.2082,
    4.9685, -35.2713, 45.5859, -9.6077,
    -7.8381, 104.4933, -180.7478, 72.3750,
    2.3743, -56.0665, 112.4979, -50.9825,
);
const LEAVING_ALBEDO_2 = mat4x4f(
    0.0, 1.2541, -3.8583, 3.0872,
    -3.6125, 36.5395, -48.1626, 10.1454,
    3.6638, -86.3568, 158.2012, -62.2575,
    0.5850, 39.7304, -88.1989, 39.6137,
);
const MEAN_GGX_ALBEDO = vec4f(-0.1313, -1.8720, 2.1755, -0.7962);
const MEAN_SCHLICK_ALBEDO = vec4f(-0.1623, 0.2143, -0.1105, 0.0128);

fn powers(x: f32) -> vec4f {
    return vec4(1.0, x, x * x, x * x * x);
}

fn bicubic(coefficients: mat4x4f, x: f32, y: f32) -> f32 {
    return dot(coefficients * powers(x), powers(y));
}

// The albedo of GGX facets that reflect all light, once. Masking takes the rest.
fn ggx_albedo(slant: Slant) -> f32 {
    return saturate(bicubic(GGX_ALBEDO, slant.grazing, slant.alpha) + 1.0);
}

// About the mean of `1 − cos θ` over the facets that a direction meets.
fn facet_tilt(slant: Slant) -> f32 {
    return (1.0 - slant.cosine) * inverseSqrt(slant.alpha * 2.0 + 1.0);
}

// The albedo of GGX facets with this Fresnel term.
fn schlick_albedo(term: Schlick, slant: Slant) -> f32 {
    let tilt = facet_tilt(slant);
    let squared = tilt * tilt;
    let of_rise = saturate(squared * (squared * tilt + bicubic(SCHLICK_ALBEDO, slant.grazing, slant.alpha)));
    return min((term.f90 - term.f0) * of_rise + term.f0 * ggx_albedo(slant), 1.0);
}

// The cosine-weighted mean of `schlick_albedo`.
fn mean_schlick_albedo(term: Schlick, alpha: f32) -> f32 {
    let of_rise = dot(MEAN_SCHLICK_ALBEDO, powers(alpha)) * alpha + 1.0 / 21.0;
    return (term.f90 - term.f0) * of_rise + term.f0 * (dot(MEAN_GGX_ALBEDO, powers(alpha)) * alpha + 1.0);
}

// The product of this factor for the eye and for the light gives a GGX mirror an albedo of 1. It stands for the light
// that bounces between facets. This is Turquin's scaling (2019), split evenly so that it is reciprocal.
fn mirror_gain(slant: Slant) -> f32 {
    return bicubic(MIRROR_GAIN, slant.grazing, slant.alpha) + 1.0;
}

// What rough glass reflects and refracts in all, at one bounce.
fn glass_albedo(slant: Slant, eta: f32) -> f32 {
    let index = clamp(max(eta, 1.0 / eta), 1.05, 2.4);
    let contrast = powers((index - 1.0) / (index - 0.7)).xyz;
    let x = powers(slant.grazing);
    let entering = mat3x4f(ENTERING_ALBEDO_0 * x, ENTERING_ALBEDO_1 * x, ENTERING_ALBEDO_2 * x) * contrast;
    let leaving = mat3x4f(LEAVING_ALBEDO_0 * x, LEAVING_ALBEDO_1 * x, LEAVING_ALBEDO_2 * x) * contrast;
    return clamp(dot(select(entering, leaving, eta > 1.0), powers(slant.alpha)) + 1.0, 0.1, 1.0);
}

// The albedo of white sheen.
fn sheen_albedo(cosine: f32, roughness: f32) -> f32 {
    return saturate(bicubic(SHEEN_ALBEDO, roughness / (roughness + cosine), roughness));
}
