//! A file chooser inside the window, so that it works with no desktop around it, as over SSH.

use std::path::{Path, PathBuf};

use egui::{Button, Key, RichText, ScrollArea, TextEdit, Ui};

use crate::io::{SharedStorage, pattern};
use crate::viewer::ui::{theme, widgets};

/// What a dialog takes besides its list and its options, with room for two rows of the list.
const CONTROLS_HEIGHT: f32 = 330.0;
/// The list leaves this much for the options of a file that is written. In a small window, they scroll.
const OPTIONS_HEIGHT: f32 = 180.0;

#[derive(Clone)]
struct FolderEntry {
    name: String,
    path: PathBuf,
    is_folder: bool,
}

pub struct FileBrowser {
    folder: PathBuf,
    entries: Vec<FolderEntry>,
    /// A name in the folder, or any path.
    name: String,
    /// For writing: the extensions that the name may have. The first is added to a name that has none.
    extensions: Vec<&'static str>,
    /// A file that is there already, and that the user has been warned of.
    to_replace: Option<PathBuf>,
    pub problem: Option<String>,
    wants_focus: bool,
}

pub enum BrowserAnswer {
    File(PathBuf),
    Cancel,
}

impl FileBrowser {
    /// Picks a file to read, starting beside `near`.
    pub fn for_reading(near: &Path) -> Self {
        Self { name: String::new(), ..Self::for_writing(near, []) }
    }

    pub fn for_writing(suggestion: &Path, extensions: impl IntoIterator<Item = &'static str>) -> Self {
        let mut browser = Self {
            folder: PathBuf::new(),
            entries: Vec::new(),
            name: suggestion.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            extensions: Vec::from_iter(extensions),
            to_replace: None,
            problem: None,
            wants_focus: true,
        };
        browser.enter(crate::io::folder(suggestion));
        browser
    }

    fn clear_warning(&mut self) {
        self.problem = None;
        self.to_replace = None;
    }

    fn has_extension(&self, path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default();
        self.extensions.is_empty() || self.extensions.iter().any(|known| extension.eq_ignore_ascii_case(known))
    }

    fn enter(&mut self, folder: &Path) {
        let listing = match folder.read_dir() {
            Ok(listing) => listing,
            Err(error) => {
                self.problem = Some(format!("Cannot list {}: {error}", folder.display()));
                return;
            }
        };
        let describe = |entry: std::fs::DirEntry| {
            let name = entry.file_name().to_string_lossy().into_owned();
            let path = entry.path();
            FolderEntry { name, is_folder: path.is_dir(), path }
        };
        let is_shown =
            |entry: &FolderEntry| !entry.name.starts_with('.') && (entry.is_folder || self.has_extension(&entry.path));
        self.entries = listing.flatten().map(describe).filter(is_shown).collect();
        self.entries.sort_by_cached_key(|entry| (!entry.is_folder, entry.name.to_lowercase()));
        self.folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        self.clear_warning();
    }

