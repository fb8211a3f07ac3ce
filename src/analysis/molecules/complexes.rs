//! Keeps the chains of a complex together, with their ligands. No bond joins them, so their contacts must.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use glam::IVec3;

use super::PeriodicFrame;
use super::forest::{Forest, Link};
use crate::analysis::neighbors::{CellList, SearchError};
use crate::analysis::periodic::MinimumImage;
use crate::analysis::{ResidueClass, ResidueColumns};

/// In ångström, between the few atoms that stand for each residue.
const CONTACT: f64 = 9.0;
/// One in so many of a residue's atoms stands for it.
const STRIDE: usize = 12;
/// A molecule or an ion of which there are more is part of the solvent.
const MAX_LIGAND_COPIES: usize = 24;

/// How well two molecules touch in one arrangement of their images.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Interface {
    /// Chains are placed before ligands, so that none is placed by a ligand.
    is_between_chains: bool,
    /// The file has both molecules whole, and in this arrangement. That is how a crystal structure is deposited.
    is_as_stored: bool,
    contacts: usize,
}

pub fn gather(periodic: &PeriodicFrame<'_>, forest: &mut Forest) -> Result<(), SearchError> {
    let frame = periodic.frame;
    let Some(names) = ResidueColumns::new(frame).residue else { return Ok(()) };
    let residues = frame.residues();
    if !residues.classes.iter().any(|class| class.is_polymer()) {
        return Ok(());
    }
    let name = |atoms: &[u32]| names.codes[atoms[0] as usize] as usize;
    let mut copies = vec![0; names.names.len()];
    residues.groups.iter().for_each(|atoms| copies[name(atoms)] += 1);
    let is_solute = |(atoms, class): &(&[u32], &ResidueClass)| match class {
        ResidueClass::Ion | ResidueClass::Other => copies[name(atoms)] <= MAX_LIGAND_COPIES,
        class => class.is_polymer(),
    };
    let solute = residues.groups.iter().zip(&residues.classes).filter(is_solute);
    let atoms = Vec::from_iter(solute.flat_map(|(atoms, _)| atoms.iter().step_by(STRIDE).copied()));
    let members = Vec::from_iter(atoms.iter().map(|&atom| forest.member(atom)));
    if members.iter().all(|member| member.root == members[0].root) {
        return Ok(());
    }

    let positions = Vec::from_iter(atoms.iter().map(|&atom| frame.particles.positions[atom as usize]));
    let is_chain = |index: u32| residues.class_of(atoms[index as usize] as usize).is_polymer();
    let is_contact =
        |[a, b]: [u32; 2], _| members[a as usize].root != members[b as usize].root && (is_chain(a) || is_chain(b));
    let image = MinimumImage::new(Some(periodic.cell));
    let mut interfaces = HashMap::<([u32; 2], [i32; 3]), Interface>::new();
    for close in CellList::new(&positions, Some(periodic.cell), CONTACT)?.pairs(is_contact)? {
        let [a, b] = close.pair.map(|index| index as usize);
        let steps = image.in_edges(close.vector - (positions[b] - positions[a])).as_ivec3();
        let [first, second] = [members[a], members[b]];
        let steps = first.steps.wrapping_add(steps).wrapping_sub(second.steps);
        let key = match first.root < second.root {
            true => ([first.root, second.root], steps.to_array()),
            false => ([second.root, first.root], IVec3::ZERO.wrapping_sub(steps).to_array()),
        };
        let is_as_stored = steps == IVec3::ZERO && !first.is_broken && !second.is_broken;
        let interface =
            interfaces.entry(key).or_insert(Interface { is_between_chains: false, is_as_stored, contacts: 0 });
        interface.is_between_chains |= close.pair.into_iter().all(is_chain);
        interface.contacts += 1;
    }
    // The best interfaces form a spanning tree (Kruskal 1956).
    let ranked = BTreeSet::from_iter(interfaces.into_iter().map(|(key, interface)| (Reverse(interface), key)));
    ranked.into_iter().for_each(|(_, (pair, steps))| forest.suggest(Link { pair, steps: steps.into() }));
    Ok(())
}
