//! Opening, saving, reloading and exporting, so that no edit is lost without the user's consent.

mod browser;
mod data_check;
mod dialogs;
mod export;
mod watch;

use std::path::{Path, PathBuf};

use browser::FileBrowser;
pub use data_check::DataCheck;
pub use export::Export;
use export::{ExportOutcome, ExportSettings};
use watch::Watcher;

use super::command::FileCommand;
use super::editor::{Document, Editor, SoloMute};
use super::task::{self, Task};
use crate::assets::Assets;
use crate::error::Error;
use crate::export::ImageFile;
use crate::job::{Opened, Source, input_files};
use crate::render::RendererOptions;
use crate::scene::AssetRoot;

const VIDEO_EXTENSIONS: [&str; 2] = ["mp4", "webm"];

/// What the user asked for, which waits until unsaved edits are dealt with.
enum PendingAction {
    Quit,
    Open(Source, Box<Opened>),
}

enum Dialog {
    Open(FileBrowser),
    AddModel(FileBrowser),
    SkyMap(FileBrowser),
    Texture(FileBrowser),
    Topology(FileBrowser, usize),
    SaveAs(FileBrowser, Option<PendingAction>),
    Export(FileBrowser, ExportSettings),
    Unsaved(PendingAction),
    /// The file has changed on disk since it was read.
    Overwrite(PathBuf, Option<PendingAction>),
    StopExport,
}

/// What is wrong with the document's file.
pub enum FileProblem {
    /// It cannot be read as it now is.
    Broken(String),
    /// It has changed, and so has the document.
    Changed,
    /// Something that the user asked for has failed.
    Failed(&'static str, String),
}

/// The scene file, read again.
struct Reloaded {
    result: Result<Opened, Error>,
    /// Whether the user asked for it, so that it may replace unsaved edits.
    may_replace: bool,
}

/// Runs the File menu's commands, and watches the document's files.
pub struct FileManager {
    context: egui::Context,
    dialog: Option<Dialog>,
    opening: Task<Result<PendingAction, Error>>,
    reloading: Task<Reloaded>,
    opened: Option<(Document, Assets)>,
    watcher: Watcher,
    /// Set once the user has quit and nothing is left to lose.
    pub has_quit: bool,
    pub export: Option<Export>,
    pub problem: Option<FileProblem>,
    /// What exports are traced on.
    pub options: RendererOptions,
    /// The user's choice at launch, which holds for every file that is opened later.
    asset_root: AssetRoot,
}

impl FileManager {
    pub fn new(context: &egui::Context, options: RendererOptions, asset_root: AssetRoot) -> Self {
        let waker = context.clone();
        Self {
            context: context.clone(),
            dialog: None,
            opening: Task::default(),
            reloading: Task::default(),
            opened: None,
            watcher: Watcher::new(move || task::wake(&waker)),
            has_quit: false,
            export: None,
            problem: None,
            options,
            asset_root,
        }
    }

    pub fn is_asking(&self) -> bool {
        self.dialog.is_some()
    }

    pub fn is_opening(&self) -> bool {
        self.opening.is_running() || self.opened.is_some()
    }

    pub fn is_busy(&self) -> bool {
        self.is_opening() || self.reloading.is_running() || self.export.is_some()
    }

    /// Watches the scene file, what it names, and what those files name.
    pub fn watch(&mut self, Editor { document, stage, .. }: &Editor) {
        let assets = stage.as_ref().map(|stage| &stage.assets);
        self.watcher.watch(input_files(document.source().text_file(), document.scene(), assets));
    }

    pub fn run(&mut self, command: FileCommand, editor: &mut Editor) {
        let beside = editor.document.sibling("toml");
        match command {
            FileCommand::Open => self.dialog = Some(Dialog::Open(FileBrowser::for_reading(&beside))),
            FileCommand::OpenPreset(preset) => self.open(Source::Preset(preset)),
            FileCommand::AddModel => self.dialog = Some(Dialog::AddModel(FileBrowser::for_reading(&beside))),
            FileCommand::SkyMap => self.dialog = Some(Dialog::SkyMap(FileBrowser::for_reading(&beside))),
            FileCommand::Texture => self.dialog = Some(Dialog::Texture(FileBrowser::for_reading(&beside))),
            FileCommand::Topology(model) => {
                self.dialog = Some(Dialog::Topology(FileBrowser::for_reading(&beside), model))
            }
            FileCommand::Save => self.save(editor, None),
            FileCommand::SaveAs => self.ask_where_to_save(editor, None),
            FileCommand::Export if self.export.is_some() => editor.refuse("An export is still running"),
            FileCommand::Export => {
                let browser = FileBrowser::for_writing(
                    &editor.document.sibling("png"),
                    ImageFile::extensions().chain(VIDEO_EXTENSIONS),
                );
                self.dialog = Some(Dialog::Export(browser, ExportSettings::still(editor.scene().render.clone())));
            }
            FileCommand::Reload => self.reload(&editor.document, true),
            FileCommand::Quit if self.request_quit(editor) => self.carry_out(PendingAction::Quit),
            FileCommand::Quit => {}
        }
    }

    /// Whether nothing would be lost by quitting. Otherwise it asks.
    pub fn request_quit(&mut self, editor: &Editor) -> bool {
        self.dialog = match (editor.document.is_edited(), &self.export) {
            (true, _) => Some(Dialog::Unsaved(PendingAction::Quit)),
            (false, Some(_)) => Some(Dialog::StopExport),
            (false, None) => None,
        };
        self.dialog.is_none()
    }