    /// `options` draws what else the dialog has, above its buttons.
    pub fn show(&mut self, ui: &mut Ui, verb: &str, options: impl FnOnce(&mut Ui)) -> Option<BrowserAnswer> {
        self.path_bar(ui);
        let mut is_confirmed = self.listing(ui);
        let field = widgets::row(ui, &widgets::caption("File name", "A name in this folder, or any path"), |ui| {
            let mut field = TextEdit::singleline(&mut self.name).desired_width(f32::INFINITY).show(ui);
            // A dialog's first pass only measures it.
            if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
                field.response.request_focus();
                let [start, end] = [0, self.name.chars().count()].map(egui::text::CCursor::new);
                field.state.cursor.set_char_range(Some(egui::text::CCursorRange::two(start, end)));
                field.state.store(ui.ctx(), field.response.id);
            }
            field.response.response
        });
        if field.changed() {
            self.clear_warning();
        }
        is_confirmed |= field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let room = (ui.ctx().content_rect().height() - CONTROLS_HEIGHT).max(ui.spacing().interact_size.y);
        ScrollArea::vertical().id_salt("options").max_height(room).min_scrolled_height(room).show(ui, options);
        if let Some(problem) = &self.problem {
            ui.colored_label(theme::WARNING, problem);
        }
        let verb = if self.to_replace.is_some() { "Replace" } else { verb };
        match widgets::answer(ui, &[verb, "Cancel"]) {
            Some(1) => Some(BrowserAnswer::Cancel),
            answer if is_confirmed || answer.is_some() => self.confirm().map(BrowserAnswer::File),
            _ => None,
        }
    }

    fn path_bar(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            for (name, place) in [("↑ Up", self.folder.parent().map(Path::to_owned)), ("Home", std::env::home_dir())]
            {
                if ui.add_enabled(place.is_some(), Button::new(name)).clicked()
                    && let Some(place) = place
                {
                    self.enter(&place);
                }
            }
            ui.add(egui::Label::new(RichText::new(self.folder.to_string_lossy()).weak()).truncate());
        });
    }

    /// Returns whether a file was double-clicked.
    fn listing(&mut self, ui: &mut Ui) -> bool {
        let mut clicked = None;
        let mut is_double_click = false;
        let row_height = ui.spacing().interact_size.y;
        let options = if self.extensions.is_empty() { 0.0 } else { OPTIONS_HEIGHT };
        let height = (ui.ctx().content_rect().height() - CONTROLS_HEIGHT - options).clamp(row_height * 2.0, 280.0);
        theme::list_frame().show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let area = ScrollArea::vertical().id_salt(&self.folder).auto_shrink(false);
            let area = area.min_scrolled_height(height).max_height(height);
            area.show_rows(ui, row_height, self.entries.len(), |ui, rows| {
                for entry in &self.entries[rows] {
                    let text = match entry.is_folder {
                        true => RichText::new(format!("{}/", entry.name)).color(theme::ACCENT_TEXT),
                        false => RichText::new(&entry.name),
                    };
                    let row = widgets::list_row(ui, entry.name == self.name, text);
                    if row.clicked() {
                        clicked = Some(entry.clone());
                        is_double_click = row.double_clicked();
                    }
                }
            });
        });
        match clicked {
            // The second half of a double click lands in the folder that the first half entered.
            Some(entry) if is_double_click => return entry.name == self.name,
            Some(entry) if entry.is_folder => self.enter(&entry.path),
            Some(entry) => {
                self.name = entry.name;
                self.clear_warning();
            }
            None => {}
        }
        false
    }

    fn confirm(&mut self) -> Option<PathBuf> {
        self.wants_focus = true;
        let mut path = self.typed_path()?;
        if path.is_dir() {
            self.enter(&path);
            self.name.clear();
            return None;
        }
        if !self.has_extension(&path) {
            if names_a_format(&path) {
                self.problem = Some(format!("The name must end in {}", alternatives(&self.extensions)));
                return None;
            }
            path.add_extension(self.extensions[0]);
        }
        if self.extensions.is_empty() && pattern::is_missing(&SharedStorage::DISK, &path) {
            self.problem = Some(format!("There is no file {}", path.display()));
        } else if !self.extensions.is_empty() && path.exists() && self.to_replace.as_ref() != Some(&path) {
            self.problem = Some(format!("{} exists. Replace it?", path.display()));
            self.to_replace = Some(path);
        } else {
            return Some(path);
        }
        None
    }

    fn typed_path(&self) -> Option<PathBuf> {
        // A listed name may not be UTF-8, and then its text does not lead back to it.
        if let Some(entry) = self.entries.iter().find(|entry| entry.name == self.name) {
            return Some(self.folder.join(entry.path.file_name()?));
        }
        let typed = Path::new(Some(self.name.trim()).filter(|name| !name.is_empty())?);
        let at_home = typed.strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        Some(at_home.unwrap_or_else(|| self.folder.join(typed)))
    }
}

/// Whether the name ends in what is meant as an extension, unlike that of `time-0.5`.
fn names_a_format(path: &Path) -> bool {
    path.extension().and_then(|end| end.as_encoded_bytes().first()).is_some_and(u8::is_ascii_alphabetic)
}

/// As in ".png, .exr or .jpg".
fn alternatives(extensions: &[&str]) -> String {
    match extensions {
        [others @ .., last] if !others.is_empty() => format!(".{} or .{last}", others.join(", .")),
        _ => format!(".{}", extensions.concat()),
    }
}
