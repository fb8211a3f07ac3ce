//! The probe: a plan of the scene in the picture's place, with a fan of rays from the pointer.

use std::ops::RangeInclusive;
use std::sync::Arc;

use egui::{Color32, ColorImage, Rect, Sense, TextureHandle, Ui, pos2};
use glam::{DVec2, DVec3, UVec2};

use crate::math::Aabb;
use crate::probe::{Coloring, Fan, Plan, Section};
use crate::viewer::Stage;
use crate::viewer::editor::{Editor, Selection, name_in};
use crate::viewer::task::{Derived, Same};
use crate::viewer::ui::theme;
use crate::viewer::ui::widgets::{self, caption, slider};
use crate::viewer::viewport::wheel_zoom;

/// The reaches that a click goes through, as fractions of the scene's diagonal.
const REACHES: [f64; 4] = [1.0, 0.5, 0.25, 0.125];
/// With less room than this, the controls stand in one column.
const WIDTH_FOR_COLUMNS: f32 = 600.0;
/// A larger plan is drawn at this many pixels and stretched.
const MAX_PIXELS: f32 = 1920.0 * 1080.0;

#[derive(Clone, Copy, PartialEq)]
struct FanSettings {
    /// None until the pointer has been in the plan.
    origin: Option<DVec3>,
    rays: u32,
    /// An index into [`REACHES`].
    reach: usize,
    coloring: Coloring,
}

#[derive(Clone, PartialEq)]
struct SectionRequest {
    stage: Same<Stage>,
    /// A point in the cutting plane.
    through: DVec3,
}

#[derive(Clone, PartialEq)]
struct PlanRequest {
    section: Same<Section>,
    size: [u32; 2],
    region: Aabb,
}

#[derive(Clone, PartialEq)]
struct FanRequest {
    plan: Same<Plan>,
    settings: FanSettings,
}

/// A plan with a fan drawn on it.
struct FanImage {
    fan: Fan,
    plan: Arc<Plan>,
    texture: TextureHandle,
}

/// The section, the plan and the image are made in the background, each from the one before, and only when it changes.
pub struct ProbePanel {
    /// Of the cutting plane, along the scene's up.
    height: Option<f64>,
    settings: FanSettings,
    /// What the plan shows; the scene's extent until the user zooms or pans.
    region: Option<Aabb>,
    section: Derived<SectionRequest, Option<Arc<Section>>>,
    plan: Derived<PlanRequest, Arc<Plan>>,
    image: Derived<FanRequest, Option<FanImage>>,
}

impl Default for ProbePanel {
    fn default() -> Self {
        Self {
            height: None,
            settings: FanSettings { origin: None, rays: Fan::DEFAULT_RAYS, reach: 0, coloring: Coloring::Object },
            region: None,
            section: Derived::default(),
            plan: Derived::default(),
            image: Derived::default(),
        }
    }
}

impl ProbePanel {
    pub fn is_busy(&self) -> bool {
        self.section.is_running() || self.plan.is_running() || self.image.is_running()
    }

