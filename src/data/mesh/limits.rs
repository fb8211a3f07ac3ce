//! The largest models, whether they come from a file or from a program.

/// Triangles before instancing. Points and lines, after instancing, have the same limit.
pub const TRIANGLES: usize = 100_000_000;
/// Instances of a mesh of one material.
pub const INSTANCES: usize = 5_000_000;
/// Images that a model's materials use.
pub const IMAGES: usize = 4_096;
/// Texels in all of a model's images.
pub const TEXELS: usize = 1 << 30;
