//! Checks that `sample`, `pdf` and `eval` describe one BSDF, which conserves energy and is reciprocal.

mod cases;
mod energy;
mod sampling;
mod whitted;
