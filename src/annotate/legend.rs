//! A colour bar with its ticks, or a list of colours, under a title.

use std::ops::Range;

use glam::Vec2;

use super::MARGIN;
use super::mark::DrawList;
use super::text::Font;
use crate::math::Color;
use crate::represent::ColorKey;
use crate::scene::{ColorMap, LegendPlace};

/// These are in font sizes.
const KEY_WIDTH: f32 = 1.0;
const TEXT_INDENT: f32 = 1.55;
const BAR_HEIGHT: f32 = 15.0;
const TITLE_GAP: f32 = 0.6;

#[derive(Clone, Debug)]
enum LegendBody {
    /// Each tick has its share of the way up the bar.
    Bar { map: ColorMap, height: f32, ticks: Vec<(f32, String)> },
    /// A row with no colour stands for those that did not fit.
    List(Vec<(String, Option<Color>)>),
}

#[derive(Clone, Debug)]
pub struct LegendBox {
    pub font: Font,
    place: LegendPlace,
    title: Vec<String>,
    body: LegendBody,
}

impl LegendBox {
    pub fn new(font: Font, place: LegendPlace, title: &str, key: ColorKey, picture_height: f32) -> Self {
        let title: Vec<_> = title.lines().take(4).map(String::from).collect();
        let room =
            (picture_height * 0.92 - (title.len() + 1) as f32 * font.line_height()).max(2.0 * font.line_height());
        let body = match key {
            ColorKey::Scale(map, range) => {
                let height = (BAR_HEIGHT * font.size).min(room).round().max(1.0);
                LegendBody::Bar { map, height, ticks: ticks(range, (height / font.size / 2.2).max(2.0).into()) }
            }
            ColorKey::Labels(labels) => {
                let fit = (room / font.line_height()) as usize;
                let shown = if labels.len() <= fit { labels.len() } else { fit.saturating_sub(1) };
                let rest = (shown < labels.len()).then(|| (format!("+{}", labels.len() - shown), None));
                let row =
                    |(name, color): (String, Color)| (if name.is_empty() { "none".into() } else { name }, Some(color));
                LegendBody::List(labels.into_iter().take(shown).map(row).chain(rest).collect())
            }
        };
        Self { font, place, title, body }
    }

    pub fn is_left(&self) -> bool {
        matches!(self.place, LegendPlace::Left | LegendPlace::TopLeft | LegendPlace::BottomLeft)
    }

    pub fn width(&self) -> f32 {
        let texts: Vec<_> = match &self.body {
            LegendBody::Bar { ticks, .. } => ticks.iter().map(|(_, text)| text).collect(),
            LegendBody::List(rows) => rows.iter().map(|(text, _)| text).collect(),
        };
        let beside_key = texts.into_iter().map(|text| TEXT_INDENT * self.font.size + self.font.width(text));
        beside_key.chain(self.title.iter().map(|line| self.font.width(line))).fold(0.0, f32::max)
    }

