//! Representations: data and a model's keys, turned into spheres and rods.

mod shapes;

pub use shapes::{ModelShapes, Rod, Strays, Swatch, particle_material};
