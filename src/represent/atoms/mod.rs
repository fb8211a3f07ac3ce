//! One representation of a frame of particles.
//!
//! A [`StyledFrame`] joins a frame to the representation's options. [`Representation::new`] then selects, sizes and
//! colours the particles, and hands them to a style.

pub(crate) mod atom_labels;
mod coloring;
pub(crate) mod label;
mod label_colors;
pub(crate) mod pair_cutoffs;
mod palette;
pub(crate) mod radii;
pub(super) mod rods;
mod selection;
mod styled;

use std::collections::HashSet;
use std::sync::Arc;

use atom_labels::AtomLabel;
pub use coloring::ColorKey;
pub(crate) use coloring::{ParticleColoring, colored_in_order};
use glam::{DVec3, Vec3};
use radii::Radii;
use rayon::prelude::*;
pub(crate) use selection::{ParticleInstance, ParticleSelection, PeriodicImage};
pub(crate) use styled::{COMPUTED, StyledFrame, rounded, search_error};

use super::assembly::{self, AssemblyPart};
use super::crystal::occupancy;
use super::styles::{self, ShownAtoms};
use super::{Anchor, Drawing, ModelShapes, SharedShapes, Strays, Swatch};
use crate::analysis::Bulk;
use crate::error::Error;
use crate::io::memory;
use crate::math::{Aabb, Color};
use crate::scene::{
    ElementRadii, Material, ParticleOptions, ParticleStyle, RepresentationOptions, Switch, TypeOptions,
};

/// The shapes, and the choices that were made on the way to them.
#[derive(Debug)]
pub(crate) struct Representation {
    pub geometry: SharedShapes,
    /// Whether the first spheres are the shown atoms, one for one.
    pub has_atom_spheres: bool,
    pub selection: ParticleSelection,
    /// Where the shown atoms are repeated, if the model builds an assembly.
    pub assembly: Option<Vec<AssemblyPart>>,
    /// Whether some sites are partly vacant. The swatch of their vacancies follows the cell's.
    pub has_vacancies: bool,
    pub coloring: ParticleColoring,
    pub style: ParticleStyle,
    pub element_radii: ElementRadii,
    /// The bonds are those of beads, and were guessed from more than their distances.
    pub follows_molecules: bool,
    pub radius_range: Option<[f64; 2]>,
    /// The mean radius, over a few of the atoms.
    pub typical_radius: f64,
    pub labels: Vec<AtomLabel>,
    pub anchors: Vec<Anchor>,
    pub warnings: Vec<String>,
}

