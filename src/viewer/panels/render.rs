//! The Render page: shadows, sampling, the sky and floor, the picture, and the device that traces it.

use std::sync::LazyLock;

use egui::Ui;

use super::{objects, sky};
use crate::gpu::DeviceChoice;
use crate::job::Source;
use crate::math::Color;
use crate::render::{Adapter, BackendChoice, RendererOptions};
use crate::scene::{Integrator, Material, Pattern, PatternKind, Preset, RenderSettings, Scene, Shape, Tonemap, limits};
use crate::viewer::command::{Action, FileCommand, UiCommand};
use crate::viewer::editor::Editor;
use crate::viewer::ui::widgets::{self, Choice, SceneTable, caption, fraction, row, slider};

const RENDER: SceneTable = SceneTable::RENDER;

pub fn show(ui: &mut Ui, editor: &Editor, scene: &mut Scene, options: &RendererOptions, commands: &mut Vec<UiCommand>) {
    presets(ui, editor, commands);
    integrator(ui, scene);
    if scene.render.integrator == Integrator::Whitted {
        shadows(ui, editor, scene);
    }
    sampling(ui, editor, &mut scene.render);
    sky::show(ui, &mut scene.sky, commands);
    floor(ui, editor, scene);
    picture(ui, &mut scene.render, commands);
    backend(ui, options.backend, commands);
    if options.backend != BackendChoice::Cpu {
        device(ui, options.device.as_deref(), commands);
    }
}

fn presets(ui: &mut Ui, editor: &Editor, commands: &mut Vec<UiCommand>) {
    let open = if let Source::Preset(preset) = editor.document.source() { Some(*preset) } else { None };
    let mut chosen = open;
    let choices = Preset::ALL.iter().map(|preset| Choice::new(Some(*preset), preset.name));
    row(ui, &caption("Scene preset", "Opens a built-in scene"), |ui| {
        widgets::drop_down(ui, &mut chosen, open.map_or("Choose…", |preset| preset.name), choices);
    });
    commands.extend(chosen.filter(|_| chosen != open).map(|preset| UiCommand::File(FileCommand::OpenPreset(preset))));
}

fn integrator(ui: &mut Ui, scene: &mut Scene) {
    let mut chosen = scene.render.integrator;
    let hint = "Whitted follows direct light, mirrors and glass. Path adds bounced light and caustics.";
    row(ui, &RENDER.key("integrator", hint), |ui| {
        widgets::choice(ui, &mut chosen, &[(Integrator::Whitted, "Whitted"), (Integrator::Path, "Path")]);
    });
    scene.set_integrator(chosen);
}

fn shadows(ui: &mut Ui, editor: &Editor, scene: &mut Scene) {
    widgets::section(ui, "Shadows");
    widgets::switch(ui, &RENDER.key("soft_shadows", "Off, every light is a point"), &mut scene.render.soft_shadows);
    ui.add_enabled_ui(scene.render.soft_shadows, |ui| {
        radius_of_all_lights(ui, editor, scene);
        row(ui, &RENDER.key("shadow_samples", "Shadow rays to each light, at each hit"), |ui| {
            widgets::choice(ui, &mut scene.render.shadow_samples, &[(4, "4"), (9, "9"), (16, "16"), (25, "25")]);
        });
    });
    fraction(RENDER.key("shadow_floor", "The fraction of an occluded light that remains. Physics has 0."))
        .show(ui, &mut scene.render.shadow_floor);
}

fn radius_of_all_lights(ui: &mut Ui, editor: &Editor, scene: &mut Scene) {
    let mut radius = editor.largest_light_radius();
    let caption = caption("Light radius", "Sets the radius, or the angular radius, of every light at once");
    if slider(caption, editor.extent.up_to(2.0)).show(ui, &mut radius)
        && let Ok(lights) = editor.lights_with_radius(radius)
    {
        scene.pin_lights(lights);
    }
}

