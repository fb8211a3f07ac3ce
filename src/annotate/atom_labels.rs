//! Labels that stand on atoms. Each has a halo, and steps aside from those nearer the camera.

use glam::{DVec3, Vec2};

use super::mark::DrawList;
use super::text::Font;
use crate::math::{Color, luminance};

/// The halo's width, in font sizes.
const HALO: f32 = 0.09;
/// The lines up or down by which a label tries to move, in order.
const SIDESTEPS: [f32; 5] = [0.0, -1.0, 1.0, -2.0, 2.0];

/// A text at a point of the scene.
#[derive(Clone, Debug)]
pub struct PointLabel {
    pub font: Font,
    pub point: DVec3,
    pub text: String,
}

/// `project` gives a point's place in the picture, and `forward` is the camera's direction.
pub fn draw(list: &mut DrawList, labels: &[PointLabel], forward: DVec3, project: &dyn Fn(DVec3) -> Option<[f64; 2]>) {
    let mut nearest_first = Vec::from_iter(labels);
    nearest_first.sort_by(|a, b| a.point.dot(forward).total_cmp(&b.point.dot(forward)));
    // The middle of each label so far, and half its size.
    let mut placed: Vec<(&PointLabel, Vec2, Vec2)> = Vec::new();
    for label in nearest_first {
        let anchor = project(label.point).map(|[x, y]| Vec2::new(x as f32, y as f32));
        let Some(anchor) = anchor.filter(|at| at.cmpge(Vec2::ZERO).all() && at.cmple(list.size).all()) else {
            continue;
        };
        let half = Vec2::new(label.font.width(&label.text), label.font.size) / 2.0 + HALO * label.font.size;
        let places = SIDESTEPS.map(|lines| (anchor + Vec2::Y * lines * 2.02 * half.y).min(list.size - half).max(half));
        let is_free = |at: &Vec2| placed.iter().all(|(_, other, size)| (*at - *other).abs().cmpge(half + *size).any());
        let middle = places.into_iter().find(is_free).unwrap_or(places[0]);
        placed.push((label, middle, half));
    }
    let ink = list.foreground;
    let halo = if luminance(ink.into()) < 0.18 { Color::WHITE } else { Color::new(0.012, 0.012, 0.014) };
    for (PointLabel { font, text, .. }, middle, _) in placed.into_iter().rev() {
        let start = middle - Vec2::X * font.width(text) / 2.0;
        let first = list.marks.len();
        font.write(list, text, start, ink);
        let halos = Vec::from_iter(list.marks[first..].iter().map(|mark| mark.widened(HALO * font.size, halo)));
        list.marks.splice(first..first, halos);
    }
}
