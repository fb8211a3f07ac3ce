//! What is drawn over the particles: the legend, outlines, the axes and the label.

use egui::Ui;

use super::MODEL;
use super::representations::SHOW;
use crate::assets::ParticleModel;
use crate::scene::{Legend, LegendPlace, Outline, ParticleOptions, ScaleBar, ShowEntry, Switch};
use crate::viewer::ui::widgets::{self, Caption, Choice, SceneTable, slider};

const LEGEND: SceneTable = SceneTable::Single("models.legend");
const SHOW_LEGEND: SceneTable = SceneTable::Single("models.show.legend");
const SCALE_BAR: SceneTable = SceneTable::Single("models.scale_bar");
const OUTLINE: SceneTable = SceneTable::Single("models.outline");

pub fn show(ui: &mut Ui, particles: &ParticleModel, options: &mut ParticleOptions) {
    legend(ui, None, options);
    outline(ui, particles, &mut options.outline);
    scale_bar(ui, particles, &mut options.scale_bar);
    widgets::switch(ui, &MODEL.key("axes", "A tripod of the file's axes"), &mut options.axes);

    let placeholders = Vec::from_iter(particles.attributes().keys().map(|key| format!("{{{key}}}"))).join(" ");
    let hint = format!("Text for the top left corner. These are filled in from the frame: {{frame}} {placeholders}");
    widgets::text(ui, &MODEL.key("label", hint), &mut options.label, "such as: frame {frame}");
}

pub fn legend(ui: &mut Ui, entry: ShowEntry, options: &mut ParticleOptions) {
    let [outer, inner] = if entry.is_some() { [SHOW, SHOW_LEGEND] } else { [MODEL, LEGEND] };
    let automatic = if options.color_by.is_some() { Switch::On(Legend::default()) } else { Switch::Off };
    let before = options.legend.clone().unwrap_or(automatic);
    let mut legend = before.clone();
    let key = outer.key("legend", "A colour bar, or a list of the colours");
    if let Some(Legend { title, size, place }) = switch(ui, &key, &mut legend) {
        widgets::text(ui, &inner.key("title", "Above the legend"), title, options.color_by.as_deref().unwrap_or(""));
        let key = inner.key("size", "Of the text, as a fraction of the picture's height");
        slider(key, 0.01..=0.08).percent().show(ui, size);
        let places = LegendPlace::ALL.map(|place| Choice::new(place, place.name()));
        widgets::row(ui, &inner.key("place", "Framing leaves that side of the picture free"), |ui| {
            widgets::drop_down(ui, place, place.name(), places);
        });
    }
    if legend != before {
        options.legend = Some(legend);
    }
}

fn scale_bar(ui: &mut Ui, particles: &ParticleModel, bar: &mut Switch<ScaleBar>) {
    let key = MODEL.key("scale_bar", "A bar of known length. In perspective it holds at the camera's target.");
    let Some(ScaleBar { length, unit }) = switch(ui, &key, bar) else { return };
    let radius = particles.typical_radius();
    let key = SCALE_BAR.key("length", "In the file's units; a round length that suits the view unless ticked");
    slider(key, radius / 2.0..=radius * 500.0).logarithmic().show_optional(
        ui,
        length,
        super::round_length(radius * 10.0),
    );
    widgets::text(ui, &SCALE_BAR.key("unit", "The name of the file's units"), unit, "such as: σ");
}

fn outline(ui: &mut Ui, particles: &ParticleModel, outline: &mut Switch<Outline>) {
    let key = MODEL.key("outline", "Dark lines where a particle stands clear of what is behind it");
    let Some(Outline { width, color, depth }) = switch(ui, &key, outline) else { return };
    let key = OUTLINE.key("width", "Of the lines, as a fraction of the picture's height");
    slider(key, 0.0005..=0.01).percent().show(ui, width);
    widgets::color(ui, &OUTLINE.key("color", "Of the lines"), color);
    let radius = particles.typical_radius();
    let key = OUTLINE.key("depth", "The least step in depth that gets a line");
    slider(key, radius / 10.0..=radius * 20.0).logarithmic().show_optional(ui, depth, radius * 2.0);
}

/// A tick box. Returns the settings if it is ticked.
fn switch<'a, T: Default>(ui: &mut Ui, caption: &Caption, switch: &'a mut Switch<T>) -> Option<&'a mut T> {
    let mut is_on = matches!(switch, Switch::On(_));
    if widgets::switch(ui, caption, &mut is_on) {
        *switch = if is_on { Switch::On(T::default()) } else { Switch::Off };
    }
    if let Switch::On(settings) = switch { Some(settings) } else { None }
}
