//! The camera with every choice made: where it is, how it is turned, and what it frames.

use glam::DVec3;

use super::geometry::Geometry;
use crate::annotate::Reserved;
use crate::math::{Bearing, tan_half_angle};
use crate::scene::{Camera, Scene};

/// A camera that focuses on the near side does so this far into the shapes' depth, where most of a round one's front is.
const NEAR_SIDE: f64 = 0.12;

/// A half-line in the scene's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: DVec3,
    /// Its direction, of any length but 0.
    pub direction: DVec3,
}

/// A camera after automatic framing, in the scene's coordinates.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// The eye.
    pub eye: DVec3,
    /// The point looked at.
    pub target: DVec3,
    /// The unit vector from the eye to the target.
    pub forward: DVec3,
    /// The unit vector to the picture's right.
    pub right: DVec3,
    /// The unit vector to the picture's top.
    pub up: DVec3,
    /// The depth that is sharp.
    pub(super) focus_distance: f64,
    /// If it is orthographic, it has a height.
    camera: Camera,
    size: [f64; 2],
}

/// Along one of the picture's axes, an eye at `(offset + skew · depth) / 2` has the shapes centred.
struct AxisFit {
    axis: DVec3,
    offset: f64,
    skew: f64,
}

impl View {
    /// Framing leaves the `reserved` shares of the picture free.
    pub(super) fn new(scene: &Scene, camera: &Camera, geometry: &Geometry, reserved: Reserved) -> Self {
        let axes @ [side, scene_up, _] = camera.level_axes();
        let three_quarter = -Bearing::THREE_QUARTER.direction(axes);

        let target = camera.target.unwrap_or_default();
        let forward = camera.position.map(|eye| target - eye).or(camera.direction).unwrap_or(three_quarter).normalize();
        // A camera that looks along `up` keeps the front view's right.
        let across = forward.cross(scene_up);
        let right = if across.length() > 1e-9 { across } else { side }.normalize();
        let mut view = Self {
            eye: camera.position.unwrap_or_default(),
            target,
            forward,
            right,
            up: right.cross(forward),
            focus_distance: 0.0,
            camera: Camera { orthographic: false, ..camera.clone() },
            size: [scene.render.width.into(), scene.render.height.into()],
        };
        let needs_height = camera.orthographic && camera.ortho_height.is_none();
        if needs_height {
            // The target is as large as it would be in perspective.
            view.camera.ortho_height = Some(2.0 * tan_half_angle(camera.fov) * view.eye.distance(target));
        }
        if camera.position.is_none() {
            view.fit(geometry, reserved);
            if needs_height {
                view.fit_height(geometry, reserved);
            }
        }
        let near_side = || view.near_side(geometry).filter(|_| camera.focus_near);
        let focus_distance = camera.focus_distance.or_else(|| (camera.aperture > 0.0).then(near_side)?);
        Self { focus_distance: focus_distance.unwrap_or(view.eye.distance(view.target)), ..view }
    }

    /// The depth of the shapes' near side, if they are all in front of the eye.
    fn near_side(&self, geometry: &Geometry) -> Option<f64> {
        let eye_depth = (self.eye - geometry.origin).dot(self.forward);
        let nearest = -support(geometry, -self.forward) - eye_depth;
        let farthest = support(geometry, self.forward) - eye_depth;
        (nearest > 0.0 && geometry.bounds().is_some()).then_some(nearest + NEAR_SIDE * (farthest - nearest))
    }

    /// Gives an orthographic view the least height that holds the shapes, and moves it clear of what is reserved.
    fn fit_height(&mut self, geometry: &Geometry, reserved: Reserved) {
        let axes = [(self.right, self.size[0] / self.size[1], reserved.across), (self.up, 1.0, reserved.up)];
        let mut height = f64::MIN_POSITIVE;
        let mut shift = DVec3::ZERO;
        for (axis, aspect, reserved) in axes {
            let middle = (self.target - geometry.origin).dot(axis);
            let reach = [support(geometry, -axis) + middle, support(geometry, axis) - middle];
            // From the picture's centre, in heights.
            let room = reserved.map(|share| aspect * (1.0 - self.camera.margin) * (0.5 - share));
            if self.camera.target.is_some() {
                height = height.max(reach[0] / room[0]).max(reach[1] / room[1]);
            } else {
                height = height.max((reach[0] + reach[1]) / (room[0] + room[1]));
                shift += axis * (room[0] - room[1]) / 2.0;
            }
        }
        self.camera.ortho_height = Some(height);
        self.eye += shift * height;
        self.target += shift * height;
    }

