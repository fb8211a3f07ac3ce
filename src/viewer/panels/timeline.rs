//! The timeline of a particle file with several frames.

use std::time::Duration;

use egui::{Button, Context, Key, Ui};

use crate::scene::{ModelSource, ParticleOptions, Scene};
use crate::viewer::editor::Editor;
use crate::viewer::task::Derived;
use crate::viewer::ui::widgets::{self, knob};

/// With less room than this, the slider has a row of its own.
const WIDTH_FOR_ONE_ROW: f32 = 520.0;

pub struct Timeline {
    /// The file's whole frames. The key counts its changes on disk.
    count: Derived<(ModelSource, u64), (ModelSource, u32)>,
    changes: u64,
    playing: Option<Playing>,
    /// Whether the last frame is shown as the file grows.
    follows: bool,
    rate: u32,
}

struct Playing {
    /// The options as the first frame settled them, so that sizes and colours mean the same in all frames.
    held: Option<(ParticleOptions, ParticleOptions)>,
    /// On the interface's clock.
    last_step: f64,
}

impl Default for Timeline {
    fn default() -> Self {
        Self { count: Derived::default(), changes: 0, playing: None, follows: false, rate: 15 }
    }
}

impl Timeline {
    pub fn file_changed(&mut self) {
        self.changes += 1;
    }

    pub fn is_busy(&self) -> bool {
        self.count.is_running() || self.playing.is_some()
    }

    /// The time between frames, while they play.
    pub fn cadence(&self) -> Option<Duration> {
        self.playing.as_ref().map(|_| Duration::from_secs(1) / self.rate)
    }

    /// The model that it drives and its last frame, if there is more than one or the file has grown.
    pub fn track(&self, editor: &Editor) -> Option<(usize, u32)> {
        let (model, (file, count)) = (editor.particle_model()?, self.count.value()?);
        let is_a_film = *count > 1 || *count == 1 && self.changes > 0;
        (is_a_film && *file == editor.scene().models[model].source).then(|| (model, count - 1))
    }

    /// Counts the frames, and steps when it is time. `is_shown` says whether the picture has caught up.
    pub fn advance(&mut self, context: &Context, editor: &mut Editor, is_shown: bool) {
        if let Some((model, particles)) =
            editor.particle_model().and_then(|it| Some((it, editor.particles(it)?.clone())))
        {
            let key = (editor.scene().models[model].source.clone(), self.changes);
            self.count.follow(context, key, move |(file, _)| (file, particles.frame_count().unwrap_or(0) as u32));
        }
        let Some((model, last)) = self.track(editor) else { return self.playing = None };
        let (frame, now) = (editor.scene().models[model].particles.frame, context.input(|input| input.time));
        match &mut self.playing {
            Some(playing) if is_shown => {
                let wait = playing.last_step + 1.0 / f64::from(self.rate) - now;
                if wait > 0.0 {
                    return context.request_repaint_after_secs(wait as f32);
                }
                let options = unframed(&editor.scene().models[model].particles);
                if playing.held.as_ref().is_none_or(|(given, _)| *given != options) {
                    playing.held = editor.particles(model).map(|particles| (options, particles.frozen_options()));
                }
                playing.last_step = now;
                editor.go_to_frame(model, if frame < last { frame + 1 } else { 0 });
            }
            None if self.follows && is_shown || frame > last && !self.count.is_running() => {
                editor.go_to_frame(model, last)
            }
            _ => {}
        }
    }

    /// Gives a scene that is about to be traced the options that hold still in play.
    pub fn freeze_options(&self, editor: &Editor, scene: &mut Scene) {
        if let (Some((model, _)), Some(Playing { held: Some((given, settled)), .. })) =
            (self.track(editor), &self.playing)
        {
            let options = &mut scene.models[model].particles;
            if unframed(options) == *given {
                *options = ParticleOptions { frame: options.frame, ..settled.clone() };
            }
        }
    }

    /// `has_keys` is false while a field or a dialog has the keyboard.
    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor, has_keys: bool) {
        let Some((model, last)) = self.track(editor) else { return };
        let shown = editor.scene().models[model].particles.frame;
        let (mut frame, has_keys) = (shown, has_keys && !ui.ctx().egui_wants_keyboard_input());
        let is_asked = |ui: &mut Ui, (text, name): (&str, &str), key: Key| {
            let button = ui.add_sized([if key == Key::Space { 58.0 } else { 26.0 }, 22.0], Button::new(text));
            let button = button.accessible_name(name).on_hover_text(format!("{name} ({})", key.name()));
            button.clicked() || has_keys && ui.input(|input| input.key_pressed(key))
        };
        let is_one_row = ui.available_width() >= WIDTH_FOR_ONE_ROW;
        if !is_one_row {
            ui.horizontal(|ui| slider(ui, &mut frame, last, 0.0));
        }
        ui.horizontal(|ui| {
            let verb = if self.playing.is_some() { "Pause" } else { "Play" };
            if is_asked(ui, (verb, verb), Key::Space) {
                self.playing = self.playing.is_none().then_some(Playing { held: None, last_step: f64::MIN });
                self.follows = false;
                ui.ctx().request_repaint();
            }
            frame = frame.saturating_sub(is_asked(ui, ("◀", "Previous frame"), Key::ArrowLeft).into());
            frame = last.min(frame + u32::from(is_asked(ui, ("▶", "Next frame"), Key::ArrowRight)));
            if is_one_row {
                slider(ui, &mut frame, last, 140.0);
            }
            let rate = widgets::number(&mut self.rate, 0.1, 1.0).range(1..=60).suffix(" fps");
            widgets::wide(ui, 56.0, rate).accessible_name("Frames a second");
            if widgets::switch(ui, "Follow", "Shows the last frame as the file grows", &mut self.follows) {
                self.playing = None;
                ui.ctx().request_repaint();
            }
        });
        if frame != shown {
            (self.playing, self.follows) = (None, false);
            editor.go_to_frame(model, frame);
        }
    }
}

/// Fills the row but for the `reserved` width.
fn slider(ui: &mut Ui, frame: &mut u32, last: u32, reserved: f32) {
    const END_LABEL_WIDTH: f32 = 70.0;
    ui.allocate_ui(egui::vec2((ui.available_width() - reserved - END_LABEL_WIDTH).max(100.0), 22.0), |ui| {
        ui.name_inputs("Frame", |ui| knob("Frame", "", 0.0..=last.into()).bounded().controls(ui, frame));
    });
    ui.weak(format!("to {last}"));
}

fn unframed(options: &ParticleOptions) -> ParticleOptions {
    ParticleOptions { frame: 0, ..options.clone() }
}
