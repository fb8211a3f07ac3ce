//! What is drawn over the particles: the legend, outlines, the axes and the label.

use egui::Ui;

use super::MODEL;
use super::representations::SHOW;
use crate::assets::ParticleModel;
use crate::scene::{Legend, Outline, ParticleOptions, ShowEntry, Switch};
use crate::viewer::ui::widgets::{self, Caption, SceneTable, slider};

const LEGEND: SceneTable = SceneTable::Single("models.legend");
const SHOW_LEGEND: SceneTable = SceneTable::Single("models.show.legend");
const OUTLINE: SceneTable = SceneTable::Single("models.outline");

pub fn show(ui: &mut Ui, particles: &ParticleModel, options: &mut ParticleOptions) {
    legend(ui, None, options);
    outline(ui, particles, &mut options.outline);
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
    if let Some(Legend { title, size }) = switch(ui, &key, &mut legend) {
        widgets::text(ui, &inner.key("title", "Above the legend"), title, options.color_by.as_deref().unwrap_or(""));
        let key = inner.key("size", "Of the text, as a fraction of the picture's height");
        slider(key, 0.01..=0.08).percent().show(ui, size);
    }
    if legend != before {
        options.legend = Some(legend);
    }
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
