//! The probe: a plan of the scene in the picture's place, with a fan of rays from the pointer.

use std::sync::Arc;

use egui::{Color32, ColorImage, Rect, Sense, TextureHandle, Ui, pos2};
use glam::{DVec2, DVec3};

use crate::probe::{Coloring, DEFAULT_RAYS, Fan, Plan, Section};
use crate::viewer::Stage;
use crate::viewer::editor::{Editor, name_in};
use crate::viewer::task::{Derived, Same};
use crate::viewer::ui::theme;
use crate::viewer::ui::widgets::{self, knob};

/// The reaches that a click goes through, as shares of the scene's diagonal.
const REACHES: [f64; 4] = [1.0, 0.5, 0.25, 0.125];
/// A larger plan is drawn at this many pixels and stretched.
const MOST_PIXELS: f32 = 1920.0 * 1080.0;

#[derive(Clone, Copy, PartialEq)]
struct Settings {
    /// None until the pointer has been in the plan.
    from: Option<DVec3>,
    rays: u32,
    reach: usize,
    coloring: Coloring,
}

struct Drawn {
    fan: Fan,
    plan: Arc<Plan>,
    texture: TextureHandle,
}

pub struct Prober {
    /// Along the scene's up; the middle of the scene until the user picks one.
    height: Option<f64>,
    settings: Settings,
    plan: Derived<(Same<Stage>, f64, [u32; 2]), Option<Arc<Plan>>>,
    drawn: Derived<(Same<Plan>, Settings), Option<Drawn>>,
}

impl Default for Prober {
    fn default() -> Self {
        let settings = Settings { from: None, rays: DEFAULT_RAYS, reach: 0, coloring: Coloring::Object };
        Self { height: None, settings, plan: Derived::default(), drawn: Derived::default() }
    }
}

impl Prober {
    pub fn is_busy(&self) -> bool {
        self.plan.is_running() || self.drawn.is_running()
    }

    /// Drops the picture and all work on it. The settings stay.
    pub fn rest(&mut self) {
        (self.plan, self.drawn) = Default::default();
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &Editor) {
        let Some(stage) = &editor.stage else { return };
        let (up, [low, high]) =
            (stage.scene.camera.up.normalize(), stage.packed.bounds().unwrap_or([-DVec3::ONE, DVec3::ONE]));
        let (middle, half) = (low.midpoint(high).dot(up), (high - low).dot(up.abs()) / 2.0);
        // A quarter of the way up, a cut also meets the small things that stand on the floor.
        let mut height = self.height.unwrap_or_else(|| editor.extent.tidy(DVec3::splat(middle - half / 2.0)).x);
        egui::Panel::bottom("probe").frame(theme::panel()).show(ui, |ui| {
            let before = height;
            self.controls(ui, &mut height, middle - half..=middle + half);
            self.height = self.height.filter(|_| height == before).or((height != before).then_some(height));
        });

        let area = ui.available_rect_before_wrap();
        let response = ui.allocate_rect(area, Sense::CLICK);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Plan"));
        let most_side = ui.input(|input| input.max_texture_side) as f32;
        let scale =
            ui.pixels_per_point().min((MOST_PIXELS / area.area()).sqrt()).min(most_side / area.size().max_elem());
        let size = <[f32; 2]>::from(area.size() * scale).map(|side| (side as u32).max(1));
        let key = (Same(stage.clone()), height, size);
        let Some(Some(plan)) =
            self.plan.follow(ui.ctx(), key, move |(stage, height, size)| cut(&stage.0, up * height, size))
        else {
            return;
        };
        if let Some(pointer) = response.hover_pos() {
            let place = (pointer - area.min) * scale;
            self.settings.from = Some(plan.point_at(DVec2::new(place.x.into(), place.y.into())));
        }
        self.settings.reach = (self.settings.reach + usize::from(response.clicked())) % REACHES.len();
        let (context, key) = (ui.ctx().clone(), (Same(plan.clone()), self.settings));
        if let Some(Some(drawn)) =
            self.drawn.follow(ui.ctx(), key, move |(plan, settings)| draw(&context, plan.0, settings))
        {
            ui.painter().image(
                drawn.texture.id(),
                area,
                Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
                Color32::WHITE,
            );
            caption(&ui.painter_at(area), area, drawn, stage);
        }
    }

