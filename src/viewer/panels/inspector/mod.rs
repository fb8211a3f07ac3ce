//! The ray inspector: a pixel's sum, its tree of rays, and what happened at one hit.

mod breakdown;

use egui::{Color32, RichText, ScrollArea, Sides, Ui, vec2};
use glam::Vec3;

use self::breakdown::{PickedPixel, PixelBreakdown};
use crate::math::Color;
use crate::render::{Outcome, RayKind, Shading, TracedRay};
use crate::scene::LightKind;
use crate::viewer::Stage;
use crate::viewer::editor::{Editor, name_in};
use crate::viewer::task::{Derived, Same};
use crate::viewer::ui::{theme, widgets};

const LINE: f32 = 18.0;
/// With less room than this, the three columns become pages.
const WIDTH_FOR_COLUMNS: f32 = 800.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Column {
    #[default]
    Sum,
    Tree,
    Details,
}

const COLUMNS: [(Column, &str); 3] = [(Column::Sum, "Pixel"), (Column::Tree, "Rays"), (Column::Details, "Chosen ray")];

#[derive(Default)]
pub struct Inspector {
    pick: Option<PickedPixel>,
    report: Derived<(Same<Stage>, PickedPixel), Option<PixelBreakdown>>,
    /// The ray whose details are shown.
    pub chosen: usize,
    /// The one that a narrow panel shows.
    page: Column,
}

pub fn ray_color(kind: RayKind) -> Color32 {
    match kind {
        RayKind::Camera => Color32::from_rgb(255, 225, 70),
        RayKind::Reflection => Color32::from_rgb(255, 130, 220),
        RayKind::Refraction => Color32::from_rgb(70, 225, 255),
    }
}

impl Inspector {
    pub fn pick(&mut self, stage: &Stage, pixel: [u32; 2]) {
        let (camera, size) = (stage.packed.view().to_camera(), stage.packed.size());
        let pixel = [0, 1].map(|axis| pixel[axis].min(size[axis] - 1));
        (self.pick, self.chosen) = (Some(PickedPixel { camera, size, pixel, sample: 0 }), 0);
    }

    /// Traces the pixel again whenever the scene changes, so that an edit's effect on the rays is seen at once.
    pub fn follow(&mut self, context: &egui::Context, editor: &Editor) {
        if let (Some(pick), Some(stage)) = (&self.pick, &editor.stage) {
            self.report.follow(context, (Same(stage.clone()), pick.clone()), |(stage, pick)| {
                PixelBreakdown::new(stage.0, &pick).ok()
            });
        }
    }

    pub fn report(&self) -> Option<&PixelBreakdown> {
        self.report.value()?.as_ref()
    }

    pub fn is_busy(&self) -> bool {
        self.report.is_running()
    }

    pub fn show(&mut self, ui: &mut Ui) {
        ui.take_available_space();
        let (Some(pick), Some(Some(report))) = (&mut self.pick, self.report.value()) else {
            let invitation = RichText::new("Click any pixel of the picture to see the rays that make its colour.");
            return drop(ui.centered_and_justified(|ui| ui.label(invitation.heading().weak())));
        };
        self.chosen = self.chosen.min(report.tree.rays.len().saturating_sub(1));
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.spacing_mut().interact_size.y = LINE;
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        let mut show_column = |ui: &mut Ui, column| match column {
            Column::Sum => sum(ui, pick, report),
            Column::Tree => tree(ui, pick, report, &mut self.chosen),
            Column::Details => {
                if let Some(ray) = report.tree.rays.get(self.chosen) {
                    details(ui, report, ray, self.chosen);
                }
            }
        };
        if ui.available_width() < WIDTH_FOR_COLUMNS {
            widgets::tabs(ui, &mut self.page, &COLUMNS);
            show_column(ui, self.page);
        } else {
            widgets::columns(ui, |columns: &mut [Ui; 3]| {
                columns.iter_mut().zip(COLUMNS).for_each(|(ui, (column, _))| show_column(ui, column));
            });
        }
    }
}

