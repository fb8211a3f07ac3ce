//! One sample's tree of rays, as an indented list.

use egui::{Button, RichText, ScrollArea, Ui, vec2};

use super::lines::{self, channel_mean};
use super::{PickedPixel, PixelBreakdown, ray_color, ray_name};
use crate::viewer::ui::{status, theme};

const ROW_HEIGHT: f32 = lines::HEIGHT + 2.0;

pub fn show(ui: &mut Ui, picked: &mut PickedPixel, breakdown: &PixelBreakdown, chosen_ray: &mut usize) {
    let rays = &breakdown.tree.rays;
    let sample_count = breakdown.stage.packed.samples();
    let mut sample_number = picked.sample + 1;
    lines::heading(ui, status::count(rays.len(), "ray"), |ui| {
        let field = egui::DragValue::new(&mut sample_number).range(1..=sample_count).speed(0.1).prefix("sample ");
        ui.add(field.suffix(format!(" of {sample_count}"))).accessible_name("Sample");
    });
    picked.sample = sample_number - 1;

    ScrollArea::vertical().id_salt("rays").auto_shrink(false).show_rows(ui, ROW_HEIGHT, rays.len(), |ui, rows| {
        ui.spacing_mut().button_padding = vec2(4.0, 1.0);
        for (index, ray) in rows.clone().zip(&rays[rows]) {
            let indent = "  ".repeat(ray.depth.min(12) as usize);
            let name =
                RichText::new(format!("{indent}{} {}", index + 1, ray_name(ray.kind))).color(ray_color(ray.kind));
            let contribution = breakdown.subtree_contribution(index);
            let total = (breakdown.tree.sample[..3].iter().sum::<f32>() / 3.0).max(f32::MIN_POSITIVE);
            let percent = lines::percent(channel_mean(contribution) / total);
            let patch = RichText::new("■").color(theme::screen_color(contribution));

            let row = Button::selectable(index == *chosen_ray, (name, format!("→ {}", breakdown.destination(ray))));
            let row = ui.add(row.right_text((percent, patch)).min_size(vec2(ui.available_width(), ROW_HEIGHT)));
            if row.on_hover_text("What this ray and its descendants contribute to the sample").clicked() {
                *chosen_ray = index;
            }
        }
    });
}
