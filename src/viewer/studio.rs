//! The whole viewer but its window: it lays the panels out, runs commands, and keeps the tracer on the scene.

use std::sync::Arc;

use egui::{Context, Panel, Rect, Ui};

use super::command::{self, FileCommand, UiCommand};
use super::editor::{Document, Editor, Selection, Tool};
use super::files::{DataCheck, FileManager};
use super::panels::{self, PanelState};
use super::task;
use super::tracer::{Picture, PictureDestination, ShownScene, TracerHandle};
use super::ui::{self, theme};
use super::viewport::Viewport;
use crate::job::{Opened, Source};
use crate::render::RendererOptions;
use crate::scene::Override;

pub(super) const SIDE_PANEL_WIDTH: f32 = 356.0;

/// What the viewer starts with.
#[derive(Clone, Debug)]
pub struct Launch {
    /// Where the scene came from.
    pub source: Source,
    /// The changes that it was opened with. They apply again when it is reloaded.
    pub overrides: Vec<Override>,
    /// The scene and its data.
    pub opened: Opened,
    /// What to trace on.
    pub options: RendererOptions,
}

/// The viewer's interface and state.
pub struct Studio {
    context: Context,
    pub(super) editor: Editor,
    files: FileManager,
    data_check: DataCheck,
    pub(super) tracer: TracerHandle,
    /// What the tracer was last given, and the document's revision then.
    traced: Option<(ShownScene, u64)>,
    picture: Option<Arc<Picture>>,
    viewport: Viewport,
    panel_state: PanelState,
    shows_panel: bool,
    shows_help: bool,
    /// Whether a field had the keyboard at the end of the last pass.
    was_typing: bool,
    /// Whether the window was asked to close while it had.
    is_closing: bool,
    has_window: bool,
    /// Whether the back end has changed, so that the window may need a device on another adapter.
    awaits_device: bool,
}

impl Studio {
    /// Gives `context` the viewer's fonts and style, and starts tracing.
    pub fn new(context: &Context, launch: Launch) -> Self {
        Self::with_destination(context, launch, PictureDestination::Host)
    }

    pub(super) fn with_destination(context: &Context, launch: Launch, destination: PictureDestination) -> Self {
        theme::install(context);
        context.options_mut(|options| {
            // egui's own key for quitting would not ask about unsaved edits.
            options.quit_shortcuts.clear();
            // A field must hand its text over before a click takes its page away.
            options.input_options.surrender_focus_on = egui::SurrenderFocusOn::Presses;
        });
        let Launch { source, overrides, opened, options } = launch;
        let waker = context.clone();
        let has_window = matches!(destination, PictureDestination::AwaitedWindow);
        let mut tracer = TracerHandle::new(options.clone(), destination, move || task::wake(&waker));
        tracer.adopt(opened.assets);
        let asset_root = opened.scene.asset_root.clone();
        let mut studio = Self {
            context: context.clone(),
            editor: Editor::new(Document::new(source, overrides, opened.scene, opened.text)),
            files: FileManager::new(context, options, asset_root),
            tracer,
            traced: None,
            picture: None,
            viewport: Viewport::default(),
            panel_state: PanelState::default(),
            data_check: DataCheck::default(),
            shows_panel: true,
            shows_help: false,
            was_typing: false,
            is_closing: false,
            has_window,
            awaits_device: false,
        };
        studio.feed_tracer();
        studio
    }

    /// The scene under edit.
    pub fn document(&self) -> &Document {
        &self.editor.document
    }

    /// What is selected.
    pub fn selection(&self) -> Option<Selection> {
        self.editor.selection
    }

    /// The window's title. A star marks unsaved edits.
    pub fn title(&self) -> String {
        format!("{}{} - Raylume", if self.document().is_edited() { "*" } else { "" }, self.document().name())
    }

    /// The traced picture and its place. The caller draws it, and the interface over it.
    pub fn picture(&self) -> Option<(&Arc<Picture>, Rect)> {
        self.picture
            .as_ref()
            .filter(|_| self.editor.tool != Tool::Probe)
            .map(|picture| (picture, self.viewport.picture))
    }

