//! Which atoms are the centres of coordination polyhedra, and which are their corners.

use std::ops::RangeInclusive;

use super::SharedSites;
use crate::analysis::bonds::{BondVector, PeriodicBonds};
use crate::data::particles::Element;

const CORNERS: RangeInclusive<usize> = 4..=24;

/// How customary it is to draw an element's polyhedra, most so first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// The cations that build frameworks.
    Small,
    /// The rare earths, and the heavy metals with a lone pair.
    Large,
    /// The alkali metals and the heavy alkaline earths, which fill a framework's holes.
    Filler,
}

impl Rank {
    fn of(element: Element) -> Self {
        match element.number() {
            3 | 11 | 19 | 20 | 37 | 38 | 55 | 56 | 87 | 88 => Self::Filler,
            39 | 57..=71 | 81..=83 => Self::Large,
            _ => Self::Small,
        }
    }
}

/// The centres are the shown cations of the best rank, and the corners their anions. Where there are none, as in an
/// alloy, the centres are the rarest type that is shown, and the corners all its neighbours.
#[derive(Debug)]
pub struct Polyhedra<'a> {
    /// Each particle's type.
    types: &'a [u32],
    /// This and the next have an entry for each type.
    elements: &'a [Option<Element>],
    is_center: Vec<bool>,
    bonds: &'a PeriodicBonds,
    sites: Option<SharedSites<'a>>,
    /// Of the centres. There is none if the corners are not anions.
    rank: Option<Rank>,
}

impl<'a> Polyhedra<'a> {
    /// With `takes_every_rank`, as when the user has chosen the bonds, every cation that has corners is a centre.
    pub fn new(
        types: &'a [u32],
        elements: &'a [Option<Element>],
        bonds: &'a PeriodicBonds,
        sites: Option<SharedSites<'a>>,
        shown: impl Iterator<Item = usize>,
        takes_every_rank: bool,
    ) -> Self {
        let mut this = Self { types, elements, is_center: Vec::new(), bonds, sites, rank: Some(Rank::Small) };
        let mut counts = vec![0_usize; elements.len()];
        let mut ranks = vec![None; elements.len()];
        for particle in shown {
            let code = types[particle] as usize;
            counts[code] += usize::from(bonds.of(particle).len() >= *CORNERS.start());
            if ranks[code].is_none() && CORNERS.contains(&this.ligands(particle).count()) {
                ranks[code] = elements[code].map(Rank::of);
            }
        }
        this.rank = ranks.iter().flatten().min().copied();
        let rarest = (0..counts.len()).filter(|&code| counts[code] > 0).min_by_key(|&code| counts[code]);
        let is_center = |code: usize| match this.rank {
            Some(best) => ranks[code].is_some_and(|rank| rank == best || takes_every_rank),
            None => Some(code) == rarest,
        };
        this.is_center = (0..elements.len()).map(is_center).collect();
        this
    }

    /// Whether the centres are cations whose polyhedra a crystallographer would draw unasked.
    pub fn are_customary(&self) -> bool {
        self.rank.is_some_and(|rank| rank < Rank::Filler)
    }

    /// Whether a particle is of a type that has polyhedra.
    pub fn is_of_center_type(&self, particle: usize) -> bool {
        self.is_center[self.types[particle] as usize] && !self.is_minor(particle)
    }

    /// The bonds to the corners of a particle's polyhedron, if it has one.
    pub fn corners(&self, particle: usize) -> Option<Vec<BondVector>> {
        let corners = self.is_of_center_type(particle).then(|| Vec::from_iter(self.ligands(particle).copied()));
        corners.filter(|corners| CORNERS.contains(&corners.len()))
    }

    /// Whether a particle's bonds are left undrawn: its polyhedron stands for them, or it is an ion between those.
    pub fn hides_bonds(&self, particle: usize) -> bool {
        let is_loose_ion = self.rank.is_some() && self.element(particle).is_some_and(|it| Rank::of(it) > Rank::Small);
        is_loose_ion || self.is_of_center_type(particle) && CORNERS.contains(&self.ligands(particle).count())
    }

    fn ligands(&self, particle: usize) -> impl Iterator<Item = &BondVector> {
        let center = self.element(particle);
        self.bonds.of(particle).iter().filter(move |bond| {
            let pair = center.zip(self.element(bond.to as usize));
            let is_corner = self.rank.is_none() || pair.is_some_and(|(center, other)| is_ligand_of(center, other));
            is_corner && !self.is_minor(bond.to as usize)
        })
    }

    fn element(&self, particle: usize) -> Option<Element> {
        self.elements[self.types[particle] as usize]
    }

    fn is_minor(&self, particle: usize) -> bool {
        self.sites.as_ref().is_some_and(|sites| sites.is_minor(particle))
    }
}

/// The heavier non-metals are centres too, as in phosphates and sulphates.
fn is_ligand_of(center: Element, other: Element) -> bool {
    match center.symbol() {
        "P" => matches!(other.symbol(), "N" | "O" | "F" | "S" | "Se"),
        "S" | "Cl" | "Se" | "Br" | "Te" | "I" | "Xe" => matches!(other.symbol(), "O" | "F"),
        _ => !center.is_nonmetal() && other.is_anion_to(center),
    }
}
