//! Rounds values that were dragged or computed, so that they are saved with few digits.

use glam::DVec3;

/// Rounds to a multiple of the power of ten below `step`.
pub fn round_point(point: DVec3, step: f64) -> DVec3 {
    let digits = -step.log10().floor();
    let scale = 10f64.powf(digits.abs());
    let rounded = if digits > 0.0 { (point * scale).round() / scale } else { (point / scale).round() * scale };
    // Adding zero turns −0 into 0.
    if rounded.is_finite() { rounded + 0.0 } else { point }
}

pub fn round_number(number: f64, step: f64) -> f64 {
    round_point(DVec3::splat(number), step).x
}

/// Rounds a unit vector.
pub fn round_direction(direction: DVec3) -> DVec3 {
    round_point(direction, 1e-3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounded_values_have_few_digits() {
        assert_eq!(round_point(DVec3::new(0.123_456, -0.0001, 7.0), 0.03).to_string(), "[0.12, 0, 7]");
        assert_eq!(round_number(123_456.0, 200.0), 123_500.0);
    }
}
