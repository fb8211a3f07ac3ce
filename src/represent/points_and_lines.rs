//! A mesh model's points and lines, which have no size of their own, as spheres and rods.

use glam::DVec3;

use super::{ModelShapes, Rod, Swatch};
use crate::analysis::spacing;
use crate::data::MeshModel;
use crate::data::mesh::PointsAndLines;

/// A rod's radius, as a share of the model's diagonal.
const ROD_RADIUS: f64 = 0.002;
/// The least and greatest radius of a sphere, likewise.
const SPHERE_RADII: [f64; 2] = [1e-5, 0.01];
/// A sphere's radius, as a share of the points' spacing: enough to close most gaps in a scanned surface.
const SPHERE_RADIUS_PER_SPACING: f64 = 0.85;

/// With no `point_radius`, the spheres' size follows the points' spacing.
pub(crate) fn shapes(model: &MeshModel, point_radius: Option<f64>) -> ModelShapes {
    let PointsAndLines { points, point_colors, lines, .. } = &model.points_and_lines;
    let origin = model.bounds.center();
    let diagonal = Some(model.bounds.diagonal()).filter(|&length| length > 1e-30).unwrap_or(1.0);
    let local = |point: DVec3| (point - origin).as_vec3();

    let [smallest, largest] = SPHERE_RADII.map(|share| share * diagonal);
    let radius = point_radius.unwrap_or_else(|| (spacing(points) * SPHERE_RADIUS_PER_SPACING).clamp(smallest, largest));
    let spheres = points.iter().map(|&point| local(point).extend(radius as f32)).collect();

    let radius = (diagonal * ROD_RADIUS) as f32;
    let rods = lines.iter().map(|line| {
        let [from, to] = line.ends.map(local);
        Rod { from, to, radius, swatch: line.color }
    });
    let rods = rods.filter(|rod| rod.from != rod.to).collect();
    ModelShapes { origin, spheres, sphere_swatches: point_colors.clone(), rods, ..ModelShapes::default() }
}

/// The colours that the [`shapes`] refer to.
pub(crate) fn swatches(model: &MeshModel) -> Vec<Swatch> {
    model.points_and_lines.palette().map(|color| Swatch::new(color.into(), None)).collect()
}
