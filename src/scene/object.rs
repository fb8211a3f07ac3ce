//! The five shapes.

use glam::DVec3;

use super::MaterialRef;
use crate::error::{Invalid, check};
use crate::math::{Aabb, Color, rotation};

/// A shape with its material.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    /// Its form and place.
    pub shape: Shape,
    /// With none, it takes the default material.
    pub material: Option<MaterialRef>,
    /// What the viewer and the probe call it.
    pub name: Option<String>,
}

impl Object {
    /// How many of `objects` belong in a scene file's `table`.
    pub(super) fn count_in(table: &str, objects: &[Self]) -> usize {
        objects.iter().filter(|object| object.shape.table() == table).count()
    }
}

/// A form and its place.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A ball.
    Sphere {
        /// Its middle.
        center: DVec3,
        /// Greater than 0.
        radius: f64,
    },
    /// A cuboid.
    Box {
        /// Its middle.
        center: DVec3,
        /// Whole edges.
        size: DVec3,
        /// Degrees about the fixed X, then Y, then Z axes.
        rotate: DVec3,
    },
    /// A cylinder closed by flat caps.
    Cylinder {
        /// The middle of one cap.
        from: DVec3,
        /// The middle of the other.
        to: DVec3,
        /// Greater than 0.
        radius: f64,
    },
    /// An unbounded plane.
    Plane {
        /// A point in it, where the pattern starts.
        point: DVec3,
        /// Points to the outside.
        normal: DVec3,
        /// Drawn over the material's colour.
        pattern: Option<Pattern>,
    },
    /// One triangle.
    Triangle {
        /// The side from which these run counter-clockwise is the outside.
        vertices: [DVec3; 3],
    },
}

impl Shape {
    /// A ball.
    pub fn sphere(center: impl Into<DVec3>, radius: f64) -> Self {
        Self::Sphere { center: center.into(), radius }
    }

    /// A box along the axes.
    pub fn cuboid(center: impl Into<DVec3>, size: impl Into<DVec3>) -> Self {
        Self::Box { center: center.into(), size: size.into(), rotate: DVec3::ZERO }
    }

    /// A capped cylinder.
    pub fn cylinder(from: impl Into<DVec3>, to: impl Into<DVec3>, radius: f64) -> Self {
        Self::Cylinder { from: from.into(), to: to.into(), radius }
    }

    /// A plane with no pattern.
    pub fn plane(point: impl Into<DVec3>, normal: impl Into<DVec3>) -> Self {
        Self::Plane { point: point.into(), normal: normal.into(), pattern: None }
    }

    /// A triangle.
    pub fn triangle(vertices: [impl Into<DVec3>; 3]) -> Self {
        Self::Triangle { vertices: vertices.map(Into::into) }
    }

    /// The table of a scene file that holds this kind of shape.
    pub fn table(&self) -> &'static str {
        match self {
            Self::Sphere { .. } => "spheres",
            Self::Box { .. } => "boxes",
            Self::Cylinder { .. } => "cylinders",
            Self::Plane { .. } => "planes",
            Self::Triangle { .. } => "triangles",
        }
    }

    /// Its middle, or a plane's given point.
    pub fn center(&self) -> DVec3 {
        match *self {
            Self::Sphere { center, .. } | Self::Box { center, .. } | Self::Plane { point: center, .. } => center,
            Self::Cylinder { from, to, .. } => from.midpoint(to),
            Self::Triangle { vertices: [a, b, c] } => (a + b + c) / 3.0,
        }
    }

    /// The box around it; none for a plane.
    pub fn bounds(&self) -> Option<Aabb> {
        match *self {
            Self::Sphere { center, radius } => Some(Aabb::around(center, DVec3::splat(radius))),
            Self::Box { center, size, rotate } => Some(Aabb::around(center, rotation(rotate).abs() * (size / 2.0))),
            Self::Cylinder { from, to, radius } => {
                let axis = (to - from).normalize_or_zero();
                let cap_half_size = (1.0 - axis * axis).max(DVec3::ZERO).map(f64::sqrt) * radius;
                Some(Aabb::from_iter([from, to]).expanded(cap_half_size))
            }
            Self::Plane { .. } => None,
            Self::Triangle { vertices } => Some(Aabb::from_iter(vertices)),
        }
    }

    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        match *self {
            Self::Sphere { center, radius } => {
                check::point("center", center)?;
                check::positive("radius", radius)
            }
            Self::Box { center, size, rotate } => {
                check::point("center", center)?;
                size.to_array().into_iter().try_for_each(|edge| check::positive("size", edge))?;
                check::point("rotate", rotate)
            }
            Self::Cylinder { from, to, radius } => {
                check::point("from", from)?;
                check::point("to", to)?;
                let apart = (to - from).try_normalize().is_some();
                check::require(apart, "to", "is the same point as `from`; a cylinder needs a length")?;
                check::positive("radius", radius)
            }
            Self::Plane { point, normal, pattern } => {
                check::point("point", point)?;
                check::direction("normal", normal)?;
                pattern.map_or(Ok(()), |pattern| pattern.validate())
            }
            Self::Triangle { vertices } => vertices.into_iter().try_for_each(|vertex| check::point("vertices", vertex)),
        }
    }
}

/// A pattern on a plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pattern {
    /// Lines or squares.
    pub kind: PatternKind,
    /// The side of one square.
    pub scale: f64,
    /// The colour of the lines, or of every other square.
    pub color: Color,
}

impl Pattern {
    /// Dark grey, with squares of one unit.
    pub fn new(kind: PatternKind) -> Self {
        Self { kind, scale: 1.0, color: Color::new(0.1, 0.1, 0.1) }
    }

    fn validate(&self) -> Result<(), Invalid> {
        check::positive("pattern_scale", self.scale)?;
        self.color.validate("pattern_color")
    }
}

/// Lines or squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PatternKind {
    /// Thin lines.
    Grid,
    /// Alternating squares.
    Checker,
}
