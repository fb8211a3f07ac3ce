//! What can be dragged in the picture: the selection's arrows, and the lights' markers.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, Vec2, vec2};
use glam::DVec3;

use super::projection::{ScreenProjection, circle};
use crate::scene::{Light, LightKind};
use crate::viewer::editor::{Editor, Selection};
use crate::viewer::ui::theme;

/// In the window's points.
const ARROW_LENGTH: f64 = 76.0;
const MARKER_RADIUS: f32 = 10.0;

/// What a drag does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HandleKind {
    /// Moves along one of the scene's axes.
    Along(Selection, usize),
    /// Moves across the picture.
    Free(Selection),
    /// Swings a light around the camera's target.
    Swing(usize),
    /// Turns a spot light.
    Aim(usize),
}

impl HandleKind {
    pub fn selection(self) -> Selection {
        match self {
            Self::Along(selection, _) | Self::Free(selection) => selection,
            Self::Swing(light) | Self::Aim(light) => Selection::Light(light),
        }
    }
}

pub struct Handle {
    pub kind: HandleKind,
    /// The ends of an arrow; or a knob's middle, twice.
    ends: [Pos2; 2],
    /// For the marker of a light that is out of sight, the way to the light.
    beyond: Option<Vec2>,
}

impl Handle {
    fn knob(kind: HandleKind, place: Pos2) -> Self {
        Self { kind, ends: [place; 2], beyond: None }
    }

    pub fn is_under(&self, pointer: Pos2) -> bool {
        let [from, to] = self.ends;
        let share = ((pointer - from).dot(to - from) / from.distance_sq(to).max(1.0)).clamp(0.0, 1.0);
        pointer.distance(from.lerp(to, share)) <= if from == to { MARKER_RADIUS + 3.0 } else { 8.0 }
    }
}

/// Every handle, with those in front last.
pub fn all(editor: &Editor, projection: &ScreenProjection, area: Rect, with_lights: bool) -> Vec<Handle> {
    let is_shown = |index: &usize| with_lights || editor.selection == Some(Selection::Light(*index));
    let mut handles: Vec<_> = editor.movable().map(|it| movers(editor, it, projection, area)).unwrap_or_default();
    for index in (0..editor.lights().len()).filter(is_shown) {
        let marker = marker(editor, index, projection, area.shrink(22.0), &handles);
        handles.extend(marker);
    }
    handles
}

fn movers(editor: &Editor, selection: Selection, projection: &ScreenProjection, area: Rect) -> Vec<Handle> {
    let anchor = editor.anchor(selection).and_then(|anchor| Some((anchor, projection.place(anchor)?)));
    let mut handles = Vec::new();
    if let Some((anchor, middle)) = anchor.filter(|(_, middle)| area.shrink(22.0).contains(*middle)) {
        let arrow = |axis: usize| {
            let tip = projection.place(anchor + DVec3::AXES[axis] * projection.scale_at(anchor) * ARROW_LENGTH)?;
            // An arrow that points at the camera cannot be dragged with any precision.
            let ends = [middle + (tip - middle).normalized() * 14.0, tip];
            (middle.distance(tip) > 20.0).then_some(Handle {
                kind: HandleKind::Along(selection, axis),
                ends,
                beyond: None,
            })
        };
        handles.extend((0..3).filter_map(arrow));
        handles.extend(
            (!matches!(selection, Selection::Light(_))).then(|| Handle::knob(HandleKind::Free(selection), middle)),
        );
    }
    if let Selection::Light(index) = selection {
        let place = aim_point(editor, index).and_then(|point| projection.place(point));
        handles.extend(place.map(|place| Handle::knob(HandleKind::Aim(index), place)));
    }
    handles
}

/// Where a spot light's axis meets the scene, or else comes level with the camera's target.
pub fn aim_point(editor: &Editor, light: usize) -> Option<DVec3> {
    let LightKind::Spot { position, direction, .. } = editor.lights().get(light)?.kind() else { return None };
    let to_target = position.distance(editor.target());
    let hit = editor.stage.as_ref()?.packed.cast(position, direction).filter(|hit| hit.distance < to_target * 3.0);
    Some(position + direction.normalize() * hit.map_or(to_target, |hit| hit.distance))
}

