//! The size of the scene's subject, which sliders and new things follow.

use std::ops::RangeInclusive;

use glam::DVec3;

use super::orbit::tidy;
use crate::math::Aabb;
use crate::pack::View;
use crate::viewer::Stage;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SubjectExtent {
    /// The box around the subject.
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
    /// The subject is the models, and the objects that the scene's own camera looks at: not a huge ball that serves
    /// as the ground, nor a panel that is there only to be seen in mirrors.
    pub fn of(stage: &Stage, home: &View) -> Self {
        let spread = home.ray(0.0, 0.0).direction.angle_between(home.forward);
        let is_looked_at = |bounds: &Aabb| {
            let offset = bounds.center() - home.eye;
            let reach = bounds.diagonal() / 2.0;
            let is_ahead = home.is_orthographic() || offset.angle_between(home.forward) < spread * 1.2;
            is_ahead && reach < 2.0 * home.eye.distance(home.target)
        };
        let objects = stage.scene.objects.iter().filter_map(|object| object.shape.bounds()).filter(is_looked_at);
        let models =
            stage.scene.models.iter().enumerate().filter_map(|(index, model)| stage.model_bounds(index, model));
        objects.chain(models).reduce(Aabb::union).or(stage.packed.bounds()).map_or_else(Self::default, Self::around)
    }

    fn around(bounds: Aabb) -> Self {
        let size = bounds.size().max_element();
        if size >= 0.5 && bounds.min.abs().max(bounds.max.abs()).max_element() <= 10.0 || size <= 0.0 {
            return Self { bounds, ..Self::default() };
        }
        let unit = tidy(DVec3::splat(size / 4.0), size / 4.0).x;
        Self { bounds, center: tidy(bounds.center(), unit), unit }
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
