//! The pixel's radiance as a sum of terms.

use egui::{Color32, RichText, ScrollArea, Ui};

use super::{PickedPixel, PixelBreakdown, lines};
use crate::scene::LightKind;
use crate::viewer::ui::{status, widgets};

pub fn show(ui: &mut Ui, picked: &PickedPixel, breakdown: &PixelBreakdown) {
    let [r, g, b] = breakdown.srgb;
    lines::heading(ui, format!("Pixel {}, {}", picked.pixel[0], picked.pixel[1]), |ui| {
        lines::color_patch(ui, Color32::from_rgb(r, g, b));
        ui.monospace(format!("#{r:02x}{g:02x}{b:02x}"))
            .on_hover_text("On the screen: after exposure, tone map and sRGB");
    });
    ScrollArea::vertical().id_salt("pixel").auto_shrink(false).show(ui, |ui| {
        if breakdown.is_path_traced() {
            path_terms(ui, breakdown);
        } else {
            whitted_terms(ui, breakdown);
        }
        ui.separator();
        lines::radiance(ui, RichText::new("Radiance").strong(), breakdown.radiance);
        ui.add_space(4.0);
        let samples = status::count(breakdown.stage.packed.samples() as usize, "sample");
        let before = if breakdown.stage.scene.render.denoises() { ", before denoising" } else { "" };
        widgets::note(ui, format!("Linear red, green and blue; the mean of {samples}{before}."));
    });
}

fn whitted_terms(ui: &mut Ui, breakdown: &PixelBreakdown) {
    for (index, (light, direct)) in breakdown.lights.iter().zip(&breakdown.direct).enumerate() {
        if light.kind() != LightKind::Ambient {
            lines::radiance(ui, format!("Light {}", index + 1), *direct).on_hover_text("Its direct light, at all hits");
        }
    }
    lines::ambient_and_emitted(ui, breakdown.ambient_and_emitted);
    lines::radiance(ui, "Environment", breakdown.environment)
        .on_hover_text("The sky, as rays that miss or are terminated see it");
}

fn path_terms(ui: &mut Ui, breakdown: &PixelBreakdown) {
    for (name, color, hint) in [
        ("Sampled light", breakdown.sampled_direct, "What shadow rays bring to the first surface"),
        ("Sampled after a bounce", breakdown.sampled_indirect, "What shadow rays bring to later surfaces"),
        ("Caustics", breakdown.caustics, "What photons bring, by way of glass and mirrors"),
        ("Emitted", breakdown.ambient_and_emitted, "The lights and glowing surfaces that paths run into"),
        ("Environment", breakdown.environment, "What the rays that hit nothing run into"),
    ] {
        lines::radiance(ui, name, color).on_hover_text(hint);
    }
}
