//! Moves a frame's particles after it is read: `whole` joins its molecules, and `align` fits it to the first frame.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DQuat;

use super::frames::ModelFrames;
use crate::analysis::molecules::{Joined, Molecules, PeriodicFrame, Reference};
use crate::analysis::{RESIDUE_COLUMNS, SearchError, selection};
use crate::data::particles::{Cell, IMAGE_FLAGS};
use crate::error::{Error, Invalid};
use crate::import::particles::ReadRequest;
use crate::represent::atoms::{StyledFrame, search_error};
use crate::scene::{ParticleOptions, Switch};

/// The keys that decide where a frame's particles are.
#[derive(Clone, Debug, PartialEq)]
pub struct PlacementKeys {
    whole: bool,
    align: Switch<String>,
    periodic: Option<[bool; 3]>,
    cutoffs: BTreeMap<String, f64>,
    /// A type's name may give it an element, and so bonds.
    type_names: Vec<(String, String)>,
}

impl PlacementKeys {
    pub fn new(options: &ParticleOptions) -> Self {
        let type_names = options.types.iter().filter_map(|(key, own)| Some((key.clone(), own.name.clone()?)));
        Self {
            whole: is_made_whole(options),
            align: options.align.clone(),
            periodic: options.periodic,
            cutoffs: options.cutoffs.clone(),
            type_names: type_names.collect(),
        }
    }
}

/// An assembly's operators hold for the positions as they are stored.
fn is_made_whole(options: &ParticleOptions) -> bool {
    options.whole && options.assembly.is_none()
}

/// The columns that placing reads, of a file that has those with these `names`. A large dump reads its ids only if
/// they can tell its molecules.
pub fn columns(options: &ParticleOptions, names: &[String]) -> Vec<String> {
    let mut columns = Vec::new();
    if options.whole {
        columns.extend(RESIDUE_COLUMNS.into_iter().chain(IMAGE_FLAGS).map(String::from));
        let tells_molecules = |name: &String| ["mol", "ix", "iy", "iz"].iter().any(|it| it.eq_ignore_ascii_case(name));
        columns.extend(names.iter().any(tells_molecules).then(|| "id".to_owned()));
    }
    if let Switch::On(text) = &options.align {
        columns.extend(selection::columns(text).into_iter().chain(["id", "residue_id"].map(String::from)));
    }
    columns
}

/// Places a frame that was just read with `request`.
pub fn place(frames: &mut ModelFrames, styled: &mut StyledFrame, request: &ReadRequest) -> Result<(), Error> {
    let molecules = join(styled)?;
    let Switch::On(text) = &styled.options.align else { return Ok(()) };
    let keys = PlacementKeys::new(&styled.options);
    if styled.options.frame == 0 {
        frames.reference = Some((keys, reference(styled, text)?));
        return Ok(());
    }
    let reference = match frames.reference.take().filter(|(known, _)| *known == keys) {
        Some((_, reference)) => reference,
        None => {
            let mut first = StyledFrame::new(Arc::new(frames.read(0, request)?), &styled.options, None);
            join(&mut first)?;
            reference(&first, text)?
        }
    };
    let (_, reference) = frames.reference.insert((keys, reference));
    let number = styled.options.frame;
    let unmatched =
        |cause| Invalid::new("align", format!("needs the same atoms in every frame, and frame {number} {cause}"));
    let rows = reference.rows_in(&styled.frame).map_err(unmatched)?;
    styled.move_particles(|particles, cell| {
        let drift =
            cell.zip(molecules).map(|(cell, it)| reference.surround(&rows, &mut particles.positions, &it, cell));
        let fit = reference.fit(&rows, &particles.positions);
        particles.positions.iter_mut().for_each(|position| *position = fit.transform_point3(*position));
        particles.turn_carried(DQuat::from_mat3(&fit.matrix3));
        particles.grids.iter_mut().for_each(|grid| grid.move_rigidly(fit));
        particles.cell = particles.cell.map(|cell| Cell {
            origin: fit.transform_point3(cell.origin + drift.unwrap_or_default()),
            edges: fit.matrix3 * cell.edges,
            ..cell
        });
    });
    Ok(())
}

/// Makes the frame's molecules whole, and returns them if it could tell any.
fn join(styled: &mut StyledFrame) -> Result<Option<Molecules>, Error> {
    let cell = styled.cell.filter(|cell| is_made_whole(&styled.options) && cell.periodic.contains(&true));
    let Some(cell) = cell else { return Ok(None) };
    let elements = Vec::from_iter((0..styled.elements.len()).map(|code| styled.sized_element(code)));
    let cutoffs = (!styled.options.cutoffs.is_empty()).then(|| styled.bond_cutoffs()).transpose();
    let cutoffs = cutoffs.map_err(|error| search_error("cutoffs", error))?;
    let standard_bonds = match styled.standard_bonds() {
        // A cell that is only a placeholder may be far too small for its atoms.
        Err(SearchError::Crowded) => return Ok(None),
        found => found.map_err(|error| search_error("whole", error))?,
    };
    let periodic = PeriodicFrame { frame: &styled.frame, cell, elements: &elements, standard_bonds, cutoffs };
    let Joined { positions, molecules } = periodic.join()?;
    if let Some(positions) = positions {
        styled.move_particles(|particles, _| particles.positions = positions);
    }
    Ok(molecules)
}

fn reference(first: &StyledFrame, text: &str) -> Result<Reference, Error> {
    let mut warnings = Vec::new();
    let is_selected = first.select("align", text, &mut warnings)?;
    match warnings.pop() {
        Some(empty) => Err(Invalid::new("align", format!("needs atoms to fit on, and {empty}")).into()),
        None => Ok(Reference::new(&first.frame, first.cell, &is_selected)),
    }
}
