//! The parts of ray-stream traversal that only the CPU has.

pub mod entries;
pub mod mesh_traversal;
pub mod slabs;
