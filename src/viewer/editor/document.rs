//! The scene that is being edited, with its history and its file.
//!
//! Looking around is not editing: an orbit, or a step along the timeline, is saved with the scene, but it makes no
//! undo step and leaves nothing to lose.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::io;
use crate::job::Source;
use crate::scene::{Camera, Override, RenderSettings, Scene};

/// The history holds at most this many steps, and this many objects over all of them.
const MAX_STEPS: usize = 1000;
const MAX_OBJECTS: usize = 2_000_000;

/// An earlier or later state.
struct UndoStep {
    scene: Scene,
    revision: u64,
    /// Whether the edit was to the camera. Undoing any other leaves the camera where it is.
    moves_camera: bool,
}

/// A scene under edit.
pub struct Document {
    scene: Scene,
    source: Source,
    overrides: Vec<Override>,
    /// The settings as the overrides left them.
    overridden: RenderSettings,
    /// The scene file as it was last read or written.
    text: Option<String>,
    /// That file's camera.
    home: Camera,
    /// The frame that each of that file's models shows.
    home_frames: Vec<i32>,
    undo: VecDeque<UndoStep>,
    redo: Vec<UndoStep>,
    /// Whether the next edit joins the last step.
    in_gesture: bool,
    revision: u64,
    saved_revision: u64,
    revisions_made: u64,
}

impl Document {
    pub(in crate::viewer) fn new(source: Source, overrides: Vec<Override>, scene: Scene, text: Option<String>) -> Self {
        Self {
            home: scene.camera.clone(),
            home_frames: frames(&scene),
            overridden: scene.render.clone(),
            scene,
            source,
            overrides,
            text,
            undo: VecDeque::new(),
            redo: Vec::new(),
            in_gesture: false,
            revision: 0,
            saved_revision: 0,
            revisions_made: 0,
        }
    }

    /// The scene as it now stands.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Whether closing would lose an edit.
    pub fn is_edited(&self) -> bool {
        self.revision != self.saved_revision
    }

    /// Differs between any two states that edits have led to.
    pub(in crate::viewer) fn revision(&self) -> u64 {
        self.revision
    }

    /// Where the scene came from, or was last saved.
    pub fn source(&self) -> &Source {
        &self.source
    }

    pub(in crate::viewer) fn overrides(&self) -> &[Override] {
        &self.overrides
    }

    pub(in crate::viewer) fn home(&self) -> &Camera {
        &self.home
    }

    pub(in crate::viewer) fn name(&self) -> String {
        match &self.source {
            Source::File(path) => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            Source::Preset(preset) => preset.name.to_owned(),
        }
    }

    /// A name with this extension, beside the source.
    pub(in crate::viewer) fn sibling(&self, extension: &str) -> PathBuf {
        let marks_compression = |end: &OsStr| io::SUFFIXES.iter().any(|suffix| end.eq_ignore_ascii_case(suffix));
        let path = match &self.source {
            Source::File(path) if path.extension().is_some_and(marks_compression) => path.with_extension(""),
            Source::File(path) => path.clone(),
            Source::Preset(preset) => preset.name.into(),
        };
        path.with_extension(extension)
    }

    /// Takes an edited scene. Edits up to the next [`Document::end_gesture`] make one step.
    pub(in crate::viewer) fn edit(&mut self, scene: Scene) {
        let moves_camera = scene.camera != self.scene.camera;
        let before = std::mem::replace(&mut self.scene, scene);
        match self.undo.back_mut().filter(|_| self.in_gesture) {
            Some(step) => step.moves_camera |= moves_camera,
            None => self.undo.push_back(UndoStep { scene: before, revision: self.revision, moves_camera }),
        }
        let max_steps = (MAX_OBJECTS / (self.scene.objects.len() + 1)).clamp(4, MAX_STEPS);
        self.undo.drain(..self.undo.len().saturating_sub(max_steps));
        self.redo.clear();
        self.revisions_made += 1;
        self.revision = self.revisions_made;
        self.in_gesture = true;
    }

    pub(in crate::viewer) fn end_gesture(&mut self) {
        self.in_gesture = false;
    }

