//! The atom representations: particles as spheres, and their bonds and cell as rods.
//!
//! A [`StyledFrame`] joins a frame to a model's options. [`Representation::new`] then selects, sizes, colours and bonds.

mod coloring;
pub(crate) mod label;
mod label_colors;
mod palette;
pub(crate) mod radii;
mod rods;
mod selection;
mod styled;

use std::collections::HashSet;
use std::sync::Arc;

pub use coloring::ColorKey;
pub(crate) use coloring::{ParticleColoring, colored_in_order};
use glam::{DVec3, Vec3, Vec4};
use radii::Radii;
use rayon::prelude::*;
use selection::ParticleSelection;
pub(crate) use styled::{COMPUTED, StyledFrame, rounded};

use super::{ModelShapes, Strays};
use crate::analysis::Bulk;
use crate::analysis::bonds::BeadBonds;
use crate::error::Error;
use crate::io::memory;
use crate::math::Aabb;
use crate::scene::{ElementRadii, Material, ParticleOptions, ParticleStyle, TypeOptions};

/// The shapes, and the choices that were made on the way to them.
#[derive(Debug)]
pub(crate) struct Representation {
    pub shapes: Arc<ModelShapes>,
    pub selection: ParticleSelection,
    pub coloring: ParticleColoring,
    pub style: ParticleStyle,
    pub element_radii: ElementRadii,
    /// The bonds are those of beads, and were guessed from more than their distances.
    pub follows_molecules: bool,
    pub radius_range: Option<[f64; 2]>,
    pub warnings: Vec<String>,
}

impl Representation {
    pub fn new(styled: &StyledFrame) -> Result<Self, Error> {
        let mut warnings = Vec::new();
        let mut selection = ParticleSelection::new(styled, &mut warnings)?;
        let style = radii::style(styled);
        let mut radii = Radii::new(styled, style, &selection)?;
        let count = selection.len();
        memory::claim(count * (size_of::<Vec4>() + size_of::<u32>()), format_args!("{count} particles"))?;

        let middle = styled.frame.bounds.non_empty().map_or(DVec3::ZERO, Aabb::center);
        // Unwrapped coordinates may have drifted far from where wrapping puts them.
        let origin = styled.cell.filter(|_| styled.options.wrap).map_or(middle, |cell| cell.wrapper()(middle));
        let instance = |sphere| selection.numbered(styled, selection.number(sphere));
        let bulk =
            Bulk::find(count, |sphere| instance(sphere).position, |sphere| radii.radius(instance(sphere)).into());
        let origin = bulk.as_ref().map_or(origin, |bulk| bulk.middle);
        if let Some(bulk) = bulk {
            // The ranges of sizes and colours leave the strays out, as the view does.
            selection.strays = bulk.strays;
            radii = Radii::new(styled, style, &selection)?;
        }
        let (coloring, sphere_swatches) = ParticleColoring::new(styled, &selection)?;
        let spheres = selection.instances(styled).map(|it| (it.position - origin).as_vec3().extend(radii.radius(it)));
        let mut shapes = ModelShapes { origin, spheres: spheres.collect(), sphere_swatches, ..ModelShapes::default() };
        let has_bonds = style != ParticleStyle::Spheres;
        let is_a_guess =
            has_bonds && styled.complete_bonds().is_none() && !styled.is_atomic() && styled.options.cutoff.is_none();
        let guess = is_a_guess.then(|| BeadBonds::new(&styled.frame, styled.cell)).transpose()?;
        if has_bonds {
            let scale = if style == ParticleStyle::Sticks { styled.options.radius_scale } else { 1.0 };
            let pairs = rods::bonded_spheres(styled, &selection, guess.as_ref(), &mut warnings)?;
            shapes.rods = rods::bonds(&pairs, &shapes, (radii::bond_radius(styled, style) * scale) as f32)?;
        }
        if !selection.strays.is_empty() {
            warnings.push(strays_warning(selection.strays.len()));
            shapes.strays = with_their_bonds(selection.strays.clone(), &shapes);
        }
        if styled.options.cell {
            shapes.rods.extend(rods::cell_edges(styled, origin, coloring.cell_swatch(styled)));
        }
        if shapes.spheres.is_empty() {
            warnings.push(format!("no particle is shown in frame {}", styled.options.frame));
        }
        Ok(Self {
            shapes: Arc::new(shapes),
            selection,
            coloring,
            style,
            element_radii: radii.element_radii,
            follows_molecules: guess.is_some_and(|guess| !matches!(guess, BeadBonds::ByDistance)),
            radius_range: radii.range(),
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

/// The stray `spheres`, and the rods of `shapes` that start or end at one.
fn with_their_bonds(spheres: Vec<u32>, shapes: &ModelShapes) -> Strays {
    let key = |point: Vec3| point.to_array().map(f32::to_bits);
    let centers = spheres.iter().map(|&sphere| key(shapes.spheres[sphere as usize].truncate()));
    let centers: HashSet<_, foldhash::fast::RandomState> = centers.collect();
    let rods =
        shapes.rods.par_iter().positions(|rod| centers.contains(&key(rod.from)) || centers.contains(&key(rod.to)));
    Strays { rods: rods.map(|rod| rod as u32).collect(), spheres }
}

fn strays_warning(count: usize) -> String {
    match count {
        1 => "1 particle is far from the rest, and outside the automatic view".to_owned(),
        _ => format!("{count} particles are far from the rest, and outside the automatic view"),
    }
}

/// Whether two styled frames can share one [`Representation`].
pub(crate) fn have_same_representation(a: &StyledFrame, b: &StyledFrame) -> bool {
    // A type's colour or material changes which swatches the particles' own colours take.
    let keeps_swatches = a.particles().colors.is_none() || a.options.types == b.options.types;
    Arc::ptr_eq(&a.frame, &b.frame) && keeps_swatches && geometry_options(&a.options) == geometry_options(&b.options)
}

/// The options, less those that leave a [`Representation`] as it is.
fn geometry_options(options: &ParticleOptions) -> ParticleOptions {
    let ParticleOptions { color_map, color_labels, legend, outline, axes, label, .. } = ParticleOptions::default();
    let mut kept = ParticleOptions { color_map, color_labels, legend, outline, axes, label, ..options.clone() };
    for own in kept.types.values_mut() {
        own.color = None;
        own.material =
            own.material.take().filter(|_| !coloring::is_by_type(options)).map(|_| Material::default().into());
    }
    kept.types.retain(|_, own| *own != TypeOptions::default());
    kept
}

/// A warning for each entry in `types` that matches no particle.
pub(crate) fn unused_types(styled: &StyledFrame) -> impl Iterator<Item = String> {
    let frame = &styled.frame;
    let symbols = frame.elements.iter().flatten().map(|element| element.symbol());
    // Types that are listed for the legend occur in other frames.
    let known = frame.types.names.iter().chain(&styled.options.color_labels).map(String::as_str).chain(symbols);
    let unused = styled.options.types.keys().filter(move |key| !known.clone().any(|it| it.eq_ignore_ascii_case(key)));
    unused.map(|key| selection::absent("type", key, &frame.types.names))
}
