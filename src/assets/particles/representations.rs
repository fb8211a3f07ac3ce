//! A model's representations: each is built from its own options, or taken over if those still give the same shapes.

use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;

use super::ParticleModel;
use crate::error::Error;
use crate::math::Color;
use crate::represent::assembly::AssemblyPart;
use crate::represent::atoms::{self, ParticleInstance, Representation, StyledFrame};
use crate::represent::macromolecule::ChainColors;
use crate::represent::{Anchor, ColorKey, Component, SharedShapes, styles};
use crate::scene::{RepresentationOptions, ShowEntry, TypeOptions};

/// One of a model's representations, with the frame as its options style it.
#[derive(Debug)]
pub(crate) struct StyledRepresentation {
    pub entry: ShowEntry,
    pub styled: StyledFrame,
    pub built: Arc<Representation>,
    /// Its entry in `show`, if it has one.
    own: Option<RepresentationOptions>,
}

/// The frame of `model`, styled for each of its representations. The first one draws the cell.
pub(super) fn styled_frames(model: &StyledFrame) -> impl Iterator<Item = (ShowEntry, StyledFrame)> {
    model.options.representations().enumerate().map(|(place, entry)| {
        let mut options = model.options.of_representation(entry);
        options.cell &= place == 0;
        let mut styled = StyledFrame::new(Arc::clone(&model.frame), &options, Some(model));
        if let Some(colors) = styles::follows_chains(options.style).then(|| ChainColors::new(&styled)).flatten() {
            colors.apply_to(&mut styled.options);
        }
        (entry, styled)
    })
}

impl StyledRepresentation {
    /// Shares the shapes of any of the `old` ones that has the same.
    pub(super) fn new(model: &StyledFrame, entry: ShowEntry, styled: StyledFrame, old: &[Self]) -> Result<Self, Error> {
        let keys = entry.map(|index| (index, &model.options.show[index]));
        let locate = |error| match (error, keys) {
            (Error::Invalid(invalid), Some((index, own))) if own.has(&invalid.path[0]) => {
                invalid.under(index).under("show").into()
            }
            (other, _) => other,
        };
        let built = match old.iter().find(|old| atoms::have_same_representation(&old.styled, &styled)) {
            Some(old) => Arc::clone(&old.built),
            None => Arc::new(Representation::new(&styled).map_err(locate)?),
        };
        Ok(Self { entry, styled, built, own: keys.map(|(_, own)| own.clone()) })
    }

    pub(super) fn component(&self) -> Component {
        let swatches = self.built.swatches(&self.styled, self.own.as_ref());
        Component { geometry: self.built.geometry.clone(), swatches }
    }

    /// What the colours mean.
    pub fn color_key(&self) -> ColorKey {
        if self.styled.options.color.is_some() {
            return ColorKey::Labels(Vec::new());
        }
        let mut key = self.built.coloring.key(&self.styled);
        if let (ColorKey::Labels(labels), true) = (&mut key, self.built.has_vacancies) {
            labels.push(("vacancy".to_owned(), Color::WHITE));
        }
        key
    }

    /// The labels that colour the particles shown. A type that has its element's colour comes with the options that
    /// keep that colour in a frame that lacks the type.
    pub fn shown_labels(&self) -> Vec<(String, Option<TypeOptions>)> {
        self.built.coloring.shown_labels(&self.styled)
    }

    /// The number of particles shown, in all copies.
    pub fn shown_count(&self) -> usize {
        self.built.selection.len()
    }

    /// The number of atoms in the picture: those shown, in every copy that an assembly makes of them.
    pub fn placed_count(&self) -> usize {
        self.built.assembly.as_ref().map_or(self.shown_count(), |parts| parts.iter().map(AssemblyPart::len).sum())
    }

    /// One of the atoms that [`StyledRepresentation::placed_count`] counts.
    pub fn placed(&self, mut index: usize) -> ParticleInstance {
        let selection = &self.built.selection;
        let shown = |atom: usize| selection.numbered(&self.styled, selection.number(atom));
        for part in self.built.assembly.iter().flatten() {
            if let Some(operator) = part.operators.get(index / part.atoms.len()) {
                let instance = shown(part.atoms[index % part.atoms.len()] as usize);
                return ParticleInstance { position: operator.transform_point3(instance.position), ..instance };
            }
            index -= part.len();
        }
        shown(index)
    }

    fn nearest_atom(&self, point: DVec3) -> Option<usize> {
        let atoms = (0..self.placed_count()).into_par_iter().with_min_len(4096);
        let distances = atoms.map(|atom| (atom, self.placed(atom).position.distance_squared(point)));
        distances.min_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0))).map(|(atom, _)| atom)
    }
}

/// One of a model's shapes, by its index among those of its kind.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ShapeIndex {
    Sphere(usize),
    Rod(usize),
    MeshInstance(usize),
}

/// The atom that a shape stands for.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "only the viewer marks the atom"))]
pub(crate) struct PickedAtom {
    /// Its row in the frame.
    pub particle: usize,
    /// Where it is shown, in the file's coordinates.
    pub position: DVec3,
    /// Of its sphere, or of one that would suit it.
    pub radius: f64,
}

impl ParticleModel {
    /// The atom that a shape stands for at `point`, which is in the file's coordinates. The cell's edges have none.
    pub(crate) fn pick(&self, shape: ShapeIndex, point: DVec3) -> Option<PickedAtom> {
        let (component, index) = match shape {
            ShapeIndex::Sphere(index) => self.composite.locate(index, |it| it.shapes.spheres.len()),
            ShapeIndex::Rod(index) => self.composite.locate(index, |it| it.shapes.rods.len()),
            ShapeIndex::MeshInstance(index) => self.composite.locate(index, SharedShapes::instance_count),
        }?;
        let representation = self.representations.get(component)?;
        let StyledRepresentation { styled, built, .. } = representation;
        let SharedShapes { shapes, meshes } = &built.geometry;
        let nearest_to = |local: glam::Vec3| representation.nearest_atom(shapes.origin + local.as_dvec3());
        let local = (point - shapes.origin).as_vec3();
        let atom = match shape {
            ShapeIndex::Sphere(_) if built.has_atom_spheres && index < representation.shown_count() => index,
            ShapeIndex::Sphere(_) => nearest_to(shapes.spheres[index].truncate())?,
            ShapeIndex::Rod(_) => {
                let rod = Some(shapes.rods[index]).filter(|rod| rod.swatch != built.coloring.cell_swatch(styled))?;
                nearest_to(rod.from + (local - rod.from).project_onto(rod.to - rod.from))?
            }
            ShapeIndex::MeshInstance(_) => {
                let placement = meshes.iter().flat_map(|mesh| &mesh.placements).nth(index)?;
                let distance = |anchor: &Anchor| anchor.point.distance_squared(local);
                let anchor = built.anchors.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
                placement
                    .atom
                    .or(anchor.map(|anchor| anchor.atom))
                    .map(|atom| atom as usize)
                    .or_else(|| nearest_to(local))?
            }
        };
        let instance = representation.placed(atom);
        let sphere = shapes.spheres.get(atom).filter(|_| built.has_atom_spheres);
        let radius = sphere.map_or(built.typical_radius, |sphere| sphere.w.into());
        Some(PickedAtom { particle: instance.particle, position: instance.position, radius })
    }
}
