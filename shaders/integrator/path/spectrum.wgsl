// Dispersion. A path takes one wavelength when it first enters dispersive glass, and the colour that goes with it.

// In nanometres.
const SHORTEST_WAVELENGTH = 380f;
const WAVELENGTH_SPAN = 310f;
// The share of the red channel that lies at the violet end.
const VIOLET = 0.1f;

fn sample_wavelength(even: f32) -> f32 {
    return even * WAVELENGTH_SPAN + SHORTEST_WAVELENGTH;
}

// A wavelength's colour, over its pdf. The mean over all wavelengths is exactly white.
fn wavelength_color(wavelength: f32) -> vec3f {
    // Smooth peaks for red, green, blue and violet, whose means over the span are 1.
    let half_widths = vec4(70.0, 75.0, 70.0, 35.0);
    let offsets = (wavelength - vec4(620.0, 540.0, 450.0, 415.0)) / half_widths;
    let heights = max(1.0 - offsets * offsets, vec4(0.0));
    let bumps = heights * heights * (15.0 / 16.0 * WAVELENGTH_SPAN) / half_widths;
    return vec3(mix(bumps.r, bumps.a, VIOLET), bumps.gb);
}
