//! A bar of a round length, in the picture's bottom right corner.

use glam::Vec2;

use super::MARGIN;
use super::mark::DrawList;
use super::text::Font;
use crate::scene::ScaleBar;

/// An automatic bar takes at most this share of the picture's width.
const LONGEST: f64 = 0.2;
/// In font sizes.
const THICKNESS: f32 = 0.22;
/// From so many ångström on, a length is given in nanometres.
const MIN_IN_NANOMETRES: f64 = 50.0;

#[derive(Clone, Debug)]
pub struct ScaleBarBox {
    pub font: Font,
    pub options: ScaleBar,
    /// The scene's length of the model's unit.
    pub scale: f64,
    pub is_in_angstrom: bool,
}

impl ScaleBarBox {
    /// From the picture's bottom edge.
    pub fn height(&self) -> f32 {
        (MARGIN + THICKNESS) * self.font.size + self.font.line_height()
    }

    /// `pixel` is the scene's length of a pixel, at the depth of the camera's target.
    pub fn draw(&self, list: &mut DrawList, pixel: f64) {
        let font = self.font;
        let unit_px = self.scale / pixel;
        let length = self.options.length.unwrap_or_else(|| round_down(LONGEST * f64::from(list.size.x) / unit_px));
        let text = match &self.options.unit {
            Some(unit) => format!("{length} {unit}"),
            None if !self.is_in_angstrom => length.to_string(),
            None if length >= MIN_IN_NANOMETRES => format!("{} nm", length / 10.0),
            None => format!("{length} Å"),
        };
        // A bar that is too long for the picture runs off its left edge.
        let size = Vec2::new(((length * unit_px) as f32).min(list.size.x), THICKNESS * font.size);
        let corner = list.size - MARGIN * font.size - size;
        let width = font.width(&text);
        let left = (corner.x + (size.x - width) / 2.0).min(corner.x + size.x - width);
        let foreground = list.foreground;
        list.rectangle(corner, size, foreground);
        font.write(list, &text, Vec2::new(left, corner.y - font.line_height() / 2.0), foreground);
    }
}

/// To 1, 2 or 5 times a power of ten.
fn round_down(length: f64) -> f64 {
    let exponent = length.log10().floor();
    let digit = [5, 2].into_iter().find(|&digit| f64::from(digit) * 10f64.powf(exponent) <= length).unwrap_or(1);
    format!("{digit}e{exponent}").parse().unwrap_or(length)
}
