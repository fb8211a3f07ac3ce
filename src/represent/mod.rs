//! Representations: data and a model's keys, turned into spheres and rods.

pub(crate) mod atoms;
pub(crate) mod points_and_lines;
mod shapes;

pub use atoms::ColorKey;
pub use shapes::{ModelShapes, Rod, Strays, Swatch, particle_material};
