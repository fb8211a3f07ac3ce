//! What is drawn over a traced picture: outlines, legends, labels, the scale bar and the axis tripod.
//!
//! It is blended into the film's linear pixels, band by band, so it is the same for every back end and file format.

mod atom_labels;
mod legend;
mod mark;
mod scale_bar;
mod text;
mod tripod;

use std::sync::OnceLock;

use glam::{DMat3, DVec3, Vec2, Vec3};

use crate::assets::Assets;
use crate::math::{Color, luminance};
use crate::scene::{Legend, Scene, Switch};
use atom_labels::PointLabel;
use legend::LegendBox;
pub(crate) use mark::FilmRows;
use mark::Mark;
use scale_bar::ScaleBarBox;
use text::Font;

/// The distance from the picture's edge, in font sizes.
const MARGIN: f32 = 0.9;
/// The largest share of the picture's width or height that framing leaves free for annotations.
const MOST_RESERVED: f32 = 0.4;

/// The shares of the picture that framing leaves free for annotations.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reserved {
    /// At the left and at the right.
    pub across: [f64; 2],
    /// At the bottom and at the top.
    pub up: [f64; 2],
}

/// A scene's annotations, laid out for its picture.
#[derive(Clone, Debug)]
pub(crate) struct Overlay {
    size: Vec2,
    foreground: Color,
    /// A factor that undoes the exposure, so that annotations keep their colours.
    pub gain: f32,
    /// On each side, from the picture's edge inwards.
    legends: Vec<LegendBox>,
    /// From the top down.
    label_lines: Vec<(Font, String)>,
    atom_labels: Vec<PointLabel>,
    scale_bar: Option<ScaleBarBox>,
    /// The scene's directions of a file's axes.
    tripod: Option<(Font, DMat3)>,
    pub silhouettes: Vec<Silhouettes>,
    marks: OnceLock<Vec<Mark>>,
}

/// What annotations need to know of the camera.
pub(crate) struct OverlayView<'a> {
    /// Its right, up and forward, as columns.
    pub axes: DMat3,
    /// A pixel's side in the scene's units, at the depth of the target.
    pub pixel_at_target: f64,
    /// Gives a point's place in the picture.
    pub project: &'a dyn Fn(DVec3) -> Option<[f64; 2]>,
}

/// The outlines of one model.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Silhouettes {
    pub model: usize,
    pub width_px: f32,
    pub color: Color,
    /// The least step in depth that gets a line, in the scene's units.
    pub depth: f64,
}

impl Overlay {
    /// None if nothing is to be drawn.
    pub fn new(scene: &Scene, assets: &Assets) -> Option<Self> {
        let size = Vec2::new(scene.render.width as f32, scene.render.height as f32);
        let mut legends = Vec::new();
        let mut label_lines = Vec::new();
        let mut atom_labels = Vec::new();
        let mut scale_bar = None;
        let mut tripod = None;
        let mut silhouettes = Vec::new();
        for (index, (model, loaded)) in scene.models.iter().zip(&assets.models).enumerate() {
            let Some(particles) = loaded.particles() else { continue };
            let options = &model.particles;
            let font_of = |legend: &Legend| Font::new(legend.size as f32 * size.y);
            let mut listed = Vec::new();
            for representation in &particles.representations {
                let own = if representation.entry.is_some() { &representation.styled.options } else { options };
                atom_labels.extend(representation.built.labels.iter().map(|label| PointLabel {
                    font: Font::new(own.label_size as f32 * size.y),
                    point: model.scene_from_file().transform_point3(label.position),
                    text: label.text.clone(),
                }));
                let Some(legend) = own.shown_legend() else { continue };
                let title = legend.title.clone().or_else(|| own.color_by.clone()).unwrap_or_default();
                let contents = (title, representation.color_key());
                if !listed.contains(&contents) {
                    legends.push(LegendBox::new(
                        font_of(&legend),
                        legend.place,
                        &contents.0,
                        contents.1.clone(),
                        size.y,
                    ));
                    listed.push(contents);
                }
            }
            let font = font_of(&options.shown_legend().unwrap_or_default());
            label_lines.extend(particles.label().unwrap_or_default().lines().map(|line| (font, line.to_owned())));
            if let Switch::On(bar) = &options.scale_bar {
                let is_in_angstrom = particles.styled.particles().is_in_angstrom || particles.styled.is_atomic();
                scale_bar.get_or_insert(ScaleBarBox { font, options: bar.clone(), scale: model.scale, is_in_angstrom });
            }
            tripod = tripod.or(options.axes.then(|| (font, model.scene_from_file().matrix3 / model.scale)));
            if let Switch::On(outline) = &options.outline {
                let depth = outline.depth.unwrap_or_else(|| 2.0 * particles.typical_radius()) * model.scale;
                let width_px = outline.width as f32 * size.y;
                silhouettes.push(Silhouettes { model: index, width_px, color: outline.color, depth });
            }
        }
        let is_empty = legends.is_empty()
            && label_lines.is_empty()
            && atom_labels.is_empty()
            && scale_bar.is_none()
            && tripod.is_none()
            && silhouettes.is_empty();
        (!is_empty).then(|| Self {
            size,
            foreground: foreground(scene),
            gain: (-scene.render.exposure).exp2(),
            legends,
            label_lines,
            atom_labels,
            scale_bar,
            tripod,
            silhouettes,
            marks: OnceLock::new(),
        })
    }

