//! What the chosen ray hit, and how that was shaded.

use egui::{RichText, ScrollArea, Ui};

use super::lines::{self, channel_mean, percent};
use super::{PixelBreakdown, ray_color, ray_name};
use crate::render::{Outcome, Shading};
use crate::scene::{Light, LightKind};
use crate::viewer::ui::widgets;

pub fn show(ui: &mut Ui, breakdown: &PixelBreakdown, index: usize) {
    let Some(ray) = breakdown.tree.rays.get(index) else { return };
    lines::heading(ui, format!("Ray {} → {}", index + 1, breakdown.destination(ray)), |ui| {
        let hint = "The fraction of this ray's radiance that reaches the pixel";
        ui.weak(format!("throughput {}", percent(channel_mean(ray.weight)))).on_hover_text(hint);
    });
    ScrollArea::vertical().id_salt("hit").auto_shrink(false).show(ui, |ui| {
        match &ray.outcome {
            Outcome::Hit(shading) => {
                scattering(ui, shading);
                ui.separator();
                direct_light(ui, &breakdown.lights, shading);
                lines::ambient_and_emitted(ui, shading.indirect);
                children(ui, breakdown, index);
            }
            Outcome::Sky => widgets::note(ui, "It hits nothing, and takes the environment's radiance."),
            Outcome::Ended => widgets::note(
                ui,
                "It is past the max depth, or its throughput is below the min weight, so it takes the environment's \
                 radiance.",
            ),
        }
        ui.separator();
        lines::radiance(ui, RichText::new("Contribution").strong(), breakdown.subtree_contribution(index));
    });
}

fn scattering(ui: &mut Ui, shading: &Shading) {
    let refraction = shading.refraction.map(|angle| format!(", refracted {angle:.1}°")).unwrap_or_default();
    lines::quantity(ui, "Angle of incidence", format!("{:.1}°{refraction}", shading.incidence));
    if let Some(reflectance) = shading.fresnel {
        let split = match shading.refraction {
            Some(_) => format!("{} reflected, {} transmitted", percent(reflectance), percent(1.0 - reflectance)),
            None => "total internal reflection".to_owned(),
        };
        lines::quantity(ui, "Fresnel", split);
    }
    if shading.mirror > 0.0 {
        lines::quantity(ui, "Mirror reflectance", percent(shading.mirror));
    }
}

fn direct_light(ui: &mut Ui, lights: &[Light], shading: &Shading) {
    for (index, light) in lights.iter().enumerate().filter(|(_, light)| light.kind() != LightKind::Ambient) {
        let name = format!("Light {}", index + 1);
        if let Some(term) = shading.lights.iter().find(|term| term.light == index) {
            let occluded = percent(1.0 - channel_mean(term.visibility));
            lines::radiance(ui, format!("{name}, {:.0}°, {occluded} occluded", term.angle), term.contribution);
        } else {
            ui.weak(format!("{name} {}", why_unlit(light, shading)));
        }
    }
}

fn why_unlit(light: &Light, shading: &Shading) -> &'static str {
    let to_light = match light.kind() {
        LightKind::Directional { direction, .. } => -direction,
        _ => light.position().unwrap_or_default() - shading.hit.point,
    };
    if light.intensity() == 0.0 {
        "is off"
    } else if to_light.dot(shading.hit.normal) <= 0.0 {
        "is behind the surface"
    } else {
        "does not reach it"
    }
}

fn children(ui: &mut Ui, breakdown: &PixelBreakdown, parent: usize) {
    for (index, child) in breakdown.tree.rays.iter().enumerate().filter(|(_, ray)| ray.parent == Some(parent)) {
        let name = RichText::new(format!("{} ray {}", ray_name(child.kind), index + 1)).color(ray_color(child.kind));
        lines::radiance(ui, name, breakdown.subtree_contribution(index));
    }
}
