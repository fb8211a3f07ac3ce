//! The largest values of a scene's render settings and lights. The manual lists every other limit.

/// Pixels along either side of an image.
pub const IMAGE_SIDE: u32 = 32_768;
/// Camera rays a pixel.
pub const SAMPLES: u32 = 65_536;
/// Shadow rays a light, or ambient occlusion rays, at one hit.
pub const SAMPLES_PER_HIT: u32 = 1_024;
/// Surface hits along one path.
pub const DEPTH: u32 = 64;
/// Lights in a scene.
pub const LIGHTS: usize = 256;
/// Entries in a model's `show`, and likewise in its `isosurfaces`.
pub(crate) const REPRESENTATIONS: usize = 1_000;
/// Spheres, or other shapes, in a scene, those of its models included.
pub(crate) const PRIMITIVES: usize = 100_000_000;
pub(crate) use crate::error::check::MAGNITUDE;
/// Bytes in a scene file: room for over half a million shapes.
pub(crate) const SCENE_FILE_BYTES: u64 = 64 << 20;
/// Shapes in a scene that a PNG carries. Spelling out more would slow a quick render.
pub(crate) const EMBEDDED_OBJECTS: usize = 2_000;
/// Bytes in a scene that a PNG carries. Some programs refuse a picture with more text.
pub(crate) const EMBEDDED_BYTES: usize = 1_000_000;
/// Frames in one turn of a turntable.
pub(crate) const TURNTABLE_FRAMES: u32 = 1_000_000;
