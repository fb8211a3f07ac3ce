//! A section as seen from above, with a fan drawn in it.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec2, DVec3, UVec2, Vec3};

use super::canvas::{Canvas, pixel_center};
use super::{Fan, Section, solid};
use crate::math::{Aabb, Color};
use crate::scene::Shape;

const BACKGROUND: [u8; 3] = [14, 15, 19];
const RAY_COLOR: Vec3 = Vec3::new(1.0, 0.93, 0.7);
/// Of a larger fan, only about this many rays are drawn. All of them light the shapes.
const MOST_DRAWN: usize = 3600;

impl Section {
    /// Draws the section from above with one of its fans, as opaque sRGB pixels from the top left.
    ///
    /// The picture shows [`Section::bounds_with`] the fan's point, and a quarter more. A shape that is hit keeps its hue
    /// and takes the brightness of its nearest hit, or `by_distance`, is red when near and blue when far.
    pub fn draw(self: &Arc<Self>, fan: &Fan, size: [u32; 2], by_distance: bool) -> Vec<[u8; 4]> {
        let coloring = if by_distance { Coloring::Distance } else { Coloring::Object };
        Plan::new(Arc::clone(self), size, self.bounds_with(fan.from)).draw(fan, coloring)
    }
}

/// What the colours of a plan say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Coloring {
    /// A shape that is hit keeps its hue and saturation, and takes the brightness of its nearest hit.
    #[default]
    Object,
    /// Red is near and blue is far.
    Distance,
}

/// A picture of a section, ready for any number of fans. The scene's right is the picture's right.
#[derive(Debug)]
pub(crate) struct Plan {
    section: Arc<Section>,
    /// The point in the middle of the picture.
    center: DVec3,
    pixel_size: f64,
    /// The grid, without shapes or rays.
    background: Canvas,
    /// For each cut, the pixels that it touches.
    footprints: Vec<Vec<CoveredPixel>>,
}

#[derive(Clone, Copy, Debug)]
struct CoveredPixel {
    pixel: [i32; 2],
    /// The signed distance from the shape's edge, positive inside.
    depth_px: f32,
}

impl Plan {
    /// Fits a box into a picture of this width and height.
    pub fn new(section: Arc<Section>, size: [u32; 2], bounds: Aabb) -> Self {
        let [right, up, front] = section.axes;
        let extent = DVec2::from([right, front].map(|axis| bounds.size_along(axis)));
        let extent = extent.max(DVec2::splat(section.diagonal() * 1e-6));
        let pixel_size = (extent * 1.25 / UVec2::from(size).as_dvec2()).max_element();
        let center = bounds.center().reject_from_normalized(up) + up * section.height;
        let mut plan =
            Self { section, center, pixel_size, background: Canvas::new(size, BACKGROUND), footprints: Vec::new() };
        plan.footprints = plan.section.cuts.iter().map(|cut| plan.footprint(&cut.shape)).collect();
        plan.draw_grid();
        plan
    }

    /// What it shows.
    #[cfg(feature = "viewer")]
    pub fn section(&self) -> &Section {
        &self.section
    }

    /// The picture's width and height.
    pub fn size(&self) -> [u32; 2] {
        self.background.size
    }

    /// The side of the grid's squares: a power of ten.
    pub fn grid_step(&self) -> f64 {
        10f64.powf((self.pixel_size * 16.0).log10().ceil())
    }

    /// The point of the section at a place in the picture, in pixels.
    pub fn point_at(&self, place_px: DVec2) -> DVec3 {
        let offset = (place_px - self.middle()) * self.pixel_size;
        let [right, _, front] = self.section.axes;
        self.center + right * offset.x + front * offset.y
    }

    /// Where a point shows in the picture, in pixels.
    pub fn place_of(&self, point: DVec3) -> DVec2 {
        let [right, _, front] = self.section.axes.map(|axis| axis.dot(point - self.center));
        self.middle() + DVec2::new(right, front) / self.pixel_size
    }

    fn middle(&self) -> DVec2 {
        UVec2::from(self.size()).as_dvec2() / 2.0
    }

    fn draw_grid(&mut self) {
        let step = self.grid_step() / self.pixel_size;
        let size = self.middle() * 2.0;
        let origin = self.place_of(DVec3::ZERO);
        for axis in [DVec2::X, DVec2::Y] {
            let first = origin.dot(axis).rem_euclid(step);
            for line in 0..=(size.dot(axis) / step) as u32 {
                let start = axis * ((first + f64::from(line) * step).floor() + 0.5);
                self.background.line(start, start + size * (1.0 - axis), |_| (Vec3::ONE, 0.06));
            }
        }
    }

