//! A drag of a handle, from its start to its end.

use egui::Pos2;
use glam::{DVec2, DVec3};

use super::handles::{HandleKind, aim_point, corner};
use super::projection::{ScreenProjection, to_dvec2};
use crate::math::Bearing;
use crate::scene::LightKind;

use crate::viewer::editor::{Editor, Selection, direction_mut, round_direction, round_point};

/// A light swings this many degrees for each point that the pointer moves.
const SWING_RATE: f64 = 0.3;

pub struct Drag {
    pub kind: HandleKind,
    projection: ScreenProjection,
    start: Pos2,
    /// The point that was grabbed.
    anchor: DVec3,
    /// How far the selection has been moved.
    moved: DVec3,
    /// The dragged light, as it was at the start.
    light: Option<LightKind>,
}

impl Drag {
    pub fn start(kind: HandleKind, editor: &Editor, projection: ScreenProjection, start: Pos2) -> Option<Self> {
        let light = match kind.selection() {
            Selection::Light(index) => editor.lights().get(index).map(|light| light.kind()),
            _ => None,
        };
        let anchor = match kind {
            HandleKind::Along(selection, _) | HandleKind::Free(selection) => editor.anchor(selection),
            HandleKind::Swing(_) => editor.marker_position(light?),
            HandleKind::Aim(index) => aim_point(editor, index),
            HandleKind::Resize(index) => corner(editor, index),
        };
        Some(Self { kind, projection, start, anchor: anchor?, moved: DVec3::ZERO, light })
    }

    pub fn follow(&mut self, editor: &mut Editor, pointer: Pos2) {
        let forward = self.projection.view.forward;
        match self.kind {
            HandleKind::Free(selection) => self.shift(editor, selection, self.displacement(pointer, forward)),
            HandleKind::Along(selection, axis) => {
                let axis = DVec3::AXES[axis];
                let facing = self.projection.ray(self.start).direction.reject_from(axis);
                self.shift(
                    editor,
                    selection,
                    self.displacement(pointer, facing).map(|displacement| displacement.project_onto(axis)),
                );
            }
            HandleKind::Swing(index) => self.swing(editor, index, to_dvec2(pointer - self.start)),
            HandleKind::Aim(index) => self.aim(editor, index, pointer),
            HandleKind::Resize(index) => self.resize(editor, index, pointer),
        }
    }

    /// How far the pointer has gone within a plane through the anchor.
    fn displacement(&self, pointer: Pos2, normal: DVec3) -> Option<DVec3> {
        let under = |place| {
            let ray = self.projection.ray(place);
            let distance = (self.anchor - ray.origin).dot(normal) / ray.direction.dot(normal);
            (distance > 0.0 && distance.is_finite()).then(|| ray.origin + ray.direction * distance)
        };
        Some(under(pointer)? - under(self.start)?)
    }

    fn shift(&mut self, editor: &mut Editor, selection: Selection, displacement: Option<DVec3>) {
        let displacement =
            displacement.map(|displacement| round_point(displacement, self.projection.scale_at(self.anchor)));
        if let Some(displacement) = displacement.filter(|displacement| *displacement != self.moved) {
            editor.move_by(selection, displacement - self.moved);
            self.moved = displacement;
        }
    }

    fn swing(&self, editor: &mut Editor, index: usize, drag: DVec2) {
        let Some(light) = self.light else { return };
        let offset = self.anchor - editor.target();
        // Behind the target, the same turn moves the marker the other way.
        let is_behind = offset.reject_from(editor.scene().camera.up).dot(self.projection.view.forward) > 0.0;
        let turn = if is_behind { -drag.x } else { drag.x };
        let Bearing { azimuth, elevation } = editor.bearing_of(self.anchor);
        let bearing = Bearing::new(azimuth + turn * SWING_RATE, elevation - drag.y * SWING_RATE);
        let swung = editor.light_at_bearing(light, bearing);
        editor.change_light_kind(index, |kind| *kind = swung);
    }

    /// Moves an area light's corner within its plane. Its centre stays.
    fn resize(&self, editor: &mut Editor, index: usize, pointer: Pos2) {
        let Some(light @ LightKind::Area { direction, .. }) = self.light else { return };
        let Some((half_axes, moved)) = light.half_axes().zip(self.displacement(pointer, direction)) else { return };
        let step = self.projection.scale_at(self.anchor);
        let [width, height] = half_axes.map(|half| 2.0 * (half.length() + moved.dot(half.normalize())).abs().max(step));
        let rounded = round_point(DVec3::new(width, height, 0.0), step);
        editor.change_light_kind(index, |kind| {
            if let LightKind::Area { size, .. } = kind {
                *size = [rounded.x, rounded.y];
            }
        });
    }

    /// Aims a light at the surface under the pointer, or else at the point there that is as far off as the anchor.
    fn aim(&self, editor: &mut Editor, index: usize, pointer: Pos2) {
        let ray = self.projection.ray(pointer);
        let hit = editor.stage.as_ref().and_then(|stage| stage.packed.pick(&[ray])[0]);
        let in_empty_space = || Some(self.anchor + self.displacement(pointer, self.projection.view.forward)?);
        let Some(target) = hit.map(|hit| hit.point).or_else(in_empty_space) else { return };
        let Some(position) = editor.anchor(Selection::Light(index)) else { return };
        let Some(aimed) = (target - position).try_normalize() else { return };
        editor.change_light_kind(index, |kind| {
            if let Some(direction) = direction_mut(kind) {
                *direction = round_direction(aimed);
            }
        });
    }
}
