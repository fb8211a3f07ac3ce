//! The shape that a type of particle has.

use glam::{DVec2, DVec3};

use super::limits;
use crate::error::check::MAGNITUDE;

/// A particle's shape about its centre, before its orientation turns it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ParticleShape {
    /// A sphere.
    Sphere {
        /// Greater than 0.
        radius: f64,
    },
    /// An ellipsoid.
    Ellipsoid {
        /// Its radii along x, y and z.
        semi_axes: DVec3,
    },
    /// A cylinder along z, with flat ends.
    Cylinder {
        /// Greater than 0.
        radius: f64,
        /// From end to end.
        length: f64,
    },
    /// The convex hull of some points. Two points that are rounded make a capsule.
    ConvexPolyhedron {
        /// In any order.
        vertices: Vec<DVec3>,
        /// The shape reaches this much further on all sides.
        rounding_radius: f64,
    },
    /// A thin plate in the xy plane.
    Polygon {
        /// In order around its edge, which does not cross itself.
        vertices: Vec<DVec2>,
        /// The shape reaches this much further on all sides.
        rounding_radius: f64,
    },
}

impl ParticleShape {
    /// An error is a phrase that follows "the shape".
    pub(crate) fn check(&self) -> Result<(), String> {
        let is_size = |size: &f64| (1.0 / MAGNITUDE..=MAGNITUDE).contains(size);
        let is_outline = |count: usize, least: usize, rounding: f64| {
            (1..=limits::SHAPE_VERTICES).contains(&count) && (is_size(&rounding) || rounding == 0.0 && count >= least)
        };
        let is_valid = match self {
            Self::Sphere { .. } => true,
            Self::Ellipsoid { semi_axes } => semi_axes.to_array().iter().all(is_size),
            Self::Cylinder { radius, length } => is_size(radius) && is_size(length),
            Self::ConvexPolyhedron { vertices, rounding_radius } => {
                vertices.iter().all(|vertex| vertex.is_finite()) && is_outline(vertices.len(), 4, *rounding_radius)
            }
            Self::Polygon { vertices, rounding_radius } => {
                vertices.iter().all(|vertex| vertex.is_finite()) && is_outline(vertices.len(), 3, *rounding_radius)
            }
        };
        let fault = || format!("needs positive, finite sizes, and at most {} vertices", limits::SHAPE_VERTICES);
        (is_valid && is_size(&self.reach())).then_some(()).ok_or_else(fault)
    }

    /// The radius of the sphere about its centre that holds it.
    pub(crate) fn reach(&self) -> f64 {
        match self {
            Self::Sphere { radius } => *radius,
            Self::Ellipsoid { semi_axes } => semi_axes.max_element(),
            Self::Cylinder { radius, length } => radius.hypot(length / 2.0),
            Self::ConvexPolyhedron { vertices, rounding_radius } => {
                vertices.iter().map(|vertex| vertex.length()).fold(0.0, f64::max) + rounding_radius
            }
            Self::Polygon { vertices, rounding_radius } => {
                vertices.iter().map(|vertex| vertex.length()).fold(0.0, f64::max) + rounding_radius
            }
        }
    }
}
