//! The picture's part of the window: where the picture goes, what is drawn over it, and what the mouse does there.
//!
//! The picture keeps the shape that `[render]` gives it, so that it shows just what a render of the file will.

mod drag;
mod handles;
mod outline;
mod paint;
mod projection;
mod rays;

use drag::Drag;
use egui::{Align2, CursorIcon, PointerButton, Rect, Response, Sense, Ui, Vec2, vec2};
use handles::{Handle, HandleKind};
pub use paint::light_color;
use projection::{ScreenProjection, to_dvec2};

use super::editor::{Editor, Selection, Tab, Tool};
use super::panels::PanelState;
use super::ui::theme;

/// In a larger window, the picture is traced at this many pixels and stretched.
const MAX_PIXELS: f32 = 3840.0 * 2160.0;

pub struct Viewport {
    area: Rect,
    /// The picture's place in the window.
    pub picture: Rect,
    /// The size at which it is traced.
    pub size_px: [u32; 2],
    pub shows_guides: bool,
    drag: Option<Drag>,
}

impl Default for Viewport {
    fn default() -> Self {
        Self { area: Rect::ZERO, picture: Rect::ZERO, size_px: [64, 36], shows_guides: true, drag: None }
    }
}

impl Viewport {
    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor, panel_state: &mut PanelState) {
        self.fit(ui, editor);
        let response = ui.allocate_rect(self.area, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Picture"));
        let painter = ui.painter_at(self.area);
        let Some(stage) = editor.stage.clone().filter(|_| self.picture.is_positive()) else {
            let font = egui::FontId::proportional(16.0);
            painter.text(self.area.center(), Align2::CENTER_CENTER, "Preparing the scene…", font, egui::Color32::GRAY);
            return;
        };
        let projection = ScreenProjection::new(&stage.packed, self.picture);
        // The lights that follow the camera are not the user's own, so their markers show only with the Lights page.
        let marks_lights = self.shows_guides && (editor.tab == Tab::Lights || !editor.has_rig());
        let handles = (editor.tool == Tool::Select).then(|| handles::all(editor, &projection, self.area, marks_lights));
        let handles = handles.unwrap_or_default();
        let place = ui.input(|input| input.pointer.press_origin()).or(response.hover_pos());
        let under_pointer = place
            .and_then(|place| handles.iter().rev().find(|handle| handle.is_under(place)))
            .map(|handle| handle.kind);
        let highlighted = self
            .drag
            .as_ref()
            .map(|drag| drag.kind)
            .or(under_pointer.filter(|_| response.hovered() && !response.dragged()));

        self.paint_guides(&painter, editor, &projection, &handles, highlighted);
        let atom = panel_state.card.sphere(editor).map(|sphere| outline::of_shape(&sphere, &projection));
        projection.lines(&painter, atom.unwrap_or_default(), 2.0, theme::SELECTED);
        rays::paint(&painter, &panel_state.inspector, &projection, editor.extent.unit * 5.0);
        match highlighted {
            Some(_) => {
                ui.ctx().set_cursor_icon(if self.drag.is_some() { CursorIcon::Grabbing } else { CursorIcon::Grab })
            }
            None if response.hovered() && editor.tool == Tool::Inspect => {
                ui.ctx().set_cursor_icon(CursorIcon::Crosshair)
            }
            None => {}
        }
        self.follow_drags(ui, &response, editor, &projection, under_pointer);
        if response.clicked() {
            self.click(&response, editor, panel_state, &projection, under_pointer);
        }
    }

    /// Whether a handle is being dragged.
    pub fn is_moving_something(&self) -> bool {
        self.drag.is_some()
    }

    /// Places the picture in the room that the panels leave, and chooses the size at which it is traced.
    fn fit(&mut self, ui: &Ui, editor: &Editor) {
        let settings = &editor.scene().render;
        let scale = ui.pixels_per_point();
        self.area = ui.available_rect_before_wrap().intersect(ui.ctx().content_rect());
        // At a fractional scale, the panels' edges cut through pixels.
        let room = Rect::from_min_max((self.area.min * scale).ceil(), (self.area.max * scale).floor());
        let shape = vec2(settings.width as f32, settings.height as f32);
        let size_px = (shape * (room.size() / shape).min_elem()).round().max(Vec2::ZERO);
        let corner = (room.center() - size_px / 2.0).floor() / scale;
        self.picture = Rect::from_min_size(corner, size_px / scale);
        if self.area.is_positive() && self.picture.is_positive() {
            let max_side = ui.input(|input| input.max_texture_side) as f32;
            let shrink = (MAX_PIXELS / (size_px.x * size_px.y)).sqrt().min(max_side / size_px.max_elem()).min(1.0);
            self.size_px = <[f32; 2]>::from(size_px * shrink).map(|side| (side as u32).max(1));
        }
    }

    /// Gives the scene's picture the shape of the room that it has here.
    pub fn match_window(&self, editor: &mut Editor) {
        let width = (editor.scene().render.height as f32 * self.area.aspect_ratio()).round() as u32;
        editor.change(|scene| scene.render.width = width);
    }

    fn paint_guides(
        &self,
        painter: &egui::Painter,
        editor: &Editor,
        projection: &ScreenProjection,
        handles: &[Handle],
        highlighted: Option<HandleKind>,
    ) {
        let lines = match editor.movable() {
            Some(Selection::Object(index)) => {
                editor.scene().objects.get(index).map(|object| outline::of_shape(&object.shape, projection))
            }
            selection => selection
                .and_then(|selection| editor.bounds_of(selection))
                .map(|bounds| outline::edges(bounds.corners())),
        };
        projection.lines(painter, lines.unwrap_or_default(), 1.3, theme::SELECTED);
        for handle in handles {
            if let HandleKind::Free(Selection::Light(index)) | HandleKind::Swing(index) = handle.kind {
                paint::light_guides(painter, editor, index, projection);
            }
        }
        handles.iter().for_each(|handle| paint::handle(painter, editor, handle, highlighted == Some(handle.kind)));
    }

    fn follow_drags(
        &mut self,
        ui: &Ui,
        response: &Response,
        editor: &mut Editor,
        projection: &ScreenProjection,
        under_pointer: Option<HandleKind>,
    ) {
        let origin = ui.input(|input| input.pointer.press_origin());
        let is_shifted = ui.input(|input| input.modifiers.shift);
        if response.drag_started_by(PointerButton::Primary)
            && let Some(kind) = under_pointer
            && let Some(origin) = origin
        {
            if editor.selection != Some(kind.selection()) {
                editor.select(Some(kind.selection()));
            }
            self.drag = Drag::start(kind, editor, projection.clone(), origin);
        }
        let delta = if response.drag_started() { response.total_drag_delta() } else { Some(response.drag_delta()) };
        let delta = to_dvec2(delta.unwrap_or_default() / self.picture.height());
        match (&mut self.drag, response.interact_pointer_pos()) {
            (Some(drag), Some(pointer)) => drag.follow(editor, pointer),
            _ if delta == glam::DVec2::ZERO => {}
            _ if response.dragged_by(PointerButton::Primary) && !is_shifted => {
                editor.navigate(|orbit| orbit.turn(delta))
            }
            _ => editor.navigate(|orbit| orbit.pan(delta)),
        }
        self.drag.take_if(|_| !response.dragged());

        let zoom = wheel_zoom(response);
        if zoom != 1.0 && self.drag.is_none() {
            editor.navigate(|orbit| orbit.zoom(zoom));
        }
    }

    fn click(
        &self,
        response: &Response,
        editor: &mut Editor,
        panel_state: &mut PanelState,
        projection: &ScreenProjection,
        under_pointer: Option<HandleKind>,
    ) {
        let Some(pointer) = response.interact_pointer_pos() else { return };
        let Some(stage) = editor.stage.clone() else { return };
        let ray = projection.ray(pointer);
        let is_inside = self.picture.contains(pointer);
        let hit = stage.packed.pick(&[ray])[0].filter(|_| is_inside);
        match (editor.tool, under_pointer, hit) {
            (Tool::Inspect, ..) if is_inside => {
                panel_state.inspector.pick(&stage, projection.pixel(pointer).as_uvec2().into())
            }
            (Tool::Inspect, ..) => {}
            (_, _, Some(hit)) if response.double_clicked() => editor.navigate(|orbit| orbit.aim_at(hit.point)),
            (_, Some(kind), _) => editor.select(Some(kind.selection())),
            (_, None, hit) => {
                editor.select(hit.map(|hit| hit.part.into()));
                panel_state.card.pick(&response.ctx, editor, hit);
            }
        }
        response.ctx.request_repaint();
    }
}

/// The factor by which the wheel, or a pinch, enlarges what the pointer is over.
pub fn wheel_zoom(response: &Response) -> f64 {
    let zoom = response.ctx.input(|input| (input.smooth_scroll_delta.y / 300.0).exp() * input.zoom_delta());
    if response.hovered() { zoom.into() } else { 1.0 }
}
