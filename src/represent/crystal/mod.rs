//! What a crystal's picture needs besides its atoms: their images on the cell's faces, the bands of shared sites, and a
//! style that suits it.

pub(super) mod boundary;
pub(super) mod occupancy;
pub(crate) mod style;
