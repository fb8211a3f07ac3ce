//! The View page: shadows, quality, sky and output.

use std::sync::LazyLock;

use egui::Ui;

use super::{objects, picture_size, sky};
use crate::job::Source;
use crate::math::Color;
use crate::render::{self, Adapter, BackendChoice, DeviceChoice, RendererOptions};
use crate::scene::{Material, Pattern, PatternKind, Preset, RenderSettings, Scene, Shape, Tonemap};
use crate::viewer::command::{Action, FileCommand, UiCommand};
use crate::viewer::editor::Editor;
use crate::viewer::ui::widgets::{self, knob, row, share};

pub fn show(ui: &mut Ui, editor: &Editor, scene: &mut Scene, options: &RendererOptions, commands: &mut Vec<UiCommand>) {
    presets(ui, editor, commands);
    shadows(ui, editor, scene);
    quality(ui, editor, &mut scene.render);
    widgets::section(ui, "Sky and floor");
    sky::show(ui, &mut scene.sky, commands);
    floor(ui, editor, scene);
    output(ui, &mut scene.render, commands);
    backend(ui, options.backend, commands);
    if options.backend != BackendChoice::Cpu {
        device(ui, options.device.as_ref(), commands);
    }
}

fn backend(ui: &mut Ui, backend: BackendChoice, commands: &mut Vec<UiCommand>) {
    let mut chosen = backend;
    let backends = [(BackendChoice::Auto, "Auto"), (BackendChoice::Gpu, "GPU"), (BackendChoice::Cpu, "CPU")];
    row(ui, "Back end", "Auto takes a hardware GPU, else the CPU", |ui| widgets::choice(ui, &mut chosen, &backends));
    commands.extend((chosen != backend).then_some(UiCommand::Backend(chosen)));
}

fn device(ui: &mut Ui, device: Option<&DeviceChoice>, commands: &mut Vec<UiCommand>) {
    // Finding them loads every graphics driver, so it waits until a name is needed.
    static ADAPTERS: LazyLock<Vec<Adapter>> = LazyLock::new(render::adapters);
    let name = |number: Option<usize>| number.map_or("The best".to_owned(), |at| format!("{at}: {}", ADAPTERS[at]));
    let in_use = device.and_then(|device| device.find(&ADAPTERS).ok());
    let numbers = std::iter::once_with(|| 0..ADAPTERS.len()).flatten().map(Some);
    let choices = std::iter::once(None).chain(numbers).map(|number| (number, name(number)));
    let mut chosen = in_use;
    row(ui, "Device", "The graphics adapter to render on", |ui| {
        widgets::drop_down(ui, &mut chosen, &name(in_use), choices);
    });
    commands.extend((chosen != in_use).then_some(UiCommand::Device(chosen)));
}

fn presets(ui: &mut Ui, editor: &Editor, commands: &mut Vec<UiCommand>) {
    let open = if let Source::Preset(preset) = editor.document.source() { Some(*preset) } else { None };
    let (mut chosen, all) = (open, Preset::ALL.iter().map(|preset| (Some(*preset), preset.name.to_owned())));
    row(ui, "Scene preset", "Opens a built-in scene", |ui| {
        widgets::drop_down(ui, &mut chosen, open.map_or("Choose…", |preset| preset.name), all);
    });
    commands.extend(chosen.filter(|_| chosen != open).map(|preset| UiCommand::File(FileCommand::OpenPreset(preset))));
}

fn shadows(ui: &mut Ui, editor: &Editor, scene: &mut Scene) {
    widgets::section(ui, "Shadows");
    widgets::switch(ui, "Soft shadows", "Off, every light is a point", &mut scene.render.soft_shadows);
    ui.add_enabled_ui(scene.render.soft_shadows, |ui| {
        light_size(ui, editor, scene);
        row(ui, "Samples", "Shadow rays to each light, at each hit", |ui| {
            widgets::choice(ui, &mut scene.render.shadow_samples, &[(4, "4"), (9, "9"), (16, "16"), (25, "25")]);
        });
    });
    share("Shadow floor", "The share of a blocked light that remains. Physics has 0.")
        .show(ui, &mut scene.render.shadow_floor);
}

fn light_size(ui: &mut Ui, editor: &Editor, scene: &mut Scene) {
    let mut size = editor.light_size();
    if knob("Light size", "One radius for all the lights", editor.extent.up_to(2.0)).show(ui, &mut size)
        && let Ok(lights) = editor.lights_of_size(size)
    {
        scene.pin_lights(lights);
    }
}

fn quality(ui: &mut Ui, editor: &Editor, settings: &mut RenderSettings) {
    widgets::section(ui, "Quality");
    knob("Bounces", "Surface hits along one path", 1.0..=16.0).show(ui, &mut settings.max_depth);
    let hint = "Camera rays a pixel: 1 leaves edges jagged, and more also smooth out noise";
    knob("Anti-aliasing", hint, 1.0..=256.0).logarithmic().show(ui, &mut settings.samples);
    let mut rays = Some(settings.ao_samples).filter(|rays| *rays > 0);
    let hint = "Ambient occlusion darkens creases and corners, with this many rays at each hit";
    knob("Occlusion", hint, 1.0..=16.0).show_optional(ui, &mut rays, 4);
    settings.ao_samples = rays.unwrap_or(0);
    if rays.is_some() {
        let unit = editor.extent.unit;
        let limit = knob("Only within", "How far ambient occlusion looks", unit / 50.0..=unit * 10.0).logarithmic();
        limit.show_optional(ui, &mut settings.ao_distance, unit);
    }
}

fn floor(ui: &mut Ui, editor: &Editor, scene: &mut Scene) {
    if let Some(Shape::Plane { pattern, .. }) = scene.floor().map(|index| &mut scene.objects[index].shape) {
        return objects::pattern(ui, "Floor", &editor.extent, pattern);
    }
    if row(ui, "Floor", "A plane under the scene", |ui| widgets::buttons(ui, [((), "Add a floor grid", false)]))
        .is_some()
    {
        let pattern = Some(Pattern { scale: editor.extent.unit, ..Pattern::new(PatternKind::Grid) });
        let plane = Shape::Plane { point: editor.floor_under(editor.target()), normal: scene.camera.up, pattern };
        scene.add(plane, Material::matte(Color::new(0.6, 0.6, 0.6)));
    }
}

fn output(ui: &mut Ui, settings: &mut RenderSettings, commands: &mut Vec<UiCommand>) {
    widgets::section(ui, "Picture");
    knob("Exposure", "In stops: each one doubles the brightness", -4.0..=4.0).show(ui, &mut settings.exposure);
    row(ui, "Highlights", "The tone map: cut bright colours off, or roll them off (Khronos PBR Neutral)", |ui| {
        widgets::choice(ui, &mut settings.tonemap, &[(Tonemap::None, "Clip"), (Tonemap::Neutral, "Roll off")]);
    });
    row(ui, "Size", "Of a render, in pixels. The picture here keeps its shape.", |ui| {
        picture_size(ui, settings);
        widgets::actions(ui, &[Action::new("Fill window", UiCommand::MatchWindow)], commands);
    });
    widgets::switch(ui, "Transparent background", "Leaves the sky out, as alpha", &mut settings.transparent);
}
