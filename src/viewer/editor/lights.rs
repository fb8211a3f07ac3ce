//! The editor's changes to lights. The first change to the rig that follows the camera fixes it where it stands.

use glam::DVec3;

use super::orbit::direction_at;
use super::{Editor, Selection, SoloMute, round_direction};
use crate::error::Invalid;
use crate::math::{Bearing, Color};
use crate::scene::{AreaShape, Falloff, Light, LightKind, Lights};

/// Each type's name in a scene file, and in the panel.
pub const LIGHT_TYPES: [(&str, &str); 5] =
    [("point", "Point"), ("spot", "Spot"), ("area", "Area"), ("directional", "Directional"), ("ambient", "Ambient")];

/// Where new lights go, with azimuths measured from the camera's: key, fill, rim and top.
const NEW_LIGHT_BEARINGS: [Bearing; 4] =
    [Bearing::new(-45.0, 40.0), Bearing::new(55.0, 25.0), Bearing::new(160.0, 45.0), Bearing::new(-110.0, 65.0)];

impl Editor {
    /// The lights that can be edited.
    pub fn lights(&self) -> &[Light] {
        if self.scene().lights.follow_camera() { &self.unlisted } else { self.scene().lights.as_slice() }
    }

    pub(super) fn find_unlisted_lights(&self) -> Vec<Light> {
        let Some(stage) = self.stage.as_ref().filter(|_| self.scene().lights.follow_camera()) else {
            return Vec::new();
        };
        let of_models = stage.assets.lights(self.scene()).ok().filter(|lights| !lights.is_empty());
        of_models.or_else(|| crate::pack::rig::lights(stage.packed.view()).ok()).unwrap_or_default()
    }

    /// Whether the lights are the rig that follows the camera.
    pub fn has_rig(&self) -> bool {
        self.scene().lights.follow_camera() && !self.has_model_lights()
    }

    pub fn has_model_lights(&self) -> bool {
        self.scene().models.iter().enumerate().any(|(index, model)| model.lights && self.has_own_lights(index))
    }

    fn change_lights(&mut self, change: impl FnOnce(&mut Vec<Light>) -> Result<(), Invalid>) {
        let mut lights = self.lights().to_vec();
        match change(&mut lights).and_then(|()| Lights::list(lights)) {
            Ok(lights) => self.change(|scene| scene.pin_lights(lights)),
            Err(invalid) => self.refuse(invalid),
        }
    }

    pub fn set_light(&mut self, index: usize, light: Result<Light, Invalid>) {
        if self.lights().get(index).is_some_and(|old| light.as_ref() != Ok(old)) {
            self.change_lights(|lights| light.map(|light| lights[index] = light));
        }
    }

    pub fn change_light_kind(&mut self, index: usize, change: impl FnOnce(&mut LightKind)) {
        let Some(light) = self.lights().get(index) else { return };
        let mut kind = light.kind();
        change(&mut kind);
        self.set_light(index, Light::new(kind, light.color(), light.intensity()));
    }

    pub(super) fn replace_lights(&mut self, replace: impl FnOnce(&mut Lights)) {
        self.change(|scene| replace(&mut scene.lights));
        self.solo_mute = SoloMute::default();
        self.light = 0;
        self.selection = None;
    }

    pub(super) fn add_light(&mut self) {
        let count = self.lights().len();
        let mut bearing = NEW_LIGHT_BEARINGS[count % NEW_LIGHT_BEARINGS.len()];
        bearing.azimuth += self.camera_azimuth();
        let offset = direction_at(&self.scene().camera, bearing) * 4.5 * self.extent.unit;
        let position = self.extent.round(self.target() + offset);
        let radius = Light::DEFAULT_RADIUS * self.extent.unit;
        let kind = LightKind::Point { position, radius, falloff: Falloff::default() };
        self.push_light(Light::new(kind, Color::WHITE, if count == 0 { 1.0 } else { 0.5 }));
    }

    pub(super) fn push_light(&mut self, light: Result<Light, Invalid>) {
        self.change_lights(|lights| light.map(|light| lights.push(light)));
        self.solo_mute.solo = None;
        self.select(self.lights().len().checked_sub(1).map(Selection::Light));
    }

    pub(super) fn remove_light(&mut self, index: usize) {
        if index < self.lights().len() {
            self.change_lights(|lights| Ok(_ = lights.remove(index)));
            self.solo_mute.remove(index);
        }
    }

    /// How far off a directional light is taken to be, for its marker and for its size as a length.
    fn directional_light_distance(&self) -> f64 {
        4.0 * self.extent.unit
    }

