//! Moving a camera about its target.

use std::f64::consts::PI;

use glam::{DQuat, DVec2, DVec3};

use crate::scene::Camera;

/// An orbit stops this many radians short of the poles, where the picture would flip.
const POLE: f64 = 1e-3;

/// Rounds to the power of ten below `step`, so that dragged values are saved with few digits.
pub fn tidy(point: DVec3, step: f64) -> DVec3 {
    let digits = -step.log10().floor();
    let scale = 10f64.powf(digits.abs());
    let rounded = if digits > 0.0 { (point * scale).round() / scale } else { (point / scale).round() * scale };
    if rounded.is_finite() { rounded + 0.0 } else { point }
}

/// A direction as a turn about the scene's up, from its front towards its right, and a rise. Both are in radians.
pub fn bearing(camera: &Camera, direction: DVec3) -> DVec2 {
    let [right, up, front] = camera.level_axes().map(|axis| axis.dot(direction));
    let level = right.hypot(front);
    DVec2::new(if level > up.abs() * 1e-9 { right.atan2(front) } else { 0.0 }, up.atan2(level))
}

/// The unit direction with this [`bearing`].
pub fn heading(camera: &Camera, bearing: DVec2) -> DVec3 {
    let [_, up, front] = camera.level_axes();
    let rise = bearing.y.clamp(POLE - PI / 2.0, PI / 2.0 - POLE);
    DQuat::from_axis_angle(up, bearing.x) * front * rise.cos() + up * rise.sin()
}

/// A camera whose position is known.
pub struct Orbit {
    camera: Camera,
    target: DVec3,
    /// From the target to the eye.
    back: DVec3,
}

impl Orbit {
    pub fn new(camera: Camera) -> Option<Self> {
        let target = camera.target.unwrap_or_default();
        Some(Self { back: camera.position? - target, target, camera })
    }

    /// The picture's height at the target, in the scene's units.
    fn span(&self) -> f64 {
        self.camera.ortho_height.unwrap_or(self.back.length() * self.spread())
    }

    fn spread(&self) -> f64 {
        2.0 * (self.camera.fov.to_radians() / 2.0).tan()
    }

    /// Turns the scene with a drag, measured in picture heights.
    pub fn turn(&mut self, drag: DVec2) {
        let turned = bearing(&self.camera, self.back) + DVec2::new(-drag.x, drag.y) * PI;
        self.back = heading(&self.camera, turned) * self.back.length();
    }

    /// Slides the scene with a drag, measured in picture heights.
    pub fn pan(&mut self, drag: DVec2) {
        let [right, up, _] = self.camera.level_axes();
        let right = DQuat::from_axis_angle(up, bearing(&self.camera, self.back).x) * right;
        self.target += (self.back.normalize().cross(right) * drag.y - right * drag.x) * self.span();
    }

    /// Makes the scene `factor` times as large.
    pub fn zoom(&mut self, factor: f64) {
        match &mut self.camera.ortho_height {
            Some(height) => *height = tidy(DVec3::splat(*height / factor), *height * 1e-5).x,
            None => self.back /= factor,
        }
    }

    /// Looks from this side of the target.
    pub fn look_from(&mut self, side: DVec3) {
        self.back = side * self.back.length();
    }

    /// Turns to a point and orbits it from now on.
    pub fn aim_at(&mut self, point: DVec3) {
        (self.back, self.target) = (self.target + self.back - point, point);
    }

    /// Keeps the direction, and fits a ball into a picture of this width over height.
    pub fn frame(&mut self, center: DVec3, radius: f64, aspect: f64) {
        let narrowest = aspect.min(1.0) / 1.1;
        let distance = radius / (self.spread() / 2.0 * narrowest).atan().sin();
        (self.target, self.back) = (center, self.back.normalize() * distance);
        self.camera.ortho_height = self.camera.ortho_height.map(|_| 2.0 * radius / narrowest);
    }

    /// Changes the projection, and keeps the size of what is at the target.
    pub fn set_orthographic(&mut self, orthographic: bool) {
        let span = self.span();
        self.camera.ortho_height = orthographic.then(|| tidy(DVec3::splat(span), span * 1e-5).x);
        self.back = self.back.normalize() * span / self.spread();
    }

    pub fn camera(self) -> Camera {
        let step = self.back.length().min(self.span()) * 1e-4;
        let target = tidy(self.target, step);
        Camera { position: Some(tidy(target + self.back, step)), target: Some(target), ..self.camera }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moved(up: DVec3, eye: [f64; 3], change: impl FnOnce(&mut Orbit)) -> [DVec3; 2] {
        let mut orbit = Orbit::new(Camera { up, fov: 90.0, ..Camera::looking_at(eye, [0.0; 3]) }).unwrap();
        change(&mut orbit);
        let camera = orbit.camera();
        [camera.position.unwrap(), camera.target.unwrap()]
    }

    #[test]
    fn the_scene_follows_the_drag() {
        let front = [0.0, 0.0, 2.0];
        assert_eq!(moved(DVec3::Y, front, |orbit| orbit.turn(DVec2::X / 2.0))[0], DVec3::new(-2.0, 0.0, 0.0));
        assert_eq!(moved(DVec3::Y, front, |orbit| orbit.pan(DVec2::new(0.25, 0.5)))[1], DVec3::new(-1.0, 2.0, 0.0));
        assert_eq!(moved(DVec3::Y, front, |orbit| orbit.zoom(4.0))[0], DVec3::new(0.0, 0.0, 0.5));
    }

    #[test]
    fn an_orbit_follows_the_scenes_up_and_stops_at_its_pole() {
        let front = [0.0, -2.0, 0.0];
        assert_eq!(moved(DVec3::Z, front, |orbit| orbit.turn(DVec2::X / 2.0))[0], DVec3::new(-2.0, 0.0, 0.0));
        assert_eq!(moved(DVec3::Z, front, |orbit| orbit.turn(DVec2::Y * 9.0))[0], DVec3::new(0.0, -0.002, 2.0));
        assert_eq!(moved(DVec3::Z, [0.0, 0.0, 2.0], |orbit| orbit.pan(DVec2::Y / 4.0))[1], DVec3::Y);
    }

    #[test]
    fn tidy_values_have_few_digits() {
        assert_eq!(tidy(DVec3::new(0.123_456, -0.0001, 7.0), 0.03).to_string(), "[0.12, 0, 7]");
        assert_eq!(tidy(DVec3::splat(123_456.0), 200.0).x, 123_500.0);
    }
}
