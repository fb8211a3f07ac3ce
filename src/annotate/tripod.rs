//! Three arrows in the bottom left corner that show a file's axes.

use glam::{DMat3, Vec2};

use super::mark::DrawList;
use super::text::Font;
use crate::math::Color;

const AXES: [(&str, Color); 3] =
    [("x", Color::new(0.7, 0.05, 0.04)), ("y", Color::new(0.04, 0.38, 0.07)), ("z", Color::new(0.05, 0.16, 0.75))];

/// These are in font sizes.
const LENGTH: f32 = 2.8;
const SHAFT: f32 = 0.075;
const HEAD: Vec2 = Vec2::new(0.7, 0.27);

/// How far it reaches from the picture's bottom edge.
pub fn height(font: Font) -> f32 {
    (2.0 * LENGTH + 2.0) * font.size
}

/// The columns of `axes` are the file's axes, measured along the camera's right, up and forward.
pub fn draw(list: &mut DrawList, font: Font, axes: DMat3) {
    let inset = (LENGTH + 1.4) * font.size;
    let root = Vec2::new(inset, list.size.y - inset);
    let mut arrows = [0, 1, 2].map(|axis| (axes.col(axis), AXES[axis]));
    arrows.sort_by(|a, b| b.0.z.total_cmp(&a.0.z));
    for (axis, (name, color)) in arrows {
        let across = Vec2::new(axis.x as f32, -axis.y as f32);
        // An axis along the line of sight is a dot, with its name clear of the other two.
        let direction = if across.length() > 0.15 { across.normalize() } else { Vec2::new(-0.8, 0.8) };
        let tip = root + across * LENGTH * font.size;
        if across.length() > 0.15 {
            let neck = tip - across * HEAD.x * font.size;
            let side = direction.perp() * font.size;
            let half = |side: Vec2| [root + side * SHAFT, neck + side * SHAFT, neck + side * HEAD.y];
            let [[a, b, c], [d, e, f]] = [side, -side].map(half);
            list.polygon(&[a, b, c, tip, f, e, d], color);
            list.disc(root, SHAFT * font.size, color);
        } else {
            list.disc(tip, HEAD.y * font.size, color);
        }
        font.write(
            list,
            name,
            tip + direction * 0.6 * font.size - Vec2::new(font.width(name) / 2.0, 0.1 * font.size),
            color,
        );
    }
}