    /// Whether the picture is of the scene as it now is, though it may still lack samples.
    pub fn is_current(&self) -> bool {
        self.picture.as_ref().is_some_and(|picture| self.tracer.is_current(picture))
    }

    /// Whether all work is done, so that nothing will change until the user or a file does.
    pub fn is_at_rest(&self) -> bool {
        let is_whole = self.is_current() && self.picture.as_ref().is_some_and(|picture| picture.is_whole());
        (is_whole || self.tracer.is_stuck())
            && !(self.files.is_busy() || self.data_check.is_busy() || self.panel_state.is_busy())
    }

    /// Whether the user has quit, and has answered for any unsaved edits.
    pub fn has_quit(&self) -> bool {
        self.files.has_quit
    }

    /// Whether the window may close now. If not, the user is asked, and [`Studio::has_quit`] tells the answer.
    pub fn request_close(&mut self) -> bool {
        self.is_closing = self.was_typing && !self.files.is_asking();
        !self.is_closing && self.files.request_quit(&self.editor)
    }

    pub(super) fn renderer_options(&self) -> &RendererOptions {
        &self.files.options
    }

    /// Whether nothing is traced until the window names its device, be it the same or a new one.
    pub(super) fn awaits_device(&self) -> bool {
        self.awaits_device
    }

    /// Traces for the window's device from now on.
    pub(super) fn use_device(&mut self, window: Arc<crate::gpu::Context>) {
        self.awaits_device = false;
        self.tracer.use_destination(PictureDestination::Window(window));
    }

    /// Makes every texture of the interface anew, for a device that has none of them.
    pub(super) fn reload_textures(&mut self) {
        ui::fonts::reload(&self.context);
        self.panel_state.probe.release();
    }

    /// One pass of the interface.
    pub fn ui(&mut self, ui: &mut Ui) {
        self.catch_up(ui);
        let is_covered = self.files.is_asking() || self.shows_help || egui::Popup::is_any_open(ui.ctx());
        let is_free = !is_covered && !self.viewport.is_moving_something();
        let is_typing = self.was_typing || ui.ctx().text_edit_focused();
        let mut commands = ui.input(|input| if is_free { command::from_keys(input, is_typing) } else { Vec::new() });
        if std::mem::take(&mut self.is_closing) {
            commands.push(UiCommand::File(FileCommand::Quit));
        }
        // What is half typed belongs in the file, and a field hands it over only when it is left.
        if is_typing && !commands.is_empty() {
            ui.memory_mut(|memory| memory.stop_text_input());
        }

        self.lay_out(ui, is_free && !is_typing, &mut commands);
        if self.shows_help {
            self.shows_help = ui::help::show(ui.ctx());
        }
        self.files.dialogs(&mut self.editor);
        self.was_typing = ui.ctx().text_edit_focused();

        for command in commands {
            self.run(command);
            ui.ctx().request_repaint();
        }
        if !self.was_typing && !ui.input(|input| input.pointer.any_down()) {
            self.editor.document.end_gesture();
        }
        self.feed_tracer();
    }

