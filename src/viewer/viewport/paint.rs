//! Draws the handles, and the guides that show a light's shape.

use std::f64::consts::TAU;

use egui::{Align2, Color32, FontId, Painter, Pos2, Stroke, Vec2};

use super::handles::{Handle, HandleKind, MARKER_RADIUS, aim_point};
use super::projection::{ScreenProjection, circle};
use crate::scene::{AreaShape, Light, LightKind};
use crate::viewer::editor::{Editor, Selection};
use crate::viewer::ui::theme;

pub fn handle(painter: &Painter, editor: &Editor, handle: &Handle, is_highlighted: bool) {
    let [from, to] = handle.ends;
    let shade = Color32::from_black_alpha(150);
    let lit = |color: Color32| if is_highlighted { color.lerp_to_gamma(Color32::WHITE, 0.6) } else { color };
    match handle.kind {
        HandleKind::Along(_, axis) => {
            let direction = (to - from).normalized();
            let color = lit(theme::AXES[axis]);
            painter.line_segment([from, to], (4.5, shade));
            painter.line_segment([from, to], (2.5, color));
            arrow_head(painter, to - direction * 4.0, direction, 13.0, color);
        }
        HandleKind::Free(Selection::Light(index)) | HandleKind::Swing(index) => {
            light_marker(painter, editor, index, handle, is_highlighted)
        }
        HandleKind::Free(_) | HandleKind::Aim(_) | HandleKind::Resize(_) => {
            painter.circle(from, 6.0, lit(theme::SELECTED), Stroke::new(1.5, shade));
        }
    }
}

fn arrow_head(painter: &Painter, base: Pos2, direction: Vec2, length: f32, color: Color32) {
    let corners = vec![base + direction * length, base + direction.rot90() * 5.5, base - direction.rot90() * 5.5];
    painter.add(egui::Shape::convex_polygon(corners, color, Stroke::new(1.0, Color32::from_black_alpha(150))));
}

fn light_marker(painter: &Painter, editor: &Editor, index: usize, handle: &Handle, is_highlighted: bool) {
    let Some(light) = editor.lights().get(index) else { return };
    let fill = if editor.solo_mute.shines(index) { light_color(light) } else { Color32::from_gray(110) };
    let place = handle.ends[0];
    let radius = MARKER_RADIUS + f32::from(is_highlighted) * 1.5;
    match handle.off_screen {
        Some(direction) => arrow_head(painter, place + direction * (radius + 1.0), direction, 8.0, fill),
        None => {
            for direction in (0..8).map(|step| Vec2::angled(step as f32 * std::f32::consts::FRAC_PI_4)) {
                let spoke = [place + direction * (radius + 3.0), place + direction * (radius + 7.0)];
                painter.line_segment(spoke, (3.5, Color32::from_black_alpha(110)));
                painter.line_segment(spoke, (1.5, fill));
            }
        }
    }
    let is_selected = editor.selection == Some(Selection::Light(index));
    let rim =
        if is_selected { Stroke::new(2.5, theme::SELECTED) } else { Stroke::new(1.5, Color32::from_black_alpha(190)) };
    painter.circle(place, radius, fill, rim);
    painter.text(place, Align2::CENTER_CENTER, index + 1, FontId::monospace(12.0), Color32::BLACK);
}

/// The light's hue, pale enough to write on.
pub fn light_color(light: &Light) -> Color32 {
    let color = glam::Vec3::from(light.color());
    theme::screen_color((color / color.max_element().max(1e-6)).max(glam::Vec3::splat(0.08)).into())
}

/// Draws a spot's cones or an area light's outline; and for the selected light, its radius or its direction.
pub fn light_guides(painter: &Painter, editor: &Editor, index: usize, projection: &ScreenProjection) {
    let light = editor.lights()[index];
    let is_selected = editor.selection == Some(Selection::Light(index));
    let color = light_color(&light).gamma_multiply(if is_selected { 0.9 } else { 0.3 });
    if let LightKind::Spot { position, inner_angle, outer_angle, .. } = light.kind()
        && let Some(aim) = aim_point(editor, index)
    {
        let rim = |angle: f64| {
            let (sin, cos) = (angle.to_radians() / 2.0).sin_cos();
            circle(position + (aim - position) * cos, aim - position, aim.distance(position) * sin)
        };
        let sides = rim(outer_angle).into_iter().step_by(16).map(|[corner, _]| [position, corner]);
        projection.lines(painter, sides.chain(rim(outer_angle)), 1.0, color);
        if is_selected {
            projection.lines(
                painter,
                rim(inner_angle).into_iter().chain([[position, aim]]),
                1.0,
                color.gamma_multiply(0.5),
            );
        }
    }
    if let LightKind::Area { position, shape, .. } = light.kind()
        && let Some([half_width, half_height]) = light.kind().half_axes()
    {
        // A rectangle is the polygon of four sides around the disk.
        let (sides, reach) = if shape == AreaShape::Disk { (48, 1.0) } else { (4, 2f64.sqrt()) };
        let corner = |number: i32| {
            let (sin, cos) = ((f64::from(number) + 0.5) * TAU / f64::from(sides)).sin_cos();
            position + (half_width * cos + half_height * sin) * reach
        };
        let axis = aim_point(editor, index).filter(|_| is_selected).map(|aim| [position, aim]);
        let outline = (0..sides).map(|side| [corner(side), corner(side + 1)]);
        return projection.lines(painter, outline.chain(axis), 1.0, color);
    }
    match (light.position().zip(light.radius()), editor.marker_position(light.kind())) {
        _ if !is_selected => {}
        (Some((position, radius)), _) => {
            projection.lines(painter, circle(position, projection.view.forward, radius), 1.0, color)
        }
        (None, Some(place)) => projection.lines(painter, [[place, editor.target()]], 1.0, color),
        (None, None) => {}
    }
}
