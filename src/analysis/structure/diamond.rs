//! Diamond lattices: Maras, Trushin, Stukowski, Ala-Nissila and Jónsson, Comput. Phys. Commun. 205, 13 (2016).
//!
//! An atom's twelve second neighbours lie as in fcc for cubic diamond, and as in hcp for hexagonal diamond.

use std::sync::OnceLock;

use arrayvec::ArrayVec;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::Sample;
use super::common_neighbors::{Structure, close_packed};
use crate::analysis::SearchError;
use crate::data::particles::Labels;
use crate::io::memory;

/// After each lattice come the atoms that are only the first, and the second, neighbours of one that has it.
const NAMES: [&str; 7] = ["cubic", "cubic-1st", "cubic-2nd", "hexagonal", "hexagonal-1st", "hexagonal-2nd", "other"];
const CUBIC: u32 = 0;
const HEXAGONAL: u32 = 3;
const OTHER: u32 = 6;

#[derive(Clone, Copy)]
struct Bond {
    to: u32,
    /// In spacings.
    offset: Vec3,
}

type Bonds = OnceLock<[Bond; 4]>;

/// Each particle's place in a diamond lattice.
pub fn diamond(sample: Sample<'_>) -> Result<Labels, SearchError> {
    memory::claim(sample.positions.len() * (size_of::<Bonds>() + size_of::<u32>()), "the particles' structure")?;
    let bonds: Vec<_> = sample.positions.iter().map(|_| Bonds::new()).collect();
    sample.with_nearest(4, |particle, near| {
        if let Some(near) = near.first_chunk() {
            let own = near.map(|it| Bond { to: it.particle, offset: (it.offset / sample.spacing).as_vec3() });
            bonds[particle].get_or_init(|| own);
        }
    })?;
    let lattice = |own: &Bonds| match second_neighbors(own, &bonds).and_then(|shell| close_packed(&shell)) {
        Some(Structure::Fcc) => CUBIC,
        Some(Structure::Hcp) => HEXAGONAL,
        _ => OTHER,
    };
    let mut codes: Vec<u32> = bonds.par_iter().with_min_len(256).map(lattice).collect();
    for shell in 0..2 {
        for (particle, own) in bonds.iter().enumerate() {
            let code = codes[particle];
            for bond in own.get().into_iter().flatten().filter(|_| code == CUBIC + shell || code == HEXAGONAL + shell) {
                if codes[bond.to as usize] == OTHER {
                    codes[bond.to as usize] = code + 1;
                }
            }
        }
    }
    Ok(Labels { names: NAMES.map(String::from).into(), codes })
}

/// There are none unless each of the four neighbours has a bond back.
fn second_neighbors(own: &Bonds, all: &[Bonds]) -> Option<[DVec3; 12]> {
    let mut shell = ArrayVec::new();
    for first in own.get()? {
        let offsets = all[first.to as usize].get()?.map(|second| (first.offset + second.offset).as_dvec3());
        let onward = ArrayVec::<_, 4>::from_iter(offsets.into_iter().filter(|offset| offset.length_squared() > 1e-6));
        shell.try_extend_from_slice(Some(&onward).filter(|onward| onward.len() == 3)?).ok()?;
    }
    shell.into_inner().ok()
}
