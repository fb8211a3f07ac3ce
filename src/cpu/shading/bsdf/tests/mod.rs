//! Checks that `sample`, `pdf` and `eval` describe one BSDF, which conserves energy and is reciprocal.

pub mod cases;
mod energy;
pub mod sampling;
mod whitted;
