//! The Material page, for the selected object.

use std::collections::BTreeMap;
use std::path::Path;

use egui::Ui;

use super::objects;
use crate::data::TextureFile;
use crate::math::Color;
use crate::represent::particle_material;
use crate::scene::{Material, MaterialKind, MaterialRef, Scene};
use crate::viewer::command::{FileCommand, UiCommand};
use crate::viewer::editor::{Editor, Selection};
use crate::viewer::ui::widgets::{self, Choice, SceneTable, fraction, slider};

const MATERIAL: SceneTable = SceneTable::MATERIAL;

const COMMON_IORS: [(f32, &str); 5] =
    [(1.0, "Air"), (1.33, "Water"), (1.5, "Glass"), (2.0, "Crystal"), (2.4, "Diamond")];

pub fn show(ui: &mut Ui, editor: &mut Editor, scene: &mut Scene, commands: &mut Vec<UiCommand>) {
    let Some(selection) = editor.selection.filter(|selection| slot(scene, *selection).is_some()) else {
        widgets::note(ui, "Click an object in the picture, or in this list, to edit its material.");
        return objects::list(ui, editor);
    };
    let model = if let Selection::Model(index) = selection { Some(index) } else { None };
    let is_particles = model.is_some_and(|index| editor.particles(index).is_some());
    let is_mesh = model.and_then(|index| editor.loaded(index)).is_some_and(|loaded| loaded.meshes().is_some());
    let reference = slot(scene, selection).and_then(|slot| slot.clone());

    ui.heading(editor.name_of(selection));
    if !is_mesh {
        reference_row(ui, objects::table_of(scene, selection), reference.as_ref());
    } else if !slot(scene, selection).is_some_and(|slot| mesh_override_row(ui, slot)) {
        return;
    }
    let before = resolve(scene, reference.as_ref(), is_particles);
    let mut shared_name = match &reference {
        Some(MaterialRef::Named(name)) if scene.materials.contains_key(name) => Some(name.clone()),
        _ => None,
    };
    let wants_own_copy = shared_name.take_if(|name| sharing_note(ui, scene, name)).is_some();

    let mut material = before;
    ui.push_id(format!("{selection:?}"), |ui| {
        presets(ui, &mut material);
        kind(ui, &mut material);
        parameters(ui, &mut material, !is_particles, commands);
    });
    if let Some(name) = shared_name {
        scene.materials.insert(name, material);
    } else if let Some(slot) = slot(scene, selection).filter(|_| material != before || wants_own_copy) {
        *slot = Some(reference_to(material, &editor.scene().materials));
    }
}

fn resolve(scene: &Scene, reference: Option<&MaterialRef>, is_particles: bool) -> Material {
    let default = if is_particles { particle_material() } else { Material::default() };
    reference.and_then(|reference| scene.material(reference).ok()).unwrap_or(default)
}

/// Gives the selection's material an image. Its colour becomes white, so that the image shows as it is.
pub fn set_texture(editor: &mut Editor, path: &Path) {
    let Some(selection) = editor.selection else { return };
    let is_particles = matches!(selection, Selection::Model(index) if editor.particles(index).is_some());
    editor.change(|scene| {
        let reference = slot(scene, selection).and_then(|slot| slot.clone());
        let before = resolve(scene, reference.as_ref(), is_particles);
        let material = Material { texture: Some(TextureFile::new(path)), color: Color::WHITE, ..before };
        if let Some(MaterialRef::Named(name)) = &reference
            && let Some(shared) = scene.materials.get_mut(name)
        {
            *shared = material;
        } else if let Some(slot) = slot(scene, selection) {
            *slot = Some(material.into());
        }
    });
}

/// The `material` key of an object or a model.
fn slot(scene: &mut Scene, selection: Selection) -> Option<&mut Option<MaterialRef>> {
    match selection {
        Selection::Object(index) => scene.objects.get_mut(index).map(|object| &mut object.material),
        Selection::Model(index) => scene.models.get_mut(index).map(|model| &mut model.material),
        Selection::Light(_) => None,
    }
}