    /// Reads in the background. The document stays until that has worked, and its edits are dealt with.
    pub fn open(&mut self, source: Source) {
        let root = self.asset_root.clone();
        self.opening = Task::start(&self.context, move || {
            let opened = source.open_within(&[], &root)?;
            Ok(PendingAction::Open(source, Box::new(opened)))
        });
    }

    /// A document that is to replace the editor's.
    pub fn take_opened(&mut self) -> Option<(Document, Assets)> {
        self.opened.take()
    }

    /// Acts on finished work and changed files. Returns whether a data file has changed.
    pub fn poll(&mut self, editor: &mut Editor) -> bool {
        match self.opening.finish() {
            Some(Ok(action)) if editor.document.is_edited() => self.dialog = Some(Dialog::Unsaved(action)),
            Some(Ok(action)) => self.carry_out(action),
            Some(Err(error)) => self.fail("The file could not be opened", &error),
            None => {}
        }
        if let Some(reloaded) = self.reloading.finish() {
            self.take_reload(editor, reloaded);
        }
        self.poll_export(editor);
        let changes = self.watcher.changes();
        let is_scene = |path: &PathBuf| editor.document.source().scene_file() == Some(path);
        if changes.iter().any(is_scene) {
            self.reload(&editor.document, false);
        }
        !changes.iter().all(is_scene)
    }

    fn reload(&mut self, document: &Document, may_replace: bool) {
        let source = document.source().clone();
        let overrides = document.overrides().to_vec();
        let root = self.asset_root.clone();
        self.reloading =
            Task::start(&self.context, move || Reloaded { result: source.open_within(&overrides, &root), may_replace });
    }

    fn take_reload(&mut self, editor: &mut Editor, reloaded: Reloaded) {
        self.problem = match reloaded.result {
            Err(error) => Some(FileProblem::Broken(error.to_string())),
            Ok(Opened { text: Some(text), .. }) if editor.document.matches_file(text.as_bytes()) => None,
            Ok(_) if editor.document.is_edited() && !reloaded.may_replace => Some(FileProblem::Changed),
            Ok(Opened { scene, text, .. }) => {
                editor.switch_version(|document| document.reload(scene, text));
                editor.notify(format!("Reloaded {}", editor.document.name()));
                None
            }
        };
    }

    fn poll_export(&mut self, editor: &mut Editor) {
        let Some(export) = &mut self.export else { return };
        match export.finish(&self.context) {
            None => return,
            Some(ExportOutcome::Written) => editor.notify(format!("Exported {}", export.path.display())),
            Some(ExportOutcome::Cancelled) => editor.notify("Export cancelled"),
            Some(ExportOutcome::Failed(error)) => self.fail("The picture could not be exported", &error),
        }
        self.export = None;
    }

    fn start_export(&mut self, editor: &Editor, path: PathBuf, settings: &ExportSettings) -> Result<(), Error> {
        self.export = Some(Export::start(path, editor.shown(), settings, editor.stage.clone(), self.options.clone())?);
        Ok(())
    }

    pub fn fail(&mut self, what: &'static str, error: &impl ToString) {
        self.problem = Some(FileProblem::Failed(what, error.to_string()));
    }

    fn carry_out(&mut self, action: PendingAction) {
        match action {
            PendingAction::Quit if self.export.is_some() => self.dialog = Some(Dialog::StopExport),
            PendingAction::Quit => self.has_quit = true,
            PendingAction::Open(source, opened) => {
                self.opened = Some((Document::new(source, Vec::new(), opened.scene, opened.text), opened.assets));
                self.problem = None;
                self.reloading = Task::default();
            }
        }
        self.context.request_repaint();
    }

    /// A preset, a data file or a picture is never written over: it has no scene file yet, so the user names one.
    fn save(&mut self, editor: &mut Editor, then: Option<PendingAction>) {
        let Some(path) = editor.document.source().scene_file().map(Path::to_owned) else {
            return self.ask_where_to_save(editor, then);
        };
        if std::fs::read(&path).is_ok_and(|bytes| !editor.document.matches_file(&bytes)) {
            self.dialog = Some(Dialog::Overwrite(path, then));
            return;
        }
        self.write(editor, &path, then);
    }

    fn ask_where_to_save(&mut self, editor: &Editor, then: Option<PendingAction>) {
        self.dialog = Some(Dialog::SaveAs(FileBrowser::for_writing(&editor.document.sibling("toml"), ["toml"]), then));
    }

    fn write(&mut self, editor: &mut Editor, path: &Path, then: Option<PendingAction>) {
        if let Err(error) = editor.document.save(path) {
            let mut browser = FileBrowser::for_writing(path, ["toml"]);
            browser.problem = Some(format!("Not saved: {error}. Your edits are still here."));
            self.dialog = Some(Dialog::SaveAs(browser, then));
            return;
        }
        // Solo and mute are not saved, so they end here, and the picture shows what the file renders.
        editor.solo_mute = SoloMute::default();
        editor.notify(format!("Saved {}", path.display()));
        self.problem = None;
        self.reloading = Task::default();
        match then {
            // What was read before may be the very file that has now been written.
            Some(PendingAction::Open(source, _)) => self.open(source),
            Some(PendingAction::Quit) => self.carry_out(PendingAction::Quit),
            None => {}
        }
    }
}
