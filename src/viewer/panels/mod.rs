//! The panels: one file for each page at the side, and for each tool.

mod atom_card;
mod atoms;
mod camera;
mod inspector;
mod lights;
mod material;
mod objects;
mod probe;
mod render;
mod sky;
mod timeline;

use egui::Ui;
pub use inspector::{Inspector, ray_color};
pub use material::set_texture;
pub use render::export_options;
pub use sky::set_map as set_sky_map;

use super::command::UiCommand;
use super::editor::{Editor, Tab};
use super::ui::widgets;
use crate::render::RendererOptions;

const TABS: [(Tab, &str); 6] = [
    (Tab::Atoms, "Atoms"),
    (Tab::Lights, "Lights"),
    (Tab::Material, "Material"),
    (Tab::Objects, "Objects"),
    (Tab::Camera, "Camera"),
    (Tab::Render, "Render"),
];

/// The state that panels keep about the open document. It is dropped when another is opened.
#[derive(Default)]
pub struct PanelState {
    pub inspector: Inspector,
    pub probe: probe::ProbePanel,
    pub timeline: timeline::Timeline,
    pub atoms: atoms::AtomsPage,
    pub card: atom_card::AtomCard,
}

impl PanelState {
    pub fn is_busy(&self) -> bool {
        self.inspector.is_busy()
            || self.probe.is_busy()
            || self.timeline.is_busy()
            || self.atoms.is_busy()
            || self.card.is_busy()
    }
}

pub fn side(
    ui: &mut Ui,
    editor: &mut Editor,
    atoms: &mut atoms::AtomsPage,
    options: &RendererOptions,
    commands: &mut Vec<UiCommand>,
) {
    let has_atoms = editor.particle_model().is_some();
    if editor.tab == Tab::Atoms && !has_atoms {
        editor.tab = Tab::Lights;
    }
    widgets::tabs(ui, &mut editor.tab, &TABS[usize::from(!has_atoms)..]);
    egui::ScrollArea::vertical().id_salt(editor.tab as u8).auto_shrink(false).show(ui, |ui| {
        ui.set_max_width(ui.available_width() - 4.0);
        if editor.tab == Tab::Lights {
            return lights::show(ui, editor, commands);
        }
        let mut scene = editor.scene().clone();
        match editor.tab {
            Tab::Atoms => atoms.show(ui, editor, &mut scene, commands),
            Tab::Material => material::show(ui, editor, &mut scene, commands),
            Tab::Objects => objects::show(ui, editor, &mut scene, commands),
            Tab::Camera => camera::show(ui, editor, &mut scene.camera, commands),
            Tab::Render => render::show(ui, editor, &mut scene, options, commands),
            Tab::Lights => {}
        }
        editor.commit(scene);
    });
}