    fn controls(&mut self, ui: &mut Ui, height: &mut f64, heights: std::ops::RangeInclusive<f64>) {
        ui.spacing_mut().item_spacing.x = 24.0;
        if ui.available_width() < 100.0 {
            return;
        }
        ui.columns_const(|columns: &mut [Ui; 2]| {
            columns.iter_mut().for_each(|ui| ui.spacing_mut().item_spacing.x = 6.0);
            let ([left, right], settings) = (columns, &mut self.settings);
            knob("Cut height", "Where the level plane cuts the scene", heights).show(left, height);
            knob("Rays", "Evenly spread", 4.0..=3600.0).logarithmic().bounded().show(left, &mut settings.rays);
            widgets::row(
                right,
                "Reach",
                "As a share of the scene's diagonal. A click in the plan changes it too.",
                |ui| {
                    widgets::choice(ui, &mut settings.reach, &[(0, "100%"), (1, "50%"), (2, "25%"), (3, "12.5%")]);
                },
            );
            widgets::row(
                right,
                "Colour by",
                "An object's own colour, dimmed by distance; or red near and blue far",
                |ui| {
                    widgets::choice(
                        ui,
                        &mut settings.coloring,
                        &[(Coloring::Object, "Object"), (Coloring::Distance, "Distance")],
                    );
                },
            );
        });
    }
}

fn cut(stage: &Stage, through: DVec3, size: [u32; 2]) -> Option<Arc<Plan>> {
    let section = Section::new(&stage.scene, &stage.assets, through).ok()?;
    Some(Arc::new(Plan::new(Arc::new(section), size, None)))
}

fn draw(context: &egui::Context, plan: Arc<Plan>, settings: Settings) -> Option<Drawn> {
    let (section, size) = (plan.section(), plan.size());
    let from =
        settings.from.unwrap_or_else(|| plan.point_at(glam::UVec2::from(size).as_dvec2() * DVec2::new(0.5, 0.95)));
    let fan = section.fan(from, settings.rays, Some(section.diagonal() * REACHES[settings.reach])).ok()?;
    let image = ColorImage::new(
        size.map(|side| side as usize),
        bytemuck::pod_collect_to_vec(&plan.draw(&fan, settings.coloring)),
    );
    Some(Drawn { fan, texture: context.load_texture("plan", image, egui::TextureOptions::LINEAR), plan })
}

fn caption(painter: &egui::Painter, area: Rect, Drawn { fan, plan, .. }: &Drawn, stage: &Stage) {
    let digits = (2.0 - plan.grid_step().log10()).max(0.0) as usize;
    let hits = || fan.rays.iter().filter_map(|ray| ray.hit);
    let nearest = hits().min_by(|a, b| a.distance.total_cmp(&b.distance)).map(|hit| {
        let name = name_in(&stage.scene, hit.part.into());
        format!("\nNearest: {name} at {:.digits$}, brightness {:.2}", hit.distance, hit.brightness)
    });
    let (from, reach, count, step) = (fan.from, fan.reach, hits().count(), plan.grid_step() as f32);
    let text = format!(
        "From above; the grid's squares are {step} wide\nProbe at {:.digits$}, {:.digits$}, {:.digits$}\n{count} of {} rays hit within {reach:.digits$}{}",
        from.x,
        from.y,
        from.z,
        fan.rays.len(),
        nearest.unwrap_or_default()
    );
    let text = painter.layout_no_wrap(text, egui::FontId::proportional(13.5), Color32::from_gray(225));
    let place = Rect::from_min_size(area.min + egui::vec2(16.0, 14.0), text.size());
    painter.rect_filled(place.expand(7.0), 5, Color32::from_black_alpha(190));
    painter.galley(place.min, text, Color32::WHITE);
}