    /// Drops the image and all work on it. The settings stay.
    pub fn release(&mut self) {
        *self = Self { height: self.height, settings: self.settings, region: self.region, ..Self::default() };
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &Editor) {
        let Some(stage) = &editor.stage else { return };
        let up = stage.scene.camera.up.normalize();
        let heights = editor.extent.bounds.span_along(up);
        let height = self.height.get_or_insert_with(|| busiest_height(editor, up));
        let panel = egui::Panel::bottom("probe").frame(theme::panel());
        panel.show(ui, |ui| controls(ui, &mut self.settings, height, heights));

        let area = ui.available_rect_before_wrap();
        let response = ui.allocate_rect(area, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Plan"));

        let request = SectionRequest { stage: Same(stage.clone()), through: up * *height };
        let Some(Some(section)) = self.section.follow(ui.ctx(), request, cut) else { return };
        let region = self.region.unwrap_or(editor.extent.bounds);
        let request = PlanRequest { section: Same(section.clone()), size: image_size(ui, area), region };
        let Some(plan) = self.plan.follow(ui.ctx(), request, lay_out).cloned() else { return };
        self.follow_pointer(&response, &plan, region);

        let request = FanRequest { plan: Same(plan), settings: self.settings };
        let context = ui.ctx().clone();
        if let Some(Some(image)) = self.image.follow(ui.ctx(), request, move |request| draw(&context, request)) {
            let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            ui.painter().image(image.texture.id(), area, whole, Color32::WHITE);
            readout(ui, area, image, stage);
        }
    }

    fn follow_pointer(&mut self, response: &egui::Response, plan: &Plan, region: Aabb) {
        let Some(pointer) = response.hover_pos().or(response.interact_pointer_pos()) else { return };
        let point_under = |place: egui::Pos2| {
            let fraction = (place - response.rect.min) / response.rect.size();
            plan.point_at(DVec2::new(fraction.x.into(), fraction.y.into()) * UVec2::from(plan.size()).as_dvec2())
        };
        let origin = point_under(pointer);
        let zoom = wheel_zoom(response);
        let pan = point_under(pointer - response.drag_delta()) - origin;
        if zoom != 1.0 || pan != DVec3::ZERO {
            let moved = |corner: DVec3| origin + (corner - origin) / zoom + pan;
            self.region = Some(Aabb { min: moved(region.min), max: moved(region.max) });
            response.ctx.request_repaint();
        }
        self.settings.origin = Some(origin);
        self.settings.reach = (self.settings.reach + usize::from(response.clicked())) % REACHES.len();
    }
}

/// Tries evenly spaced heights within the scene's extent, and returns the median of those that cut the most objects.
fn busiest_height(editor: &Editor, up: DVec3) -> f64 {
    const STEPS: u32 = 41;
    let objects = (0..editor.scene().objects.len()).map(Selection::Object);
    let models = (0..editor.scene().models.len()).map(Selection::Model);
    let bounds = objects.chain(models).filter_map(|selection| editor.bounds_of(selection));
    let spans = Vec::from_iter(bounds.map(|bounds| bounds.span_along(up)));

    let (low, high) = editor.extent.bounds.span_along(up).into_inner();
    let heights = (0..STEPS).map(|step| low + (high - low) * (f64::from(step) + 0.5) / f64::from(STEPS));
    let cut_count = |height: &f64| spans.iter().filter(|span| span.contains(height)).count();
    let most_cut = heights.clone().map(|height| cut_count(&height)).max();
    let best = Vec::from_iter(heights.filter(|height| Some(cut_count(height)) == most_cut));
    editor.extent.round(DVec3::splat(best[best.len() / 2])).x
}

fn controls(ui: &mut Ui, settings: &mut FanSettings, height: &mut f64, heights: RangeInclusive<f64>) {
    let sliders = |ui: &mut Ui| {
        slider(caption("Cut height", "Where the horizontal plane cuts the scene"), heights).show(ui, height);
        slider(caption("Rays", "Evenly spread"), 4.0..=3600.0).logarithmic().bounded().show(ui, &mut settings.rays);
    };
    let mut choices = |ui: &mut Ui| {
        let hint = "The rays' maximum distance, as a fraction of the scene's diagonal. A click in the plan changes it.";
        widgets::row(ui, &caption("Reach", hint), |ui| {
            widgets::choice(ui, &mut settings.reach, &[(0, "100%"), (1, "50%"), (2, "25%"), (3, "12.5%")]);
        });
        let hint = "An object's albedo, dimmed by distance; or red near and blue far";
        widgets::row(ui, &caption("Color by", hint), |ui| {
            let colorings = [(Coloring::Object, "Object"), (Coloring::Distance, "Distance")];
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

fn image_size(ui: &Ui, area: Rect) -> [u32; 2] {
    let max_side = ui.input(|input| input.max_texture_side) as f32;
    let scale = ui.pixels_per_point().min((MAX_PIXELS / area.area()).sqrt()).min(max_side / area.size().max_elem());
    <[f32; 2]>::from(area.size() * scale).map(|side| (side as u32).max(1))
}

fn cut(SectionRequest { stage: Same(stage), through }: SectionRequest) -> Option<Arc<Section>> {
    Section::new(&stage.scene, &stage.assets, through).ok().map(Arc::new)
}

fn lay_out(PlanRequest { section: Same(section), size, region }: PlanRequest) -> Arc<Plan> {
    Arc::new(Plan::new(section, size, region))
}

fn draw(context: &egui::Context, FanRequest { plan: Same(plan), settings }: FanRequest) -> Option<FanImage> {
    let bottom_middle = || plan.point_at(UVec2::from(plan.size()).as_dvec2() * DVec2::new(0.5, 0.95));
    let reach = plan.section().diagonal() * REACHES[settings.reach];
    let fan = plan.section().fan(settings.origin.unwrap_or_else(bottom_middle), settings.rays, Some(reach)).ok()?;
    let pixels = bytemuck::pod_collect_to_vec(&plan.draw(&fan, settings.coloring));
    let image = ColorImage::new(plan.size().map(|side| side as usize), pixels);
    Some(FanImage { fan, plan, texture: context.load_texture("plan", image, egui::TextureOptions::LINEAR) })
}

/// The figures in the plan's corner.
fn readout(ui: &mut Ui, area: Rect, FanImage { fan, plan, .. }: &FanImage, stage: &Stage) {
    let digits = (2.0 - plan.grid_step().log10()).max(0.0) as usize;
    let hits = || fan.rays.iter().filter_map(|ray| ray.hit);
    let mut lines = vec![
        format!("From above; the grid's squares are {} wide", plan.grid_step() as f32),
        format!("Ray origin {:.digits$}, {:.digits$}, {:.digits$}", fan.from.x, fan.from.y, fan.from.z),
        format!("{} of {} rays hit within {:.digits$}", hits().count(), fan.rays.len(), fan.reach),
    ];
    if let Some(hit) = hits().min_by(|a, b| a.distance.total_cmp(&b.distance)) {
        let name = name_in(&stage.scene, hit.part.into());
        lines.push(format!("Closest hit: {name} at {:.digits$}, brightness {:.2}", hit.distance, hit.brightness));
    }
    let card = egui::Frame::new().fill(Color32::from_black_alpha(190)).corner_radius(5).inner_margin(7);
    card.show(&mut ui.new_child(egui::UiBuilder::new().max_rect(area.shrink(8.0))), |ui| ui.label(lines.join("\n")));
}
