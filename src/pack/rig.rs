//! The lights of a scene that lists none.

use glam::DVec3;

use super::View;
use crate::error::Invalid;
use crate::math::Color;
use crate::scene::{Light, LightKind};

struct RigLight {
    /// Along the camera's right and up, and towards the viewer.
    position: DVec3,
    color: Color,
    intensity: f32,
    /// In degrees.
    angular_radius: f64,
}

const KEY: RigLight = RigLight {
    position: DVec3::new(-0.5, 0.7, 0.75),
    color: Color::new(1.0, 0.98, 0.95),
    intensity: 0.9,
    angular_radius: 6.0,
};
const FILL: RigLight = RigLight {
    position: DVec3::new(0.6, 0.05, 0.8),
    color: Color::new(0.93, 0.96, 1.0),
    intensity: 0.35,
    angular_radius: 8.0,
};
const RIG: [RigLight; 2] = [KEY, FILL];

/// A key and a fill light that turn with the camera. They are directional, so they suit any size of scene.
pub fn lights(view: &View) -> Result<Vec<Light>, Invalid> {
    let place = |RigLight { position, color, intensity, angular_radius }| {
        let direction = (view.forward * position.z - view.right * position.x - view.up * position.y).normalize();
        Light::new(LightKind::Directional { direction, angular_radius }, color, intensity)
    };
    RIG.into_iter().map(place).collect()
}

#[cfg(test)]
mod tests {
    use super::RIG;

    #[test]
    fn no_light_casts_a_hard_edge() {
        assert!(RIG.iter().all(|light| light.angular_radius >= 5.0));
    }
}
