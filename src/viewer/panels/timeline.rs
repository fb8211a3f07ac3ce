//! The timeline of a particle file with several frames.

use std::time::Duration;

use egui::{Button, Context, Key, Ui};

use crate::scene::{ModelSource, ParticleOptions, Scene};
use crate::viewer::editor::Editor;
use crate::viewer::task::Derived;
use crate::viewer::ui::widgets::{self, SceneTable, caption, slider};

/// With less room than this, the slider has a row of its own.
const WIDTH_FOR_ONE_ROW: f32 = 520.0;

pub struct Timeline {
    count: Derived<SourceVersion, FrameCount>,
    /// How often a data file has changed on disk.
    changes: u64,
    playback: Option<Playback>,
    /// Whether the last frame is shown as the file grows.
    follows_file: bool,
    frames_per_second: u32,
}

#[derive(Clone, PartialEq)]
struct SourceVersion {
    source: ModelSource,
    changes: u64,
}

struct FrameCount {
    source: ModelSource,
    whole_frames: u32,
}

/// The model that the timeline drives.
#[derive(Clone, Copy)]
pub struct Track {
    model: usize,
    last_frame: u32,
}

struct Playback {
    frozen: Option<FrozenOptions>,
    /// In seconds, on the interface's clock.
    last_step: f64,
}

/// Automatic radii and colour ranges are frozen at one frame, so that they mean the same in all frames.
struct FrozenOptions {
    /// The user's options. When they change, the freezing is done again.
    given: ParticleOptions,
    frozen: ParticleOptions,
}

impl Default for Timeline {
    fn default() -> Self {
        Self { count: Derived::default(), changes: 0, playback: None, follows_file: false, frames_per_second: 15 }
    }
}

impl Timeline {
    pub fn file_changed(&mut self) {
        self.changes += 1;
    }

    pub fn is_busy(&self) -> bool {
        self.count.is_running() || self.playback.is_some()
    }

    /// The time between frames, while they play.
    pub fn cadence(&self) -> Option<Duration> {
        self.playback.as_ref().map(|_| Duration::from_secs(1) / self.frames_per_second)
    }

    /// None unless the file has more than one frame, or has changed since it was opened.
    pub fn track(&self, editor: &Editor) -> Option<Track> {
        let model = editor.particle_model()?;
        let count = self.count.value().filter(|count| count.source == editor.scene().models[model].source)?;
        let is_sequence = count.whole_frames > 1 || count.whole_frames == 1 && self.changes > 0;
        is_sequence.then(|| Track { model, last_frame: count.whole_frames - 1 })
    }

    /// Counts the frames, and steps when it is time. `is_shown` says whether the picture has caught up.
    pub fn advance(&mut self, context: &Context, editor: &mut Editor, is_shown: bool) {
        self.count_frames(context, editor);
        let Some(Track { model, last_frame }) = self.track(editor) else {
            self.playback = None;
            return;
        };
        let frame = shown_frame(editor, model, last_frame);
        match &mut self.playback {
            Some(playback) if is_shown => {
                let now = context.input(|input| input.time);
                let wait = playback.last_step + 1.0 / f64::from(self.frames_per_second) - now;
                if wait > 0.0 {
                    return context.request_repaint_after_secs(wait as f32);
                }
                playback.freeze(editor, model);
                playback.last_step = now;
                editor.go_to_frame(model, if frame < last_frame { frame + 1 } else { 0 });
            }
            None if self.follows_file && is_shown || frame > last_frame && !self.count.is_running() => {
                editor.go_to_frame(model, last_frame);
            }
            _ => {}
        }
    }

    fn count_frames(&mut self, context: &Context, editor: &Editor) {
        let Some(model) = editor.particle_model() else { return };
        let Some(particles) = editor.particles(model).cloned() else { return };
        let version = SourceVersion { source: editor.scene().models[model].source.clone(), changes: self.changes };
        self.count.follow(context, version, move |version| FrameCount {
            source: version.source,
            whole_frames: particles.frame_count().unwrap_or(0) as u32,
        });
    }

