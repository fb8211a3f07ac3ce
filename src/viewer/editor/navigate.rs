//! The editor's camera moves.

use glam::DVec3;

use super::orbit::{Orbit, bearing_of};
use super::{Editor, Selection};
use crate::math::{Aabb, Bearing};
use crate::scene::{Camera, Light, Scene};
use crate::viewer::command::LookCommand;

impl Editor {
    /// The camera with automatic framing resolved, once there is a picture to take that from.
    pub fn placed_camera(&self) -> Camera {
        let camera = &self.scene().camera;
        match &self.stage {
            Some(stage) if camera.position.is_none() => stage.packed.view().to_camera(),
            _ => camera.clone(),
        }
    }

    /// The point that the camera orbits.
    pub fn target(&self) -> DVec3 {
        self.placed_camera().target.unwrap_or_default()
    }

    /// Where a point lies, as seen from the camera's target.
    pub fn bearing_of(&self, point: DVec3) -> Bearing {
        bearing_of(&self.scene().camera, point - self.target())
    }

    /// In degrees, about its target.
    pub fn camera_azimuth(&self) -> f64 {
        self.bearing_of(self.placed_camera().position.unwrap_or_default()).azimuth
    }

    /// Ends automatic framing, with the camera where it now is.
    pub fn pin_camera(&mut self) {
        self.document.look(self.placed_camera());
    }

    pub fn navigate(&mut self, movement: impl FnOnce(&mut Orbit)) {
        // A model's clipping planes suit only the place that it gives its camera.
        let Camera { near, far, .. } = self.scene().camera;
        if let Some(mut orbit) = Orbit::new(Camera { near, far, ..self.placed_camera() }) {
            movement(&mut orbit);
            self.document.look(orbit.camera());
        }
    }

    pub fn look(&mut self, command: LookCommand) {
        let shapes = self.shape_bounds();
        match (command, self.selection) {
            (LookCommand::Home, _) => self.go_home(),
            (LookCommand::From(side), _) => {
                self.navigate(|orbit| orbit.look_from(side));
                self.frame_all();
            }
            (LookCommand::Lights, _) | (LookCommand::Selection, Some(Selection::Light(_))) => {
                let lights = Aabb::from_iter(self.lights().iter().filter_map(Light::position));
                self.frame(lights.union(shapes.unwrap_or(Aabb::EMPTY)).non_empty());
            }
            (LookCommand::Selection, Some(selection)) => self.frame(self.bounds_of(selection).or(shapes)),
            (LookCommand::All | LookCommand::Selection, _) => self.frame_all(),
        }
    }

    fn go_home(&mut self) {
        let home = self.document.home();
        let camera = &self.scene().camera;
        let Camera { position, target, direction, from_model, .. } = *home;
        let lens = if camera.is_orthographic() && home.is_orthographic() { home } else { camera };
        let Camera { orthographic, ortho_height, .. } = *lens;
        let camera = Camera { position, target, direction, from_model, orthographic, ortho_height, ..camera.clone() };
        self.document.look(camera);
    }

    /// Fits tightly, as automatic framing does.
    ///
    /// Automatic framing leaves an orthographic view's height alone, so there the bounding sphere is fitted.
    fn frame_all(&mut self) {
        let Some(stage) = self.stage.clone() else { return };
        let camera = self.placed_camera();
        if camera.ortho_height.is_some() {
            return self.frame(self.shape_bounds());
        }
        let direction = camera.position.map(|eye| camera.target.unwrap_or_default() - eye);
        let Camera { near, far, .. } = self.scene().camera;
        let camera = Camera { position: None, target: None, direction, near, far, ..camera };
        if let Ok(fitted) = stage.packed.with(&Scene { camera, ..stage.scene.clone() }, &stage.assets) {
            self.document.look(fitted.view().to_camera());
        }
    }

    fn frame(&mut self, bounds: Option<Aabb>) {
        let Some(bounds) = bounds else { return };
        let aspect = f64::from(self.scene().render.width) / f64::from(self.scene().render.height);
        self.navigate(|orbit| orbit.frame(bounds.center(), bounds.diagonal() / 2.0, aspect));
    }

    pub(super) fn toggle_orthographic(&mut self) {
        self.pin_camera();
        let Some(mut orbit) = Orbit::new(self.placed_camera()) else { return };
        orbit.set_orthographic(!self.scene().camera.is_orthographic());
        self.commit(Scene { camera: orbit.camera(), ..self.scene().clone() });
    }
}
