//! Simulation and structure files, read and drawn as spheres and rods.
//!
//! `read` makes a frame of the columns in use, `subject` joins it to a model's options, and `draw` makes the shapes.

mod analysis;
mod cell;
mod chemistry;
mod column;
mod draw;
mod element;
mod figure;
mod frame;
mod inspect;
mod label;
pub mod limits;
mod model;
mod read;
mod species;
mod subject;
mod unit;

pub(crate) use analysis::spacing;
pub use cell::Cell;
pub use draw::ColorKey;
pub use inspect::{Atom, Contents, Value};
pub use model::Particles;
pub(crate) use model::load;
pub use species::{Conclusion, Species};
