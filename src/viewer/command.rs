//! What menus, buttons and keys ask for.

use egui::{Key, KeyboardShortcut, Modifiers};
use glam::DVec3;

use super::editor::{ShapeType, Tool};
use crate::render::BackendChoice;
use crate::scene::Preset;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UiCommand {
    File(FileCommand),
    Edit(EditCommand),
    Look(LookCommand),
    Use(Tool),
    Backend(BackendChoice),
    /// An adapter by its number, or the best.
    Device(Option<usize>),
    MatchWindow,
    ToggleGuides,
    TogglePanel,
    Help,
    /// Leaves the tool, or else drops the selection.
    Escape,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileCommand {
    Open,
    OpenPreset(Preset),
    AddModel,
    SkyMap,
    /// Asks for an image for the selection's material.
    Texture,
    /// Asks for the topology of the model with this index.
    Topology(usize),
    Save,
    SaveAs,
    Export,
    Reload,
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EditCommand {
    Undo,
    Redo,
    Add(ShapeType),
    AddLight,
    Duplicate,
    Delete,
    OneDefaultLight,
    CameraRig,
    ToggleOrthographic,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LookCommand {
    All,
    Selection,
    Lights,
    Home,
    From(DVec3),
}

/// A command with its name, and maybe a key.
#[derive(Clone, Copy)]
pub struct Action {
    pub name: &'static str,
    pub command: UiCommand,
    pub key: Option<KeyboardShortcut>,
}

impl Action {
    pub const fn new(name: &'static str, command: UiCommand) -> Self {
        Self { name, command, key: None }
    }

    /// As a menu shows it; empty if there is no key.
    pub fn shortcut_text(&self, context: &egui::Context) -> String {
        self.key.map(|key| context.format_shortcut(&key)).unwrap_or_default()
    }

    const fn on(self, modifiers: Modifiers, key: Key) -> Self {
        Self { key: Some(KeyboardShortcut::new(modifiers, key)), ..self }
    }
}

const PLAIN: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = CTRL.plus(SHIFT);

pub const OPEN: Action = Action::new("Open…", UiCommand::File(FileCommand::Open)).on(CTRL, Key::O);
pub const ADD_MODEL: Action = Action::new("Data file…", UiCommand::File(FileCommand::AddModel));
pub const SAVE: Action = Action::new("Save", UiCommand::File(FileCommand::Save)).on(CTRL, Key::S);
pub const SAVE_AS: Action = Action::new("Save as…", UiCommand::File(FileCommand::SaveAs)).on(CTRL_SHIFT, Key::S);
pub const EXPORT: Action = Action::new("Export picture…", UiCommand::File(FileCommand::Export)).on(CTRL, Key::E);
pub const QUIT: Action = Action::new("Quit", UiCommand::File(FileCommand::Quit)).on(CTRL, Key::Q);
pub const UNDO: Action = Action::new("Undo", UiCommand::Edit(EditCommand::Undo)).on(CTRL, Key::Z);
pub const REDO: Action = Action::new("Redo", UiCommand::Edit(EditCommand::Redo)).on(CTRL_SHIFT, Key::Z);
pub const DUPLICATE: Action = Action::new("Duplicate", UiCommand::Edit(EditCommand::Duplicate)).on(CTRL, Key::D);
pub const DELETE: Action = Action::new("Delete", UiCommand::Edit(EditCommand::Delete)).on(PLAIN, Key::Delete);
pub const ADD_LIGHT: Action = Action::new("Add light", UiCommand::Edit(EditCommand::AddLight));
pub const ORTHOGRAPHIC: Action =
    Action::new("Orthographic", UiCommand::Edit(EditCommand::ToggleOrthographic)).on(PLAIN, Key::O);
pub const FRAME_ALL: Action = Action::new("Frame all", UiCommand::Look(LookCommand::All)).on(PLAIN, Key::A);
pub const FRAME_SELECTION: Action =
    Action::new("Frame selection", UiCommand::Look(LookCommand::Selection)).on(PLAIN, Key::F);
pub const FRAME_LIGHTS: Action = Action::new("Frame lights", UiCommand::Look(LookCommand::Lights)).on(PLAIN, Key::L);
pub const HOME: Action = Action::new("Saved view", UiCommand::Look(LookCommand::Home)).on(PLAIN, Key::Home);
pub const GUIDES: Action = Action::new("Light markers", UiCommand::ToggleGuides).on(PLAIN, Key::M);
pub const PANEL: Action = Action::new("Side panel", UiCommand::TogglePanel).on(PLAIN, Key::N);
pub const HELP: Action = Action::new("Help", UiCommand::Help).on(PLAIN, Key::F1);

pub const TOOLS: [Action; 3] = [
    Action::new("Select", UiCommand::Use(Tool::Select)).on(PLAIN, Key::V),
    Action::new("Inspect rays", UiCommand::Use(Tool::Inspect)).on(PLAIN, Key::I),
    Action::new("Probe", UiCommand::Use(Tool::Probe)).on(PLAIN, Key::P),
];

pub const AXIS_VIEWS: [Action; 6] = [
    Action::new("+X", UiCommand::Look(LookCommand::From(DVec3::X))).on(PLAIN, Key::X),
    Action::new("−X", UiCommand::Look(LookCommand::From(DVec3::NEG_X))).on(SHIFT, Key::X),
    Action::new("+Y", UiCommand::Look(LookCommand::From(DVec3::Y))).on(PLAIN, Key::Y),
    Action::new("−Y", UiCommand::Look(LookCommand::From(DVec3::NEG_Y))).on(SHIFT, Key::Y),
    Action::new("+Z", UiCommand::Look(LookCommand::From(DVec3::Z))).on(PLAIN, Key::Z),
    Action::new("−Z", UiCommand::Look(LookCommand::From(DVec3::NEG_Z))).on(SHIFT, Key::Z),
];

/// These work while text is being typed too.
const FILE_KEYS: [Action; 5] = [OPEN, SAVE, SAVE_AS, EXPORT, QUIT];

const OTHER_KEYS: [Action; 17] = [
    UNDO,
    REDO,
    REDO.on(CTRL, Key::Y),
    DUPLICATE,
    DELETE,
    DELETE.on(PLAIN, Key::Backspace),
    ORTHOGRAPHIC,
    FRAME_ALL,
    FRAME_SELECTION,
    FRAME_LIGHTS,
    HOME,
    GUIDES,
    PANEL,
    HELP,
    HELP.on(PLAIN, Key::H),
    HELP.on(SHIFT, Key::Questionmark),
    Action::new("Back", UiCommand::Escape).on(PLAIN, Key::Escape),
];

/// The commands of the keys that were just pressed, in order.
pub fn from_keys(input: &egui::InputState, is_typing: bool) -> Vec<UiCommand> {
    let others = OTHER_KEYS.iter().chain(&TOOLS).chain(&AXIS_VIEWS).filter(|_| !is_typing);
    let command_of = |event: &egui::Event| {
        let egui::Event::Key { key, pressed: true, modifiers, .. } = event else { return None };
        let is_pressed =
            |bound: KeyboardShortcut| bound.logical_key == *key && modifiers.matches_exact(bound.modifiers);
        FILE_KEYS
            .iter()
            .chain(others.clone())
            .find(|action| action.key.is_some_and(is_pressed))
            .map(|action| action.command)
    };
    input.events.iter().filter_map(command_of).collect()
}
