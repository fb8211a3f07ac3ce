//! The largest mesh files that are read.

pub use crate::data::mesh::limits::{IMAGES, INSTANCES, TEXELS, TRIANGLES};

/// Bytes in one file, and in all of a glTF file's buffers and images, with meshopt data expanded.
pub const FILE_BYTES: usize = u32::MAX as usize;
/// Corners of one OBJ or PLY face.
pub const FACE_CORNERS: usize = 65_536;
/// Morph targets of a glTF mesh whose weight is not 0.
pub const MORPH_TARGETS: usize = 256;
/// Texels that a model's images claim beyond what files of their lengths can describe.
pub const UNSTORED_TEXELS: usize = 1 << 26;
/// Vertices and instances that a glTF file draws from accessors which store no values for them.
pub const UNSTORED_ELEMENTS: usize = 1 << 20;
/// Triangles, points, lines and instances that a glTF file of any length may make, by reusing or compressing its data.
pub const FREE_ELEMENTS: usize = 1 << 21;
/// Those that it may make beyond that, for each byte of the file and its buffers.
pub const ELEMENTS_PER_BYTE: usize = 100;
