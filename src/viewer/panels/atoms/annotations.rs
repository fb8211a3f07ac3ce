//! What is drawn over the particles: the legend, the label, the axes and outlines.

use egui::Ui;

use crate::assets::ParticleModel;
use crate::scene::{Legend, Outline, ParticleOptions, Switch};
use crate::viewer::ui::widgets::{self, knob};

pub fn show(ui: &mut Ui, particles: &ParticleModel, options: &mut ParticleOptions) {
    let automatic = if options.color_by.is_some() { Switch::On(Legend::default()) } else { Switch::Off };
    let before = options.legend.clone().unwrap_or(automatic);
    let mut legend = before.clone();
    if let Some(Legend { title, size }) = switched(ui, "Legend", "A colour bar, or a list of the colours", &mut legend)
    {
        widgets::text(ui, "Title", "Above the legend", title, options.color_by.as_deref().unwrap_or(""));
        knob("Text size", "As a share of the picture's height", 0.01..=0.08).percent().show(ui, size);
    }
    if legend != before {
        options.legend = Some(legend);
    }

    let hint = "Dark lines where a particle stands clear of what is behind it";
    if let Some(Outline { width, color, depth }) = switched(ui, "Outlines", hint, &mut options.outline) {
        knob("Line width", "As a share of the picture's height", 0.0005..=0.01).percent().show(ui, width);
        widgets::color(ui, "Line colour", "Of the outlines", color);
        let radius = particles.typical_radius();
        let step = knob("Depth step", "The least step in depth that gets a line", radius / 10.0..=radius * 20.0);
        step.logarithmic().show_optional(ui, depth, radius * 2.0);
    }
    widgets::switch(ui, "Axes", "A tripod of the file's axes", &mut options.axes);
    let facts = Vec::from_iter(particles.attributes().keys().map(|key| format!("{{{key}}}")));
    let hint =
        format!("Text for the top left corner. These stand for the frame's facts: {{frame}} {}", facts.join(" "));
    widgets::text(ui, "Label", &hint, &mut options.label, "such as: frame {frame}");
}

/// A tick box, and the settings if it is ticked.
fn switched<'a, T: Default>(ui: &mut Ui, name: &str, hint: &str, switch: &'a mut Switch<T>) -> Option<&'a mut T> {
    let mut is_on = matches!(switch, Switch::On(_));
    if widgets::switch(ui, name, hint, &mut is_on) {
        *switch = if is_on { Switch::On(T::default()) } else { Switch::Off };
    }
    if let Switch::On(settings) = switch { Some(settings) } else { None }
}
