//! Crystals: their files, their symmetry, biological assemblies, and their pictures.

mod assemblies;
mod binary_cif;
mod cif;
mod pictures;
mod structure;
mod vasp;
mod xsf;

use super::Figure;

/// Shows the atoms as the file has them, and no others.
pub const AS_STORED: [&str; 4] = ["style=spheres", "whole=false", "boundary=false", "replicate=[1, 1, 1]"];

fn stored(name: &str, contents: impl AsRef<[u8]>, keys: &[&str]) -> Figure {
    Figure::new(name, contents, &[&AS_STORED, keys].concat())
}

impl Figure {
    fn frame_count(&self) -> usize {
        self.particles().frame_count().unwrap()
    }

    fn warns(&self, words: &str) -> bool {
        self.model().warnings.iter().any(|warning| warning.contains(words))
    }

    /// The triangles of every instance.
    fn triangle_count(&self) -> usize {
        raylume::job::Summary::of(&self.opened).unwrap().triangles
    }
}
