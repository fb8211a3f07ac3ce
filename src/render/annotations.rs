//! Lays a scene's annotations over the rows of its picture.

use glam::DMat3;

use crate::annotate::FilmRows;
use crate::error::Error;
use crate::film::{Band, Sink};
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
        overlay.draw(&mut rows, DMat3::from_cols(view.right, view.up, view.forward));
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
