//! Hydrogen bonds between nitrogen and oxygen, by the criteria of Baker and Hubbard (1984).

use glam::DVec3;

use super::BondGraph;
use crate::analysis::neighbors::{CellList, SearchError};
use crate::data::particles::Element;

/// In ångström, from the donor to the acceptor.
const LONGEST: f64 = 3.5;
/// From the hydrogen to the acceptor.
const LONGEST_FROM_HYDROGEN: f64 = 2.5;
/// Of the least angle at the hydrogen, which is 120°.
const MAX_COSINE: f64 = -0.5;
/// An oxygen this near its only partner has a double bond to it, and no hydrogen.
const LONGEST_CARBONYL: f64 = 1.3;
/// Atoms that so few bonds join are near whether or not they attract each other.
const FEWEST_BONDS_BETWEEN: usize = 3;

/// Some atoms, and the bonds among them.
pub struct BondedAtoms<'a> {
    pub positions: &'a [DVec3],
    pub elements: &'a [Option<Element>],
    pub graph: &'a BondGraph<'a>,
}

impl BondedAtoms<'_> {
    /// Each bond's hydrogen and acceptor. Where there are no hydrogens, as in most crystal structures, the donor
    /// stands in for its hydrogen.
    pub fn hydrogen_bonds(&self) -> Result<Vec<[u32; 2]>, SearchError> {
        let all = 0..self.positions.len() as u32;
        let polar = Vec::from_iter(all.clone().filter(|&atom| matches!(self.symbol(atom), "N" | "O")));
        if polar.is_empty() {
            return Ok(Vec::new());
        }
        let has_hydrogens = all.clone().any(|atom| self.symbol(atom) == "H");
        let positions = Vec::from_iter(polar.iter().map(|&atom| self.position(atom)));
        let mut bonds = Vec::new();
        for close in CellList::new(&positions, None, LONGEST)?.pairs(|_, _| true)? {
            let [a, b] = close.pair.map(|index| polar[index as usize]);
            if self.graph.has_path(a, a, b, FEWEST_BONDS_BETWEEN) {
                continue;
            }
            let bond = |[donor, acceptor]: [u32; 2]| {
                // A crystal's waters may lack the hydrogens that its protein was given.
                let is_bare = !has_hydrogens || self.graph.partners(donor).len() == 0;
                let from =
                    if is_bare { self.bare_donor(donor, acceptor) } else { self.hydrogen_towards(donor, acceptor) };
                from.filter(|_| self.accepts(acceptor)).map(|from| [from, acceptor])
            };
            bonds.extend(bond([a, b]).or_else(|| bond([b, a])));
        }
        bonds.sort_unstable();
        Ok(bonds)
    }

    fn symbol(&self, atom: u32) -> &'static str {
        self.elements[atom as usize].map_or("", Element::symbol)
    }

    fn position(&self, atom: u32) -> DVec3 {
        self.positions[atom as usize]
    }

    fn cosine_at(&self, corner: u32, [a, b]: [u32; 2]) -> f64 {
        let towards = |atom: u32| (self.position(atom) - self.position(corner)).normalize_or_zero();
        towards(a).dot(towards(b))
    }

    fn hydrogen_towards(&self, donor: u32, acceptor: u32) -> Option<u32> {
        self.graph.partners(donor).find(|&atom| {
            self.symbol(atom) == "H"
                && self.position(atom).distance(self.position(acceptor)) <= LONGEST_FROM_HYDROGEN
                && self.cosine_at(atom, [donor, acceptor]) <= MAX_COSINE
        })
    }

    /// The donor, if it has room for a hydrogen, and neither atom has a bond that leans towards the other.
    fn bare_donor(&self, donor: u32, acceptor: u32) -> Option<u32> {
        let partners = self.covalent_partners(donor);
        let has_room = match self.symbol(donor) {
            "N" => partners.count() < 3,
            _ => partners.clone().count() < 2 && partners.clone().all(|it| !self.is_doubly_bonded(donor, it)),
        };
        let is_open = |own: u32, other: u32| self.graph.partners(own).all(|it| self.cosine_at(own, [it, other]) <= 0.0);
        (has_room && is_open(donor, acceptor) && is_open(acceptor, donor)).then_some(donor)
    }

    /// Any oxygen does. A nitrogen does if it has two partners, as in pyridine, unless it is an amide's.
    fn accepts(&self, atom: u32) -> bool {
        let is_carbonyl = |carbon: u32| {
            self.graph.partners(carbon).any(|it| self.symbol(it) == "O" && self.is_doubly_bonded(it, carbon))
        };
        let mut partners = self.graph.partners(atom);
        self.symbol(atom) == "O" || partners.len() == 2 && !partners.any(is_carbonyl)
    }

    fn covalent_partners(&self, atom: u32) -> impl Iterator<Item = u32> + Clone {
        self.graph.partners(atom).filter(|&it| self.elements[it as usize].is_some_and(|element| !element.is_metal()))
    }

    /// The oxygens of phosphates and sulfates count, since they carry a charge and no hydrogen.
    fn is_doubly_bonded(&self, oxygen: u32, partner: u32) -> bool {
        matches!(self.symbol(partner), "P" | "S")
            || self.position(oxygen).distance(self.position(partner)) < LONGEST_CARBONYL
    }
}