    /// Moves the camera without making an edit. A move out of bounds is ignored.
    pub(in crate::viewer) fn look(&mut self, camera: Camera) {
        if camera.validate().is_ok() {
            self.scene.camera = camera;
        }
    }

    pub(in crate::viewer) fn look_at_frame(&mut self, model: usize, frame: i32) {
        self.scene.models[model].particles.frame = frame;
    }

    pub(in crate::viewer) fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub(in crate::viewer) fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub(in crate::viewer) fn undo(&mut self) {
        let inverse = self.undo.pop_back().map(|step| self.go_to(step));
        self.redo.extend(inverse);
    }

    pub(in crate::viewer) fn redo(&mut self) {
        let inverse = self.redo.pop().map(|step| self.go_to(step));
        self.undo.extend(inverse);
    }

    /// Makes `step` the present state, and returns the step that leads back.
    fn go_to(&mut self, mut step: UndoStep) -> UndoStep {
        if !step.moves_camera {
            step.scene.camera = self.scene.camera.clone();
        }
        self.keep_frames(&mut step.scene);
        std::mem::swap(&mut self.scene, &mut step.scene);
        std::mem::swap(&mut self.revision, &mut step.revision);
        self.in_gesture = false;
        step
    }

    fn keep_frames(&self, scene: &mut Scene) {
        for (new, old) in scene.models.iter_mut().zip(&self.scene.models).filter(|(new, old)| new.source == old.source)
        {
            new.particles.frame = old.particles.frame;
        }
    }

    /// Whether `contents`, once decoded, are the scene file that this document last read or wrote.
    pub(in crate::viewer) fn matches_file(&self, contents: &[u8]) -> bool {
        self.text.as_ref().is_some_and(|known| known.as_bytes() == &*io::utf8(contents))
    }

    /// Takes a new version of the file, as a step that can be undone. The view stays unless the file's camera changed.
    pub(in crate::viewer) fn reload(&mut self, mut scene: Scene, text: Option<String>) {
        if std::mem::replace(&mut self.home, scene.camera.clone()) == scene.camera {
            scene.camera = self.scene.camera.clone();
        }
        if std::mem::replace(&mut self.home_frames, frames(&scene)) == self.home_frames {
            self.keep_frames(&mut scene);
        }
        self.end_gesture();
        if scene != self.scene {
            self.edit(scene);
        }
        self.text = text;
        self.saved_revision = self.revision;
        self.end_gesture();
    }

    /// Writes a scene file, which is the document's file from then on. On an error nothing changes.
    pub(in crate::viewer) fn save(&mut self, path: &Path) -> Result<(), Error> {
        let (scene, previews) = self.without_previews();
        self.text = Some(scene.save(path, self.text.as_deref())?);
        self.source = Source::File(path.to_owned());
        self.overrides = previews;
        self.home = self.scene.camera.clone();
        self.home_frames = frames(&self.scene);
        self.saved_revision = self.revision;
        self.end_gesture();
        Ok(())
    }

    /// Overrides of the size and the samples are previews, which stay out of the file unless the user has edited them.
    ///
    /// Returns the scene with the file's own values for those keys, and the overrides that were left out.
    fn without_previews(&mut self) -> (Scene, Vec<Override>) {
        type Setting = fn(&mut RenderSettings) -> &mut u32;
        let settings: [(&str, Setting); 3] =
            [("width", |all| &mut all.width), ("height", |all| &mut all.height), ("samples", |all| &mut all.samples)];
        let mut scene = self.scene.clone();
        let mut previews = Vec::new();
        let text = self.text.as_deref().filter(|_| !self.overrides.is_empty());
        let Some(mut in_file) = text.and_then(|text| Scene::from_toml(text).ok()) else { return (scene, previews) };
        for (key, setting) in settings {
            let option = self.overrides.iter().rfind(|option| option.path() == ["render", key]);
            if let Some(option) = option.filter(|_| setting(&mut scene.render) == setting(&mut self.overridden)) {
                *setting(&mut scene.render) = *setting(&mut in_file.render);
                previews.push(option.clone());
            }
        }
        (scene, previews)
    }
}

fn frames(scene: &Scene) -> Vec<i32> {
    scene.models.iter().map(|model| model.particles.frame).collect()
}
