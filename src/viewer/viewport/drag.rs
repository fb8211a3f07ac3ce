//! A drag of a handle, from its start to its end.

use egui::Pos2;
use glam::{DVec2, DVec3};

use super::handles::{HandleKind, aim_point};
use super::projection::{ScreenProjection, to_dvec2};
use crate::scene::LightKind;
use crate::viewer::editor::orbit::{bearing, tidy};
use crate::viewer::editor::{Editor, Selection, direction_mut};

/// A light swings this many radians for each point that the pointer moves.
const SWING_RATE: f64 = 0.005;

pub struct Drag {
    pub kind: HandleKind,
    projection: ScreenProjection,
    start: Pos2,
    /// The point that was grabbed.
    anchor: DVec3,
    /// How far the selection has been moved.
    moved: DVec3,
    /// A light as it was.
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
        };
        Some(Self { kind, projection, start, anchor: anchor?, moved: DVec3::ZERO, light })
    }

    pub fn follow(&mut self, editor: &mut Editor, pointer: Pos2) {
        let forward = self.projection.view.forward;
        match self.kind {
            HandleKind::Free(selection) => self.shift(editor, selection, self.travel(pointer, forward)),
            HandleKind::Along(selection, axis) => {
                let axis = DVec3::AXES[axis];
                let facing = self.projection.ray(self.start).direction.reject_from(axis);
                self.shift(editor, selection, self.travel(pointer, facing).map(|travel| travel.project_onto(axis)));
            }
            HandleKind::Swing(index) => self.swing(editor, index, to_dvec2(pointer - self.start)),
            HandleKind::Aim(index) => self.aim(editor, index, pointer),
        }
    }

    /// How far the pointer has gone within a plane through the anchor.
    fn travel(&self, pointer: Pos2, normal: DVec3) -> Option<DVec3> {
        let under = |place| {
            let ray = self.projection.ray(place);
            let distance = (self.anchor - ray.origin).dot(normal) / ray.direction.dot(normal);
            (distance > 0.0 && distance.is_finite()).then(|| ray.origin + ray.direction * distance)
        };
        Some(under(pointer)? - under(self.start)?)
    }

    fn shift(&mut self, editor: &mut Editor, selection: Selection, travel: Option<DVec3>) {
        let travel = travel.map(|travel| tidy(travel, self.projection.scale_at(self.anchor)));
        if let Some(travel) = travel.filter(|travel| *travel != self.moved) {
            editor.move_by(selection, travel - self.moved);
            self.moved = travel;
        }
    }

    fn swing(&self, editor: &mut Editor, index: usize, drag: DVec2) {
        let (Some(light), camera) = (self.light, &editor.scene().camera) else { return };
        let offset = self.anchor - editor.target();
        // Behind the target, the same turn moves the marker the other way.
        let is_behind = offset.reject_from(camera.up).dot(self.projection.view.forward) > 0.0;
        let turn = DVec2::new(if is_behind { -drag.x } else { drag.x }, -drag.y) * SWING_RATE;
        let swung = editor.swung(light, bearing(camera, offset) + turn);
        editor.reshape_light(index, |kind| *kind = swung);
    }

    /// Aims at what is under the pointer.
    fn aim(&self, editor: &mut Editor, index: usize, pointer: Pos2) {
        let ray = self.projection.ray(pointer);
        let hit = editor.stage.as_ref().and_then(|stage| stage.packed.pick(&[ray])[0]);
        let in_the_air = || Some(self.anchor + self.travel(pointer, self.projection.view.forward)?);
        let ends = hit.map(|hit| hit.point).or_else(in_the_air).zip(editor.anchor(Selection::Light(index)));
        if let Some(way) = ends.and_then(|(point, position)| (point - position).try_normalize()) {
            editor.reshape_light(index, |kind| direction_mut(kind).into_iter().for_each(|it| *it = tidy(way, 1e-3)));
        }
    }
}
