//! What can be dragged in the picture: the selection's arrows, and the lights' markers.

use egui::{Pos2, Rect, Vec2, vec2};
use glam::DVec3;

use super::projection::ScreenProjection;
use crate::scene::LightKind;
use crate::viewer::editor::{Editor, Selection};

/// In the window's points.
const ARROW_LENGTH: f64 = 76.0;
pub const MARKER_RADIUS: f32 = 10.0;

/// What a drag does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HandleKind {
    /// Moves along one of the scene's axes.
    Along(Selection, usize),
    /// Moves across the picture.
    Free(Selection),
    /// Swings a light around the camera's target.
    Swing(usize),
    /// Turns a spot or area light.
    Aim(usize),
    /// Moves an area light's corner.
    Resize(usize),
}

impl HandleKind {
    pub fn selection(self) -> Selection {
        match self {
            Self::Along(selection, _) | Self::Free(selection) => selection,
            Self::Swing(light) | Self::Aim(light) | Self::Resize(light) => Selection::Light(light),
        }
    }
}

pub struct Handle {
    pub kind: HandleKind,
    /// The ends of an arrow; or a knob's middle, twice.
    pub ends: [Pos2; 2],
    /// For the marker of a light that is out of sight, the direction towards the light.
    pub off_screen: Option<Vec2>,
}

impl Handle {
    fn knob(kind: HandleKind, place: Pos2) -> Self {
        Self { kind, ends: [place; 2], off_screen: None }
    }

    pub fn is_under(&self, pointer: Pos2) -> bool {
        let [from, to] = self.ends;
        let along = ((pointer - from).dot(to - from) / from.distance_sq(to).max(1.0)).clamp(0.0, 1.0);
        pointer.distance(from.lerp(to, along)) <= if from == to { MARKER_RADIUS + 3.0 } else { 8.0 }
    }
}

/// Every handle, with those in front last.
pub fn all(editor: &Editor, projection: &ScreenProjection, area: Rect, with_lights: bool) -> Vec<Handle> {
    let is_shown = |index: &usize| with_lights || editor.selection == Some(Selection::Light(*index));
    let mut handles: Vec<_> =
        editor.movable().map(|selection| selection_handles(editor, selection, projection, area)).unwrap_or_default();
    for index in (0..editor.lights().len()).filter(is_shown) {
        let marker = marker(editor, index, projection, area.shrink(22.0), &handles);
        handles.extend(marker);
    }
    handles
}

/// The selection's arrows and knob, and a light's knobs for aiming and resizing.
fn selection_handles(editor: &Editor, selection: Selection, projection: &ScreenProjection, area: Rect) -> Vec<Handle> {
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
                off_screen: None,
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
        let place = corner(editor, index).and_then(|point| projection.place(point));
        handles.extend(place.map(|place| Handle::knob(HandleKind::Resize(index), place)));
    }
    handles
}

/// A corner of an area light's rectangle.
pub fn corner(editor: &Editor, light: usize) -> Option<DVec3> {
    let light = editor.lights().get(light)?;
    let [half_width, half_height] = light.kind().half_axes()?;
    Some(light.position()? + half_width + half_height)
}

/// Where a spot or area light's axis meets the scene, or else comes level with the camera's target.
pub fn aim_point(editor: &Editor, light: usize) -> Option<DVec3> {
    let (LightKind::Spot { position, direction, .. } | LightKind::Area { position, direction, .. }) =
        editor.lights().get(light)?.kind()
    else {
        return None;
    };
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
    let direction =
        vec2(offset.dot(projection.view.right) as f32, -offset.dot(projection.view.up) as f32 - 1e-6).normalized();
    let mut place = area.center() + direction / (direction.abs() / (area.size() / 2.0)).max_elem();
    let neighbours =
        others.iter().filter(|other| other.off_screen.is_some_and(|theirs| theirs.dot(direction) > 0.998)).count();
    place -= direction * 2.4 * MARKER_RADIUS * neighbours as f32;
    place.is_finite().then_some(Handle { off_screen: Some(direction), ..Handle::knob(HandleKind::Swing(index), place) })
}
