//! The groups of a crystal's atoms that a face of the cell should not cut.

use glam::DVec3;

use crate::analysis::bonds::{BondVector, PeriodicBonds};
use crate::data::particles::Element;

/// Molecules, and within an endless network its finite groups of non-metals, such as linkers and sulphate ions. Every
/// other atom is a unit with its hydrogens.
#[derive(Debug)]
pub struct Units {
    /// Each atom's position, moved by whole cells so that its unit is in one piece.
    pub positions: Vec<DVec3>,
    /// The middle of each atom's unit.
    pub centers: Vec<DVec3>,
}

impl Units {
    /// Each particle on its own.
    pub fn single(positions: &[DVec3]) -> Self {
        Self { positions: positions.to_vec(), centers: positions.to_vec() }
    }

    pub fn new(positions: &[DVec3], bonds: &PeriodicBonds, element: impl Fn(u32) -> Option<Element>) -> Self {
        let is_nonmetal = |atom| element(atom).is_some_and(Element::is_nonmetal);
        let is_hydrogen = |atom| element(atom).is_some_and(|element| element.number() == 1);
        let rules: [&dyn Fn(&BondVector) -> bool; 3] =
            [&|_| true, &|bond| is_nonmetal(bond.from) && is_nonmetal(bond.to), &|bond| {
                is_hydrogen(bond.from) || is_hydrogen(bond.to)
            }];
        let mut units = Self::single(positions);
        let mut is_settled = vec![false; positions.len()];
        let mut members = Vec::new();
        for joins in rules {
            let mut reached: Vec<Option<DVec3>> = vec![None; positions.len()];
            for seed in 0..positions.len() {
                if is_settled[seed] || reached[seed].is_some() {
                    continue;
                }
                reached[seed] = Some(positions[seed]);
                let is_followed = |bond: &BondVector| joins(bond) && !is_settled[bond.to as usize];
                if gather(seed, bonds, is_followed, &mut reached, &mut members) {
                    let center = members.iter().filter_map(|&atom| reached[atom]).sum::<DVec3>() / members.len() as f64;
                    for &atom in &members {
                        units.positions[atom] = reached[atom].unwrap_or(positions[atom]);
                        units.centers[atom] = center;
                        is_settled[atom] = true;
                    }
                }
            }
        }
        units
    }
}

/// Follows the bonds from `seed`, and notes where they lead. Tells whether the group is finite: an endless one reaches
/// some atom in two places.
fn gather(
    seed: usize,
    bonds: &PeriodicBonds,
    joins: impl Fn(&BondVector) -> bool,
    reached: &mut [Option<DVec3>],
    members: &mut Vec<usize>,
) -> bool {
    members.clear();
    members.push(seed);
    let mut is_finite = true;
    let mut next = 0;
    while let Some(&atom) = members.get(next) {
        for bond in bonds.of(atom).iter().filter(|bond| joins(bond)) {
            let position = reached[atom].unwrap_or_default() + bond.offset;
            match &mut reached[bond.to as usize] {
                Some(known) => {
                    is_finite &= known.distance_squared(position) <= 1e-4 * bond.offset.length_squared() + 1e-18
                }
                unknown => {
                    *unknown = Some(position);
                    members.push(bond.to as usize);
                }
            }
        }
        next += 1;
    }
    is_finite
}