fn sampling(ui: &mut Ui, editor: &Editor, settings: &mut RenderSettings) {
    widgets::section(ui, "Sampling");
    samples(ui, settings, 256.0);
    slider(RENDER.key("max_depth", "Surface hits along one path"), 1.0..=16.0).show(ui, &mut settings.max_depth);
    let mut denoises = settings.denoises();
    widgets::switch(ui, &RENDER.key("denoise", "Filters the noise out of the picture"), &mut denoises);
    if denoises != settings.denoises() {
        settings.denoise = None;
        settings.denoise = Some(denoises).filter(|&wanted| wanted != settings.denoises());
    }
    match settings.integrator {
        Integrator::Whitted => whitted_sampling(ui, editor, settings),
        Integrator::Path => {
            let hint = "The most that one sample of indirect light may add. It trades brightness for less noise.";
            slider(RENDER.key("clamp", hint), 1.0..=100.0).logarithmic().show_optional(ui, &mut settings.clamp, 10.0);
        }
    }
    slider(RENDER.key("seed", "Picks the sample points, and so the pattern of the noise"), 0.0..=20.0)
        .show(ui, &mut settings.seed);
}

fn whitted_sampling(ui: &mut Ui, editor: &Editor, settings: &mut RenderSettings) {
    slider(RENDER.key("min_weight", "A path ends when its throughput falls below this"), 0.0..=0.05)
        .show(ui, &mut settings.min_weight);

    let mut rays = Some(settings.ao_samples).filter(|rays| *rays > 0);
    let hint = "Ambient occlusion darkens creases and corners, with this many rays at each hit";
    slider(RENDER.key("ao_samples", hint), 1.0..=16.0).show_optional(ui, &mut rays, 4);
    settings.ao_samples = rays.unwrap_or(0);
    if rays.is_some() {
        let unit = editor.extent.unit;
        slider(RENDER.key("ao_distance", "How far ambient occlusion looks"), unit / 50.0..=unit * 10.0)
            .logarithmic()
            .show_optional(ui, &mut settings.ao_distance, unit);
    }
}

fn floor(ui: &mut Ui, editor: &Editor, scene: &mut Scene) {
    widgets::section(ui, "Floor");
    let hint = "Keeps a plane just below everything else. It is `floor`, at the top of the scene file.";
    if widgets::switch(ui, &caption("Under the subject", hint), &mut scene.floor) {
        match scene.floor_plane().filter(|_| !scene.floor) {
            Some(plane) => _ = scene.objects.remove(plane),
            None => editor.stage.iter().for_each(|stage| stage.assets.lay_floor(scene)),
        }
    }
    if let Some(Shape::Plane { pattern, .. }) = scene.floor_plane().map(|index| &mut scene.objects[index].shape) {
        return objects::pattern(ui, &editor.extent, pattern);
    }
    if widgets::buttons(ui, [Choice::new((), "Add a floor grid")]).is_some() {
        let pattern = Some(Pattern { scale: editor.extent.unit, ..Pattern::new(PatternKind::Grid) });
        let plane = Shape::Plane { point: editor.floor_under(editor.target()), normal: scene.camera.up, pattern };
        scene.add(plane, Material::matte(Color::new(0.6, 0.6, 0.6)));
    }
}

fn picture(ui: &mut Ui, settings: &mut RenderSettings, commands: &mut Vec<UiCommand>) {
    widgets::section(ui, "Picture");
    slider(RENDER.key("exposure", "In stops: each one doubles the brightness"), -4.0..=4.0)
        .show(ui, &mut settings.exposure);
    row(ui, &RENDER.key("tonemap", "None clips bright colours; Khronos PBR Neutral rolls them off"), |ui| {
        widgets::choice(ui, &mut settings.tonemap, &[(Tonemap::None, "None"), (Tonemap::Neutral, "Neutral")]);
    });
    size(ui, settings, |_, _| ());
    resolution(ui, settings);
    let fill_window = Action::new("Fill window", UiCommand::MatchWindow);
    widgets::unlabelled_row(ui, |ui| widgets::actions(ui, &[fill_window], commands));
    transparent(ui, settings);
}

/// The settings that an export may have of its own. `of_scene` are those that it started from.
pub fn export_options(ui: &mut Ui, settings: &mut RenderSettings, of_scene: &RenderSettings) {
    size(ui, settings, |ui, settings| {
        for factor in [1, 2, 3] {
            let size = [of_scene.width * factor, of_scene.height * factor];
            if ui.selectable_label(size == [settings.width, settings.height], format!("{factor}×")).clicked() {
                [settings.width, settings.height] = size;
            }
        }
    });
    resolution(ui, settings);
    samples(ui, settings, 1024.0);
    transparent(ui, settings);
}

