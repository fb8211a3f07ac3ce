//! The bonds that a file or a program lists.

/// How many pairs of electrons a bond's atoms share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum BondOrder {
    /// One pair, or an unknown number.
    #[default]
    Single,
    /// Between one and two, as in benzene or a carboxylate.
    Aromatic,
    /// Two pairs.
    Double,
    /// Three pairs.
    Triple,
}

/// Bonds with their orders.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BondList {
    /// Sorted, with the lesser particle first.
    pub pairs: Vec<[u32; 2]>,
    /// One for each pair.
    pub orders: Vec<BondOrder>,
    pub coverage: BondCoverage,
}

/// Whose bonds are all in a [`BondList`].
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum BondCoverage {
    /// There are no other bonds.
    Complete,
    /// For each particle, whether the list seems to hold all its bonds. Names and distances decide the rest.
    Partial(Vec<bool>),
}

impl BondList {
    /// Takes bonds in any order. One that is listed twice keeps its higher order, and one to the same particle is dropped.
    pub fn new(mut bonds: Vec<([u32; 2], BondOrder)>, coverage: BondCoverage) -> Self {
        bonds.retain(|([a, b], _)| a != b);
        bonds.iter_mut().for_each(|(pair, _)| pair.sort_unstable());
        bonds.sort_unstable_by_key(|&(pair, order)| (pair, std::cmp::Reverse(order)));
        bonds.dedup_by_key(|(pair, _)| *pair);
        let (pairs, orders) = bonds.into_iter().unzip();
        Self { pairs, orders, coverage }
    }

    /// The bonds of a simulation of `count` particles. A force field without any, as for a crystal, tells nothing of them.
    pub fn of_topology(pairs: Vec<[u32; 2]>, count: usize) -> Self {
        if pairs.is_empty() {
            Self::new(Vec::new(), BondCoverage::Partial(vec![false; count]))
        } else {
            Self::complete(pairs)
        }
    }

    /// The order of the bond between two particles, if it is listed.
    pub fn order_of(&self, [a, b]: [u32; 2]) -> Option<BondOrder> {
        self.pairs.binary_search(&[a.min(b), a.max(b)]).ok().map(|place| self.orders[place])
    }

    /// Single bonds, beside which there are no others.
    pub fn complete(pairs: Vec<[u32; 2]>) -> Self {
        Self::new(pairs.into_iter().map(|pair| (pair, BondOrder::Single)).collect(), BondCoverage::Complete)
    }
}
