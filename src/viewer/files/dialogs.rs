//! The dialogs for choosing a file, and for confirming what would lose edits.

use std::path::PathBuf;

use egui::Ui;

use super::browser::{BrowserAnswer, FileBrowser};
use super::{Dialog, ExportSettings, FileManager, PendingAction};
use crate::job::Source;
use crate::scene::SkySource;
use crate::viewer::editor::Editor;
use crate::viewer::panels::{export_options, set_sky_map, set_texture};
use crate::viewer::ui::widgets::{self, caption, modal, slider};

impl FileManager {
    /// Shows the open dialog, if there is one, and acts on the answer.
    pub fn dialogs(&mut self, editor: &mut Editor) {
        let Some(dialog) = self.dialog.take() else { return };
        let name = editor.document.name();
        let still_open = match dialog {
            Dialog::Open(mut browser) => {
                match self.browse(&mut browser, "Open a scene, a data file or a PNG", "Open", |_| ()) {
                    Some(BrowserAnswer::File(path)) => return self.open(Source::File(path)),
                    choice => choice.is_none().then_some(Dialog::Open(browser)),
                }
            }
            Dialog::AddModel(mut browser) => match self.browse(&mut browser, "Add a data file", "Add", |_| ()) {
                Some(BrowserAnswer::File(path)) => return editor.add_model(path),
                choice => choice.is_none().then_some(Dialog::AddModel(browser)),
            },
            Dialog::SkyMap(mut browser) => {
                match self.browse(&mut browser, "Choose a sky map (HDR or EXR)", "Use", |_| ()) {
                    Some(BrowserAnswer::File(path)) => {
                        return editor.change(|scene| set_sky_map(&mut scene.sky, Some(SkySource::File(path))));
                    }
                    choice => choice.is_none().then_some(Dialog::SkyMap(browser)),
                }
            }
            Dialog::Texture(mut browser) => match self.browse(&mut browser, "Choose a texture", "Use", |_| ()) {
                Some(BrowserAnswer::File(path)) => return set_texture(editor, &path),
                choice => choice.is_none().then_some(Dialog::Texture(browser)),
            },
            Dialog::Topology(mut browser, model) => {
                match self.browse(&mut browser, "Choose a topology (GRO, PDB, PSF, prmtop and others)", "Use", |_| ()) {
                    Some(BrowserAnswer::File(path)) => {
                        return editor.change(|scene| {
                            if let Some(model) = scene.models.get_mut(model) {
                                model.topology = Some(path);
                            }
                        });
                    }
                    choice => choice.is_none().then_some(Dialog::Topology(browser, model)),
                }
            }
            Dialog::SaveAs(mut browser, then) => match self.browse(&mut browser, "Save the scene", "Save", |_| ()) {
                Some(BrowserAnswer::File(path)) => return self.write(editor, &path, then),
                choice => choice.is_none().then_some(Dialog::SaveAs(browser, then)),
            },
            Dialog::Export(browser, settings) => self.export_dialog(editor, browser, settings),
            Dialog::Unsaved(action) => {
                let title = format!("Save your edits to {name}?");
                match self.ask(&title, "They will be lost otherwise.", &["Save", "Don't save", "Cancel"]) {
                    Some(0) => return self.save(editor, Some(action)),
                    Some(1) => return self.carry_out(action),
                    answer => answer.is_none().then_some(Dialog::Unsaved(action)),
                }
            }
            Dialog::Overwrite(path, then) => self.overwrite_dialog(editor, path, then),
            Dialog::StopExport => match self.ask("An export is running", "Quitting stops it.", &["Quit", "Cancel"]) {
                Some(0) => {
                    self.export = None;
                    return self.carry_out(PendingAction::Quit);
                }
                answer => answer.is_none().then_some(Dialog::StopExport),
            },
        };
        self.dialog = self.dialog.take().or(still_open);
    }

    fn overwrite_dialog(&mut self, editor: &mut Editor, path: PathBuf, then: Option<PendingAction>) -> Option<Dialog> {
        let title = format!("{} has changed on disk", editor.document.name());
        match self.ask(&title, "Saving over it discards those changes.", &["Save as…", "Overwrite", "Cancel"]) {
            Some(0) => self.ask_where_to_save(editor, then),
            Some(1) => self.write(editor, &path, then),
            answer => return answer.is_none().then_some(Dialog::Overwrite(path, then)),
        }
        None
    }

    fn export_dialog(
        &mut self,
        editor: &Editor,
        mut browser: FileBrowser,
        mut settings: ExportSettings,
    ) -> Option<Dialog> {
        let options = |ui: &mut Ui| {
            export_options(ui, &mut settings.render, &editor.scene().render);
            film_options(ui, &mut settings, editor);
        };
        match self.browse(&mut browser, "Export a picture or a film", "Export", options) {
            Some(BrowserAnswer::File(path)) => {
                browser.problem = Some(self.start_export(editor, path, &settings).err()?.to_string());
            }
            Some(BrowserAnswer::Cancel) => return None,
            None => {}
        }
        Some(Dialog::Export(browser, settings))
    }

    fn browse(
        &self,
        browser: &mut FileBrowser,
        title: &str,
        verb: &str,
        options: impl FnOnce(&mut Ui),
    ) -> Option<BrowserAnswer> {
        modal(&self.context, title, 520.0, BrowserAnswer::Cancel, |ui| browser.show(ui, verb, options))
    }

    /// The index of the answer. The last one is for backing out.
    fn ask(&self, title: &str, text: &str, answers: &[&str]) -> Option<usize> {
        modal(&self.context, title, 380.0, answers.len() - 1, |ui| {
            ui.label(text);
            widgets::answer(ui, answers)
        })
    }
}

fn film_options(ui: &mut Ui, settings: &mut ExportSettings, editor: &Editor) {
    if editor.particle_model().is_some() {
        widgets::switch(ui, &caption("Every frame", "Makes a film of the trajectory"), &mut settings.plays);
    }
    let turntable = caption("Turntable", "Makes a film that circles the scene once in so many frames");
    slider(turntable, 2.0..=720.0).logarithmic().show_optional(ui, &mut settings.turntable, 120);
    if settings.is_film() {
        slider(caption("Frame rate", "Frames a second, in a video"), 1.0..=60.0).show(ui, &mut settings.fps);
        widgets::note(ui, "Name an .mp4 or a .webm file, or numbered pictures such as film-####.png.");
    } else {
        widgets::note(ui, "The name's ending picks PNG, TIFF, JPEG, WebP or EXR.");
    }
}
