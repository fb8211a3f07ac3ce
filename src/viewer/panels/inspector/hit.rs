//! What the chosen ray hit, and how that was shaded.

use egui::{RichText, ScrollArea, Ui};

use super::lines::{self, channel_mean, percent};
use super::{PixelBreakdown, ray_color, ray_name};
use crate::render::{RayHit, TracedRay};
use crate::scene::{Light, LightKind};
use crate::viewer::ui::widgets;

pub fn show(ui: &mut Ui, breakdown: &PixelBreakdown, index: usize) {
    let Some(ray) = breakdown.tree.rays.get(index) else { return };
    lines::heading(ui, format!("Ray {} → {}", index + 1, breakdown.destination(ray)), |ui| {
        let hint = "The fraction of this ray's radiance that reaches the pixel";
        ui.weak(format!("throughput {}", percent(channel_mean(ray.throughput)))).on_hover_text(hint);
    });
    ScrollArea::vertical().id_salt("hit").auto_shrink(false).show(ui, |ui| {
        match &ray.hit {
            Some(hit) => {
                scattering(ui, ray);
                ui.separator();
                direct_light(ui, &breakdown.lights, ray, hit);
                lines::ambient_and_emitted(ui, ray.indirect);
                children(ui, breakdown, index);
            }
            None if !ray.is_terminated => widgets::note(ui, "It hits nothing, and takes the environment's radiance."),
            None => widgets::note(
                ui,
                "It is past the max depth, or its throughput is below the min weight, so it takes the environment's \
                 radiance. Off an opaque PBR material, it takes none if anything is in the way.",
            ),
        }
        ui.separator();
        lines::radiance(ui, RichText::new("Contribution").strong(), breakdown.subtree_contribution(index));
    });
}

fn scattering(ui: &mut Ui, ray: &TracedRay) {
    let refraction = ray.refraction.map(|angle| format!(", refracted {angle:.1}°")).unwrap_or_default();
    lines::quantity(ui, "Angle of incidence", format!("{:.1}°{refraction}", ray.incidence));
    if let Some(reflectance) = ray.fresnel {
        let split = match ray.refraction {
            Some(_) => format!("{} reflected, {} transmitted", percent(reflectance), percent(1.0 - reflectance)),
            None => "total internal reflection".to_owned(),
        };
        lines::quantity(ui, "Fresnel", split);
    }
    if ray.mirror > 0.0 {
        lines::quantity(ui, "Mirror reflectance", percent(ray.mirror));
    }
}

fn direct_light(ui: &mut Ui, lights: &[Light], ray: &TracedRay, hit: &RayHit) {
    for (index, light) in lights.iter().enumerate().filter(|(_, light)| light.kind() != LightKind::Ambient) {
        let name = format!("Light {}", index + 1);
        if let Some(term) = ray.lights.iter().find(|term| term.light == index) {
            let occluded = percent(1.0 - channel_mean(term.visibility));
            lines::radiance(ui, format!("{name}, {:.0}°, {occluded} occluded", term.angle), term.contribution);
        } else {
            ui.weak(format!("{name} {}", why_unlit(light, hit)));
        }
    }
}

fn why_unlit(light: &Light, hit: &RayHit) -> &'static str {
    let to_light = match light.kind() {
        LightKind::Directional { direction, .. } => -direction,
        _ => light.position().unwrap_or_default() - hit.point,
    };
    if light.intensity() == 0.0 {
        "is off"
    } else if to_light.dot(hit.normal) <= 0.0 {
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