fn reference_row(ui: &mut Ui, table: SceneTable, reference: Option<&MaterialRef>) {
    let shown = match reference {
        Some(MaterialRef::Named(name)) => format!("\"{name}\""),
        Some(MaterialRef::Inline(_)) => "Its own table".to_owned(),
        None => "The default".to_owned(),
    };
    let key = table.key("material", "The name of a material or a preset, or a table of its own with the keys below");
    widgets::row(ui, &key, |ui| ui.add(egui::Label::new(shown).truncate()));
}

/// A tick box that gives a mesh one material in place of its file's. Returns whether there is one to edit in this pass.
fn mesh_override_row(ui: &mut Ui, slot: &mut Option<MaterialRef>) -> bool {
    let had_override = slot.is_some();
    let mut has_override = had_override;
    let key = SceneTable::MODEL.key("material", "Replaces all of the file's materials and textures with one");
    if widgets::switch(ui, &key, &mut has_override) {
        *slot = has_override.then(|| Material::pbr(Color::new(0.6, 0.6, 0.6), 0.0, 0.5).into());
    }
    if !has_override {
        widgets::note(ui, "It has the file's own materials. Tick the box to give the whole model one.");
    }
    had_override && has_override
}

/// A preset's name where that says the same as the material, since it reads better in the file.
fn reference_to(material: Material, named: &BTreeMap<String, Material>) -> MaterialRef {
    let is_equal = |name: &&str| Material::preset(name) == Some(material) && !named.contains_key(*name);
    Material::PRESETS.into_iter().find(is_equal).map_or(material.into(), MaterialRef::from)
}

/// Says how many objects use a named material. Returns whether the user asked for a copy of it.
fn sharing_note(ui: &mut Ui, scene: &Scene, name: &str) -> bool {
    let of_objects = scene.objects.iter().map(|object| &object.material);
    let references = of_objects.chain(scene.models.iter().map(|model| &model.material));
    let users = references.filter(|reference| matches!(reference, Some(MaterialRef::Named(other)) if other == name));
    let user_count = users.count();
    if user_count < 2 {
        return false;
    }
    widgets::note(ui, format!("{user_count} objects share the material \"{name}\", and change together."));
    ui.button("Change only this one").clicked()
}

/// A preset as it would be applied. Those with no colour of their own keep the object's.
fn preset_applied_to(name: &str, material: &Material) -> Option<Material> {
    let preset = Material::preset(name)?;
    Some(if preset.color == Material::default().color { Material { color: material.color, ..preset } } else { preset })
}

fn presets(ui: &mut Ui, material: &mut Material) {
    widgets::section(ui, MATERIAL.key("preset", "A material to start from"));
    for names in Material::PRESETS.chunks(5) {
        let button = |name: &&str| {
            let preset = preset_applied_to(name, material);
            Choice::new(preset, name[..1].to_uppercase() + &name[1..]).lit(preset == Some(*material))
        };
        *material = widgets::buttons(ui, names.iter().map(button)).flatten().unwrap_or(*material);
    }
}

/// A change of kind keeps only what both kinds read, since a file cannot hold the rest.
fn kind(ui: &mut Ui, material: &mut Material) {
    widgets::section(ui, "Surface");
    let mut kind = material.kind;
    let kinds = [(MaterialKind::Phong, "Phong"), (MaterialKind::Pbr, "PBR"), (MaterialKind::Shadow, "Shadow")];
    let hint = "Blinn-Phong with mirror and glass; glTF's metallic-roughness BSDF; or a shadow catcher";
    widgets::row(ui, &MATERIAL.key("kind", hint), |ui| widgets::choice(ui, &mut kind, &kinds));

    let Material { color, emission, transparency, ior, absorption_distance, priority, dispersion, opacity, .. } =
        *material;
    *material = match kind {
        _ if kind == material.kind => *material,
        MaterialKind::Phong => Material {
            emission,
            transparency,
            ior,
            absorption_distance,
            priority,
            dispersion,
            opacity,
            texture: material.texture,
            texture_scale: material.texture_scale,
            ..Material::plastic(color)
        },
        MaterialKind::Pbr => Material { kind: MaterialKind::Phong, ..*material }.to_kind(kind),
        MaterialKind::Shadow => Material::shadow_catcher(),
    };
}