fn head(ui: &mut Ui, title: String, right: impl FnOnce(&mut Ui)) {
    Sides::new().shrink_left().height(22.0).show(ui, |ui| ui.label(RichText::new(title).strong()), right);
    ui.separator();
}

fn patch(ui: &mut Ui, color: Color32) {
    let (rect, _) = ui.allocate_exact_size(vec2(16.0, 13.0), egui::Sense::hover());
    ui.painter().rect(rect, 2, color, (1.0, Color32::from_gray(90)), egui::StrokeKind::Inside);
}

/// A linear colour in figures and as a patch, laid out from the right.
fn figures(ui: &mut Ui, color: Color) {
    patch(ui, theme::screen_color(color));
    let text = RichText::new(format!("{:.3} {:.3} {:.3}", color.r, color.g, color.b)).monospace().size(11.0);
    ui.add(egui::Label::new(text).extend());
}

fn amount(ui: &mut Ui, name: impl Into<RichText>, color: Color) {
    Sides::new().shrink_left().show(ui, |ui| ui.label(name.into()), |ui| figures(ui, color));
}

fn fact(ui: &mut Ui, name: &str, value: String) {
    Sides::new().shrink_left().show(ui, |ui| ui.label(name), |ui| ui.add(egui::Label::new(value).extend()));
}

fn percent(share: f32) -> String {
    format!("{:.1$}%", share * 100.0, usize::from(share > 0.0 && share < 0.1 || share > 0.99 && share < 1.0))
}

fn mean(color: Color) -> f32 {
    Vec3::from(color).element_sum() / 3.0
}

fn sum(ui: &mut Ui, pick: &PickedPixel, report: &PixelBreakdown) {
    let [r, g, b] = report.shown;
    head(ui, format!("Pixel {}, {}", pick.pixel[0], pick.pixel[1]), |ui| {
        patch(ui, Color32::from_rgb(r, g, b));
        ui.monospace(format!("#{r:02x}{g:02x}{b:02x}"))
            .on_hover_text("On the screen: after exposure, tone map and sRGB");
    });
    ScrollArea::vertical().id_salt("sum").auto_shrink(false).show(ui, |ui| {
        let lights = report
            .lights
            .iter()
            .zip(1..)
            .map(|(light, number)| (light.kind() != LightKind::Ambient).then(|| format!("Light {number}")));
        let names =
            lights.chain(["Ambient, sky light, glow", "Sky, seen or mirrored"].map(|name| Some(name.to_owned())));
        names
            .zip(&report.parts)
            .filter_map(|(name, part)| Some((name?, *part)))
            .for_each(|(name, part)| amount(ui, name, part));
        ui.separator();
        amount(ui, RichText::new("Sum").strong(), report.color);
        ui.add_space(4.0);
        let samples = crate::viewer::ui::status::count(report.stage.packed.samples() as usize, "sample");
        widgets::note(ui, format!("Linear red, green and blue, over {samples}."));
    });
}

fn kind_name(kind: RayKind) -> &'static str {
    match kind {
        RayKind::Camera => "Camera",
        RayKind::Reflection => "Reflected",
        RayKind::Refraction => "Refracted",
    }
}

fn destination(report: &PixelBreakdown, ray: &TracedRay) -> String {
    match &ray.outcome {
        Outcome::Hit(shading) => name_in(&report.stage.scene, shading.hit.part.into()),
        Outcome::Sky => "sky".to_owned(),
        Outcome::Ended => "not traced".to_owned(),
    }
}

