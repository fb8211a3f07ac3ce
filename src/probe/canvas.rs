//! Lines and dots on opaque sRGB pixels.

use glam::{DVec2, Vec3};

#[derive(Clone, Debug)]
pub(super) struct Canvas {
    pub size: [u32; 2],
    pub pixels: Vec<[u8; 4]>,
}

impl Canvas {
    pub fn new(size: [u32; 2], [r, g, b]: [u8; 3]) -> Self {
        Self { size, pixels: vec![[r, g, b, 255]; size[0] as usize * size[1] as usize] }
    }

    /// Blends `color`, whose channels are sRGB from 0 to 1, over one pixel if it is in the picture.
    pub fn blend(&mut self, [x, y]: [i32; 2], color: Vec3, coverage: f32) {
        if (0..self.size[0] as i32).contains(&x) && (0..self.size[1] as i32).contains(&y) {
            let pixel = &mut self.pixels[y as usize * self.size[0] as usize + x as usize];
            for (old, new) in pixel.iter_mut().zip(color.to_array()) {
                *old = (f32::from(*old) * (1.0 - coverage) + new * 255.0 * coverage + 0.5) as u8;
            }
        }
    }

    /// An anti-aliased line, one pixel wide (Wu 1991). `paint` gives the colour and coverage at each fraction of it.
    pub fn line(&mut self, from: DVec2, to: DVec2, paint: impl Fn(f32) -> (Vec3, f32)) {
        let along = (to - from).abs().max_position();
        let start = from[along];
        let run = to[along] - start;
        let [first, last] = [start.min(start + run), start.max(start + run)];
        for step in first.round().max(0.0) as i32..(last.round() as i32).min(self.size[along] as i32) {
            let share = (f64::from(step) + 0.5 - start) / run;
            let across = (from.lerp(to, share)[1 - along] - 0.5).clamp(-2.0, 1e9);
            let (color, coverage) = paint(share as f32);
            let beyond = (across - across.floor()) as f32;
            for (side, part) in [(0, 1.0 - beyond), (1, beyond)] {
                let mut pixel = [step; 2];
                pixel[1 - along] = across.floor() as i32 + side;
                self.blend(pixel, color, coverage * part);
            }
        }
    }

    pub fn dot(&mut self, center: DVec2, radius: f64, color: Vec3) {
        for pixel in self.within(center - radius, center + radius) {
            let coverage = radius + 0.5 - center.distance(pixel_center(pixel));
            self.blend(pixel, color, coverage.clamp(0.0, 1.0) as f32);
        }
    }

    /// The picture's pixels in and just around a rectangle.
    pub fn within(&self, low: DVec2, high: DVec2) -> impl Iterator<Item = [i32; 2]> + use<> {
        let size = glam::UVec2::from(self.size).as_dvec2();
        let [low, high] = [low - 1.0, high + 2.0].map(|corner| corner.clamp(DVec2::ZERO, size).as_ivec2());
        (low.y..high.y).flat_map(move |y| (low.x..high.x).map(move |x| [x, y]))
    }
}

pub(super) fn pixel_center(pixel: [i32; 2]) -> DVec2 {
    glam::IVec2::from(pixel).as_dvec2() + 0.5
}
