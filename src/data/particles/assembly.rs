//! Biological assemblies: which chains of a structure are repeated, and where.

use glam::DAffine3;

/// The column by which an mmCIF file's assemblies name their chains. A PDB file has none, and uses `chain`.
pub const SUBCHAIN: &str = "subchain";

#[derive(Clone, Debug, PartialEq)]
pub struct Assembly {
    /// Mostly a number.
    pub name: String,
    pub generators: Result<Vec<Generator>, AssemblyFault>,
}

/// Some chains, and the rigid motions that each place a copy of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Generator {
    /// With none, it repeats every chain.
    pub chains: Vec<String>,
    pub operators: Vec<DAffine3>,
}

/// Why a file's assembly cannot be built.
#[derive(Clone, Debug, PartialEq)]
pub struct AssemblyFault {
    /// It is 0 in a binary file.
    pub line: u64,
    pub message: String,
}