fn tree(ui: &mut Ui, pick: &mut PickedPixel, report: &PixelBreakdown, chosen: &mut usize) {
    let (rays, samples, mut number) = (&report.tree.rays, report.stage.packed.samples(), pick.sample + 1);
    head(ui, crate::viewer::ui::status::count(rays.len(), "ray"), |ui| {
        let field = egui::DragValue::new(&mut number).range(1..=samples).speed(0.1).prefix("sample ");
        ui.add(field.suffix(format!(" of {samples}"))).accessible_name("Sample");
    });
    pick.sample = number - 1;
    ScrollArea::vertical().id_salt("tree").auto_shrink(false).show_rows(ui, LINE + 2.0, rays.len(), |ui, rows| {
        ui.spacing_mut().button_padding = vec2(4.0, 1.0);
        for (index, ray) in rows.clone().zip(&rays[rows]) {
            let (indent, branch) = ("  ".repeat(ray.depth.min(12) as usize), report.branch(index));
            let kind =
                RichText::new(format!("{indent}{} {}", index + 1, kind_name(ray.kind))).color(ray_color(ray.kind));
            let share = mean(branch) / mean(report.branch(0)).max(f32::MIN_POSITIVE);
            let tail = (percent(share), RichText::new("■").color(theme::screen_color(branch)));
            let row = egui::Button::selectable(index == *chosen, (kind, format!("→ {}", destination(report, ray))));
            let row = ui.add(row.right_text(tail).min_size(vec2(ui.available_width(), LINE + 2.0)));
            if row.on_hover_text("The share and the colour that this ray and its branches add to the sample").clicked()
            {
                *chosen = index;
            }
        }
    });
}

fn details(ui: &mut Ui, report: &PixelBreakdown, ray: &TracedRay, index: usize) {
    head(ui, format!("Ray {} → {}", index + 1, destination(report, ray)), |ui| {
        let hint = "The share of what this ray finds that reaches the pixel";
        ui.weak(format!("weight {}", percent(mean(ray.weight)))).on_hover_text(hint);
    });
    ScrollArea::vertical().id_salt("details").auto_shrink(false).show(ui, |ui| {
        match &ray.outcome {
            Outcome::Hit(shading) => {
                angles(ui, shading);
                ui.separator();
                lights(ui, report, shading);
                amount(ui, "Ambient, sky light, glow", shading.indirect);
                let children = report.tree.rays.iter().enumerate().filter(|(_, child)| child.parent == Some(index));
                for (at, child) in children {
                    let name = RichText::new(format!("{} ray {}", kind_name(child.kind), at + 1));
                    amount(ui, name.color(ray_color(child.kind)), report.branch(at));
                }
            }
            Outcome::Sky => widgets::note(ui, "It hits nothing, and takes the sky's colour."),
            Outcome::Ended => {
                widgets::note(ui, "It is past the last bounce, or too faint to trace, so it takes the sky's colour.")
            }
        }
        ui.separator();
        amount(ui, RichText::new("This branch").strong(), report.branch(index));
    });
}

fn angles(ui: &mut Ui, shading: &Shading) {
    let out = shading.refraction.map(|angle| format!(", refracted {angle:.1}°")).unwrap_or_default();
    fact(ui, "Angle to the normal", format!("{:.1}°{out}", shading.incidence));
    match shading.fresnel {
        Some(_) if shading.refraction.is_none() => fact(ui, "Fresnel", "total internal reflection".to_owned()),
        Some(reflected) => {
            fact(ui, "Fresnel", format!("{} reflects, {} passes", percent(reflected), percent(1.0 - reflected)))
        }
        None => {}
    }
    if shading.mirror > 0.0 {
        fact(ui, "Mirror at this angle", percent(shading.mirror));
    }
}

fn lights(ui: &mut Ui, report: &PixelBreakdown, shading: &Shading) {
    for (index, light) in report.lights.iter().enumerate().filter(|(_, light)| light.kind() != LightKind::Ambient) {
        let name = format!("Light {}", index + 1);
        match shading.lights.iter().find(|share| share.light == index) {
            Some(share) => {
                let blocked = percent(1.0 - mean(share.visibility));
                amount(ui, format!("{name}, {:.0}°, {blocked} blocked", share.angle), share.contribution);
            }
            None => _ = ui.weak(format!("{name} {}", why_dark(light, shading))),
        }
    }
}

fn why_dark(light: &crate::scene::Light, shading: &Shading) -> &'static str {
    let toward = match light.kind() {
        LightKind::Directional { direction, .. } => -direction,
        _ => light.position().unwrap_or_default() - shading.hit.point,
    };
    match () {
        () if light.intensity() == 0.0 => "is off",
        () if toward.dot(shading.hit.normal) <= 0.0 => "is behind the surface",
        () => "does not reach it",
    }
}
