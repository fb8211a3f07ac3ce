//! Colours and spacing. The greys are neutral, so that they do not bias the eye's judgement of the picture's colours.

use egui::{Color32, Context, FontId, Frame, Margin, Stroke, TextStyle, vec2};

/// Around the picture.
pub const BACKDROP: Color32 = Color32::from_gray(17);
pub const PANEL: Color32 = Color32::from_gray(33);
pub const ACCENT: Color32 = Color32::from_rgb(38, 106, 196);
pub const ACCENT_TEXT: Color32 = Color32::from_rgb(130, 184, 255);
pub const WARNING: Color32 = Color32::from_rgb(255, 190, 100);
pub const SELECTED: Color32 = Color32::from_rgb(255, 170, 40);
pub const AXES: [Color32; 3] =
    [Color32::from_rgb(255, 96, 96), Color32::from_rgb(120, 220, 90), Color32::from_rgb(90, 160, 255)];

pub fn install(context: &Context) {
    super::fonts::install(context);
    context.set_theme(egui::Theme::Dark);
    context.style_mut_of(egui::Theme::Dark, |style| {
        for (text, size) in [(TextStyle::Small, 11.5), (TextStyle::Body, 13.5), (TextStyle::Button, 13.5)] {
            style.text_styles.insert(text, FontId::proportional(size));
        }
        style.text_styles.insert(TextStyle::Heading, FontId::proportional(17.0));
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.interact_size = vec2(36.0, 22.0);
        style.spacing.slider_rail_height = 4.0;
        style.spacing.tooltip_width = 300.0;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        style.interaction.selectable_labels = false;
        // Every frame of an animation is time taken from the tracer.
        style.animation_time = 0.0;
        style.visuals.text_cursor.blink = false;
        paint(&mut style.visuals);
    });
}

fn paint(visuals: &mut egui::Visuals) {
    visuals.panel_fill = PANEL;
    visuals.window_fill = Color32::from_gray(38);
    visuals.extreme_bg_color = Color32::from_gray(22);
    visuals.selection.bg_fill = ACCENT;
    visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
    visuals.weak_text_color = Some(Color32::from_gray(160));
    visuals.slider_trailing_fill = true;
    visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.55 };
    let widgets = &mut visuals.widgets;
    let states = [
        (&mut widgets.noninteractive, 33, 215),
        (&mut widgets.inactive, 56, 228),
        (&mut widgets.hovered, 74, 255),
        (&mut widgets.active, 88, 255),
        (&mut widgets.open, 64, 255),
    ];
    for (state, fill, text) in states {
        state.bg_fill = Color32::from_gray(fill);
        state.weak_bg_fill = Color32::from_gray(fill);
        state.fg_stroke.color = Color32::from_gray(text);
        state.corner_radius = 4.into();
        state.expansion = 0.0;
    }
    widgets.noninteractive.bg_stroke.color = Color32::from_gray(52);
}

pub fn bar() -> Frame {
    Frame::new().fill(PANEL).inner_margin(Margin::symmetric(10, 5))
}

pub fn panel() -> Frame {
    Frame::new().fill(PANEL).inner_margin(Margin::symmetric(12, 10))
}

/// The dark background of a list.
pub fn list_frame() -> Frame {
    Frame::new().fill(Color32::from_gray(22)).corner_radius(4).inner_margin(4)
}

/// A linear colour as the screen shows it.
pub fn screen_color(color: crate::math::Color) -> Color32 {
    let [r, g, b] = color.to_srgb8();
    Color32::from_rgb(r, g, b)
}
