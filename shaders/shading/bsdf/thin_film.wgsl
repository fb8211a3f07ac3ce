// Iridescence: the interference colours of a thin film on a surface (Belcour and Barla 2017).

const RGB_FROM_XYZ = mat3x3f(3.2405, -0.9693, 0.0556, -1.5371, 1.876, -0.204, -0.4985, 0.0416, 1.0572);

// The four Gaussians of the eye's colour matching functions, after a Fourier transform: their turns in a nanometre of
// path difference, and how often their amplitudes halve in a square nanometre.
const BAND_FREQUENCIES = vec4f(1.681e-3, 2.24e-3, 1.795e-3, 2.208e-3);
const BAND_DECAYS = vec4f(2.465e-7, 2.579e-7, 5.3e-7, 3.766e-7);

struct ThinFilm {
    // The share of the surface that it covers.
    weight: f32,
    ior: f32,
    // In nanometres.
    thickness: f32,
}

// The reflectance at this cosine in air: Airy's sum, to its second harmonic. `base_f0` is what the surface below
// would reflect without the film, at normal incidence.
fn film_reflectance(thin: ThinFilm, cosine: f32, base_f0: vec3f) -> vec3f {
    let cos_inside = safe_sqrt((cosine * cosine - 1.0) / (thin.ior * thin.ior) + 1.0);
    let top_amplitude = (thin.ior - 1.0) / (thin.ior + 1.0);
    let top = mix(top_amplitude * top_amplitude, 1.0, schlick(cosine));
    let path_difference = thin.ior * thin.thickness * cos_inside * 2.0;

    let root = sqrt(clamp(base_f0, vec3(0.0), vec3(0.9999)));
    let base_ior = (root + 1.0) / (1.0 - root);
    let amplitude = (thin.ior - base_ior) / (thin.ior + base_ior);
    let bottom = mix(amplitude * amplitude, vec3(1.0), schlick(cos_inside));
    let round_trip = min(top * bottom, vec3(0.9999));
    let passed = 1.0 - top;
    let returned = passed * passed * bottom / (1.0 - round_trip);
    // Reflection off a denser base shifts the phase by half a turn.
    let ratio = select(sqrt(round_trip), -sqrt(round_trip), amplitude < vec3(0.0));
    let harmonics = ratio * fringe(path_difference * 2.0) + fringe(path_difference);
    return saturate((returned - passed) * ratio * 2.0 * harmonics + top + returned);
}

// The colour of `cos(2π · path_difference / λ)` over the spectrum.
fn fringe(path_difference: f32) -> vec3f {
    let turns = fract(path_difference * BAND_FREQUENCIES);
    let waves = -cos((turns - 0.5) * (2.0 * PI)) * exp2(-path_difference * path_difference * BAND_DECAYS);
    return RGB_FROM_XYZ * vec3(waves.x * 0.8466 + waves.y * 0.1539, waves.zw);
}
