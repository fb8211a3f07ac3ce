//! What a control is called, and what it says to whoever points at it.
//!
//! A control that edits a key of the scene file is given only that key, and derives its label from it. The viewer and
//! the file therefore cannot drift apart.

use std::fmt;

use egui::{Response, RichText};

/// The words of keys that are written in capitals.
const ACRONYMS: [&str; 4] = ["ao", "dpi", "fov", "ior"];

/// A table of the scene file. It displays as its TOML header.
#[derive(Clone, Copy, Debug)]
pub enum SceneTable {
    /// Such as `[render]`. In a path, `NAME` stands for a name that the user gives.
    Single(&'static str),
    /// Such as `[[lights]]`.
    Array(&'static str),
}

impl SceneTable {
    pub const CAMERA: Self = Self::Single("camera");
    pub const RENDER: Self = Self::Single("render");
    pub const SKY: Self = Self::Single("sky");
    pub const MATERIAL: Self = Self::Single("materials.NAME");
    pub const LIGHT: Self = Self::Array("lights");
    pub const PLANE: Self = Self::Array("planes");
    pub const MODEL: Self = Self::Array("models");

    /// The caption of the control that edits a key of this table.
    pub fn key(self, key: &'static str, hint: impl Into<String>) -> Caption {
        Caption { label: label_for(key), hint: hint.into(), key: Some(format!("{self} {key}")) }
    }
}

impl fmt::Display for SceneTable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Single(path) => write!(formatter, "[{path}]"),
            Self::Array(path) => write!(formatter, "[[{path}]]"),
        }
    }
}

/// Turns `shadow_samples` into "Shadow samples", and `ao_distance` into "AO distance".
fn label_for(key: &str) -> String {
    let spell = |word: &str| if ACRONYMS.contains(&word) { word.to_uppercase() } else { word.to_owned() };
    let mut label = Vec::from_iter(key.split('_').map(spell)).join(" ");
    label[..1].make_ascii_uppercase();
    label
}

/// A control's label and hint.
#[derive(Clone, Debug, Default, Hash)]
pub struct Caption {
    pub label: String,
    hint: String,
    /// The table and key that it edits, such as `[render] samples`.
    key: Option<String>,
}

/// The caption of a control that edits no one key. Those that do get theirs from [`SceneTable::key`].
pub fn caption(label: impl Into<String>, hint: impl Into<String>) -> Caption {
    Caption { label: label.into(), hint: hint.into(), key: None }
}

impl From<&str> for Caption {
    fn from(label: &str) -> Self {
        caption(label, "")
    }
}

impl Caption {
    /// The caption of one component of the value, such as "Position X".
    pub fn component(&self, name: impl fmt::Display) -> Self {
        Self { label: format!("{} {name}", self.label), ..self.clone() }
    }

    /// Gives the widget that shows the label its tooltip, and the same words for screen readers.
    pub fn describe(&self, widget: Response) -> Response {
        if self.hint.is_empty() {
            return widget;
        }
        widget.ctx.accesskit_node_builder(widget.id, |node| match &self.key {
            Some(key) => node.set_description(format!("{}\n{key}", self.hint)),
            None => node.set_description(self.hint.as_str()),
        });
        let tooltip = |ui: &mut egui::Ui| {
            ui.set_max_width(ui.spacing().tooltip_width);
            ui.label(&self.hint);
            if let Some(key) = &self.key {
                ui.label(RichText::new(key).monospace().color(crate::viewer::ui::theme::ACCENT_TEXT));
            }
        };
        widget.on_hover_ui(tooltip).on_disabled_hover_ui(tooltip)
    }
}
