//! One ray of a path: how it was sampled, and what light its hit added.

use egui::{RichText, ScrollArea, Ui};

use super::lines::{self, channel_mean, percent};
use super::{PixelBreakdown, ray_color, ray_name};
use crate::render::TracedRay;
use crate::viewer::ui::widgets;

pub fn show(ui: &mut Ui, breakdown: &PixelBreakdown, index: usize) {
    let Some(ray) = breakdown.tree.rays.get(index) else { return };
    lines::heading(ui, format!("Ray {} → {}", index + 1, breakdown.destination(ray)), |_| ());
    ScrollArea::vertical().id_salt("hit").auto_shrink(false).show(ui, |ui| {
        sampling(ui, ray);
        ui.separator();
        if ray.hit.is_some() {
            lines::radiance(ui, "Emitted", ray.indirect);
            lines::radiance(ui, "Sampled light", ray.sampled_light);
            lines::radiance(ui, "Caustics", ray.caustics);
            match breakdown.tree.rays.get(index + 1) {
                Some(next) => {
                    let name = RichText::new(format!("{} ray {}", ray_name(next.kind), index + 2));
                    lines::radiance(ui, name.color(ray_color(next.kind)), breakdown.subtree_contribution(index + 1));
                }
                None => widgets::note(ui, "The path ends here: by Russian roulette, absorption or the max depth."),
            }
        } else {
            widgets::note(ui, "It hits nothing, and takes the light of the sky and of the lights in its way.");
        }
        ui.separator();
        lines::radiance(ui, RichText::new("Contribution").strong(), breakdown.subtree_contribution(index));
    });
}

fn sampling(ui: &mut Ui, ray: &TracedRay) {
    if let Some(lobe) = ray.lobe {
        lines::quantity(ui, "Lobe", lobe.to_owned());
        lines::quantity(ui, "Pdf", ray.pdf.map_or("a single direction".to_owned(), |pdf| format!("{pdf:.3} per sr")));
    }
    lines::quantity(ui, "Throughput", percent(channel_mean(ray.throughput)));
    if ray.hit.is_some() {
        lines::quantity(ui, "Angle of incidence", format!("{:.1}°", ray.incidence));
    }
}
