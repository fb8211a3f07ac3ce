//! Integrators turn camera rays into radiance, with the queries of `accel` and the surfaces, lights and BSDFs of
//! `shading`.

pub mod whitted;
