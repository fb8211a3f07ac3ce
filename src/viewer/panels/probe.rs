//! The probe: a plan of the scene in the picture's place, with a fan of rays from the pointer.

use std::sync::Arc;

use egui::{Color32, ColorImage, Rect, Sense, TextureHandle, Ui, pos2};
use glam::{DVec2, DVec3};

use crate::math::Aabb;
use crate::probe::{Coloring, DEFAULT_RAYS, Fan, Plan, Section};
use crate::viewer::Stage;
use crate::viewer::editor::{Editor, Selection, name_in};
use crate::viewer::task::{Derived, Same};
use crate::viewer::ui::theme;
use crate::viewer::ui::widgets::{self, knob};
use crate::viewer::viewport::wheel_zoom;

/// The reaches that a click goes through, as shares of the scene's diagonal.
const REACHES: [f64; 4] = [1.0, 0.5, 0.25, 0.125];
/// With less room than this, the controls stand in one column.
const WIDTH_FOR_COLUMNS: f32 = 600.0;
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

type Layout = (Same<Section>, [u32; 2], Aabb);

struct Drawn {
    fan: Fan,
    plan: Arc<Plan>,
    texture: TextureHandle,
}

pub struct ProbePanel {
    /// Along the scene's up.
    height: Option<f64>,
    settings: Settings,
    /// The box that the plan shows; the subject until the user zooms or pans.
    shown: Option<Aabb>,
    section: Derived<(Same<Stage>, DVec3), Option<Arc<Section>>>,
    plan: Derived<Layout, Arc<Plan>>,
    drawn: Derived<(Same<Plan>, Settings), Option<Drawn>>,
}

impl Default for ProbePanel {
    fn default() -> Self {
        let settings = Settings { from: None, rays: DEFAULT_RAYS, reach: 0, coloring: Coloring::Object };
        Self {
            height: None,
            settings,
            shown: None,
            section: Derived::default(),
            plan: Derived::default(),
            drawn: Derived::default(),
        }
    }
}

impl ProbePanel {
    pub fn is_busy(&self) -> bool {
        self.section.is_running() || self.plan.is_running() || self.drawn.is_running()
    }

