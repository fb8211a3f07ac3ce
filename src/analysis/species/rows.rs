//! What the order of the rows tells. Programs write a molecule's atoms, and a chain's beads, one after the other.

use glam::DVec3;

/// In ångström: past any bond between carbon, nitrogen, oxygen and sulphur, and short of an ion's distance to them.
pub const LONGEST_ORGANIC_BOND: f64 = 1.95;
/// An atom's partners are mostly this few rows away. The largest amino acid has 24 atoms.
const NEAR_ROWS: usize = 24;
/// The steps from one row to the next that are looked at, and the fewest that can show a chain.
const STEPS: usize = 256;
const MIN_STEPS: usize = 16;
/// How far a chain's steps differ from their median, as a fraction of it.
const STEP_TOLERANCE: f64 = 0.2;
/// The fraction of the steps that are so even. The others go from one chain to the next, or through a periodic face.
const CHAIN_FRACTION: f64 = 0.7;
/// The steps through a crystal repeat after this many, if its cell holds 1, 2, 3, 4, 6 or 12 particles.
const LATTICE_PERIOD: usize = 12;

#[derive(Clone, Copy)]
pub struct RowOrder<'a> {
    pub positions: &'a [DVec3],
    /// The unit of length in ångström.
    pub scale: f64,
}

impl RowOrder<'_> {
    /// Whether a row is bonded to one near it, or lies between two that are bonded. That holds for an atom that was
    /// wrapped away from its molecule too, and not for an ion.
    pub fn is_within_molecule(self, row: usize) -> bool {
        let before = (row.saturating_sub(NEAR_ROWS)..=row).rev();
        let after = row..self.positions.len().min(row + NEAR_ROWS + 1);
        let longest = LONGEST_ORGANIC_BOND / self.scale;
        let are_bonded =
            |a: usize, b: usize| a != b && self.positions[a].distance_squared(self.positions[b]) < longest * longest;
        before.clone().any(|earlier| are_bonded(earlier, row))
            || before.into_iter().any(|earlier| after.clone().any(|later| are_bonded(earlier, later)))
    }

    /// Whether most rows are one length from the next, as along chains or through a lattice, and unlike in a gas.
    pub fn have_even_steps(self) -> bool {
        let mut lengths = Vec::from_iter(self.spread(1).map(|row| self.step(row).length()));
        lengths.sort_by(f64::total_cmp);
        let Some(&median) = lengths.get(lengths.len() / 2) else { return false };
        let even = lengths.iter().filter(|&&length| (length - median).abs() < STEP_TOLERANCE * median).count();
        even as f64 >= CHAIN_FRACTION * lengths.len() as f64
    }

    /// Whether the steps are even, and do not repeat as a lattice's do.
    pub fn follow_chains(self) -> bool {
        let rows = Vec::from_iter(self.spread(LATTICE_PERIOD + 1));
        let repeats = |&&row: &&usize| {
            self.step(row).distance(self.step(row + LATTICE_PERIOD)) < STEP_TOLERANCE * self.step(row).length()
        };
        rows.len() >= MIN_STEPS && 3 * rows.iter().filter(repeats).count() < rows.len() && self.have_even_steps()
    }

    /// Rows spread over the whole frame that have `following` more after them.
    fn spread(self, following: usize) -> impl Iterator<Item = usize> {
        let count = self.positions.len().saturating_sub(following);
        (0..count).step_by((count / STEPS) | 1)
    }

    fn step(self, row: usize) -> DVec3 {
        self.positions[row + 1] - self.positions[row]
    }
}
