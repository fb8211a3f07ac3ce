//! Lights. Every way to make or change one checks it, so an invalid light cannot exist.

use glam::DVec3;

use crate::error::{Invalid, check};
use crate::math::Color;

/// One light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    kind: LightKind,
    color: Color,
    intensity: f32,
}

/// A light's type, with the values that only this type has.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// Shines every way from a point.
    Point {
        /// Its centre.
        position: DVec3,
        /// 0 gives hard shadows.
        radius: f64,
        /// How it fades with distance.
        falloff: Falloff,
    },
    /// A point light within a cone.
    Spot {
        /// Its centre.
        position: DVec3,
        /// 0 gives hard shadows.
        radius: f64,
        /// How it fades with distance.
        falloff: Falloff,
        /// The way the light travels.
        direction: DVec3,
        /// The full angle in degrees within which it is at full strength.
        inner_angle: f64,
        /// The full angle in degrees outside which it is dark.
        outer_angle: f64,
    },
    /// A flat lamp that shines from one side, such as a softbox. Far along its axis it is as bright as a point light.
    Area {
        /// Its centre.
        position: DVec3,
        /// The way that it faces.
        direction: DVec3,
        /// The way that its height runs. If it faces this way or the opposite, its height runs along Z.
        up: DVec3,
        /// Its whole width and height.
        size: [f64; 2],
        /// Its outline.
        shape: AreaShape,
        /// How it fades with distance.
        falloff: Falloff,
    },
    /// Comes from far away, as the sun's does.
    Directional {
        /// The way the light travels.
        direction: DVec3,
        /// In degrees; 0 gives hard shadows.
        angular_radius: f64,
    },
    /// Comes from everywhere.
    Ambient,
}

/// The outline of an area light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum AreaShape {
    /// It fills its width and height.
    #[default]
    Rectangle,
    /// A disk, or an ellipse if its width and height differ.
    Disk,
}

/// How a light fades with distance.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Falloff {
    /// The constant, linear and quadratic terms of the divisor. See [`Falloff::coefficients`] for the default.
    pub attenuation: Option<[f64; 3]>,
    /// The distance at which the light has faded to nothing.
    pub range: Option<f64>,
}

impl Falloff {
    /// The attenuation: as given, else `[1, 0, 1]` with a range and `[1, 0, 0]` without.
    pub fn coefficients(&self) -> [f64; 3] {
        self.attenuation.unwrap_or([1.0, 0.0, if self.range.is_some() { 1.0 } else { 0.0 }])
    }

    fn validate(&self) -> Result<(), Invalid> {
        self.coefficients().into_iter().try_for_each(|term| check::not_negative("attenuation", term))?;
        check::require(self.coefficients() != [0.0; 3], "attenuation", "cannot be all zero; [1, 0, 0] never fades")?;
        self.range.map_or(Ok(()), |range| check::positive("range", range))
    }
}

impl LightKind {
    /// The type's name in a scene file.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Point { .. } => "point",
            Self::Spot { .. } => "spot",
            Self::Area { .. } => "area",
            Self::Directional { .. } => "directional",
            Self::Ambient => "ambient",
        }
    }

    /// For an area light, the vectors from its centre to the middle of its side and of its top.
    pub(crate) fn half_axes(&self) -> Option<[DVec3; 2]> {
        let Self::Area { direction, up, size: [width, height], .. } = *self else { return None };
        let normal = direction.normalize();
        let is_across = |axis: &DVec3| axis.cross(normal).length() > 1e-6;
        let up = [up.normalize(), DVec3::Z].into_iter().find(is_across).unwrap_or(DVec3::Y);
        let across = normal.cross(up).normalize();
        Some([across * (width / 2.0), across.cross(normal) * (height / 2.0)])
    }

    fn validate(&self) -> Result<(), Invalid> {
        if let Self::Point { position, radius, falloff } | Self::Spot { position, radius, falloff, .. } = *self {
            check::point("position", position)?;
            check::not_negative("radius", radius)?;
            falloff.validate()?;
        }
        match *self {
            Self::Spot { direction, inner_angle, outer_angle, .. } => {
                check::direction("direction", direction)?;
                check::within("outer_angle", outer_angle, 0.0..=360.0)?;
                check::within("inner_angle", inner_angle, 0.0..=outer_angle)
            }
            Self::Area { position, direction, up, size, falloff, .. } => {
                check::point("position", position)?;
                check::direction("direction", direction)?;
                check::direction("up", up)?;
                size.into_iter().try_for_each(|side| check::positive("size", side))?;
                falloff.validate()
            }
            Self::Directional { direction, angular_radius } => {
                check::direction("direction", direction)?;
                check::within("angular_radius", angular_radius, 0.0..=89.0)
            }
            Self::Point { .. } | Self::Ambient => Ok(()),
        }
    }
}

impl Default for Light {
    /// A white point light at `[2, 2, -1]`.
    fn default() -> Self {
        let position = Self::DEFAULT_POSITION;
        let kind = LightKind::Point { position, radius: Self::DEFAULT_RADIUS, falloff: Falloff::default() };
        Self { kind, color: Color::WHITE, intensity: 1.0 }
    }
}

