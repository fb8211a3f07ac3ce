//! Single lines of text in DejaVu Sans, which has Greek, ångströms and superscripts.

use std::sync::LazyLock;

use ab_glyph::{Font as _, FontRef, Glyph, ScaleFont, point};
use glam::Vec2;

use super::mark::DrawList;
use crate::math::Color;

static FACE: LazyLock<FontRef<'static>> =
    LazyLock::new(|| FontRef::try_from_slice(dejavu::sans::regular()).expect("the font that is compiled in is sound"));

/// The height of digits and capitals, as a share of the size.
const CAP_HEIGHT: f32 = 0.73;
/// From the top of the tallest letter to the bottom of the lowest, as a share of the size.
const EXTENT: f32 = 1.164;
/// No line is drawn past this many characters.
const LONGEST_LINE: usize = 500;

#[derive(Clone, Copy, Debug)]
pub struct Font {
    /// The em, in pixels.
    pub size: f32,
}

impl Font {
    pub fn new(size: f32) -> Self {
        Self { size }
    }

    pub fn line_height(self) -> f32 {
        self.size * 1.4
    }

    pub fn width(self, text: &str) -> f32 {
        self.glyphs(text).last().map_or(0.0, |(_, end)| end)
    }

    /// `start` is at the text's left, halfway up its capitals.
    pub fn write(self, list: &mut DrawList, text: &str, start: Vec2, color: Color) {
        let baseline = (start.y + self.size * CAP_HEIGHT / 2.0).round();
        for (mut glyph, _) in self.glyphs(text) {
            glyph.position = point(start.x + glyph.position.x, baseline);
            let Some(outline) = FACE.outline_glyph(glyph) else { continue };
            let [low, high] = [outline.px_bounds().min, outline.px_bounds().max].map(|at| Vec2::new(at.x, at.y));
            list.patch(low, high, color, |cover| outline.draw(cover));
        }
    }

    /// Each glyph in its place along the line, and where it ends.
    fn glyphs(self, text: &str) -> impl Iterator<Item = (Glyph, f32)> {
        let face = FACE.as_scaled(self.size * EXTENT);
        let mut pen = 0.0;
        let mut previous = None;
        text.chars().take(LONGEST_LINE).map(move |letter| {
            let mut glyph = face.scaled_glyph(if letter.is_control() { ' ' } else { letter });
            glyph.position.x = pen + previous.replace(glyph.id).map_or(0.0, |before| face.kern(before, glyph.id));
            pen = glyph.position.x + face.h_advance(glyph.id);
            (glyph, pen)
        })
    }
}
