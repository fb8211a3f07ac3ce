//! The ray inspector: the terms of a pixel's radiance, one sample's tree of rays, and the shading of one hit.

mod bounce;
mod breakdown;
mod hit;
mod lines;
mod pixel;
mod ray_list;

use egui::{Color32, RichText, Ui};

use self::breakdown::{PickedPixel, PixelBreakdown};
use crate::render::RayKind;
use crate::viewer::Stage;
use crate::viewer::editor::Editor;
use crate::viewer::task::{Derived, Same};
use crate::viewer::ui::widgets;

/// With less room than this, the three columns become pages.
const WIDTH_FOR_COLUMNS: f32 = 800.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum InspectorPage {
    #[default]
    Pixel,
    Rays,
    ChosenRay,
}

const PAGES: [(InspectorPage, &str); 3] =
    [(InspectorPage::Pixel, "Pixel"), (InspectorPage::Rays, "Rays"), (InspectorPage::ChosenRay, "Chosen ray")];

#[derive(Clone, PartialEq)]
struct BreakdownRequest {
    stage: Same<Stage>,
    picked: PickedPixel,
}

#[derive(Default)]
pub struct Inspector {
    picked: Option<PickedPixel>,
    breakdown: Derived<BreakdownRequest, Option<PixelBreakdown>>,
    /// The index of the ray whose hit is shown.
    pub chosen_ray: usize,
    /// The page that a narrow panel shows.
    page: InspectorPage,
}

pub fn ray_color(kind: RayKind) -> Color32 {
    match kind {
        RayKind::Camera => Color32::from_rgb(255, 225, 70),
        RayKind::Reflection => Color32::from_rgb(255, 130, 220),
        RayKind::Refraction => Color32::from_rgb(70, 225, 255),
    }
}

fn ray_name(kind: RayKind) -> &'static str {
    match kind {
        RayKind::Camera => "Camera",
        RayKind::Reflection => "Reflected",
        RayKind::Refraction => "Refracted",
    }
}

impl Inspector {
    pub fn pick(&mut self, stage: &Stage, pixel: [u32; 2]) {
        let size = stage.packed.size();
        let pixel = [0, 1].map(|axis| pixel[axis].min(size[axis] - 1));
        self.picked = Some(PickedPixel { camera: stage.packed.view().to_camera(), size, pixel, sample: 0 });
        self.chosen_ray = 0;
    }

    /// Traces the pixel again whenever the scene changes, so that an edit's effect on the rays is seen at once.
    pub fn follow(&mut self, context: &egui::Context, editor: &Editor) {
        let (Some(picked), Some(stage)) = (&self.picked, &editor.stage) else { return };
        let request = BreakdownRequest { stage: Same(stage.clone()), picked: picked.clone() };
        self.breakdown.follow(context, request, |request| PixelBreakdown::new(request.stage.0, &request.picked).ok());
    }

    pub fn breakdown(&self) -> Option<&PixelBreakdown> {
        self.breakdown.value()?.as_ref()
    }

    pub fn is_busy(&self) -> bool {
        self.breakdown.is_running()
    }

    pub fn show(&mut self, ui: &mut Ui) {
        ui.take_available_space();
        let (Some(picked), Some(Some(breakdown))) = (&mut self.picked, self.breakdown.value()) else {
            let invitation = RichText::new("Click any pixel of the picture to see the rays that make its colour.");
            ui.centered_and_justified(|ui| ui.label(invitation.heading().weak()));
            return;
        };
        self.chosen_ray = self.chosen_ray.min(breakdown.tree.rays.len().saturating_sub(1));
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.spacing_mut().interact_size.y = lines::HEIGHT;
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        let mut show_page = |ui: &mut Ui, page| match page {
            InspectorPage::Pixel => pixel::show(ui, picked, breakdown),
            InspectorPage::Rays => ray_list::show(ui, picked, breakdown, &mut self.chosen_ray),
            InspectorPage::ChosenRay if breakdown.is_path_traced() => bounce::show(ui, breakdown, self.chosen_ray),
            InspectorPage::ChosenRay => hit::show(ui, breakdown, self.chosen_ray),
        };
        if ui.available_width() < WIDTH_FOR_COLUMNS {
            widgets::tabs(ui, &mut self.page, &PAGES);
            show_page(ui, self.page);
        } else {
            widgets::columns(ui, |columns: &mut [Ui; 3]| {
                columns.iter_mut().zip(PAGES).for_each(|(ui, (page, _))| show_page(ui, page));
            });
        }
    }
}