impl Light {
    /// Where a point, spot or area light stands by default.
    pub const DEFAULT_POSITION: DVec3 = DVec3::new(2.0, 2.0, -1.0);
    /// The way a spot, area or directional light shines by default.
    pub const DEFAULT_DIRECTION: DVec3 = DVec3::NEG_Y;
    /// The radius of a point or spot light by default.
    pub const DEFAULT_RADIUS: f64 = 0.5;

    /// Any light.
    pub fn new(kind: LightKind, color: Color, intensity: f32) -> Result<Self, Invalid> {
        kind.validate()?;
        color.validate("color")?;
        check::not_negative("intensity", intensity)?;
        Ok(Self { kind, color, intensity })
    }

    /// A point light that does not fade with distance.
    pub fn point(position: impl Into<DVec3>, color: Color, intensity: f32) -> Result<Self, Invalid> {
        let kind =
            LightKind::Point { position: position.into(), radius: Self::DEFAULT_RADIUS, falloff: Falloff::default() };
        Self::new(kind, color, intensity)
    }

    /// A spot light that fades from its axis to the edge of a 90° cone.
    pub fn spot(
        position: impl Into<DVec3>,
        direction: impl Into<DVec3>,
        color: Color,
        intensity: f32,
    ) -> Result<Self, Invalid> {
        let kind = LightKind::Spot {
            position: position.into(),
            radius: Self::DEFAULT_RADIUS,
            falloff: Falloff::default(),
            direction: direction.into(),
            inner_angle: 0.0,
            outer_angle: 90.0,
        };
        Self::new(kind, color, intensity)
    }

    /// A rectangle of this width and height that faces along `direction`, and does not fade with distance.
    pub fn area(
        position: impl Into<DVec3>,
        direction: impl Into<DVec3>,
        size: [f64; 2],
        color: Color,
        intensity: f32,
    ) -> Result<Self, Invalid> {
        let kind = LightKind::Area {
            position: position.into(),
            direction: direction.into(),
            up: DVec3::Y,
            size,
            shape: AreaShape::Rectangle,
            falloff: Falloff::default(),
        };
        Self::new(kind, color, intensity)
    }

    /// Light from far away that travels along `direction` and casts hard shadows.
    pub fn directional(direction: impl Into<DVec3>, color: Color, intensity: f32) -> Result<Self, Invalid> {
        Self::new(LightKind::Directional { direction: direction.into(), angular_radius: 0.0 }, color, intensity)
    }

    /// Light from everywhere.
    pub fn ambient(color: Color, intensity: f32) -> Result<Self, Invalid> {
        Self::new(LightKind::Ambient, color, intensity)
    }

    /// The type and its values.
    pub fn kind(&self) -> LightKind {
        self.kind
    }

    /// The colour.
    pub fn color(&self) -> Color {
        self.color
    }

    /// The factor on the colour.
    pub fn intensity(&self) -> f32 {
        self.intensity
    }

    /// The centre of a point, spot or area light.
    pub fn position(&self) -> Option<DVec3> {
        self.kind.clone().position_mut().ok().copied()
    }

    /// The radius of a point or spot light.
    pub fn radius(&self) -> Option<f64> {
        self.kind.clone().radius_mut().ok().copied()
    }

    /// Changes the type or its values. Like every setter, it changes nothing when it fails.
    pub fn set_kind(&mut self, kind: LightKind) -> Result<(), Invalid> {
        Self::new(kind, self.color, self.intensity).map(|light| *self = light)
    }

    /// Changes the colour.
    pub fn set_color(&mut self, color: Color) -> Result<(), Invalid> {
        Self::new(self.kind, color, self.intensity).map(|light| *self = light)
    }

    /// Changes the intensity.
    pub fn set_intensity(&mut self, intensity: f32) -> Result<(), Invalid> {
        Self::new(self.kind, self.color, intensity).map(|light| *self = light)
    }

    /// Moves a point, spot or area light.
    pub fn set_position(&mut self, position: impl Into<DVec3>) -> Result<(), Invalid> {
        let mut kind = self.kind;
        *kind.position_mut()? = position.into();
        self.set_kind(kind)
    }

    /// Resizes a point or spot light.
    pub fn set_radius(&mut self, radius: f64) -> Result<(), Invalid> {
        let mut kind = self.kind;
        *kind.radius_mut()? = radius;
        self.set_kind(kind)
    }
}

impl LightKind {
    pub(crate) fn position_mut(&mut self) -> Result<&mut DVec3, Invalid> {
        match self {
            Self::Point { position, .. } | Self::Spot { position, .. } | Self::Area { position, .. } => Ok(position),
            _ => Err(self.lacks("position")),
        }
    }

    fn radius_mut(&mut self) -> Result<&mut f64, Invalid> {
        match self {
            Self::Point { radius, .. } | Self::Spot { radius, .. } => Ok(radius),
            _ => Err(self.lacks("radius")),
        }
    }

    fn lacks(&self, key: &str) -> Invalid {
        Invalid::new(key, format!("means nothing for {} lights", self.name()))
    }
}