    /// During playback, gives the frozen options to a scene that is about to be traced.
    pub fn freeze_options(&self, editor: &Editor, scene: &mut Scene) {
        let Some(track) = self.track(editor) else { return };
        let Some(Playback { frozen: Some(FrozenOptions { given, frozen }), .. }) = &self.playback else { return };
        let options = &mut scene.models[track.model].particles;
        if at_first_frame(options) == *given {
            *options = ParticleOptions { frame: options.frame, ..frozen.clone() };
        }
    }

    /// `has_keys` is false while a field or a dialog has the keyboard.
    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor, has_keys: bool) {
        let Some(Track { model, last_frame }) = self.track(editor) else { return };
        let shown = shown_frame(editor, model, last_frame);
        let mut frame = shown;
        let has_keys = has_keys && !ui.ctx().egui_wants_keyboard_input();
        let is_pressed = |ui: &mut Ui, text: &str, name: &str, key: Key| {
            let button = ui.add_sized([if key == Key::Space { 58.0 } else { 26.0 }, 22.0], Button::new(text));
            let button = button.accessible_name(name).on_hover_text(format!("{name} ({})", key.name()));
            button.clicked() || has_keys && ui.input(|input| input.key_pressed(key))
        };
        let is_one_row = ui.available_width() >= WIDTH_FOR_ONE_ROW;
        if !is_one_row {
            ui.horizontal(|ui| frame_slider(ui, &mut frame, last_frame, 0.0));
        }
        ui.horizontal(|ui| {
            let verb = if self.playback.is_some() { "Pause" } else { "Play" };
            if is_pressed(ui, verb, verb, Key::Space) {
                self.playback = self.playback.is_none().then_some(Playback { frozen: None, last_step: f64::MIN });
                self.follows_file = false;
                ui.ctx().request_repaint();
            }
            frame = frame.saturating_sub(is_pressed(ui, "◀", "Previous frame", Key::ArrowLeft).into());
            frame = last_frame.min(frame + u32::from(is_pressed(ui, "▶", "Next frame", Key::ArrowRight)));
            if is_one_row {
                frame_slider(ui, &mut frame, last_frame, 140.0);
            }
            let rate = widgets::number(&mut self.frames_per_second, 0.1, 1.0).range(1..=60).suffix(" fps");
            widgets::add_number(ui, 56.0, rate).accessible_name("Frames a second");
            let follow = caption("Follow", "Shows the last frame as the file grows");
            if widgets::switch(ui, &follow, &mut self.follows_file) {
                self.playback = None;
                ui.ctx().request_repaint();
            }
        });
        if frame != shown {
            self.playback = None;
            self.follows_file = false;
            editor.go_to_frame(model, frame);
        }
    }
}

impl Playback {
    fn freeze(&mut self, editor: &Editor, model: usize) {
        let given = at_first_frame(&editor.scene().models[model].particles);
        if self.frozen.as_ref().is_none_or(|earlier| earlier.given != given) {
            self.frozen =
                editor.particles(model).map(|particles| FrozenOptions { given, frozen: particles.frozen_options() });
        }
    }
}

/// The frame on show, counted from 0.
fn shown_frame(editor: &Editor, model: usize, last_frame: u32) -> u32 {
    let frame = editor.scene().models[model].particles.frame;
    u32::try_from(frame).unwrap_or_else(|_| (last_frame + 1).saturating_add_signed(frame))
}

/// Fills the row but for the `reserved` width.
fn frame_slider(ui: &mut Ui, frame: &mut u32, last_frame: u32, reserved: f32) {
    const END_LABEL_WIDTH: f32 = 70.0;
    let key = SceneTable::MODEL.key("frame", "The frame on show, counted from 0");
    widgets::label(ui, &key);
    ui.allocate_ui(egui::vec2((ui.available_width() - reserved - END_LABEL_WIDTH).max(100.0), 22.0), |ui| {
        ui.name_inputs(key.label.clone(), |ui| slider(key, 0.0..=last_frame.into()).bounded().controls(ui, frame));
    });
    ui.weak(format!("to {last_frame}"));
}

/// Options that compare equal whatever frame is on show.
fn at_first_frame(options: &ParticleOptions) -> ParticleOptions {
    ParticleOptions { frame: 0, ..options.clone() }
}
