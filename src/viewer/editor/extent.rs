//! The size of the scene, which sliders and new things follow.

use std::ops::RangeInclusive;

use glam::DVec3;

use super::orbit::tidy;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    center: DVec3,
    /// 1 for a scene that suits sliders from −5 to 5, else a round number in proportion.
    pub unit: f64,
}

impl Default for Extent {
    fn default() -> Self {
        Self { center: DVec3::ZERO, unit: 1.0 }
    }
}

impl Extent {
    pub fn of(bounds: Option<[DVec3; 2]>) -> Self {
        let Some([low, high]) = bounds else { return Self::default() };
        let size = (high - low).max_element();
        if size >= 0.5 && low.abs().max(high.abs()).max_element() <= 10.0 || size <= 0.0 {
            return Self::default();
        }
        let unit = tidy(DVec3::splat(size / 4.0), size / 4.0).x;
        Self { center: tidy(low.midpoint(high), unit), unit }
    }

    /// The range of a coordinate's slider.
    pub fn along(&self, axis: usize) -> RangeInclusive<f64> {
        self.center[axis] - 5.0 * self.unit..=self.center[axis] + 5.0 * self.unit
    }

    /// The range of a length's slider, which in a scene of the usual size ends at `most`.
    pub fn up_to(&self, most: f64) -> RangeInclusive<f64> {
        0.0..=most * self.unit
    }

    /// Rounds a position that was worked out and not typed.
    pub fn tidy(&self, point: DVec3) -> DVec3 {
        tidy(point, self.unit / 100.0)
    }
}
