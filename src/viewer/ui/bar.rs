//! The menus and the tools, along the top.

use egui::{Align, Button, Layout, Ui};

use crate::scene::Preset;
use crate::viewer::command::{self, Action, EditCommand, FileCommand, UiCommand};
use crate::viewer::editor::{Editor, ShapeType};

const TOOL_HINTS: [&str; 3] = [
    "Click an object or a light to edit it",
    "Click a pixel to see every ray that makes its colour",
    "Cast a fan of rays in a horizontal section of the scene",
];

/// What the Show menu has as on or off.
#[derive(Clone, Copy)]
pub struct Switches {
    pub guides: bool,
    pub panel: bool,
}

pub fn show(ui: &mut Ui, editor: &Editor, switches: Switches, commands: &mut Vec<UiCommand>) {
    ui.horizontal(|ui| {
        ui.scope(|ui| {
            ui.visuals_mut().widgets.inactive.weak_bg_fill = egui::Color32::TRANSPARENT;
            ui.spacing_mut().item_spacing.x = 0.0;
            menus(ui, editor, switches, commands);
        });
        ui.separator();
        for (action, hint) in command::TOOLS.iter().zip(TOOL_HINTS) {
            let button = Button::new(action.name).selected(action.command == UiCommand::Use(editor.tool));
            let key = action.shortcut_text(ui.ctx());
            commands
                .extend(ui.add(button).on_hover_text(format!("{hint} ({key})")).clicked().then_some(action.command));
        }
        // In a narrow window these would cover the menus, which hold them too.
        if ui.available_width() > 290.0 {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| shortcuts(ui, editor, commands));
        }
    });
}

fn shortcuts(ui: &mut Ui, editor: &Editor, commands: &mut Vec<UiCommand>) {
    let document = &editor.document;
    let buttons = [
        (command::EXPORT, true),
        (command::SAVE, true),
        (command::REDO, document.can_redo()),
        (command::UNDO, document.can_undo()),
    ];
    for (action, is_enabled) in buttons {
        let is_highlighted = action.command == command::SAVE.command && document.is_edited();
        let button =
            if is_highlighted { Button::new(action.name).fill(super::theme::ACCENT) } else { Button::new(action.name) };
        commands.extend(ui.add_enabled(is_enabled, button).clicked().then_some(action.command));
    }
}

fn menus(ui: &mut Ui, editor: &Editor, switches: Switches, commands: &mut Vec<UiCommand>) {
    ui.menu_button("File", |ui| {
        items(ui, &[command::OPEN, command::SAVE, command::SAVE_AS, command::EXPORT], true, commands);
        ui.separator();
        items(ui, &[command::QUIT], true, commands);
    });
    ui.menu_button("Edit", |ui| {
        items(ui, &[command::UNDO], editor.document.can_undo(), commands);
        items(ui, &[command::REDO], editor.document.can_redo(), commands);
        ui.separator();
        items(ui, &[command::DUPLICATE, command::DELETE], editor.selection.is_some(), commands);
    });
    ui.menu_button("Add", |ui| {
        items(ui, &[Action { name: "Light", ..command::ADD_LIGHT }], true, commands);
        ui.separator();
        items(ui, &add_actions(), true, commands);
        items(ui, &[command::ADD_MODEL], true, commands);
    });
    ui.menu_button("Show", |ui| {
        let frames = [command::FRAME_ALL, command::FRAME_SELECTION, command::FRAME_LIGHTS, command::HOME];
        items(ui, &frames, true, commands);
        ui.separator();
        for (action, is_on) in [(command::GUIDES, switches.guides), (command::PANEL, switches.panel)] {
            commands.extend(ui.add(item(ui, &action).selected(is_on)).clicked().then_some(action.command));
        }
    });
    ui.menu_button("Presets", |ui| {
        let open = |preset: &Preset| Action::new(preset.name, UiCommand::File(FileCommand::OpenPreset(*preset)));
        items(ui, &Vec::from_iter(Preset::ALL.iter().map(open)), true, commands);
    });
    commands.extend(ui.button(command::HELP.name).clicked().then_some(UiCommand::Help));
}

pub fn add_actions() -> [Action; 5] {
    ShapeType::ALL.map(|shape| Action::new(shape.name(), UiCommand::Edit(EditCommand::Add(shape))))
}

fn item(ui: &Ui, action: &Action) -> Button<'static> {
    let key = action.shortcut_text(ui.ctx());
    let button = if key.is_empty() {
        Button::new((action.name, egui::Atom::grow()))
    } else {
        Button::new(action.name).shortcut_text(key)
    };
    button.min_size(egui::vec2(150.0, 22.0))
}

pub fn items(ui: &mut Ui, actions: &[Action], is_enabled: bool, commands: &mut Vec<UiCommand>) {
    for action in actions {
        commands.extend(ui.add_enabled(is_enabled, item(ui, action)).clicked().then_some(action.command));
    }
}
