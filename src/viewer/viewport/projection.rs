//! From points of the scene to points of the window, and back.

use egui::{Color32, Painter, Pos2, Rect, Stroke, pos2};
use glam::{DVec2, DVec3};

use crate::pack::{PackedScene, Ray, View};

/// A picture's camera, together with the picture's place in the window.
#[derive(Clone)]
pub struct ScreenProjection {
    pub view: View,
    picture: Rect,
    /// The picture's pixels in one of the window's points.
    pixels_per_point: DVec2,
}

impl ScreenProjection {
    pub fn new(packed: &PackedScene, picture: Rect) -> Self {
        let pixels_per_point = glam::UVec2::from(packed.size()).as_dvec2() / to_dvec2(picture.size());
        Self { view: packed.view().clone(), picture, pixels_per_point }
    }

    /// The place in the picture, in its pixels.
    pub fn pixel(&self, place: Pos2) -> DVec2 {
        to_dvec2(place - self.picture.min) * self.pixels_per_point
    }

    pub fn ray(&self, place: Pos2) -> Ray {
        self.view.ray(self.pixel(place).x, self.pixel(place).y)
    }

    /// Where a point of the scene shows in the window. None behind the camera.
    pub fn place(&self, point: DVec3) -> Option<Pos2> {
        let place = DVec2::from(self.view.project(point)?) / self.pixels_per_point;
        Some(pos2(place.x as f32, place.y as f32) + self.picture.min.to_vec2())
    }

    pub fn depth(&self, point: DVec3) -> f64 {
        (point - self.view.eye).dot(self.view.forward)
    }

    /// The length in the scene, at this point, of one of the window's points.
    pub fn scale_at(&self, point: DVec3) -> f64 {
        let distance = if self.view.is_orthographic() { 1.0 } else { self.depth(point).abs() };
        self.view.pixel_size() * self.pixels_per_point.y * distance
    }

    /// The part of a line that is in front of the camera.
    pub fn segment(&self, ends: [DVec3; 2]) -> Option<[Pos2; 2]> {
        let near = self.depth(self.view.target) * 0.01;
        let depths = ends.map(|end| self.depth(end));
        let cut = || ends[0].lerp(ends[1], (near - depths[0]) / (depths[1] - depths[0]));
        match depths.map(|depth| depth >= near) {
            [true, true] => Some([self.place(ends[0])?, self.place(ends[1])?]),
            [true, false] => Some([self.place(ends[0])?, self.place(cut())?]),
            [false, true] => Some([self.place(cut())?, self.place(ends[1])?]),
            [false, false] => None,
        }
    }

    /// Draws lines with a dark edge, so that they show on any picture.
    pub fn lines(&self, painter: &Painter, lines: impl IntoIterator<Item = [DVec3; 2]>, width: f32, color: Color32) {
        let segments: Vec<_> = lines.into_iter().filter_map(|line| self.segment(line)).collect();
        for stroke in [Stroke::new(width + 1.5, Color32::from_black_alpha(color.a() / 3)), Stroke::new(width, color)] {
            painter.extend(segments.iter().map(|&segment| egui::Shape::line_segment(segment, stroke)));
        }
    }
}

pub fn to_dvec2(vector: egui::Vec2) -> DVec2 {
    DVec2::new(vector.x.into(), vector.y.into())
}

/// A circle, as line segments.
pub fn circle(center: DVec3, normal: DVec3, radius: f64) -> Vec<[DVec3; 2]> {
    const SIDES: u32 = 64;
    let (a, b) = normal.normalize_or(DVec3::Y).any_orthonormal_pair();
    let corner = |index: u32| {
        let (sin, cos) = (f64::from(index) / f64::from(SIDES) * std::f64::consts::TAU).sin_cos();
        center + (a * cos + b * sin) * radius
    };
    (0..SIDES).map(|index| [corner(index), corner(index + 1)]).collect()
}