fn parameters(ui: &mut Ui, material: &mut Material, has_color: bool, commands: &mut Vec<UiCommand>) {
    if material.kind == MaterialKind::Shadow {
        return widgets::note(ui, "Only the shadows that fall on it show, also over a transparent background.");
    }
    if has_color {
        let key = MATERIAL.key("color", "The albedo, and the tint of transmitted light");
        widgets::color(ui, &key, &mut material.color);
    }
    texture(ui, material, commands);
    widgets::color(ui, &MATERIAL.key("emission", "Emitted radiance. It lights nothing else."), &mut material.emission);
    if material.kind == MaterialKind::Pbr {
        fraction(MATERIAL.key("metallic", "0 for a dielectric such as paint or glass; 1 for bare metal"))
            .show(ui, &mut material.metallic);
        fraction(MATERIAL.key("roughness", "From polished to dull")).show(ui, &mut material.roughness);
    } else {
        phong(ui, material);
    }
    transmission(ui, material);
    if material.kind == MaterialKind::Pbr {
        widgets::fold(ui, "Layers", false, |ui| layers(ui, material));
    }
}

/// Most of these names are too long to share a row with their control.
fn layers(ui: &mut Ui, material: &mut Material) {
    let number = |ui: &mut Ui, key, hint, range, value: &mut f32| {
        let key = MATERIAL.key(key, hint);
        widgets::label(ui, &key);
        widgets::unlabelled_row(ui, |ui| slider(key, range).controls(ui, value));
    };
    let color = |ui: &mut Ui, key, hint, value: &mut Color| {
        let key = MATERIAL.key(key, hint);
        widgets::label(ui, &key);
        widgets::unlabelled_row(ui, |ui| widgets::color_controls(ui, &key, value));
    };
    let share = |ui: &mut Ui, key, hint, value: &mut f32| number(ui, key, hint, 0.0..=1.0, value);
    share(ui, "specular", "Scales what the part that is not metal reflects", &mut material.specular_factor);
    color(ui, "specular_color", "Tints that reflection at normal incidence", &mut material.specular_color);
    share(ui, "clearcoat", "A clear varnish over everything else", &mut material.clearcoat);
    share(ui, "clearcoat_roughness", "From a polished varnish to a dull one", &mut material.clearcoat_roughness);
    color(ui, "sheen", "The colour of fibres that catch grazing light, as on velvet", &mut material.sheen);
    share(ui, "sheen_roughness", "From a thin rim to a broad glow", &mut material.sheen_roughness);
    share(ui, "anisotropy", "Stretches reflections, as on brushed metal", &mut material.anisotropy);
    let hint = "The direction of the stretch, in degrees from level";
    number(ui, "anisotropy_rotation", hint, 0.0..=180.0, &mut material.anisotropy_rotation);
    share(ui, "iridescence", "A thin film with interference colours, as on a soap bubble", &mut material.iridescence);
    number(ui, "iridescence_ior", "The film's index of refraction", 1.0..=3.0, &mut material.iridescence_ior);
    let hint = "The film's thickness in nanometres";
    number(ui, "iridescence_thickness", hint, 0.0..=1200.0, &mut material.iridescence_thickness);
    let hint = "The share of diffuse light that goes through, as in a leaf";
    share(ui, "diffuse_transmission", hint, &mut material.diffuse_transmission);
    color(ui, "diffuse_transmission_color", "The colour of that light", &mut material.diffuse_transmission_color);
}