    fn footprint(&self, shape: &Shape) -> Vec<CoveredPixel> {
        let Some(bounds) = shape.bounds() else { return Vec::new() };
        let [right, _, front] = self.section.axes;
        let half = DVec2::from([right, front].map(|axis| bounds.size_along(axis))) / 2.0 / self.pixel_size;
        let middle = self.place_of(bounds.center());
        let depth = |place: DVec2| solid::depth_inside(shape, self.point_at(place));
        // Dividing by the gradient turns a depth in space into one in the picture.
        let covered = |pixel| {
            let [here, east, south] = [DVec2::ZERO, DVec2::X, DVec2::Y].map(|by| depth(pixel_center(pixel) + by / 8.0));
            let pixels = if here == 0.0 { f64::INFINITY } else { here / (8.0 * (east - here).hypot(south - here)) };
            (pixels > -0.5).then_some(CoveredPixel { pixel, depth_px: pixels as f32 })
        };
        match shape {
            Shape::Triangle { .. } => Vec::new(),
            _ => self.background.within(middle - half, middle + half).filter_map(covered).collect(),
        }
    }

    /// The picture with a fan of this plan's section, as opaque sRGB pixels from the top left.
    pub fn draw(&self, fan: &Fan, coloring: Coloring) -> Vec<[u8; 4]> {
        let mut canvas = self.background.clone();
        let mut nearest = HashMap::new();
        for hit in fan.rays.iter().filter_map(|ray| ray.hit) {
            let brightness = nearest.entry(hit.part).or_insert(0.0);
            *brightness = hit.brightness.max(*brightness);
        }
        self.draw_rays(&mut canvas, fan, coloring);
        for (cut, footprint) in self.section.cuts.iter().zip(&self.footprints) {
            let brightness = nearest.get(&cut.part).map(|brightness| *brightness as f32);
            let fill = match (brightness, coloring) {
                (None, _) => Vec3::splat(0.1),
                (Some(brightness), Coloring::Object) => at_full_value(cut.color) * brightness,
                (Some(brightness), Coloring::Distance) => by_distance(brightness),
            };
            let edge = match (brightness, coloring) {
                (None, Coloring::Distance) => Vec3::splat(0.35),
                (None, Coloring::Object) => at_full_value(cut.color) * 0.4,
                (Some(_), _) => fill.lerp(Vec3::ONE, 0.35),
            };
            for &CoveredPixel { pixel, depth_px } in footprint {
                canvas.blend(pixel, edge.lerp(fill, (depth_px - 0.8).clamp(0.0, 1.0)), (depth_px + 0.5).min(1.0));
            }
            self.draw_triangle(&mut canvas, &cut.shape, if brightness.is_some() { fill } else { edge });
        }
        canvas.dot(self.place_of(fan.from), 6.0, Vec3::ZERO);
        canvas.dot(self.place_of(fan.from), 4.5, Vec3::ONE);
        canvas.pixels
    }

    fn draw_rays(&self, canvas: &mut Canvas, fan: &Fan, coloring: Coloring) {
        let strength = (500.0 / fan.rays.len().min(MOST_DRAWN) as f32).sqrt().min(2.0) * 0.42;
        for ray in fan.rays.iter().step_by(fan.rays.len().div_ceil(MOST_DRAWN).max(1)) {
            let length = ray.hit.map_or(fan.reach, |hit| hit.distance);
            let end = self.place_of(fan.from + self.section.direction(ray.angle) * length);
            canvas.line(self.place_of(fan.from), end, |share| {
                let brightness = 1.0 - share.clamp(0.0, 1.0) * (length / fan.reach) as f32;
                let color = if coloring == Coloring::Object { RAY_COLOR } else { by_distance(brightness) };
                (color, strength * (0.25 + 0.75 * brightness) * if ray.hit.is_some() { 1.0 } else { 0.5 })
            });
        }
    }

    fn draw_triangle(&self, canvas: &mut Canvas, shape: &Shape, color: Vec3) {
        let Shape::Triangle { vertices } = *shape else { return };
        let heights = vertices.map(|vertex| vertex.dot(self.section.axes[1]) - self.section.height);
        let Some([from, to]) = solid::crossing(vertices, heights).map(|ends| ends.map(|end| self.place_of(end))) else {
            return;
        };
        let aside = (to - from).normalize_or_zero().perp();
        for by in [-0.8, 0.0, 0.8] {
            canvas.line(from + aside * by, to + aside * by, |_| (color, 1.0));
        }
    }
}

/// The colour's hue and saturation, as the screen shows them, at full brightness.
fn at_full_value(color: Color) -> Vec3 {
    let peak = Vec3::from(color).max_element().max(1.0);
    let encoded = Vec3::from(Color::from(Vec3::from(color) / peak).to_srgb8().map(f32::from));
    if encoded == Vec3::ZERO { Vec3::ONE } else { encoded / encoded.max_element() }
}

/// A hue that runs from red at a brightness of 1 to blue at 0.
fn by_distance(brightness: f32) -> Vec3 {
    let hue = 4.0 * (1.0 - brightness);
    Vec3::new(2.0 - hue, hue.min(4.0 - hue), hue - 2.0).clamp(Vec3::splat(0.12), Vec3::ONE)
}
