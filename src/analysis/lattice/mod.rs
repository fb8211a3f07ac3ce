//! What a periodic solid is made of: its overall form, the groups of atoms that belong together, the sites that atoms
//! share, and its coordination polyhedra.

mod form;
mod hull;
mod polyhedra;
mod shared_sites;
mod units;

pub use form::{Form, vacuum_centers};
pub use hull::hull_faces;
pub use polyhedra::Polyhedra;
pub use shared_sites::SharedSites;
pub use units::Units;
