//! The state of editing: the document, the selection and the tool. It knows nothing of windows or widgets.

mod document;
mod extent;
mod lights;
mod models;
mod navigate;
mod objects;
mod orbit;
mod rounding;
mod solo_mute;

use std::sync::{Arc, Weak};

pub use document::Document;
pub use extent::SubjectExtent;
pub use lights::{LIGHT_TYPES, direction_mut};
pub use objects::{ShapeType, name_in};
pub use rounding::{round_direction, round_number, round_point};
pub use solo_mute::SoloMute;

use super::Stage;
use super::command::EditCommand;
use crate::pack::{Part, View};
use crate::scene::{Light, Lights, Scene};

/// What is selected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    /// An index into [`Scene::objects`].
    Object(usize),
    /// An index into [`Scene::models`].
    Model(usize),
    /// One of the scene's lights, or of the rig's.
    Light(usize),
}

impl From<Part> for Selection {
    fn from(part: Part) -> Self {
        match part {
            Part::Object(index) => Self::Object(index),
            Part::ModelSphere { model, .. } | Part::ModelRod { model, .. } | Part::ModelMesh { model, .. } => {
                Self::Model(model)
            }
        }
    }
}

/// What a click in the picture does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    #[default]
    Select,
    Inspect,
    Probe,
}

/// The pages of the side panel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Lights,
    Atoms,
    Material,
    Objects,
    Camera,
    Render,
}

/// The status line's message.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub text: String,
    pub is_refusal: bool,
}

pub struct Editor {
    pub document: Document,
    /// The scene as it was last traced, which may be an edit or two behind.
    pub stage: Option<Arc<Stage>>,
    pub selection: Option<Selection>,
    /// The light that the Lights page shows, whatever is selected.
    pub light: usize,
    /// The lights of a scene that lists none: its models', or else the rig.
    unlisted: Vec<Light>,
    pub solo_mute: SoloMute,
    pub extent: SubjectExtent,
    /// The stage that the extent was measured on.
    measured: Weak<Stage>,
    /// The first picture's camera.
    home: Option<View>,
    pub tool: Tool,
    pub tab: Tab,
    pub notice: Option<Notice>,
}

impl Editor {
    pub fn new(document: Document) -> Self {
        Self {
            document,
            stage: None,
            selection: None,
            light: 0,
            unlisted: Vec::new(),
            solo_mute: SoloMute::default(),
            extent: SubjectExtent::default(),
            measured: Weak::new(),
            home: None,
            tool: Tool::default(),
            tab: Tab::default(),
            notice: None,
        }
    }

    pub fn scene(&self) -> &Scene {
        self.document.scene()
    }

    /// Takes the stage of the latest picture.
    ///
    /// The extent is measured again only if `may_measure`, since no slider's range may change while it is dragged.
    pub fn set_stage(&mut self, stage: Option<&Arc<Stage>>, may_measure: bool) {
        self.stage = stage.cloned();
        self.unlisted = self.find_unlisted_lights();
        let Some(stage) = stage.filter(|stage| may_measure && Arc::as_ptr(stage) != self.measured.as_ptr()) else {
            return;
        };
        self.measured = Arc::downgrade(stage);
        if self.home.is_none() && self.particle_model().is_some() {
            self.tab = Tab::Atoms;
        }
        self.extent = SubjectExtent::of(stage, self.home.get_or_insert_with(|| stage.packed.view().clone()));
    }

    /// Starts on another document, with the same page and tool.
    pub fn replace(&mut self, document: Document) {
        *self = Self { tab: self.tab, tool: self.tool, ..Self::new(document) };
    }

    /// The scene as the picture shows it: with the muted lights dark.
    pub fn shown(&self) -> Scene {
        Scene { objects: self.scene().objects.clone(), ..self.shown_without_objects() }
    }

    pub fn shown_without_objects(&self) -> Scene {
        let mut scene = self.scene().without_objects();
        if let Some(lights) = self.solo_mute.applied_to(self.lights()) {
            scene.pin_lights(lights);
            for (index, model) in scene.models.iter_mut().enumerate() {
                model.lights &= !(self.solo_mute.solo.is_some() && self.has_own_lights(index));
            }
        }
        scene
    }

    pub fn notify(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_refusal: false });
    }

    pub fn refuse(&mut self, reason: impl ToString) {
        self.notice = Some(Notice { text: reason.to_string(), is_refusal: true });
    }

    /// Makes an edit, if `change` changes anything. One that leaves the scene invalid is refused.
    pub fn change(&mut self, change: impl FnOnce(&mut Scene)) {
        let mut scene = self.scene().clone();
        change(&mut scene);
        self.commit(scene);
    }

    /// Takes an edited copy of the scene.
    pub fn commit(&mut self, mut scene: Scene) {
        if scene == *self.scene() {
            return;
        }
        if let Err(invalid) = scene.validate() {
            return self.refuse(invalid);
        }
        // Automatic framing would swing the camera after whatever is being moved.
        if scene.camera == self.scene().camera && !objects::have_same_geometry(&scene, self.scene()) {
            self.pin_camera();
            scene.camera = self.scene().camera.clone();
        }
        self.notice = None;
        self.document.edit(scene);
    }

    /// Selects, and turns the side panel to what was selected.
    pub fn select(&mut self, selection: Option<Selection>) {
        self.selection = selection;
        match selection {
            Some(Selection::Light(index)) => {
                self.light = index;
                self.tab = Tab::Lights;
            }
            Some(_) if [Tab::Objects, Tab::Material].contains(&self.tab) => {}
            Some(Selection::Model(index)) if self.particles(index).is_some() => self.tab = Tab::Atoms,
            Some(_) => self.tab = Tab::Material,
            None => {}
        }
    }

    pub fn run(&mut self, command: EditCommand) {
        self.document.end_gesture();
        match command {
            EditCommand::Undo => self.switch_version(Document::undo),
            EditCommand::Redo => self.switch_version(Document::redo),
            EditCommand::Add(shape_type) => self.add_object(shape_type),
            EditCommand::AddLight => self.add_light(),
            EditCommand::Duplicate => self.duplicate(),
            EditCommand::Delete => self.delete(),
            EditCommand::OneDefaultLight => self.replace_lights(Lights::reset),
            EditCommand::CameraRig => self.replace_lights(|lights| *lights = Lights::default()),
            EditCommand::ToggleOrthographic => self.toggle_orthographic(),
        }
        self.document.end_gesture();
    }

    /// Swaps the scene for another version of it, in which the same index may mean something else.
    pub fn switch_version(&mut self, switch: impl FnOnce(&mut Document)) {
        let counts = |scene: &Scene| [scene.objects.len(), scene.models.len(), scene.lights.count()];
        let counts_before = counts(self.scene());
        let lights_before = self.scene().lights.count();
        switch(&mut self.document);
        if counts(self.scene()) != counts_before {
            self.selection = None;
        }
        if self.scene().lights.count() != lights_before {
            self.solo_mute = SoloMute::default();
        }
        self.notice = None;
    }
}
