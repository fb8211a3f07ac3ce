//! Points and lines, which have no size of their own, as spheres and rods.

use std::collections::HashMap;

use foldhash::fast::RandomState;
use glam::{DVec3, Vec3};

use super::{limits, text};
use crate::analysis::spacing;
use crate::error::mesh::{Result, at_most};
use crate::io::memory;
use crate::represent::{ModelShapes, Rod, Swatch};

/// A rod's radius, as a share of the model's diagonal.
const ROD_RADIUS: f64 = 0.002;
/// The least and greatest radius of a sphere, likewise.
const SPHERE_RADII: [f64; 2] = [1e-5, 0.01];
/// A sphere's radius, as a share of the points' spacing: enough to close most gaps in a scanned surface.
const SPHERE_RADIUS_PER_SPACING: f64 = 0.85;

#[derive(Default)]
pub(super) struct Marks {
    points: Vec<DVec3>,
    point_swatches: Vec<u32>,
    lines: Vec<([DVec3; 2], u32)>,
    swatches: Vec<Swatch>,
    swatch_by_color: HashMap<(u32, u32, u32), u32, RandomState>,
}

impl Marks {
    pub fn add_point(&mut self, position: DVec3, color: Vec3) -> Result<()> {
        let swatch = self.swatch(color)?;
        memory::reserve(&mut self.points, 1, "the points")?;
        memory::reserve(&mut self.point_swatches, 1, "the points")?;
        self.points.push(text::position(position)?);
        self.point_swatches.push(swatch);
        Ok(())
    }

    /// Takes each end's position and colour.
    pub fn add_line(&mut self, [from, to]: [(DVec3, Vec3); 2]) -> Result<()> {
        let swatch = self.swatch(from.1.midpoint(to.1))?;
        memory::reserve(&mut self.lines, 1, "the lines")?;
        self.lines.push(([text::position(from.0)?, text::position(to.0)?], swatch));
        Ok(())
    }

    fn swatch(&mut self, color: Vec3) -> Result<u32> {
        at_most(self.points.len() + self.lines.len() + 1, limits::TRIANGLES, "points and lines")?;
        memory::reserve(&mut self.swatches, 1, "the colours")?;
        Ok(*self.swatch_by_color.entry(color.to_array().map(f32::to_bits).into()).or_insert_with(|| {
            self.swatches.push(Swatch { color: color.into(), material: None });
            self.swatches.len() as u32 - 1
        }))
    }

    pub fn positions(&self) -> impl Iterator<Item = DVec3> {
        self.points.iter().copied().chain(self.lines.iter().flat_map(|(ends, _)| *ends))
    }

    /// Sizes the marks for a model with these bounds.
    pub fn into_shapes(self, [least, greatest]: [DVec3; 2]) -> (ModelShapes, Vec<Swatch>) {
        let origin = least.midpoint(greatest);
        let diagonal = Some(least.distance(greatest)).filter(|&length| length > 1e-30).unwrap_or(1.0);
        let local = |point: DVec3| (point - origin).as_vec3();

        let [smallest, largest] = SPHERE_RADII.map(|share| share * diagonal);
        let radius = (spacing(&self.points) * SPHERE_RADIUS_PER_SPACING).clamp(smallest, largest) as f32;
        let spheres = self.points.into_iter().map(|point| local(point).extend(radius)).collect();

        let radius = (diagonal * ROD_RADIUS) as f32;
        let rods = self.lines.into_iter().map(|([a, b], swatch)| Rod { from: local(a), to: local(b), radius, swatch });
        let rods = rods.filter(|rod| rod.from != rod.to).collect();
        (
            ModelShapes { origin, spheres, sphere_swatches: self.point_swatches, rods, ..ModelShapes::default() },
            self.swatches,
        )
    }
}