    /// In a corner, it keeps to the rows that are `free` of other annotations.
    pub fn draw(&self, list: &mut DrawList, left: f32, free: Range<f32>) {
        let font = self.font;
        let foreground = list.foreground;
        let step = font.line_height();
        let (gap, height) = match &self.body {
            LegendBody::Bar { height, .. } => (TITLE_GAP * font.size, *height),
            LegendBody::List(rows) => (0.0, rows.len() as f32 * step),
        };
        let heading = self.title.len() as f32 * step + gap;
        let top = match self.place {
            LegendPlace::Right | LegendPlace::Left => (list.size.y - height - heading) / 2.0,
            LegendPlace::TopRight | LegendPlace::TopLeft => free.start + MARGIN * font.size / 2.0,
            LegendPlace::BottomRight | LegendPlace::BottomLeft => free.end - MARGIN * font.size - height - heading,
        };
        let corner = Vec2::new(left, top).round();
        let row_start = |corner: Vec2, row: usize| corner + Vec2::Y * (row as f32 + 0.5) * step;
        self.title
            .iter()
            .enumerate()
            .for_each(|(row, line)| font.write(list, line, row_start(corner, row), foreground));

        let corner = corner + Vec2::Y * heading.round();
        let key = (KEY_WIDTH * font.size).round();
        let indent = Vec2::X * TEXT_INDENT * font.size;
        let stroke = (font.size / 24.0).round().max(1.0);
        match &self.body {
            LegendBody::Bar { map, ticks, .. } => {
                list.rectangle(corner - stroke, Vec2::new(key, height) + 2.0 * stroke, foreground);
                for row in 0..height as usize {
                    let color = map.color(1.0 - (row as f64 + 0.5) / f64::from(height));
                    list.rectangle(corner + Vec2::Y * row as f32, Vec2::new(key, 1.0), color);
                }
                for (share, text) in ticks {
                    let top = corner + Vec2::Y * ((1.0 - share) * (height + stroke) - stroke);
                    list.rectangle(top + Vec2::X * key, Vec2::new(font.size * 0.3, stroke), foreground);
                    font.write(list, text, top + indent + Vec2::Y * stroke / 2.0, foreground);
                }
            }
            LegendBody::List(rows) => {
                for (row, (text, color)) in rows.iter().enumerate() {
                    let start = row_start(corner, row);
                    for (radius, color) in
                        color.iter().flat_map(|&color| [(key / 2.0, foreground), (key / 2.0 - stroke, color)])
                    {
                        list.disc(start + Vec2::X * key / 2.0, radius, color);
                    }
                    font.write(list, text, start + indent, foreground);
                }
            }
        }
    }
}

/// About `most` round values within the range, each with its share of the way along it.
fn ticks([from, to]: [f64; 2], most: f64) -> Vec<(f32, String)> {
    let low = from.min(to);
    let high = from.max(to);
    let least_step = (high - low) / most;
    let unit = 10f64.powf(least_step.log10().floor());
    let step = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * unit).into_iter().find(|&step| step >= least_step);
    let largest = high.abs().max(low.abs());
    let Some(step) = step.filter(|step| step.is_normal() && largest / step < 1e14) else {
        return vec![(0.5, format_tick(from, largest, largest / 1000.0))];
    };
    // A range with whole ends holds counts, such as coordination numbers, so its ticks are whole too.
    let step = if low.fract() == 0.0 && high.fract() == 0.0 && low >= 1.0 { step.max(1.0) } else { step };
    let multiples = (low / step - 1e-6).ceil() as i64..=(high / step + 1e-6).floor() as i64;
    let tick = |value: f64, step| (((value - from) / (to - from)) as f32, format_tick(value, largest, step));
    let ticks: Vec<_> = multiples.map(|multiple| tick(multiple as f64 * step, step)).collect();
    if ticks.len() >= 2 { ticks } else { vec![tick(low, step / 100.0), tick(high, step / 100.0)] }
}

/// Writes a value with just the digits that tell values `step` apart, and a true minus sign.
fn format_tick(value: f64, largest: f64, step: f64) -> String {
    let order = |number: f64| if number > 0.0 { (number.log10() + 1e-9).floor() } else { 0.0 };
    let text = match value {
        _ if largest == 0.0 || (1e-3..1e6).contains(&largest) => format!("{value:.*}", -order(step).min(0.0) as usize),
        0.0 => "0".to_owned(),
        _ => format!("{value:.*e}", (order(value.abs()) - order(step)).max(0.0) as usize),
    };
    text.replace('-', "\u{2212}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(range: [f64; 2]) -> String {
        ticks(range, 6.8).into_iter().map(|(_, text)| text.replace('\u{2212}', "-")).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_values_with_the_digits_they_need() {
        assert_eq!(texts([-4.5, -3.9]), "-4.5 -4.4 -4.3 -4.2 -4.1 -4.0 -3.9");
        assert_eq!(texts([-0.3, 119.7]), "0 20 40 60 80 100");
        assert_eq!(texts([11.0, 13.0]), "11 12 13");
        assert_eq!(texts([0.0, 2.4e-7]), "0 5e-8 1.0e-7 1.5e-7 2.0e-7");
        assert_eq!(texts([7.0, 7.0]), "7.000");
    }

    #[test]
    fn a_reversed_range_runs_down_the_bar() {
        assert_eq!(ticks([1.0, 0.0], 2.0), [(1.0, "0.0".into()), (0.5, "0.5".into()), (0.0, "1.0".into())]);
    }
}
