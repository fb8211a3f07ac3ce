//! Small anti-aliased patches of one colour, and how they are blended into a film.

use ab_glyph_rasterizer::{Rasterizer, point};
use glam::{IVec2, Vec2, Vec3, Vec4};

use crate::math::{Color, luminance};

/// Whole rows of a film.
pub struct FilmRows<'a> {
    pub top: usize,
    pub width: usize,
    /// Multiplies all that is drawn.
    pub gain: f32,
    pub pixels: &'a mut [[f32; 4]],
}

impl FilmRows<'_> {
    pub fn bottom(&self) -> usize {
        self.top + self.pixels.len() / self.width
    }

    /// Blends `color` into a row's pixels from `left` on, each by its coverage.
    pub fn blend(&mut self, left: usize, row: usize, color: Color, coverage: impl Iterator<Item = f32>) {
        let source = (Vec3::from(color) * self.gain).extend(1.0);
        let is_dark = luminance(color.into()) < 0.1;
        let pixels = &mut self.pixels[(row - self.top) * self.width..][left..self.width];
        for (pixel, share) in pixels.iter_mut().zip(coverage).filter(|(_, share)| *share > 0.0) {
            // Blended in linear light, thin dark strokes would look washed out.
            let share = if is_dark { share * (2.0 - share) } else { share };
            *pixel = (Vec4::from(*pixel) * (1.0 - share) + source * share).to_array();
        }
    }
}

/// A coverage mask with a colour: a glyph, a line or a swatch.
#[derive(Clone, Debug)]
pub struct Mark {
    corner: IVec2,
    size: IVec2,
    color: Color,
    /// Row after row, or empty if all is covered.
    coverage: Vec<u8>,
}

impl Mark {
    /// The mark grown by `radius` pixels all round, in another colour.
    pub fn widened(&self, radius: f32, color: Color) -> Self {
        /// The directions in which copies of it are moved.
        const COPIES: usize = 16;
        let reach = radius.ceil() as i32;
        let size = self.size + 2 * reach;
        let mut coverage = vec![0; size.element_product() as usize];
        for copy in 0..COPIES {
            let offset = Vec2::from_angle(std::f32::consts::TAU * copy as f32 / COPIES as f32) * radius.max(1.0);
            let corner = offset.round().as_ivec2() + reach;
            for (row, levels) in (corner.y..).zip(self.coverage.chunks(self.size.x.max(1) as usize)) {
                let covered = &mut coverage[(row * size.x + corner.x) as usize..];
                covered.iter_mut().zip(levels).for_each(|(covered, &level)| *covered = level.max(*covered));
            }
        }
        Self { corner: self.corner - reach, size, color, coverage }
    }

    pub fn draw(&self, rows: &mut FilmRows<'_>) {
        let first = self.corner.max(IVec2::new(0, rows.top as i32));
        let end = (self.corner + self.size).min(IVec2::new(rows.width as i32, rows.bottom() as i32));
        for row in (first.y..end.y).filter(|_| first.x < end.x) {
            let start = (row - self.corner.y) * self.size.x - self.corner.x;
            let share = |x: i32| self.coverage.get((start + x) as usize).map_or(1.0, |&level| f32::from(level) / 255.0);
            rows.blend(first.x as usize, row as usize, self.color, (first.x..end.x).map(share));
        }
    }
}

/// The marks of one picture, in the order in which they are drawn.
pub struct DrawList {
    pub size: Vec2,
    /// The colour of text and lines.
    pub foreground: Color,
    pub marks: Vec<Mark>,
}

impl DrawList {
    pub fn new(size: Vec2, foreground: Color) -> Self {
        Self { size, foreground, marks: Vec::new() }
    }

    /// It snaps to whole pixels, so that its edges are sharp.
    pub fn rectangle(&mut self, corner: Vec2, size: Vec2, color: Color) {
        let corner = corner.round().as_ivec2();
        let size = size.round().as_ivec2().max(IVec2::ONE);
        self.marks.push(Mark { corner, size, color, coverage: Vec::new() });
    }

    pub fn disc(&mut self, center: Vec2, radius: f32, color: Color) {
        const SIDES: usize = 64;
        let corner =
            |index: usize| center + Vec2::from_angle(std::f32::consts::TAU * index as f32 / SIDES as f32) * radius;
        self.polygon(&std::array::from_fn::<_, SIDES, _>(corner), color);
    }

    pub fn polygon(&mut self, corners: &[Vec2], color: Color) {
        let low = corners.iter().copied().fold(Vec2::INFINITY, Vec2::min).floor() - 1.0;
        let high = corners.iter().copied().fold(Vec2::NEG_INFINITY, Vec2::max).ceil() + 1.0;
        self.patch(low, high, color, |cover| {
            let mut rasterizer = Rasterizer::new((high.x - low.x) as usize, (high.y - low.y) as usize);
            let points = corners.iter().map(|corner| point(corner.x - low.x, corner.y - low.y));
            points.clone().zip(points.cycle().skip(1)).for_each(|(from, to)| rasterizer.draw_line(from, to));
            rasterizer.for_each_pixel_2d(cover);
        });
    }

    /// `fill` gives the coverage of each pixel between two integer corners. It is not called outside the picture.
    pub fn patch(&mut self, low: Vec2, high: Vec2, color: Color, fill: impl FnOnce(&mut dyn FnMut(u32, u32, f32))) {
        if !(low.cmplt(self.size).all() && high.cmpgt(Vec2::ZERO).all()) {
            return;
        }
        let size = (high - low).as_ivec2();
        let mut coverage = vec![0; size.element_product() as usize];
        fill(&mut |x, y, share| coverage[(y * size.x as u32 + x) as usize] = (share * 255.0 + 0.5) as u8);
        self.marks.push(Mark { corner: low.as_ivec2(), size, color, coverage });
    }
}
