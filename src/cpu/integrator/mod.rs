//! The ways to turn camera rays into radiance.

pub mod whitted;
