//! How a model's volume is drawn.

use super::MaterialRef;
use crate::error::{Invalid, check};
use crate::math::Color;

/// The surface on which a volume has one value. What is left out is fitted to the data.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Isosurface {
    /// In the file's own numbers. It encloses the greater values, or if it is negative the lesser. Without one, a
    /// volume of both signs gets a surface for each.
    pub level: Option<f64>,
    /// Which of the file's grids, counted from 0.
    pub grid: u32,
    /// By default it tells the level's sign.
    pub color: Option<Color>,
    /// From 0 to 1. It multiplies the material's.
    pub opacity: Option<f32>,
    /// Replaces the model's material.
    pub material: Option<MaterialRef>,
}

impl Isosurface {
    /// The surface at a level of the first grid.
    pub fn new(level: f64) -> Self {
        Self { level: Some(level), ..Self::default() }
    }

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        check::require(self.level.is_none_or(f64::is_finite), "level", "must be a finite number")?;
        super::particles::validate_opacity(self.opacity)?;
        self.color.map_or(Ok(()), |color| color.validate("color"))
    }
}
