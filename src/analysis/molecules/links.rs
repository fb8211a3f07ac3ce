//! What holds each molecule together, from the best evidence that a frame has.

use glam::{DVec3, IVec3};

use super::forest::{Forest, Link};
use super::{ImageFlags, PeriodicFrame};
use crate::analysis::bonds::{BeadBonds, BondCutoffs, BondRule, periodic_bonds};
use crate::analysis::neighbors::SearchError;
use crate::analysis::periodic::{LONGEST_DIRECT_BOND, MinimumImage};
use crate::analysis::{ResidueClass, ResidueColumns};
use crate::data::particles::{BondCoverage, ColumnValues, Element};
use crate::io::memory;

/// A larger frame with no hydrogen, no residues and no `mol` is taken for a solid or a melt, and is not searched.
const MAX_WITHOUT_HYDROGEN: usize = 50_000;
/// A molecule of so few beads is much smaller than its cell.
const MAX_COMPACT_BEADS: usize = 32;
/// In ångström: past the distance between like atoms of two residues that follow each other.
const LONGEST_RESIDUE_STEP: f64 = 9.0;
/// In spacings, as for the bonds that are drawn between plain particles.
const BEAD_CUTOFF: f64 = 1.3;

/// The frame's molecules, unless nothing tells them.
pub fn find(periodic: &PeriodicFrame<'_>, flags: Option<&ImageFlags<'_>>) -> Result<Option<Forest>, SearchError> {
    let PeriodicFrame { frame, cell, .. } = *periodic;
    let particles = &frame.particles;
    let count = particles.positions.len();
    let listed = particles.bonds.as_ref().filter(|it| it.coverage == BondCoverage::Complete && !it.pairs.is_empty());
    let has_residues = particles.column("residue_id").is_some();
    let molecules = particles.column("mol").map(|column| &column.values);
    let molecules = molecules.filter(|numbers| (0..count).any(|particle| numbers.number(particle) != 0.0));
    let is_atomic = periodic.elements.iter().any(Option::is_some);
    let has_hydrogen = periodic.elements.iter().flatten().any(|element| element.is_hydrogen());
    let may_have_molecules =
        if is_atomic { has_hydrogen || count <= MAX_WITHOUT_HYDROGEN } else { frame.has_beads() || flags.is_some() };
    if listed.is_none() && periodic.cutoffs.is_none() && !has_residues && molecules.is_none() && !may_have_molecules {
        return Ok(None);
    }

    memory::claim(count * (Forest::NODE_BYTES + size_of::<[u32; 6]>()), "the whole molecules")?;
    let longest_direct = if is_atomic { LONGEST_DIRECT_BOND } else { 0.0 };
    let mut links =
        Links { periodic, image: MinimumImage::new(Some(cell)), longest_direct, forest: Forest::new(count) };
    if let Some(listed) = listed {
        links.bond_all(&listed.pairs);
    } else if let Some(flags) = flags.filter(|_| molecules.is_some()) {
        links.follow_flags(flags);
    } else if let Some(cutoffs) = periodic.cutoffs {
        links.bond_by_distance(&Vec::from_iter(0..count as u32), &particles.positions, cutoffs, None)?;
    } else if is_atomic {
        links.bond_atoms(molecules)?;
    } else {
        links.bond_beads()?;
    }
    if has_residues {
        links.follow_residues();
    }
    links.hold_virtual_sites();
    Ok(Some(links.forest))
}

struct Links<'a> {
    periodic: &'a PeriodicFrame<'a>,
    image: MinimumImage,
    longest_direct: f64,
    forest: Forest,
}