    /// Takes in what other threads have finished.
    fn catch_up(&mut self, ui: &Ui) {
        if ui.input(|input| input.pointer.any_pressed()) {
            self.editor.document.end_gesture();
        }
        if let Some(file) = ui.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned())) {
            self.files.open(Source::File(file));
        }
        if let Some(panic) = task::take_panic(ui.ctx()) {
            self.files.fail("Some background work has failed", &panic);
        }
        if self.files.poll(&mut self.editor) {
            self.data_check.file_changed();
            self.panel_state.timeline.file_changed();
        }
        if self.data_check.poll(ui.ctx(), self.editor.stage.as_ref().filter(|_| self.tracer.error().is_none())) {
            self.tracer.reread();
        }
        if let Some((document, assets)) = self.files.take_opened() {
            self.editor.replace(document);
            self.panel_state = PanelState::default();
            self.traced = None;
            self.tracer.adopt(assets);
        }
        self.picture = self.tracer.picture();
        self.editor.set_stage(self.picture.as_ref().map(|picture| &picture.stage), ui.ctx().dragged_id().is_none());
        let is_shown = self.is_current() || self.tracer.is_stuck();
        self.panel_state.timeline.advance(ui.ctx(), &mut self.editor, is_shown);
        self.panel_state.inspector.follow(ui.ctx(), &self.editor);
    }

    fn lay_out(&mut self, ui: &mut Ui, has_keys: bool, commands: &mut Vec<UiCommand>) {
        let editor = &mut self.editor;
        let switches = ui::bar::Switches { guides: self.viewport.shows_guides, panel: self.shows_panel };
        Panel::top("bar").frame(theme::bar()).show(ui, |ui| ui::bar::show(ui, editor, switches, commands));
        Panel::bottom("status").frame(theme::bar()).show(ui, |ui| {
            ui::status::show(ui, editor, self.picture.as_deref(), &self.files);
        });
        if self.shows_panel {
            let panel = Panel::right("side").resizable(false).exact_size(SIDE_PANEL_WIDTH).frame(theme::panel());
            panel.show(ui, |ui| panels::side(ui, editor, &mut self.panel_state.atoms, &self.files.options, commands));
        }
        if self.panel_state.timeline.track(editor).is_some() {
            Panel::bottom("timeline")
                .frame(theme::bar())
                .show(ui, |ui| self.panel_state.timeline.show(ui, editor, has_keys));
        }
        if editor.tool == Tool::Inspect {
            let panel = Panel::bottom("inspector").resizable(true).default_size(250.0).frame(theme::panel());
            // The picture keeps room for a click.
            panel.max_size(ui.available_height() * 0.65).show(ui, |ui| self.panel_state.inspector.show(ui));
        }
        let area = ui.available_rect_before_wrap();
        if editor.tool == Tool::Probe {
            egui::CentralPanel::no_frame().show(ui, |ui| self.panel_state.probe.show(ui, editor));
        } else {
            self.panel_state.probe.release();
            egui::CentralPanel::no_frame().show(ui, |ui| self.viewport.show(ui, editor, &mut self.panel_state));
            self.panel_state.card.show(ui.ctx(), editor, area);
        }
        ui::banners::show(ui.ctx(), area, editor, &mut self.files, self.tracer.error(), commands);
    }

    fn run(&mut self, command: UiCommand) {
        let editor = &mut self.editor;
        match command {
            UiCommand::File(command) => self.files.run(command, editor),
            UiCommand::Edit(command) => editor.run(command),
            UiCommand::Look(command) => editor.look(command),
            UiCommand::Use(tool) => editor.tool = tool,
            UiCommand::Backend(backend) => {
                self.files.options.backend = backend;
                self.change_backend();
            }
            UiCommand::Device(number) => {
                self.files.options.device = number.map(|number| number.to_string());
                self.change_backend();
            }
            UiCommand::MatchWindow => self.viewport.match_window(editor),
            UiCommand::ToggleGuides => self.viewport.shows_guides ^= true,
            UiCommand::TogglePanel => self.shows_panel ^= true,
            UiCommand::Help => self.shows_help = true,
            UiCommand::Escape if editor.tool != Tool::Select => editor.tool = Tool::Select,
            UiCommand::Escape => {
                editor.selection = None;
                self.panel_state.inspector = Default::default();
            }
        }
    }

    fn change_backend(&mut self) {
        if self.has_window {
            self.awaits_device = true;
            self.tracer.use_destination(PictureDestination::AwaitedWindow);
        }
        self.tracer.use_options(self.files.options.clone());
    }

    fn feed_tracer(&mut self) {
        let mut scene = self.editor.shown_without_objects();
        [scene.render.width, scene.render.height] = self.viewport.size_px;
        self.panel_state.timeline.freeze_options(&self.editor, &mut scene);
        let now = &self.editor.scene().objects;
        let revision = self.document().revision();
        let objects = match &self.traced {
            Some((earlier, then)) if *then == revision || *earlier.objects == **now => Arc::clone(&earlier.objects),
            _ => now[..].into(),
        };
        let shown = ShownScene { scene, objects, cadence: self.panel_state.timeline.cadence() };
        if !self.traced.as_ref().is_some_and(|(earlier, _)| earlier.is_same(&shown)) {
            self.tracer.show(shown.clone());
        }
        self.traced = Some((shown, revision));
        self.files.watch(&self.editor);
    }
}