/// The slider ends at `usual_max`.
fn samples(ui: &mut Ui, settings: &mut RenderSettings, usual_max: f64) {
    let hint = "Camera rays a pixel: 1 leaves edges jagged, and more also smooth out noise";
    slider(RENDER.key("samples", hint), 1.0..=usual_max).logarithmic().show(ui, &mut settings.samples);
}

/// The width and the height on one row, which `rest` may continue.
fn size(ui: &mut Ui, settings: &mut RenderSettings, rest: impl FnOnce(&mut Ui, &mut RenderSettings)) {
    let width = RENDER.key("width", "Of a render, in pixels. A wider picture shows more at the sides.");
    let height = RENDER.key("height", "Of a render, in pixels");
    let field = |ui: &mut Ui, pixels: &mut u32| {
        widgets::add_number(ui, 62.0, widgets::number(pixels, 1.0, 1.0).range(1..=limits::IMAGE_SIDE))
    };
    row(ui, &width, |ui| {
        field(ui, &mut settings.width).accessible_name(&width.label);
        ui.add_space(12.0);
        widgets::label(ui, &height);
        field(ui, &mut settings.height).accessible_name(&height.label);
        rest(ui, settings);
    });
}

/// With a resolution, the picture has a size in print too.
fn resolution(ui: &mut Ui, settings: &mut RenderSettings) {
    let key = RENDER.key("dpi", "Pixels to the inch, which the file records so that it is printed at the right size");
    slider(key, 72.0..=1200.0).logarithmic().show_optional(ui, &mut settings.dpi, RenderSettings::PRINT_DPI);
    let Some(per_millimetre) = settings.dpi.map(|dpi| dpi / 25.4) else { return };
    let mut printed = [settings.width, settings.height].map(|pixels| f64::from(pixels) / per_millimetre);
    let size = caption("Size in mm", "The width and the height in print");
    row(ui, &size, |ui| widgets::numbers(ui, &size, ["across", "down"], &mut printed, 0.1));
    [settings.width, settings.height] =
        printed.map(|length| ((length * per_millimetre).round() as u32).clamp(1, limits::IMAGE_SIDE));
}

fn transparent(ui: &mut Ui, settings: &mut RenderSettings) {
    let key = RENDER.key("transparent", "Leaves the sky behind the picture out, as alpha");
    widgets::switch(ui, &key, &mut settings.transparent);
}

fn backend(ui: &mut Ui, backend: BackendChoice, commands: &mut Vec<UiCommand>) {
    let mut chosen = backend;
    let backends = [(BackendChoice::Auto, "Auto"), (BackendChoice::Gpu, "GPU"), (BackendChoice::Cpu, "CPU")];
    row(ui, &caption("Back end", "Auto takes a hardware GPU, else the CPU"), |ui| {
        widgets::choice(ui, &mut chosen, &backends);
    });
    commands.extend((chosen != backend).then_some(UiCommand::Backend(chosen)));
}

fn device(ui: &mut Ui, device: Option<&str>, commands: &mut Vec<UiCommand>) {
    // Finding them loads every graphics driver, so it waits until a name is needed.
    static ADAPTERS: LazyLock<Vec<Adapter>> = LazyLock::new(Adapter::all);
    let name = |number: Option<usize>| number.map_or("The best".to_owned(), |at| format!("{at}: {}", ADAPTERS[at]));
    let in_use = device.and_then(|device| DeviceChoice::from(device).find(&ADAPTERS).ok());
    let numbers = std::iter::once_with(|| 0..ADAPTERS.len()).flatten().map(Some);
    let choices = std::iter::once(None).chain(numbers).map(|number| Choice::new(number, name(number)));
    let mut chosen = in_use;
    row(ui, &caption("Device", "The graphics adapter to render on"), |ui| {
        widgets::drop_down(ui, &mut chosen, &name(in_use), choices);
    });
    commands.extend((chosen != in_use).then_some(UiCommand::Device(chosen)));
}