/// A light that is out of sight is marked at the edge, on its side, clear of the `others`.
fn marker(
    editor: &Editor,
    index: usize,
    projection: &ScreenProjection,
    area: Rect,
    others: &[Handle],
) -> Option<Handle> {
    let light = editor.lights()[index];
    let point = editor.marker_position(light.kind())?;
    if let Some(place) = projection.place(point).filter(|place| area.contains(*place)) {
        let kind = if light.position().is_some() {
            HandleKind::Free(Selection::Light(index))
        } else {
            HandleKind::Swing(index)
        };
        return Some(Handle::knob(kind, place));
    }
    let offset = (point - projection.view.eye).normalize_or_zero();
    let way =
        vec2(offset.dot(projection.view.right) as f32, -offset.dot(projection.view.up) as f32 - 1e-6).normalized();
    let mut place = area.center() + way / (way.abs() / (area.size() / 2.0)).max_elem();
    let crowd = others.iter().filter(|other| other.beyond.is_some_and(|theirs| theirs.dot(way) > 0.998)).count();
    place -= way * 2.4 * MARKER_RADIUS * crowd as f32;
    place.is_finite().then_some(Handle { beyond: Some(way), ..Handle::knob(HandleKind::Swing(index), place) })
}

pub fn paint(painter: &Painter, editor: &Editor, handle: &Handle, is_hot: bool) {
    let ([from, to], shade) = (handle.ends, Color32::from_black_alpha(150));
    let lit = |color: Color32| if is_hot { color.lerp_to_gamma(Color32::WHITE, 0.6) } else { color };
    match handle.kind {
        HandleKind::Along(_, axis) => {
            let (way, color) = ((to - from).normalized(), lit(theme::AXES[axis]));
            painter.line_segment([from, to], (4.5, shade));
            painter.line_segment([from, to], (2.5, color));
            pointer(painter, to - way * 4.0, way, 13.0, color);
        }
        HandleKind::Free(Selection::Light(index)) | HandleKind::Swing(index) => {
            paint_marker(painter, editor, index, handle, is_hot)
        }
        HandleKind::Free(_) | HandleKind::Aim(_) => {
            painter.circle(from, 6.0, lit(theme::SELECTED), Stroke::new(1.5, shade));
        }
    }
}

fn pointer(painter: &Painter, base: Pos2, way: Vec2, length: f32, color: Color32) {
    let corners = vec![base + way * length, base + way.rot90() * 5.5, base - way.rot90() * 5.5];
    painter.add(egui::Shape::convex_polygon(corners, color, Stroke::new(1.0, Color32::from_black_alpha(150))));
}

fn paint_marker(painter: &Painter, editor: &Editor, index: usize, handle: &Handle, is_hot: bool) {
    let Some(light) = editor.lights().get(index) else { return };
    let fill = if editor.solo_mute.shines(index) { light_color(light) } else { Color32::from_gray(110) };
    let (place, radius) = (handle.ends[0], MARKER_RADIUS + f32::from(is_hot) * 1.5);
    match handle.beyond {
        Some(way) => pointer(painter, place + way * (radius + 1.0), way, 8.0, fill),
        None => {
            for way in (0..8).map(|step| Vec2::angled(step as f32 * std::f32::consts::FRAC_PI_4)) {
                let spoke = [place + way * (radius + 3.0), place + way * (radius + 7.0)];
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

/// Draws a spot's cones; and for the selected light, its size and its way.
pub fn paint_beam(painter: &Painter, editor: &Editor, index: usize, projection: &ScreenProjection) {
    let (light, is_selected) = (editor.lights()[index], editor.selection == Some(Selection::Light(index)));
    let color = light_color(&light).gamma_multiply(if is_selected { 0.9 } else { 0.3 });
    if let (LightKind::Spot { position, inner_angle, outer_angle, .. }, Some(aim)) =
        (light.kind(), aim_point(editor, index))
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
    match (light.position().zip(light.radius()), editor.marker_position(light.kind())) {
        _ if !is_selected => {}
        (Some((position, radius)), _) => {
            projection.lines(painter, circle(position, projection.view.forward, radius), 1.0, color)
        }
        (None, Some(place)) => projection.lines(painter, [[place, editor.target()]], 1.0, color),
        (None, None) => {}
    }
}
