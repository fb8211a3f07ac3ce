//! The size of the scene's region of interest, which sets the ranges of sliders and the size of new objects.

use std::ops::RangeInclusive;

use glam::DVec3;

use super::{round_number, round_point};
use crate::math::Aabb;
use crate::pack::View;
use crate::viewer::Stage;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SubjectExtent {
    /// The box around the region of interest.
    pub bounds: Aabb,
    center: DVec3,
    /// 1 for a scene that suits sliders from −5 to 5, else a round number in proportion.
    pub unit: f64,
}

impl Default for SubjectExtent {
    fn default() -> Self {
        Self { bounds: Aabb::around(DVec3::ZERO, DVec3::ONE), center: DVec3::ZERO, unit: 1.0 }
    }
}

impl SubjectExtent {
    /// The region holds the models, and the objects that the scene's own camera looks at: not a huge ball that serves
    /// as the ground, nor a panel that is there only to be seen in mirrors.
    pub fn of(stage: &Stage, home: &View) -> Self {
        let half_diagonal_fov = home.ray(0.0, 0.0).direction.angle_between(home.forward);
        let is_looked_at = |bounds: &Aabb| {
            let off_axis = (bounds.center() - home.eye).angle_between(home.forward);
            let is_ahead = home.is_orthographic() || off_axis < half_diagonal_fov * 1.2;
            is_ahead && bounds.diagonal() < 4.0 * home.eye.distance(home.target)
        };
        let objects = stage.scene.objects.iter().filter_map(|object| object.shape.bounds());
        let models =
            stage.scene.models.iter().enumerate().filter_map(|(index, model)| stage.model_bounds(index, model));
        let region = Aabb::from_iter(objects.filter(is_looked_at).chain(models));
        region.non_empty().or(stage.packed.bounds()).map_or_else(Self::default, Self::around)
    }

    fn around(bounds: Aabb) -> Self {
        let size = bounds.size().max_element();
        let has_usual_size = size >= 0.5 && bounds.min.abs().max(bounds.max.abs()).max_element() <= 10.0;
        if has_usual_size || size <= 0.0 {
            return Self { bounds, ..Self::default() };
        }
        let unit = round_number(size / 4.0, size / 4.0);
        Self { bounds, center: round_point(bounds.center(), unit), unit }
    }

    /// The range of a coordinate's slider.
    pub fn along(&self, axis: usize) -> RangeInclusive<f64> {
        self.center[axis] - 5.0 * self.unit..=self.center[axis] + 5.0 * self.unit
    }

    /// The range of a length's slider, which in a scene of the usual size ends at `units`.
    pub fn up_to(&self, units: f64) -> RangeInclusive<f64> {
        0.0..=units * self.unit
    }

    /// Rounds a position that was computed and not typed.
    pub fn round(&self, point: DVec3) -> DVec3 {
        round_point(point, self.unit / 100.0)
    }
}
