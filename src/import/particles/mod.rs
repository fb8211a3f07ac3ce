//! Simulation and structure files, read and drawn as spheres and rods.

#![allow(dead_code)]

mod cell;
mod column;
mod element;
mod frame;
pub mod limits;
mod model;
mod read;
pub(super) mod spacing;

pub use cell::Cell;
pub use model::Particles;
pub(super) use model::load;