    /// Backs the eye away until the sides of the view frustum, less the margin, touch the shapes.
    fn fit(&mut self, geometry: &Geometry, reserved: Reserved) {
        let support = |direction: DVec3| support(geometry, direction);
        let target = self.camera.target.map(|target| target - geometry.origin);
        let nearest = -support(-self.forward);
        let farthest = support(self.forward);
        let half_height = if self.is_orthographic() { 0.0 } else { tan_half_angle(self.camera.fov) };
        let half_height = half_height * (1.0 - self.camera.margin);

        let mut eye_depth = f64::INFINITY;
        let mut size = farthest - nearest;
        let mut fit_axis = |axis: DVec3, aspect: f64, reserved: [f64; 2]| {
            let [low_slope, high_slope] = reserved.map(|share| half_height * aspect * (1.0 - 2.0 * share));
            let high = support(axis - self.forward * high_slope);
            let low = support(-axis - self.forward * low_slope);
            size = size.max(support(axis) + support(-axis));
            if low_slope > 0.0 {
                let aimed = |middle: f64| ((middle - high) / high_slope).min(-(low + middle) / low_slope);
                let free = -(high + low) / (high_slope + low_slope);
                eye_depth = eye_depth.min(target.map_or(free, |target| aimed(target.dot(axis))));
            }
            AxisFit { axis, offset: high - low, skew: high_slope - low_slope }
        };
        let fits =
            [fit_axis(self.right, self.size[0] / self.size[1], reserved.across), fit_axis(self.up, 1.0, reserved.up)];
        let middle = |AxisFit { axis, offset, skew }| {
            let centered = (offset + if skew == 0.0 { 0.0 } else { skew * eye_depth }) / 2.0;
            axis * target.map_or(centered, |target| target.dot(axis))
        };
        let across: DVec3 = fits.map(middle).into_iter().sum();
        let target_depth = target.map_or((nearest + farthest) / 2.0, |target| target.dot(self.forward));
        let clearance = if self.is_orthographic() { size } else { size * 0.01 };
        let eye_depth = eye_depth.min(nearest.min(target_depth) - clearance);
        self.eye = geometry.origin + across + self.forward * eye_depth;
        self.target = geometry.origin + across + self.forward * target_depth;
    }

    /// Whether the rays are parallel.
    pub fn is_orthographic(&self) -> bool {
        self.camera.is_orthographic()
    }

    /// A pixel's side: at distance 1 in perspective, anywhere in an orthographic view.
    pub fn pixel_size(&self) -> f64 {
        self.camera.ortho_height.unwrap_or(2.0 * tan_half_angle(self.camera.fov)) / self.size[1]
    }

    /// The depth of the near clipping plane, or 0.
    pub(crate) fn near(&self) -> f64 {
        self.camera.near.unwrap_or(0.0)
    }

    /// The depth of the far clipping plane.
    pub(crate) fn far(&self) -> Option<f64> {
        self.camera.far
    }

    /// Whether a point is before the far clipping plane.
    pub(crate) fn reaches(&self, point: DVec3) -> bool {
        self.far().is_none_or(|far| (point - self.eye).dot(self.forward) <= far)
    }

    /// The ray through the lens's centre and a point of the picture, from the near clipping plane on. The top left
    /// pixel's centre is (0.5, 0.5).
    pub fn ray(&self, x_px: f64, y_px: f64) -> Ray {
        let offset =
            (self.right * (x_px - self.size[0] / 2.0) - self.up * (y_px - self.size[1] / 2.0)) * self.pixel_size();
        if self.is_orthographic() {
            Ray { origin: self.eye + offset + self.forward * self.near(), direction: self.forward }
        } else {
            let ahead = self.forward + offset;
            Ray { origin: self.eye + ahead * self.near(), direction: ahead.normalize() }
        }
    }

    /// Where a point shows in the picture, in pixels; `None` behind the camera.
    pub fn project(&self, point: DVec3) -> Option<[f64; 2]> {
        let offset = point - self.eye;
        let depth = offset.dot(self.forward);
        let pixel = self.pixel_size() * if self.is_orthographic() { 1.0 } else { depth };
        (depth > 0.0).then(|| {
            [self.size[0] / 2.0 + offset.dot(self.right) / pixel, self.size[1] / 2.0 - offset.dot(self.up) / pixel]
        })
    }

    /// A camera that stays at this view, whatever becomes of the shapes.
    pub fn to_camera(&self) -> Camera {
        Camera { position: Some(self.eye), target: Some(self.target), direction: None, ..self.camera.clone() }
    }
}

/// The greatest `direction · p` over the shapes, in packed space. An empty scene counts as a sphere of radius 1.
fn support(geometry: &Geometry, direction: DVec3) -> f64 {
    let packed = geometry.bounds().map_or(1.0, |_| geometry.support(direction.normalize().as_vec3()));
    f64::from(packed) * direction.length()
}