    pub fn reserved(&self) -> Reserved {
        let of_side = |is_left: bool| -> f32 {
            let legends = self.legends.iter().filter(|legend| legend.is_left() == is_left);
            legends.map(|legend| legend.width() + MARGIN * legend.font.size).sum()
        };
        let bottom = self.scale_bar.as_ref().map_or(0.0, ScaleBarBox::height);
        let shares = |pixels: [f32; 2], size: f32| pixels.map(|pixels| (pixels / size).min(MOST_RESERVED).into());
        Reserved {
            across: shares([true, false].map(of_side), self.size.x),
            up: shares([bottom, self.label_height()], self.size.y),
        }
    }

    /// From the picture's top edge.
    fn label_height(&self) -> f32 {
        let lines: f32 = self.label_lines.iter().map(|(font, _)| font.line_height()).sum();
        lines + self.label_lines.first().map_or(0.0, |(font, _)| MARGIN * font.size / 2.0)
    }

    /// The same overlay in black. In a light's layer it covers what it should, and adds nothing to the sum.
    pub fn in_black(self) -> Self {
        Self { gain: 0.0, ..self }
    }

    /// Draws all but the outlines, which need rays.
    pub fn draw(&self, rows: &mut FilmRows<'_>, view: &OverlayView<'_>) {
        self.marks.get_or_init(|| self.marks(view)).iter().for_each(|mark| mark.draw(rows));
    }

    fn marks(&self, view: &OverlayView<'_>) -> Vec<Mark> {
        let mut list = mark::DrawList::new(self.size, self.foreground);
        atom_labels::draw(&mut list, &self.atom_labels, view.axes.z_axis, view.project);
        let mut left = 0.0;
        let mut right = self.size.x;
        for legend in &self.legends {
            let width = legend.width() + MARGIN * legend.font.size;
            if legend.is_left() {
                let axes = self.tripod.map_or(0.0, |(font, _)| tripod::height(font));
                legend.draw(&mut list, left + MARGIN * legend.font.size, self.label_height()..self.size.y - axes);
                left += width;
            } else {
                right -= width;
                legend.draw(
                    &mut list,
                    right,
                    0.0..self.size.y - self.scale_bar.as_ref().map_or(0.0, ScaleBarBox::height),
                );
            }
        }
        self.scale_bar.iter().for_each(|bar| bar.draw(&mut list, view.pixel_at_target));
        let mut top = 0.0;
        for (font, line) in &self.label_lines {
            font.write(&mut list, line, Vec2::new(0.0, top + font.size * 0.4) + MARGIN * font.size, self.foreground);
            top += font.line_height();
        }
        if let Some((font, axes)) = self.tripod {
            tripod::draw(&mut list, font, view.axes.transpose() * axes);
        }
        list.marks
    }
}

/// The colour of text and lines: dark on a light background, and light on a dark one.
///
/// A transparent picture is taken to be for white paper.
fn foreground(scene: &Scene) -> Color {
    let sky = (Vec3::from(scene.sky.top) + Vec3::from(scene.sky.bottom)) / 2.0 * scene.render.exposure.exp2();
    let background = scene.sky.background.map_or(if scene.render.transparent { Vec3::ONE } else { sky }, Vec3::from);
    if luminance(background) > 0.18 { Color::new(0.012, 0.012, 0.014) } else { Color::new(0.9, 0.9, 0.9) }
}