    /// A directional light counts with the radius that it would have at its marker.
    pub fn largest_light_radius(&self) -> f64 {
        let radius = |light: &Light| match light.kind() {
            LightKind::Directional { angular_radius, .. } => {
                angular_radius.to_radians().tan() * self.directional_light_distance()
            }
            LightKind::Area { size: [width, height], .. } => width.max(height) / 2.0,
            _ => light.radius().unwrap_or(0.0),
        };
        self.lights().iter().map(radius).fold(0.0, f64::max)
    }

    /// The lights, all with this radius.
    pub fn lights_with_radius(&self, new_radius: f64) -> Result<Lights, Invalid> {
        let resized = |light: &Light| {
            let mut kind = light.kind();
            match &mut kind {
                LightKind::Point { radius, .. } | LightKind::Spot { radius, .. } => *radius = new_radius,
                LightKind::Directional { angular_radius, .. } => {
                    *angular_radius =
                        (new_radius.atan2(self.directional_light_distance()).to_degrees() * 100.0).floor() / 100.0;
                }
                LightKind::Area { size, .. } => {
                    // An area light cannot have no size, and keeps its proportions.
                    let scale = 2.0 * new_radius.max(self.extent.unit / 1000.0) / size[0].max(size[1]);
                    *size = size.map(|side| side * scale);
                }
                LightKind::Ambient => {}
            }
            Light::new(kind, light.color(), light.intensity())
        };
        Lights::list(self.lights().iter().map(resized).collect::<Result<Vec<_>, _>>()?)
    }

    /// Where a light's marker stands. A directional light's is on the side that it comes from.
    pub fn marker_position(&self, kind: LightKind) -> Option<DVec3> {
        match kind {
            LightKind::Point { position, .. } | LightKind::Spot { position, .. } | LightKind::Area { position, .. } => {
                Some(position)
            }
            LightKind::Directional { direction, .. } => {
                Some(self.target() - direction.normalize() * self.directional_light_distance())
            }
            LightKind::Ambient => None,
        }
    }

    /// Swings a light around the camera's target to this bearing. One that is aimed stays aimed at the same point.
    pub fn light_at_bearing(&self, mut kind: LightKind, bearing: Bearing) -> LightKind {
        let target = self.target();
        let to_light = direction_at(&self.scene().camera, bearing);
        let swing = |position: DVec3| self.extent.round(target + to_light * position.distance(target));
        match &mut kind {
            LightKind::Point { position, .. } => *position = swing(*position),
            LightKind::Spot { position, direction, .. } | LightKind::Area { position, direction, .. } => {
                let aim = *position + direction.normalize() * position.distance(target);
                *position = swing(*position);
                *direction = (aim - *position).try_normalize().map_or(*direction, round_direction);
            }
            LightKind::Directional { direction, .. } => *direction = round_direction(-to_light),
            LightKind::Ambient => {}
        }
        kind
    }

    /// The light as another of the [`LIGHT_TYPES`], in the same place and aimed at the camera's target.
    pub fn convert_light(&self, kind: LightKind, type_name: &str) -> LightKind {
        let target = self.target();
        let overhead = target + self.scene().camera.up.normalize() * self.directional_light_distance();
        let mut position = self.marker_position(kind).unwrap_or(overhead);
        let direction = round_direction((target - position).normalize_or(Light::DEFAULT_DIRECTION));
        let (radius, falloff) = match kind {
            LightKind::Point { radius, falloff, .. } | LightKind::Spot { radius, falloff, .. } => (radius, falloff),
            LightKind::Area { size: [width, height], falloff, .. } => (width.max(height) / 2.0, falloff),
            _ => {
                position = self.extent.round(position);
                (Light::DEFAULT_RADIUS * self.extent.unit, Falloff::default())
            }
        };
        match type_name {
            "point" => LightKind::Point { position, radius, falloff },
            "spot" => LightKind::Spot { position, radius, falloff, direction, inner_angle: 30.0, outer_angle: 60.0 },
            "area" => {
                let size = [if radius > 0.0 { 2.0 * radius } else { self.extent.unit }; 2];
                let up = self.scene().camera.up;
                LightKind::Area { position, direction, up, size, shape: AreaShape::Rectangle, falloff }
            }
            "directional" => LightKind::Directional { direction, angular_radius: 3.0 },
            _ => LightKind::Ambient,
        }
    }
}

pub fn direction_mut(kind: &mut LightKind) -> Option<&mut DVec3> {
    match kind {
        LightKind::Spot { direction, .. }
        | LightKind::Area { direction, .. }
        | LightKind::Directional { direction, .. } => Some(direction),
        _ => None,
    }
}