impl Representation {
    pub fn new(styled: &StyledFrame) -> Result<Self, Error> {
        let mut warnings = Vec::new();
        let style = radii::style(styled);
        let mut selection = ParticleSelection::new(styled, style, &mut warnings)?;
        let mut radii = Radii::new(styled, style, &selection)?;
        let count = selection.len();
        memory::claim(count * size_of::<u32>(), format_args!("{count} particles"))?;

        let middle = styled.frame.bounds.non_empty().map_or(DVec3::ZERO, Aabb::center);
        // Unwrapped coordinates may have drifted far from where wrapping puts them.
        let origin = styled
            .cell
            .filter(|_| styled.options.wrap || styled.options.boundary)
            .map_or(middle, |cell| cell.wrapper()(middle));
        let instance = |sphere| selection.numbered(styled, selection.number(sphere));
        let bulk =
            Bulk::find(count, |sphere| instance(sphere).position, |sphere| radii.radius(instance(sphere)).into());
        // A selection's few ions or ligands may be far apart, and yet all within the model.
        let bulk = bulk.filter(|_| styled.options.select.is_none());
        let origin = bulk.as_ref().map_or(origin, |bulk| bulk.middle);
        if let Some(bulk) = bulk {
            // The ranges of sizes and colours leave the strays out, as the view does.
            selection.strays = bulk.strays;
            radii = Radii::new(styled, style, &selection)?;
        }
        let (coloring, swatches) = ParticleColoring::new(styled, &selection)?;
        let ink_swatch = coloring.cell_swatch(styled);
        let dash_swatch = ink_swatch + 2;
        let atoms = ShownAtoms {
            styled,
            selection: &selection,
            swatches: &swatches,
            dash_swatch,
            ink_swatch,
            radii: &radii,
            origin,
        };
        let shapes = ModelShapes { origin, ..ModelShapes::default() };
        let mut drawing = Drawing { shapes, warnings, ..Drawing::default() };
        let assembly = assembly::chosen(styled)?.map(|it| assembly::parts(styled, it, &selection)).transpose()?;
        match &assembly {
            Some(parts) => assembly::draw(style, &atoms, parts, &mut drawing)?,
            None => styles::draw(style, &atoms, &mut drawing)?,
        }
        let has_vacancies =
            drawing.has_atom_spheres && occupancy::draw_bands(&atoms, &mut drawing.shapes, ink_swatch + 1);
        let Drawing { mut shapes, meshes, anchors, has_atom_spheres, follows_molecules, mut warnings } = drawing;
        if has_atom_spheres && !selection.strays.is_empty() {
            warnings.push(strays_warning(selection.strays.len()));
            shapes.strays = with_their_bonds(selection.strays.clone(), &shapes);
        }
        if styled.options.cell {
            shapes.rods.extend(rods::cell_edges(styled, origin, ink_swatch));
        }
        Ok(Self {
            geometry: SharedShapes::new(shapes, meshes),
            has_atom_spheres,
            typical_radius: atoms.typical_radius(),
            coloring,
            style,
            element_radii: radii.element_radii,
            follows_molecules,
            radius_range: radii.range(),
            labels: atom_labels::labels(styled, &selection)?,
            anchors,
            selection,
            assembly,
            has_vacancies,
            warnings,
        })
    }

    /// The looks that the shapes refer to. `own` is the representation's entry in `show`.
    pub fn swatches(&self, styled: &StyledFrame, own: Option<&RepresentationOptions>) -> Vec<Swatch> {
        let material = own.and_then(|own| own.material.as_ref());
        let opacity = own.and_then(|own| own.opacity).unwrap_or(1.0);
        let mut swatches =
            self.coloring.swatches(styled, styled.options.cell || self.style == ParticleStyle::Polyhedra);
        for swatch in swatches.iter_mut().take(self.coloring.cell_swatch(styled) as usize) {
            swatch.color = styled.options.color.unwrap_or(swatch.color);
            swatch.opacity = opacity;
            swatch.material = swatch.material.take().or_else(|| material.cloned());
        }
        if self.has_vacancies {
            swatches
                .resize(self.coloring.cell_swatch(styled) as usize + 2, Swatch::new(Color::WHITE, material.cloned()));
        }
        if styled.options.hydrogen_bonds != Switch::Off {
            let color = palette::DASHES;
            let flat = Material { color, ambient: 0.7, diffuse: 0.4, specular: 0.0, ..Material::default() };
            swatches.resize(self.coloring.cell_swatch(styled) as usize + 3, Swatch::new(color, Some(flat.into())));
        }
        if self.geometry.has_vertex_swatches() {
            swatches.push(Swatch { has_vertex_colors: true, opacity, ..Swatch::new(Color::WHITE, material.cloned()) });
        }
        swatches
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
    let ParticleOptions { color, color_map, color_labels, legend, outline, axes, label, .. } =
        ParticleOptions::default();
    let mut kept = ParticleOptions { color, color_map, color_labels, legend, outline, axes, label, ..options.clone() };
    kept.isosurfaces = None;
    kept.scale_bar = Switch::Off;
    // A diverging map moves the range, and any map makes a scale of ids.
    if options.color_range.is_none() && (options.color_map.is_diverging() || coloring::is_by_id(options)) {
        kept.color_map = options.color_map;
    }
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
