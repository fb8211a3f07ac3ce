//! Moving a camera about its target.

use glam::{DQuat, DVec2, DVec3};

use super::{round_number, round_point};
use crate::math::Bearing;
use crate::scene::Camera;

/// An orbit stops a milliradian short of the poles, where the picture would flip.
const MAX_ELEVATION: f64 = 90.0 - 1e-3f64.to_degrees();

/// A direction's azimuth and elevation about the scene's up. Straight up and down have an azimuth of 0.
pub(super) fn bearing_of(camera: &Camera, direction: DVec3) -> Bearing {
    let [right, up, front] = camera.level_axes().map(|axis| axis.dot(direction));
    let horizontal = right.hypot(front);
    let azimuth = if horizontal > up.abs() * 1e-9 { right.atan2(front) } else { 0.0 };
    Bearing::new(azimuth.to_degrees(), up.atan2(horizontal).to_degrees())
}

/// The inverse of [`bearing_of`], but for stopping short of the poles.
pub(super) fn direction_at(camera: &Camera, bearing: Bearing) -> DVec3 {
    let elevation = bearing.elevation.clamp(-MAX_ELEVATION, MAX_ELEVATION);
    Bearing { elevation, ..bearing }.direction(camera.level_axes())
}

/// A camera whose position is known.
pub struct Orbit {
    camera: Camera,
    target: DVec3,
    /// The eye, relative to the target.
    eye_offset: DVec3,
}

impl Orbit {
    pub fn new(camera: Camera) -> Option<Self> {
        let target = camera.target.unwrap_or_default();
        Some(Self { eye_offset: camera.position? - target, target, camera })
    }

    /// The picture's height at the target, in the scene's units.
    fn visible_height(&self) -> f64 {
        self.camera.ortho_height.unwrap_or(self.eye_offset.length() * self.height_per_distance())
    }

    /// The picture's height at a distance of 1.
    fn height_per_distance(&self) -> f64 {
        2.0 * (self.camera.fov.to_radians() / 2.0).tan()
    }

    /// Turns the scene with a drag, measured in picture heights.
    pub fn turn(&mut self, drag: DVec2) {
        let Bearing { azimuth, elevation } = bearing_of(&self.camera, self.eye_offset);
        let turned = Bearing::new(azimuth - drag.x * 180.0, elevation + drag.y * 180.0);
        self.eye_offset = direction_at(&self.camera, turned) * self.eye_offset.length();
    }

    /// Slides the scene with a drag, measured in picture heights.
    pub fn pan(&mut self, drag: DVec2) {
        let [right, up, _] = self.camera.level_axes();
        let azimuth = bearing_of(&self.camera, self.eye_offset).azimuth.to_radians();
        let right = DQuat::from_axis_angle(up, azimuth) * right;
        self.target += (self.eye_offset.normalize().cross(right) * drag.y - right * drag.x) * self.visible_height();
    }

    /// Makes the scene `factor` times as large.
    pub fn zoom(&mut self, factor: f64) {
        match &mut self.camera.ortho_height {
            Some(height) => *height = round_number(*height / factor, *height * 1e-5),
            None => self.eye_offset /= factor,
        }
    }

    /// Looks from this side of the target.
    pub fn look_from(&mut self, side: DVec3) {
        self.eye_offset = side * self.eye_offset.length();
    }

    /// Turns to a point and orbits it from now on.
    pub fn aim_at(&mut self, point: DVec3) {
        self.eye_offset = self.target + self.eye_offset - point;
        self.target = point;
    }

    /// Keeps the direction, and fits a sphere, with a margin, into a picture of this aspect ratio.
    pub fn frame(&mut self, center: DVec3, radius: f64, aspect: f64) {
        let narrowest = aspect.min(1.0) / 1.1;
        let distance = radius / (self.height_per_distance() / 2.0 * narrowest).atan().sin();
        self.target = center;
        self.eye_offset = self.eye_offset.normalize() * distance;
        self.camera.ortho_height = self.camera.ortho_height.map(|_| 2.0 * radius / narrowest);
    }

    /// Changes the projection, and keeps the size of what is at the target.
    pub fn set_orthographic(&mut self, orthographic: bool) {
        let height = self.visible_height();
        self.camera.orthographic = false;
        self.camera.ortho_height = orthographic.then(|| round_number(height, height * 1e-5));
        self.eye_offset = self.eye_offset.normalize() * height / self.height_per_distance();
    }

    pub fn camera(self) -> Camera {
        let step = self.eye_offset.length().min(self.visible_height()) * 1e-4;
        let target = round_point(self.target, step);
        Camera { position: Some(round_point(target + self.eye_offset, step)), target: Some(target), ..self.camera }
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
}
