//! The panels: one file for each page at the side, and for each tool.

mod camera;
mod inspector;
mod lights;
mod material;
mod objects;
mod probe;
mod report;
mod view;

use egui::Ui;
pub use inspector::{Inspector, ray_color};
pub use probe::Prober;

use super::command::Command;
use super::editor::{Editor, Tab};
use super::ui::widgets;
use crate::render::BackendChoice;
use crate::scene::{RenderSettings, limits};

const TABS: [(Tab, &str); 5] = [
    (Tab::Lights, "Lights"),
    (Tab::Material, "Material"),
    (Tab::Objects, "Objects"),
    (Tab::Camera, "Camera"),
    (Tab::View, "View"),
];

pub fn side(ui: &mut Ui, editor: &mut Editor, backend: BackendChoice, commands: &mut Vec<Command>) {
    widgets::tabs(ui, &mut editor.tab, &TABS);
    egui::ScrollArea::vertical().id_salt(editor.tab as u8).auto_shrink(false).show(ui, |ui| {
        ui.set_max_width(ui.available_width() - 4.0);
        if editor.tab == Tab::Lights {
            return lights::show(ui, editor, commands);
        }
        let mut scene = editor.scene().clone();
        match editor.tab {
            Tab::Material => material::show(ui, editor, &mut scene),
            Tab::Objects => objects::show(ui, editor, &mut scene, commands),
            Tab::Camera => camera::show(ui, editor, &mut scene.camera, commands),
            Tab::View => view::show(ui, editor, &mut scene, backend, commands),
            Tab::Lights => {}
        }
        editor.commit(scene);
    });
}

pub fn picture_size(ui: &mut Ui, settings: &mut RenderSettings) {
    for (side, name) in [(&mut settings.width, "Width"), (&mut settings.height, "Height")] {
        widgets::wide(ui, 56.0, widgets::number(side, 1.0, 1.0).range(1..=limits::IMAGE_SIDE)).accessible_name(name);
    }
}
