//! The most that a frame of particles may hold.

/// Particles in one frame.
pub const PARTICLES: usize = 100_000_000;
/// Bytes in one line of a file.
pub const LINE_BYTES: usize = 1 << 20;
/// Columns in a frame.
pub const COLUMNS: usize = 4_096;
/// Particle types in a frame.
pub const TYPES: usize = 65_536;
/// Particles within the reach of one, in a search for bonds, coordination or structure.
pub const NEIGHBORS: usize = 1_000;
/// Bonds drawn from one particle.
pub const BONDS: usize = 64;
/// Operators in all of a file's biological assemblies.
pub const ASSEMBLY_OPERATORS: usize = 100_000;
/// Vertices of one type's shape.
pub const SHAPE_VERTICES: usize = 256;
/// Pairs of types in a model's `cutoffs`.
pub const CUTOFFS: usize = 128;
/// Labels on the atoms of one representation.
pub const LABELS: usize = 2_000;
