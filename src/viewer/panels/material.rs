//! The Material page, for the selected object.

use egui::Ui;

use crate::math::Color;
use crate::represent::particle_material;
use crate::scene::{Material, MaterialKind, MaterialRef, Scene};
use crate::viewer::editor::{Editor, Selection};
use crate::viewer::ui::widgets::{self, knob, share};

const INDICES: [(f32, &str); 5] = [(1.0, "Air"), (1.33, "Water"), (1.5, "Glass"), (2.0, "Crystal"), (2.4, "Diamond")];

pub fn show(ui: &mut Ui, editor: &mut Editor, scene: &mut Scene) {
    let Some(selection) = editor.selection.filter(|selection| slot(scene, *selection).is_some()) else {
        widgets::note(ui, "Click an object in the picture, or in this list, to edit its material.");
        return super::objects::list(ui, editor);
    };
    let reference = slot(scene, selection).and_then(|slot| slot.clone());
    let (is_particles, is_mesh) = match selection {
        Selection::Model(index) => {
            (editor.particles(index).is_some(), editor.loaded(index).is_some_and(|it| it.meshes().is_some()))
        }
        _ => (false, false),
    };
    ui.heading(editor.name_of(selection));
    if is_mesh && !slot(scene, selection).is_some_and(|slot| replaces_the_files(ui, slot)) {
        return;
    }
    let default = if is_particles { particle_material() } else { Material::default() };
    let before = reference.as_ref().and_then(|reference| scene.material(reference).ok()).unwrap_or(default);
    let mut shared = match &reference {
        Some(MaterialRef::Named(name)) if scene.materials.contains_key(name) => Some(name.clone()),
        _ => None,
    };
    let is_unshared = shared.take_if(|name| sharing(ui, scene, name)).is_some();

    let mut material = before;
    ui.push_id(format!("{selection:?}"), |ui| {
        presets(ui, &mut material);
        kind(ui, &mut material);
        parameters(ui, &mut material, !is_particles);
    });
    match (shared, slot(scene, selection)) {
        (Some(name), _) => _ = scene.materials.insert(name, material),
        (None, Some(slot)) if material != before || is_unshared => {
            *slot = Some(reference_to(material, &editor.scene().materials))
        }
        (None, _) => {}
    }
}

fn slot(scene: &mut Scene, selection: Selection) -> Option<&mut Option<MaterialRef>> {
    match selection {
        Selection::Object(index) => scene.objects.get_mut(index).map(|object| &mut object.material),
        Selection::Model(index) => scene.models.get_mut(index).map(|model| &mut model.material),
        Selection::Light(_) => None,
    }
}

/// Whether a mesh model has a material in place of its file's, and had it before this pass.
fn replaces_the_files(ui: &mut Ui, slot: &mut Option<MaterialRef>) -> bool {
    let mut keeps_own = slot.is_none();
    if widgets::switch(ui, "The file's own materials", "Untick to give the whole model one material", &mut keeps_own) {
        *slot = (!keeps_own).then(|| Material::pbr(Color::new(0.6, 0.6, 0.6), 0.0, 0.5).into());
        return false;
    }
    !keeps_own
}

/// A preset's name where that says the same, since it reads better in the file.
fn reference_to(material: Material, named: &std::collections::BTreeMap<String, Material>) -> MaterialRef {
    let is_it = |name: &&str| Material::preset(name) == Some(material) && !named.contains_key(*name);
    Material::PRESETS.into_iter().find(is_it).map_or(material.into(), MaterialRef::from)
}

/// Says who else uses a named material. Returns whether the selection is to have its own.
fn sharing(ui: &mut Ui, scene: &Scene, name: &str) -> bool {
    let references = scene.objects.iter().map(|it| &it.material).chain(scene.models.iter().map(|it| &it.material));
    let users = references.filter(|it| matches!(it, Some(MaterialRef::Named(other)) if other == name)).count();
    if users < 2 {
        return false;
    }
    widgets::note(ui, format!("{users} objects share the material \"{name}\", and change together."));
    ui.button("Change only this one").clicked()
}

