//! Directions and rotations that are given as angles in degrees.

use glam::{DMat3, DVec3};

/// A direction, as seen from the camera's target, by two angles in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bearing {
    /// From the front towards the right.
    pub azimuth: f64,
    /// Above the horizon.
    pub elevation: f64,
}

impl Bearing {
    /// The three-quarter view, which is the camera's default. The automatic views of models start from it.
    pub const THREE_QUARTER: Self = Self::new(32.0, 22.0);

    pub const fn new(azimuth: f64, elevation: f64) -> Self {
        Self { azimuth, elevation }
    }

    /// This bearing, moved by so many degrees.
    pub const fn turned(self, azimuth: f64, elevation: f64) -> Self {
        Self::new(self.azimuth + azimuth, self.elevation + elevation)
    }

    /// The unit vector, given the scene's right, up and front.
    pub fn direction(self, [right, up, front]: [DVec3; 3]) -> DVec3 {
        let (sin_azimuth, cos_azimuth) = self.azimuth.to_radians().sin_cos();
        let (sin_elevation, cos_elevation) = self.elevation.to_radians().sin_cos();
        (front * cos_azimuth + right * sin_azimuth) * cos_elevation + up * sin_elevation
    }
}

/// The rotation by `degrees` about the fixed X, then Y, then Z axes.
pub(crate) fn rotation(degrees: DVec3) -> DMat3 {
    let radians = degrees.map(f64::to_radians);
    DMat3::from_rotation_z(radians.z) * DMat3::from_rotation_y(radians.y) * DMat3::from_rotation_x(radians.x)
}

/// The tangent of half a field of view: half the picture's side at distance 1.
pub(crate) fn tan_half_angle(degrees: f64) -> f64 {
    (degrees.to_radians() / 2.0).tan()
}
