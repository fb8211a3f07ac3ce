//! The camera, as the user gives it.

use glam::DVec3;

use crate::error::{Invalid, check};

/// Where the picture is taken from. With no `position`, it frames everything finite in the scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    /// The eye.
    pub position: Option<DVec3>,
    /// The point looked at: by default the origin, or the middle of what is framed.
    pub target: Option<DVec3>,
    /// Up, for the camera and for the scene: the sky, the orbit and the probe follow it.
    pub up: DVec3,
    /// With no `position`, the way to look. By default a three-quarter view from above.
    pub direction: Option<DVec3>,
    /// The share of the frame left free when framing.
    pub margin: f64,
    /// Takes the place, direction and lens from one of the models' cameras, counted from 0.
    pub from_model: Option<u32>,
    /// Vertical field of view in degrees, from edge to edge.
    pub fov: f64,
    /// Makes the view orthographic. Without an `ortho_height`, it is framed as a view in perspective would be.
    pub orthographic: bool,
    /// Makes the view orthographic, this many units tall.
    pub ortho_height: Option<f64>,
    /// The lens radius; 0 keeps everything sharp.
    pub aperture: f64,
    /// The distance that is sharp, by default the target's.
    pub focus_distance: Option<f64>,
    /// Without a `focus_distance`, focuses on the near side of the shapes and not on the target.
    pub focus_near: bool,
    /// What is nearer than this, along the camera's axis, is not seen. It still casts shadows and shows in mirrors.
    pub near: Option<f64>,
    /// What is farther than this, along the camera's axis, is not seen either.
    pub far: Option<f64>,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            position: None,
            target: None,
            up: DVec3::Y,
            direction: None,
            margin: 0.05,
            from_model: None,
            fov: 45.0,
            orthographic: false,
            ortho_height: None,
            aperture: 0.0,
            focus_distance: None,
            focus_near: false,
            near: None,
            far: None,
        }
    }
}

impl Camera {
    /// A perspective camera at `position` that looks at `target`.
    pub fn looking_at(position: impl Into<DVec3>, target: impl Into<DVec3>) -> Self {
        Self { position: Some(position.into()), target: Some(target.into()), ..Self::default() }
    }

    /// Whether its rays are parallel.
    pub(crate) fn is_orthographic(&self) -> bool {
        self.orthographic || self.ortho_height.is_some()
    }

    /// The scene's right, up and front: X, Y and Z when up is Y.
    pub(crate) fn level_axes(&self) -> [DVec3; 3] {
        let up = self.up.normalize();
        let front = DVec3::X.cross(up).try_normalize().unwrap_or(DVec3::Z);
        [up.cross(front), up, front]
    }

    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        self.target.map_or(Ok(()), |target| check::point("target", target))?;
        if let Some(position) = self.position {
            check::point("position", position)?;
            let apart = (self.target.unwrap_or_default() - position).try_normalize().is_some();
            check::require(apart, "position", "is the same point as the target; move one of them")?;
            check::require(self.direction.is_none(), "direction", "is for a camera with no `position`; use `target`")?;
        }
        let is_aimed = self.position.or(self.target).or(self.direction).is_some();
        let clash = "cannot go with `position`, `target` or `direction`; keep the one or the others";
        check::require(!(is_aimed && self.from_model.is_some()), "from_model", clash)?;
        check::direction("up", self.up)?;
        self.direction.map_or(Ok(()), |direction| check::direction("direction", direction))?;
        check::within("margin", self.margin, 0.0..=0.99)?;
        check::positive("fov", self.fov)?;
        check::require(self.fov < 180.0, "fov", "must be less than 180 degrees")?;
        self.ortho_height.map_or(Ok(()), |height| check::positive("ortho_height", height))?;
        check::not_negative("aperture", self.aperture)?;
        self.focus_distance.map_or(Ok(()), |distance| check::positive("focus_distance", distance))?;
        self.near.map_or(Ok(()), |near| check::not_negative("near", near))?;
        self.far.map_or(Ok(()), |far| check::positive("far", far))?;
        let is_ordered = self.near.zip(self.far).is_none_or(|(near, far)| near < far);
        check::require(is_ordered, "far", "must be greater than `near`")
    }
}
