//! Bonds, as each atom's list of partners.

use crate::analysis::groups::Groups;

pub struct BondGraph<'a> {
    pairs: &'a [[u32; 2]],
    /// The ends of the bonds, grouped by their atoms. Bond `n` has the ends `2n` and `2n + 1`.
    ends: Groups,
}

impl<'a> BondGraph<'a> {
    pub fn new(pairs: &'a [[u32; 2]]) -> Self {
        Self { pairs, ends: Groups::new(pairs.as_flattened().to_vec()) }
    }

    pub fn partners(&self, atom: u32) -> impl ExactSizeIterator<Item = u32> + Clone {
        let ends = if (atom as usize) < self.ends.count() { self.ends.members(atom as usize) } else { &[] };
        ends.iter().map(|&end| self.pairs.as_flattened()[end as usize ^ 1])
    }

    /// Whether at most `bonds` bonds lead from one atom to the other. They never lead back over `behind`.
    pub fn has_path(&self, behind: u32, from: u32, to: u32, bonds: usize) -> bool {
        /// Paths do not go through a metal or a cage, where they would multiply.
        const MAX_PARTNERS: usize = 4;
        let partners = self.partners(from);
        from == to
            || bonds > 0
                && partners.len() <= MAX_PARTNERS
                && partners.filter(|&next| next != behind).any(|next| self.has_path(from, next, to, bonds - 1))
    }
}
