//! Lays a scene's annotations over the rows of its picture.

use glam::{DMat3, Vec4};

use crate::annotate::{FilmRows, OverlayView};
use crate::error::Error;
use crate::film::{Band, FilmPatch, Sink};
use crate::pack::PackedScene;

impl PackedScene {
    /// Whether [`PackedScene::annotate`] has anything to draw.
    pub fn is_annotated(&self) -> bool {
        self.overlay.is_some()
    }

    /// Draws the models' outlines, legends, labels and axes over whole rows of the picture, from row `top` down.
    ///
    /// Outlines cast four rays a pixel; the rest costs next to nothing.
    pub fn annotate(&self, top: u32, pixels: &mut [[f32; 4]]) {
        let Some(overlay) = &self.overlay else { return };
        let mut rows = FilmRows { top: top as usize, width: self.size()[0] as usize, gain: overlay.gain, pixels };
        overlay.silhouettes.iter().for_each(|silhouettes| silhouettes.draw(self, &mut rows));
        let view = self.view();
        let axes = DMat3::from_cols(view.right, view.up, view.forward);
        let pixel_at_target =
            view.pixel_size() * if view.is_orthographic() { 1.0 } else { view.eye.distance(view.target) };
        overlay.draw(&mut rows, &OverlayView { axes, pixel_at_target, project: &|point| view.project(point) });
    }

    /// A sink that annotates each band on its way to `sink`.
    pub fn annotating<'a>(&'a self, sink: &'a mut Sink<'_>) -> impl FnMut(Band<'_>) -> Result<(), Error> + 'a {
        let mut copy = Vec::new();
        move |band| {
            if !self.is_annotated() {
                return sink(band);
            }
            band.pixels.clone_into(&mut copy);
            self.annotate(band.top, &mut copy);
            sink(Band { pixels: &copy, ..band })
        }
    }
}

/// A scene's annotations alone, premultiplied. Outlines cast rays, so a progressive render draws them only once.
///
/// Most of the picture has none, so only a rectangle of each strip of rows is kept.
#[derive(Debug, Default)]
pub(super) struct AnnotationLayer {
    pub patches: Vec<FilmPatch>,
    rows_drawn: u32,
    strip: Vec<[f32; 4]>,
}

impl AnnotationLayer {
    const STRIP_ROWS: u32 = 64;

    pub fn is_complete(&self, scene: &PackedScene) -> bool {
        !scene.is_annotated() || self.rows_drawn == scene.size()[1]
    }

    pub fn draw_next_strip(&mut self, scene: &PackedScene) {
        let [width, height] = scene.size();
        let top = self.rows_drawn;
        self.rows_drawn = height.min(top + Self::STRIP_ROWS);
        self.strip.clear();
        self.strip.resize(((self.rows_drawn - top) * width) as usize, [0.0; 4]);
        scene.annotate(top, &mut self.strip);

        let rows = || self.strip.chunks(width as usize);
        let is_drawn = |pixel: &[f32; 4]| pixel[3] > 0.0;
        let Some(left) = rows().filter_map(|row| row.iter().position(is_drawn)).min() else { return };
        let right = rows().filter_map(|row| row[left..].iter().rposition(is_drawn)).max().unwrap_or(0) + left;
        let pixels = rows().flat_map(|row| &row[left..=right]).copied().collect();
        self.patches.push(FilmPatch { left: left as u32, top, width: (right - left + 1) as u32, pixels });
    }

    /// Composites the layer over whole rows of `width` pixels, from row `top` down.
    pub fn composite(&self, top: u32, width: u32, pixels: &mut [[f32; 4]]) {
        for patch in &self.patches {
            let rows_above = patch.pixels.chunks(patch.width as usize).skip(top.saturating_sub(patch.top) as usize);
            let rows_below = pixels.chunks_mut(width as usize).skip(patch.top.saturating_sub(top) as usize);
            for (row_above, row_below) in rows_above.zip(rows_below) {
                for (above, below) in row_above.iter().zip(&mut row_below[patch.left as usize..]) {
                    *below = (Vec4::from(*above) + Vec4::from(*below) * (1.0 - above[3])).into();
                }
            }
        }
    }
}
