//! Draws the inspected rays in the scene.

use egui::{Align2, Color32, FontId, Painter};
use glam::{DVec3, Vec3};

use super::projection::ScreenProjection;
use crate::render::{RayKind, TracedRay};
use crate::scene::{Light, LightKind};
use crate::viewer::panels::{Inspector, ray_color};

/// Of a larger ray tree, only the rays that come first are drawn.
const MAX_DRAWN: usize = 400;

/// `far` is the length of a ray that has no end.
pub fn paint(painter: &Painter, inspector: &Inspector, projection: &ScreenProjection, far: f64) {
    let Some(breakdown) = inspector.breakdown() else { return };
    let rays = || breakdown.tree.rays.iter().enumerate().take(MAX_DRAWN);
    for (index, traced) in rays() {
        let end = end_of(traced, far);
        let is_chosen = index == inspector.chosen_ray;
        let strength = Vec3::from(traced.throughput).max_element().sqrt().clamp(0.0, 1.0);
        let color = ray_color(traced.kind).gamma_multiply(if is_chosen { 1.0 } else { 0.6 + 0.4 * strength });
        // From where it was cast, a camera ray would cover the very pixel that it explains.
        let from_eye = traced.ray.origin - projection.view.eye;
        let is_end_on = traced.kind == RayKind::Camera && from_eye.cross(traced.ray.direction).length() < far * 1e-6;
        if !is_end_on {
            projection.lines(painter, [[traced.ray.origin, end]], 1.0 + 1.5 * strength + f32::from(is_chosen), color);
            arrow_head(painter, projection, [traced.ray.origin, end], color);
        }
        if is_chosen {
            paint_shadow_rays(painter, projection, traced, &breakdown.lights, far);
        }
    }
    for (index, traced) in rays().filter(|(_, traced)| traced.hit.is_some()) {
        let Some(place) = projection.place(end_of(traced, far)) else { continue };
        painter.circle(
            place,
            if index == inspector.chosen_ray { 5.0 } else { 3.0 },
            ray_color(traced.kind),
            (1.0, Color32::BLACK),
        );
        if index == inspector.chosen_ray {
            let text = painter.layout_no_wrap((index + 1).to_string(), FontId::monospace(11.0), Color32::WHITE);
            let label = Align2::LEFT_BOTTOM.anchor_size(place + egui::vec2(9.0, -7.0), text.size());
            painter.rect_filled(label.expand(2.0), 3, Color32::from_black_alpha(190));
            painter.galley(label.min, text, Color32::WHITE);
        }
    }
}

fn end_of(traced: &TracedRay, far: f64) -> DVec3 {
    let length = if traced.is_terminated { far / 25.0 } else { far };
    traced.hit.map_or(traced.ray.origin + traced.ray.direction * length, |hit| hit.point)
}

fn arrow_head(painter: &Painter, projection: &ScreenProjection, ends: [DVec3; 2], color: Color32) {
    let Some([from, to]) = projection.segment(ends).filter(|[from, to]| from.distance(*to) > 36.0) else { return };
    let direction = (to - from).normalized();
    let base = to - direction * (from.distance(to) / 2.0).min(120.0);
    let corners = vec![base + direction * 9.0, base + direction.rot90() * 4.5, base - direction.rot90() * 4.5];
    painter.add(egui::Shape::convex_polygon(corners, color, (0.7, Color32::from_black_alpha(120))));
}

/// Dashes towards each light: white where it is visible, and redder the more of it is occluded.
fn paint_shadow_rays(painter: &Painter, projection: &ScreenProjection, traced: &TracedRay, lights: &[Light], far: f64) {
    const DASHES: u32 = 28;
    let start = end_of(traced, far);
    for term in &traced.lights {
        let end = match lights[term.light].kind() {
            LightKind::Directional { direction, .. } => start - direction.normalize() * far,
            _ => lights[term.light].position().unwrap_or(start),
        };
        let at = |half_steps: u32| start.lerp(end, f64::from(half_steps) / f64::from(DASHES * 2));
        let color = Color32::from_rgb(255, 70, 70)
            .lerp_to_gamma(Color32::WHITE, Vec3::from(term.visibility).element_sum() / 3.0);
        projection.lines(painter, (0..DASHES).map(|dash| [at(dash * 2), at(dash * 2 + 1)]), 1.2, color);
    }
}
