//! What is drawn over a traced picture: outlines, legends, labels and the axis tripod.
//!
//! It is laid on the film's linear pixels, band by band, so every back end and file format gets the same.

mod legend;
mod mark;
mod outline;
mod text;
mod tripod;

use std::sync::OnceLock;

use glam::{DMat3, Vec2, Vec3};

use crate::Assets;
use crate::output::Band;
use crate::pack::PackedScene;
use crate::scene::{Color, Legend, Scene, Switch};
use crate::{Error, output};
use legend::LegendBox;
use mark::Mark;
use outline::Silhouettes;
use text::Font;

/// From the picture's edge, in heights of text.
const MARGIN: f32 = 0.9;
/// The most of the picture's width or height that framing gives up.
const MOST_RESERVED: f32 = 0.4;

/// A scene's annotations, laid out for its picture.
#[derive(Clone, Debug)]
pub(crate) struct Overlay {
    size: Vec2,
    ink: Color,
    /// Undoes the exposure.
    gain: f32,
    /// From right to left.
    legends: Vec<LegendBox>,
    /// From the top down.
    label_lines: Vec<(Font, String)>,
    /// The scene's directions of a file's axes.
    tripod: Option<(Font, DMat3)>,
    silhouettes: Vec<Silhouettes>,
    marks: OnceLock<Vec<Mark>>,
}

impl Overlay {
    /// None if nothing is to be drawn.
    pub fn new(scene: &Scene, assets: &Assets) -> Option<Self> {
        let size = Vec2::new(scene.render.width as f32, scene.render.height as f32);
        let (mut legends, mut label_lines, mut tripod, mut silhouettes) = (Vec::new(), Vec::new(), None, Vec::new());
        for (index, (model, loaded)) in scene.models.iter().zip(&assets.models).enumerate() {
            let Some(particles) = loaded.particles() else { continue };
            let options = &model.particles;
            let legend = options.shown_legend();
            let font = Font::new(legend.as_ref().unwrap_or(&Legend::default()).size as f32 * size.y);
            if let Some(Legend { title, .. }) = legend {
                let title = title.or_else(|| options.color_by.clone()).unwrap_or_default();
                legends.push(LegendBox::new(font, &title, particles.color_key(), size.y));
            }
            label_lines.extend(particles.label().unwrap_or_default().lines().map(|line| (font, line.to_owned())));
            tripod = tripod.or(options.axes.then(|| (font, model.scene_from_file().matrix3 / model.scale)));
            if let Switch::On(outline) = &options.outline {
                let depth = outline.depth.unwrap_or_else(|| 2.0 * particles.typical_radius()) * model.scale;
                let width_px = outline.width as f32 * size.y;
                silhouettes.push(Silhouettes { model: index, width_px, color: outline.color, depth });
            }
        }
        let is_empty = legends.is_empty() && label_lines.is_empty() && tripod.is_none() && silhouettes.is_empty();
        let (ink, gain, marks) = (ink(scene), (-scene.render.exposure).exp2(), OnceLock::new());
        (!is_empty).then_some(Self { size, ink, gain, legends, label_lines, tripod, silhouettes, marks })
    }

    /// The shares of the picture, at its right and at its top, that framing should leave free.
    pub fn reserved(&self) -> [f64; 2] {
        let right: f32 = self.legends.iter().map(|legend| legend.width() + MARGIN * legend.font.size).sum();
        let top: f32 = self.label_lines.iter().map(|(font, _)| font.line_height()).sum();
        let top = top + self.label_lines.first().map_or(0.0, |(font, _)| MARGIN * font.size / 2.0);
        (Vec2::new(right, top) / self.size).min(Vec2::splat(MOST_RESERVED)).as_dvec2().to_array()
    }

    /// One that hides as much, and adds no light.
    pub fn in_black(self) -> Self {
        Self { gain: 0.0, ..self }
    }

    fn marks(&self, scene: &PackedScene) -> Vec<Mark> {
        let mut sheet = mark::Sheet::new(self.size, self.ink);
        let mut right = self.size.x;
        for legend in &self.legends {
            right -= legend.width() + MARGIN * legend.font.size;
            legend.draw(&mut sheet, right);
        }
        let mut top = 0.0;
        for (font, line) in &self.label_lines {
            font.write(&mut sheet, line, Vec2::new(0.0, top + font.size * 0.4) + MARGIN * font.size, self.ink);
            top += font.line_height();
        }
        if let Some((font, axes)) = self.tripod {
            tripod::draw(&mut sheet, font, axes, scene.view());
        }
        sheet.marks
    }
}

/// Dark on a light ground, and light on a dark one. A transparent picture is taken to be for paper.
fn ink(scene: &Scene) -> Color {
    let sky = (Vec3::from(scene.sky.top) + Vec3::from(scene.sky.bottom)) / 2.0 * scene.render.exposure.exp2();
    let ground = scene.sky.background.map_or(if scene.render.transparent { Vec3::ONE } else { sky }, Vec3::from);
    if mark::luminance(ground) > 0.18 { Color::new(0.012, 0.012, 0.014) } else { Color::new(0.9, 0.9, 0.9) }
}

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
        let mut rows = mark::Rows { top: top as usize, width: self.size()[0] as usize, gain: overlay.gain, pixels };
        overlay.silhouettes.iter().for_each(|silhouettes| silhouettes.draw(self, &mut rows));
        overlay.marks.get_or_init(|| overlay.marks(self)).iter().for_each(|mark| mark.draw(&mut rows));
    }

    /// A sink that annotates each band on its way to `sink`.
    pub fn annotating<'a>(&'a self, sink: &'a mut output::Sink<'_>) -> impl FnMut(Band<'_>) -> Result<(), Error> + 'a {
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