/// A preset as it would be applied. Those with no colour of their own keep the object's.
fn dressed(name: &str, material: &Material) -> Option<Material> {
    let preset = Material::preset(name)?;
    Some(if preset.color == Material::default().color { Material { color: material.color, ..preset } } else { preset })
}

fn presets(ui: &mut Ui, material: &mut Material) {
    widgets::section(ui, "Presets");
    for names in Material::PRESETS.chunks(5) {
        let button = |name: &&str| {
            let preset = dressed(name, material);
            (preset, name[..1].to_uppercase() + &name[1..], preset == Some(*material))
        };
        *material = widgets::buttons(ui, names.iter().map(button)).flatten().unwrap_or(*material);
    }
}

/// A change of kind keeps only what both kinds read, since a file cannot hold the rest.
fn kind(ui: &mut Ui, material: &mut Material) {
    widgets::section(ui, "Surface");
    let (mut kind, Material { color, emission, transparency, ior, .. }) = (material.kind, *material);
    let kinds = [(MaterialKind::Phong, "Classic"), (MaterialKind::Pbr, "PBR"), (MaterialKind::Shadow, "Shadow")];
    let hint =
        "Blinn-Phong with mirror and glass; glTF's metallic-roughness model; or unseen but for the shadows on it";
    widgets::row(ui, "Kind", hint, |ui| widgets::choice(ui, &mut kind, &kinds));
    *material = match kind {
        _ if kind == material.kind => *material,
        MaterialKind::Phong => Material { emission, transparency, ior, ..Material::plastic(color) },
        MaterialKind::Pbr => Material { kind: MaterialKind::Phong, ..*material }.to_kind(kind),
        MaterialKind::Shadow => Material::shadow_catcher(),
    };
}

fn parameters(ui: &mut Ui, material: &mut Material, has_color: bool) {
    if material.kind == MaterialKind::Shadow {
        return widgets::note(ui, "Only the shadows that fall on it show, also over a transparent background.");
    }
    if has_color {
        widgets::color(
            ui,
            "Colour",
            "The body's colour, and the tint of light that passes through",
            &mut material.color,
        );
    }
    widgets::color(ui, "Emission", "A glow. It lights nothing else.", &mut material.emission);
    if material.kind == MaterialKind::Pbr {
        share("Metallic", "0 for paint, plastic or glass; 1 for bare metal").show(ui, &mut material.metallic);
        share("Roughness", "From polished to dull").show(ui, &mut material.roughness);
    } else {
        classic(ui, material);
    }
    glass(ui, material);
}

fn classic(ui: &mut Ui, material: &mut Material) {
    knob("Diffuse", "Matte reflection of the lights", 0.0..=1.0).show(ui, &mut material.diffuse);
    knob("Ambient", "The share of the colour that shows with no light", 0.0..=1.0).show(ui, &mut material.ambient);
    widgets::section(ui, "Shine");
    knob("Specular", "The strength of highlights", 0.0..=1.0).show(ui, &mut material.specular);
    knob("Shininess", "The larger, the tighter the highlights", 1.0..=1024.0)
        .logarithmic()
        .show(ui, &mut material.shininess);
    share("Reflectivity", "Mirror reflection, head-on").show(ui, &mut material.reflectivity);
    share("Tint", "How far reflections take the colour, as a metal's do").show(ui, &mut material.tint);
}

fn glass(ui: &mut Ui, material: &mut Material) {
    widgets::section(ui, "Glass");
    share("Transparency", "From opaque to clear").show(ui, &mut material.transparency);
    knob("Refraction", "The index of refraction: how much light bends as it enters", 1.0..=3.0)
        .show(ui, &mut material.ior);
    for indices in INDICES.chunks(3) {
        let buttons = indices.iter().map(|&(index, name)| (index, format!("{name} {index:?}"), index == material.ior));
        material.ior = widgets::buttons(ui, buttons).unwrap_or(material.ior);
    }
    if material.transparency == 0.0 && material.ior != 1.0 && material.kind == MaterialKind::Phong {
        widgets::note(ui, "Refraction shows only with some transparency.");
    }
}
