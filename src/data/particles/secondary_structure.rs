//! The local fold of a protein's chain.

use super::{ColumnValues, Labels};

/// The name of its column.
pub const SECONDARY_STRUCTURE: &str = "secondary_structure";

/// In the order of their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SecondaryStructure {
    Coil,
    Helix,
    Strand,
}

impl SecondaryStructure {
    const NAMED: [(&str, Self); 3] = [("coil", Self::Coil), ("helix", Self::Helix), ("strand", Self::Strand)];

    /// Any other label is coil.
    pub fn of_label(label: &str) -> Self {
        Self::NAMED.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(label)).map_or(Self::Coil, |(_, kind)| kind)
    }

    /// From each atom's value.
    pub fn column(values: impl IntoIterator<Item = Self>) -> ColumnValues {
        let names = Self::NAMED.map(|(name, _)| name.to_owned()).to_vec();
        ColumnValues::Labels(Labels { names, codes: values.into_iter().map(|kind| kind as u32).collect() })
    }
}
