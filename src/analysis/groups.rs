//! A partition of particles into numbered groups, such as residues or molecules.

#[derive(Clone, Debug)]
pub struct Groups {
    /// Each particle's group.
    pub of_member: Vec<u32>,
    /// The particles, group after group, and in order within each.
    members: Vec<u32>,
    /// Where each group starts in `members`, and one more for the end.
    starts: Vec<u32>,
}

impl Groups {
    /// The groups' numbers run from 0.
    pub fn new(of_member: Vec<u32>) -> Self {
        let count = of_member.iter().max().map_or(0, |&last| last as usize + 1);
        let mut starts = vec![0; count + 1];
        of_member.iter().for_each(|&group| starts[group as usize] += 1);
        (1..=count).for_each(|group| starts[group] += starts[group - 1]);
        // A counting sort, which fills each group from its end.
        let mut members = vec![0; of_member.len()];
        for (member, &group) in of_member.iter().enumerate().rev() {
            starts[group as usize] -= 1;
            members[starts[group as usize] as usize] = member as u32;
        }
        Self { of_member, members, starts }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn members(&self, group: usize) -> &[u32] {
        &self.members[self.starts[group] as usize..self.starts[group + 1] as usize]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> + Clone {
        (0..self.count()).map(|group| self.members(group))
    }
}
