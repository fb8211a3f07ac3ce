//! Binary trajectories, topologies, LAMMPS data files, series of files, and what particles carry.
//!
//! The samples hold eight waters that move 0.5 Å along x in each of three frames. MDAnalysis, netCDF4 and gsd wrote the
//! binary ones.

mod binary;
mod carried;
mod dcd;
mod lammps_data;
mod series;
mod shapes;
mod topologies;

use std::path::{Path, PathBuf};

use raylume::glam::DVec3;

const BINARY: [&str; 5] = ["water.xtc", "water.trr", "water.dcd", "water.nc", "water.gsd"];

pub fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/particles/formats").join(name)
}

fn bytes_of(name: &str) -> Vec<u8> {
    std::fs::read(sample(name)).unwrap()
}

fn text_of(name: &str) -> String {
    std::fs::read_to_string(sample(name)).unwrap()
}

fn waters(frame: usize) -> Vec<DVec3> {
    let offsets = [[0.0, 0.0, 0.0], [0.96, 0.0, 0.0], [-0.24, 0.93, 0.0]].map(DVec3::from);
    let oxygen = |index: u32| DVec3::from([index % 2, index / 2 % 2, index / 4].map(f64::from)) * 4.0 + 2.0;
    (0..8).flat_map(|index| offsets.map(|offset| oxygen(index) + offset + DVec3::X * 0.5 * frame as f64)).collect()
}

#[track_caller]
fn assert_near(found: &[DVec3], expected: &[DVec3], case: &str) {
    let is_near = |(found, expected): (&DVec3, &DVec3)| found.distance(*expected) < 1e-5;
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_near), "{case}: {found:?}");
}
