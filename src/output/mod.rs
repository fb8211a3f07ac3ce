//! From linear pixels to files.

mod film;

pub use film::{Band, Film};