fn texture(ui: &mut Ui, material: &mut Material, commands: &mut Vec<UiCommand>) {
    let has_texture = material.texture.is_some();
    let choices = [Choice::new(false, "None").lit(!has_texture), Choice::new(true, "Image…").lit(has_texture)];
    let key = MATERIAL.key("texture", "An image that multiplies the colour");
    match widgets::row(ui, &key, |ui| widgets::buttons(ui, choices)) {
        Some(true) => commands.push(UiCommand::File(FileCommand::Texture)),
        Some(false) => material.texture = None,
        None => {}
    }
    let key = MATERIAL.key("texture_scale", "The image's size: 1 covers a shape once, or is one unit wide on a plane");
    ui.add_enabled_ui(has_texture, |ui| slider(key, 0.01..=100.0).logarithmic().show(ui, &mut material.texture_scale));
}

fn phong(ui: &mut Ui, material: &mut Material) {
    let coefficient = |key, hint| slider(MATERIAL.key(key, hint), 0.0..=1.0);
    coefficient("diffuse", "Lambertian reflection of the lights").show(ui, &mut material.diffuse);
    coefficient("ambient", "The fraction of the colour that shows with no light").show(ui, &mut material.ambient);
    widgets::section(ui, "Reflection");
    coefficient("specular", "The strength of highlights").show(ui, &mut material.specular);
    slider(MATERIAL.key("shininess", "The Blinn-Phong exponent: the larger, the tighter the highlights"), 1.0..=1024.0)
        .logarithmic()
        .show(ui, &mut material.shininess);
    fraction(MATERIAL.key("reflectivity", "Mirror reflectance at normal incidence"))
        .show(ui, &mut material.reflectivity);
    fraction(MATERIAL.key("tint", "How far reflections take the colour, as a metal's do")).show(ui, &mut material.tint);
}

fn transmission(ui: &mut Ui, material: &mut Material) {
    widgets::section(ui, "Transmission");
    fraction(MATERIAL.key("transparency", "From opaque to clear")).show(ui, &mut material.transparency);
    slider(MATERIAL.key("ior", "The index of refraction: how much light bends as it enters"), 1.0..=3.0)
        .show(ui, &mut material.ior);
    for row in COMMON_IORS.chunks(3) {
        let buttons =
            row.iter().map(|&(ior, name)| Choice::new(ior, format!("{name} {ior:?}")).lit(ior == material.ior));
        material.ior = widgets::buttons(ui, buttons).unwrap_or(material.ior);
    }
    absorption(ui, &mut material.absorption_distance);
    slider(MATERIAL.key("dispersion", "20 over the Abbe number: 0.33 for crown glass, 0.6 for flint"), 0.0..=2.0)
        .show(ui, &mut material.dispersion);
    slider(MATERIAL.key("priority", "Where glass overlaps glass, the higher fills the space"), 0.0..=5.0)
        .show(ui, &mut material.priority);
    fraction(MATERIAL.key("opacity", "Below 1 it is a ghost: its nearest surface is blended over what is behind it"))
        .show(ui, &mut material.opacity);
    if material.transparency > 0.0 && material.opacity < 1.0 {
        widgets::note(ui, "A ghost is not glass. Transparency counts only at an opacity of 1.");
    } else if material.transparency == 0.0 && material.ior != 1.0 && material.kind == MaterialKind::Phong {
        widgets::note(ui, "Refraction shows only with some transparency.");
    }
}

/// Its name is too long to share a row with its slider.
fn absorption(ui: &mut Ui, distance: &mut Option<f32>) {
    let hint = "Light takes the colour over this distance in the glass, and no longer at each surface";
    let key = MATERIAL.key("absorption_distance", hint);
    let mut absorbs = distance.is_some();
    widgets::switch(ui, &key, &mut absorbs);
    *distance = absorbs.then(|| distance.unwrap_or(1.0));
    if let Some(distance) = distance {
        widgets::unlabelled_row(ui, |ui| slider(key, 0.01..=100.0).logarithmic().controls(ui, distance));
    }
}