    /// Drops the picture and all work on it. The settings stay.
    pub fn release(&mut self) {
        (self.section, self.plan, self.drawn) = Default::default();
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &Editor) {
        let Some(stage) = &editor.stage else { return };
        let up = stage.scene.camera.up.normalize();
        let heights = editor.extent.bounds.span_along(up);
        let height = self.height.get_or_insert_with(|| busiest_height(editor, up));
        egui::Panel::bottom("probe")
            .frame(theme::panel())
            .show(ui, |ui| controls(ui, &mut self.settings, height, heights));

        let area = ui.available_rect_before_wrap();
        let response = ui.allocate_rect(area, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Plan"));
        let most_side = ui.input(|input| input.max_texture_side) as f32;
        let scale =
            ui.pixels_per_point().min((MOST_PIXELS / area.area()).sqrt()).min(most_side / area.size().max_elem());
        let size = <[f32; 2]>::from(area.size() * scale).map(|side| (side as u32).max(1));
        let (context, shown) = (ui.ctx().clone(), self.shown.unwrap_or(editor.extent.bounds));
        let cut = |(stage, through): (Same<Stage>, DVec3)| {
            Section::new(&stage.0.scene, &stage.0.assets, through).ok().map(Arc::new)
        };
        let Some(Some(section)) = self.section.follow(&context, (Same(stage.clone()), up * *height), cut) else {
            return;
        };
        let key = (Same(section.clone()), size, shown);
        let lay_out = |(section, size, shown): (Same<Section>, _, _)| Arc::new(Plan::new(section.0, size, shown));
        let Some(plan) = self.plan.follow(&context, key, lay_out).cloned() else { return };
        self.follow_pointer(&response, &plan, shown);
        let key = (Same(plan), self.settings);
        if let Some(Some(drawn)) =
            self.drawn.follow(ui.ctx(), key, move |(plan, settings)| draw(&context, plan.0, settings))
        {
            let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            ui.painter().image(drawn.texture.id(), area, whole, Color32::WHITE);
            caption(ui, area, drawn, stage);
        }
    }

    fn follow_pointer(&mut self, response: &egui::Response, plan: &Plan, shown: Aabb) {
        let Some(pointer) = response.hover_pos().or(response.interact_pointer_pos()) else { return };
        let at = |place: egui::Pos2| {
            let share = (place - response.rect.min) / response.rect.size();
            plan.point_at(DVec2::new(share.x.into(), share.y.into()) * glam::UVec2::from(plan.size()).as_dvec2())
        };
        let (from, zoom) = (at(pointer), wheel_zoom(response));
        let slide = at(pointer - response.drag_delta()) - from;
        if zoom != 1.0 || slide != DVec3::ZERO {
            self.shown =
                Some(Aabb::from_iter([shown.min, shown.max].map(|corner| from + (corner - from) / zoom + slide)));
            response.ctx.request_repaint();
        }
        self.settings.from = Some(from);
        self.settings.reach = (self.settings.reach + usize::from(response.clicked())) % REACHES.len();
    }
}

/// Of some heights within the subject, the middle one of those that cut the most things.
fn busiest_height(editor: &Editor, up: DVec3) -> f64 {
    let (scene, (low, high)) = (editor.scene(), editor.extent.bounds.span_along(up).into_inner());
    let things = (0..scene.objects.len()).map(Selection::Object).chain((0..scene.models.len()).map(Selection::Model));
    let spans = Vec::from_iter(things.filter_map(|thing| editor.bounds_of(thing)).map(|bounds| bounds.span_along(up)));
    let heights = (0..41).map(|step| low + (high - low) * (f64::from(step) + 0.5) / 41.0);
    let cuts = |height: &f64| spans.iter().filter(|span| span.contains(height)).count();
    let most = heights.clone().map(|height| cuts(&height)).max();
    let best = Vec::from_iter(heights.filter(|height| Some(cuts(height)) == most));
    editor.extent.tidy(DVec3::splat(best[best.len() / 2])).x
}

fn controls(ui: &mut Ui, settings: &mut Settings, height: &mut f64, heights: std::ops::RangeInclusive<f64>) {
    let sliders = |ui: &mut Ui| {
        knob("Cut height", "Where the level plane cuts the scene", heights).show(ui, height);
        knob("Rays", "Evenly spread", 4.0..=3600.0).logarithmic().bounded().show(ui, &mut settings.rays);
    };
    let mut choices = |ui: &mut Ui| {
        widgets::row(ui, "Reach", "As a share of the scene's diagonal. A click in the plan changes it too.", |ui| {
            widgets::choice(ui, &mut settings.reach, &[(0, "100%"), (1, "50%"), (2, "25%"), (3, "12.5%")]);
        });
        let colorings = [(Coloring::Object, "Object"), (Coloring::Distance, "Distance")];
        widgets::row(ui, "Colour by", "An object's own colour, dimmed by distance; or red near and blue far", |ui| {
            widgets::choice(ui, &mut settings.coloring, &colorings);
        });
    };
    if ui.available_width() < WIDTH_FOR_COLUMNS {
        sliders(ui);
        choices(ui);
    } else {
        widgets::columns(ui, |[left, right]| {
            sliders(left);
            choices(right);
        });
    }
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

fn caption(ui: &mut Ui, area: Rect, Drawn { fan, plan, .. }: &Drawn, stage: &Stage) {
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
    let card = egui::Frame::new().fill(Color32::from_black_alpha(190)).corner_radius(5).inner_margin(7);
    card.show(&mut ui.new_child(egui::UiBuilder::new().max_rect(area.shrink(8.0))), |ui| ui.label(text));
}