impl Links<'_> {
    fn vector(&self, [from, to]: [u32; 2]) -> DVec3 {
        let positions = &self.periodic.frame.particles.positions;
        positions[to as usize] - positions[from as usize]
    }

    /// To the nearest image, unless the particles are within `longest_direct` as they are.
    fn link(&self, pair: [u32; 2], longest_direct: f64) -> Link {
        let vector = self.vector(pair);
        let is_direct = vector.length_squared() <= longest_direct * longest_direct;
        Link { pair, steps: if is_direct { IVec3::ZERO } else { self.image.steps(vector).as_ivec3() } }
    }

    fn bond_all(&mut self, pairs: &[[u32; 2]]) {
        pairs.iter().for_each(|&pair| self.forest.bond(self.link(pair, self.longest_direct)));
    }

    fn follow_flags(&mut self, flags: &ImageFlags<'_>) {
        for members in self.periodic.frame.residues().groups.iter() {
            for &member in &members[1..] {
                let steps = (flags.of(member as usize) - flags.of(members[0] as usize)).as_ivec3();
                self.forest.bond(Link { pair: [members[0], member], steps });
            }
        }
    }

    /// Standard residues have their bonds by name. Only the other atoms are searched, and an ion is a molecule alone.
    fn bond_atoms(&mut self, molecules: Option<&ColumnValues>) -> Result<(), SearchError> {
        let frame = self.periodic.frame;
        let mut searched = Vec::from_iter(0..frame.particles.positions.len() as u32);
        if let Some(standard) = self.periodic.standard_bonds {
            self.bond_all(&standard.pairs);
            let residues = frame.residues();
            searched
                .retain(|&atom| matches!(residues.class_of(atom as usize), ResidueClass::Lipid | ResidueClass::Other));
        }
        let rule = |element: &Option<Element>| element.map_or(BondRule::Virtual, BondRule::Atom);
        self.bond_near(&searched, &Vec::from_iter(self.periodic.elements.iter().map(rule)), molecules)
    }

    fn bond_beads(&mut self) -> Result<(), SearchError> {
        let frame = self.periodic.frame;
        let guess = BeadBonds::new(frame, Some(self.periodic.cell))?;
        match &guess {
            BeadBonds::Chains(pairs, _) => pairs.iter().for_each(|&pair| self.forest.suggest(self.link(pair, 0.0))),
            BeadBonds::WithinMolecules(molecules) => {
                let large = frame.residues().groups.iter().filter(|members| members.len() > MAX_COMPACT_BEADS);
                let rules = vec![BondRule::Plain { cutoff: BEAD_CUTOFF * frame.spacing() }; frame.elements.len()];
                self.bond_near(&Vec::from_iter(large.flatten().copied()), &rules, Some(molecules))?;
            }
            BeadBonds::ByDistance => return Ok(()),
        }
        for members in frame.residues().groups.iter().filter(|members| members.len() <= MAX_COMPACT_BEADS) {
            members.windows(2).for_each(|pair| self.forest.suggest(self.link([pair[0], pair[1]], 0.0)));
        }
        Ok(())
    }

    /// Bonds those of `particles` that their types' `rules` say are near.
    fn bond_near(
        &mut self,
        particles: &[u32],
        rules: &[BondRule],
        molecules: Option<&ColumnValues>,
    ) -> Result<(), SearchError> {
        if particles.is_empty() {
            return Ok(());
        }
        let frame = self.periodic.frame;
        let positions = Vec::from_iter(particles.iter().map(|&it| frame.particles.positions[it as usize]));
        let types = Vec::from_iter(particles.iter().map(|&it| frame.types.codes[it as usize]));
        let cutoffs = BondCutoffs::new(&positions, Some(self.periodic.cell), &types, rules)?;
        self.bond_by_distance(particles, &positions, &cutoffs, molecules)
    }

    fn bond_by_distance(
        &mut self,
        particles: &[u32],
        positions: &[DVec3],
        cutoffs: &BondCutoffs,
        molecules: Option<&ColumnValues>,
    ) -> Result<(), SearchError> {
        for close in periodic_bonds(positions, &cutoffs.classes, Some(self.periodic.cell), cutoffs)? {
            let pair = close.pair.map(|index| particles[index as usize]);
            if molecules.is_none_or(|numbers| numbers.number(pair[0] as usize) == numbers.number(pair[1] as usize)) {
                let steps = self.image.in_edges(close.vector - self.vector(pair)).as_ivec3();
                self.forest.bond(Link { pair, steps });
            }
        }
        Ok(())
    }

    /// Holds each standard residue together and to the next, where atoms are missing or have unknown names.
    fn follow_residues(&mut self) {
        let frame = self.periodic.frame;
        let residues = frame.residues();
        let columns = ResidueColumns::new(frame);
        let mut previous: Option<u32> = None;
        for (atoms, class) in residues.groups.iter().zip(&residues.classes) {
            let start = previous.filter(|&earlier| class.is_polymer() && columns.are_consecutive(earlier, atoms[0]));
            previous = class.is_polymer().then_some(atoms[0]);
            let within = atoms.windows(2).filter(|_| class.is_polymer()).map(|pair| [pair[0], pair[1]]);
            for pair in start.map(|earlier| [earlier, atoms[0]]).into_iter().chain(within) {
                let link = self.link(pair, LONGEST_RESIDUE_STEP);
                let vector = self.vector(pair) + self.periodic.cell.edges * link.steps.as_dvec3();
                if vector.length() <= LONGEST_RESIDUE_STEP {
                    self.forest.suggest(link);
                }
            }
        }
    }

    /// A virtual site comes after an atom of its molecule.
    fn hold_virtual_sites(&mut self) {
        let frame = self.periodic.frame;
        let count = if frame.virtual_types.is_empty() { 0 } else { frame.particles.positions.len() as u32 };
        for site in (1..count).filter(|&particle| frame.is_virtual(particle as usize)) {
            self.forest.suggest(self.link([site - 1, site], self.longest_direct));
        }
    }
}
