//! From a frame and its options to spheres and rods.

pub(super) mod beads;
mod labelling;
mod paint;
mod palette;
mod rods;
mod selection;
pub(super) mod sizes;
mod strays;

use std::sync::Arc;

use glam::{DVec3, Vec4};
pub use paint::ColorKey;
pub(super) use paint::{Paint, colored_in_order};
use rayon::prelude::*;
pub(super) use selection::Selection;

use super::subject::Subject;
use crate::error::Error;
use crate::io::memory;
use crate::represent::ModelShapes;
use crate::scene::{ElementRadii, Material, ParticleOptions, ParticleStyle, TypeOptions};
use beads::Guess;
use sizes::Sizes;

/// The shapes, and the choices that were made on the way to them.
#[derive(Debug)]
pub(super) struct Drawing {
    pub shapes: Arc<ModelShapes>,
    pub selection: Selection,
    pub paint: Paint,
    pub style: ParticleStyle,
    pub element_radii: ElementRadii,
    /// The bonds are those of beads, and were guessed from more than their distances.
    pub follows_molecules: bool,
    pub radius_range: Option<[f64; 2]>,
    pub warnings: Vec<String>,
}

impl Drawing {
    pub fn new(subject: &Subject) -> Result<Self, Error> {
        let mut warnings = Vec::new();
        let selection = Selection::new(subject, &mut warnings)?;
        let style = sizes::style(subject);
        let sizes = Sizes::new(subject, style, &selection)?;
        let count = selection.len();
        memory::claim(count * (size_of::<Vec4>() + size_of::<u32>()), format_args!("{count} particles"))?;
        let (paint, sphere_swatches) = Paint::new(subject, &selection)?;

        let [low, high] = subject.snapshot.bounds;
        let middle = if low.x <= high.x { low.midpoint(high) } else { DVec3::ZERO };
        // Unwrapped coordinates may have drifted far from where wrapping puts them.
        let origin = subject.cell.filter(|_| subject.options.wrap).map_or(middle, |cell| cell.wrapper()(middle));
        let bulk = strays::find(subject, &selection, &sizes);
        let origin = bulk.as_ref().map_or(origin, |bulk| bulk.middle);
        let spheres = selection.instances(subject).map(|it| (it.position - origin).as_vec3().extend(sizes.radius(it)));
        let mut shapes = ModelShapes { origin, spheres: spheres.collect(), sphere_swatches, ..ModelShapes::default() };
        let has_bonds = style != ParticleStyle::Spheres;
        let is_a_guess = has_bonds && !subject.is_atomic() && subject.options.cutoff.is_none();
        let guess = is_a_guess.then(|| Guess::new(subject)).transpose()?;
        if has_bonds {
            let scale = if style == ParticleStyle::Sticks { subject.options.radius_scale } else { 1.0 };
            let pairs = rods::bonded_spheres(subject, &selection, guess.as_ref(), &mut warnings)?;
            shapes.rods = rods::bonds(&pairs, &shapes, (sizes::bond_radius(subject, style) * scale) as f32)?;
        }
        if let Some(bulk) = bulk {
            warnings.push(strays::remark(bulk.strays.len()));
            shapes.strays = bulk.with_bonds(&shapes);
        }
        if subject.options.cell {
            shapes.rods.extend(rods::cell_edges(subject, origin, paint.cell_swatch(subject)));
        }
        if shapes.spheres.is_empty() {
            warnings.push(format!("no particle is shown in frame {}", subject.options.frame));
        }
        Ok(Self {
            shapes: Arc::new(shapes),
            selection,
            paint,
            style,
            element_radii: sizes.element_radii,
            follows_molecules: guess.is_some_and(|guess| !matches!(guess, Guess::ByDistance)),
            radius_range: sizes.range(),
            warnings,
        })
    }

    /// The mean radius, over a few of the spheres.
    pub fn typical_radius(&self) -> f64 {
        let sample = self.shapes.spheres.iter().step_by(self.shapes.spheres.len() / 1000 + 1);
        let count = sample.len();
        if count == 0 { 1.0 } else { sample.map(|sphere| f64::from(sphere.w)).sum::<f64>() / count as f64 }
    }
}

/// Whether two subjects have one [`Drawing`].
pub(super) fn are_drawn_alike(a: &Subject, b: &Subject) -> bool {
    // A type's colour or material changes which swatches the particles' own colours take.
    let keeps_swatches = a.frame().colors.is_none() || a.options.types == b.options.types;
    Arc::ptr_eq(&a.snapshot, &b.snapshot) && keeps_swatches && shaping(&a.options) == shaping(&b.options)
}

/// The options, less those that leave a [`Drawing`] as it is.
fn shaping(options: &ParticleOptions) -> ParticleOptions {
    let ParticleOptions { color_map, color_labels, legend, outline, axes, label, .. } = ParticleOptions::default();
    let mut shaping = ParticleOptions { color_map, color_labels, legend, outline, axes, label, ..options.clone() };
    for own in shaping.types.values_mut() {
        own.color = None;
        own.material = own.material.take().filter(|_| !paint::is_by_type(options)).map(|_| Material::default().into());
    }
    shaping.types.retain(|_, own| *own != TypeOptions::default());
    shaping
}

/// Of the entries in `types` that no particle answers to.
pub(super) fn unused_types(subject: &Subject) -> impl Iterator<Item = String> {
    let frame = subject.frame();
    let symbols = frame.elements.iter().flatten().map(|element| element.symbol());
    // Types that are listed for the legend occur in other frames.
    let known = frame.types.names.iter().chain(&subject.options.color_labels).map(String::as_str).chain(symbols);
    let unused = subject.options.types.keys().filter(move |key| !known.clone().any(|it| it.eq_ignore_ascii_case(key)));
    unused.map(|key| selection::absent("type", key, &frame.types.names))
}
