//! The overlay of keys and gestures.

use egui::{Context, Ui};

use super::{theme, widgets};
use crate::viewer::command::{self, Action};

const GESTURES: [(&str, &str); 7] = [
    ("Orbit", "Drag"),
    ("Pan", "Right-drag, Shift-drag"),
    ("Zoom", "Scroll"),
    ("Select", "Click"),
    ("Orbit around a point", "Double-click"),
    ("Move", "Drag a handle or a light"),
    ("Type any value", "Click its number"),
];

/// Returns whether it stays open.
pub fn show(context: &Context) -> bool {
    let is_toggled = context.input(|input| command::from_keys(input, false).contains(&command::HELP.command));
    let closed = widgets::modal(context, "Keys and mouse", 660.0, 0, |ui| {
        let height = context.content_rect().height() - 170.0;
        egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 32.0;
            ui.columns_const(columns);
        });
        widgets::answer(ui, &["Close"])
    });
    closed.is_none() && !is_toggled
}

fn columns([left, right]: &mut [Ui; 2]) {
    widgets::section(left, "Mouse");
    GESTURES.into_iter().for_each(|(name, gesture)| line(left, name, gesture));
    let camera_actions =
        [command::FRAME_ALL, command::FRAME_SELECTION, command::FRAME_LIGHTS, command::HOME, command::ORTHOGRAPHIC];
    keys(left, "Camera", &camera_actions);
    line(left, "Along an axis", "X, Y, Z");
    line(left, "From its other end", "Shift+X, Y, Z");
    widgets::section(left, "Timeline");
    line(left, "Play, pause", "Space");
    line(left, "Step", "Left, Right");

    keys(right, "Tools", &command::TOOLS);
    line(right, "Leave the tool, deselect", "Esc");
    keys(right, "Edit", &[command::UNDO, command::REDO, command::DUPLICATE, command::DELETE]);
    keys(right, "File", &[command::OPEN, command::SAVE, command::SAVE_AS, command::EXPORT, command::QUIT]);
    keys(right, "Show", &[command::GUIDES, command::PANEL, command::HELP]);
}

fn keys(ui: &mut Ui, title: &str, actions: &[Action]) {
    widgets::section(ui, title);
    for action in actions {
        let key = action.shortcut_text(ui.ctx());
        line(ui, action.name.trim_end_matches('…'), &key);
    }
}

fn line(ui: &mut Ui, name: &str, key: &str) {
    egui::Sides::new().height(16.0).show(ui, |ui| ui.label(name), |ui| ui.colored_label(theme::ACCENT_TEXT, key));
}
