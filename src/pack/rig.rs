//! The lights of a scene that lists none.

use super::View;
use crate::error::Invalid;
use crate::math::Color;
use crate::scene::{Light, LightKind};

/// Where each light is, as right, up and towards the viewer; its colour, intensity and angular radius.
const RIG: [([f64; 3], Color, f32, f64); 2] = [
    ([-0.5, 0.7, 0.75], Color::new(1.0, 0.98, 0.95), 0.9, 6.0),
    ([0.6, 0.05, 0.8], Color::new(0.93, 0.96, 1.0), 0.35, 8.0),
];

/// A key and a fill light that turn with the camera. They are directional, so they suit any size of scene.
pub fn lights(view: &View) -> Result<Vec<Light>, Invalid> {
    let place = |([right, up, back], color, intensity, angular_radius): ([f64; 3], Color, f32, f64)| {
        let direction = (view.forward * back - view.right * right - view.up * up).normalize();
        Light::new(LightKind::Directional { direction, angular_radius }, color, intensity)
    };
    RIG.into_iter().map(place).collect()
}

#[cfg(test)]
mod tests {
    use super::RIG;

    #[test]
    fn no_light_casts_a_hard_edge() {
        assert!(RIG.iter().all(|&(.., angular_radius)| angular_radius >= 5.0));
    }
}
