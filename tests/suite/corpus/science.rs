//! Real files of chemistry, biology and soft matter, against what other programs found in them.

use raylume::Aabb;
use raylume::data::Particles;
use raylume::glam::DVec3;
use raylume::job::Summary;
use serde_json::Value;

use super::{Row, path, rows_of};
use crate::particles::Figure;

fn numbers(text: &str) -> Vec<f64> {
    text.split_whitespace().map(|value| value.parse().unwrap()).collect()
}

/// The manifest has seven digits.
#[track_caller]
fn assert_near(found: &[f64], row: &Row, key: &str) {
    let expected = numbers(&row[key]);
    let is_near = |(found, expected): (&f64, &f64)| (found - expected).abs() <= 1e-4 + 1e-6 * expected.abs();
    let is_same = found.len() == expected.len() && found.iter().zip(&expected).all(is_near);
    assert!(expected.is_empty() || is_same, "{}: {key} is {found:?}, not {expected:?}", row["path"]);
}

/// All the numbers in a value, however they are nested.
fn flattened(value: &Value) -> Vec<f64> {
    value.as_array().map_or_else(|| Vec::from_iter(value.as_f64()), |list| list.iter().flat_map(flattened).collect())
}

fn lengths_and_angles(edges: &[f64]) -> Vec<f64> {
    let [a, b, c] = Vec::from_iter(edges.chunks(3).map(DVec3::from_slice))[..] else { return Vec::new() };
    let angles = [b.angle_between(c), a.angle_between(c), a.angle_between(b)].map(f64::to_degrees);
    [[a, b, c].map(DVec3::length), angles].concat()
}

/// Holds what `info` says of a file, and its last frame, against the manifest. An empty entry there is not checked.
fn check(row: &Row) {
    let file = path(&format!("science/{}", row["path"]));
    let topology = Some(&row["topology"]).filter(|name| !name.is_empty()).map(|name| path(&format!("science/{name}")));
    let key = topology.as_ref().map(|path| format!("topology={}", path.display()));
    let figure = Figure::of_path(&file, key.as_deref().as_slice()).unwrap();
    let info = serde_json::to_value(Summary::of(&figure.opened).unwrap()).unwrap();
    for (key, value) in [("atoms", "/atoms"), ("frames", "/frames"), ("bbox", "/bounds"), ("grid", "/grid/shape")] {
        assert_near(&info.pointer(value).map(flattened).unwrap_or_default(), row, key);
    }
    assert_near(&flattened(&info["bonds"]), row, "bonds");
    assert_near(&lengths_and_angles(&flattened(&info["cell"]["edges"])), row, "cell");
    assert_near(&[&info["grid"]["min"], &info["grid"]["max"]].map(flattened).concat(), row, "grid_range");
    if !row["elements"].is_empty() {
        assert_eq!(figure.census("element").replace(' ', ":").replace(",:", " "), row["elements"], "{}", row["path"]);
    }

    let frames = match topology {
        Some(topology) => Particles::frames_with_topology(&file, topology).unwrap(),
        None => Particles::frames_of(&file).unwrap(),
    };
    assert_near(&[frames.frame(0).unwrap().bonds().len() as f64], row, "bonds");
    let last = frames.frame(frames.frame_count().unwrap() - 1).unwrap();
    let bounds = Aabb::from_iter(last.positions().iter().copied());
    assert_near(&[bounds.min.to_array(), bounds.max.to_array()].concat(), row, "bbox_last");
}

pub fn check_folder(folder: &str) {
    // A topology without positions is checked with its trajectory.
    let is_chosen =
        |row: &Row| row["path"].split('/').next() == Some(folder) && !row["trait"].contains("no coordinates");
    let rows = Vec::from_iter(rows_of("science/MANIFEST.tsv").into_iter().filter(is_chosen));
    assert!(!rows.is_empty());
    rows.iter().for_each(check);
}

#[test]
#[ignore = "needs the corpus"]
fn trajectories_match_the_manifest() {
    ["trajectory", "gsd", "lammps"].into_iter().for_each(check_folder);
}

#[test]
#[ignore = "needs the corpus"]
fn volumes_match_the_manifest() {
    check_folder("volume");
}

#[test]
#[ignore = "needs the corpus"]
fn molecules_match_the_manifest() {
    check_folder("molecule");
}

/// The manifest says that these peptides are broken across their cells.
#[test]
#[ignore = "needs the corpus"]
fn peptides_are_whole_in_every_frame_and_align_holds_them_still() {
    for (trajectory, topology) in
        [("membrane_peptide", "membrane_peptide.gro.gz"), ("triclinic_trajectory", "triclinic.gro")]
    {
        let topology = format!("topology={}", path(&format!("science/trajectory/{topology}")).display());
        let backbone = |frame: usize, key: &str| {
            let keys = [&topology, "select=name BB", "style=spheres", &format!("frame={frame}"), key];
            Figure::of_path(&path(&format!("science/trajectory/{trajectory}.xtc")), &keys).unwrap().centers()
        };
        let longest_step = |beads: &[DVec3]| beads.windows(2).map(|it| it[0].distance(it[1])).fold(0.0, f64::max);
        assert!(longest_step(&backbone(10, "whole=false")) > 15.0);
        let first = backbone(0, "whole=true");
        for frame in 0..11 {
            let beads = backbone(frame, "align=name BB");
            assert!(longest_step(&beads) < 5.0, "{trajectory}, frame {frame}");
            let drift: DVec3 = beads.iter().zip(&first).map(|(own, first)| own - first).sum();
            assert!(drift.length() < 1e-2, "{trajectory}, frame {frame}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_masses_of_a_gsd_file_tell_its_elements() {
    let figure = Figure::of_path(&path("science/gsd/nylon.gsd"), &[]).unwrap();
    assert_eq!(figure.census("element"), "C 12, O 4, H 26, N 2");
}

#[test]
#[ignore = "needs the corpus"]
fn crystals_match_the_manifest() {
    ["crystal", "vasp"].into_iter().for_each(check_folder);
}

#[test]
#[ignore = "needs the corpus"]
fn assemblies_match_the_manifest() {
    for row in rows_of("science/MANIFEST.tsv").iter().filter(|row| !row["assembly_atoms"].is_empty()) {
        check(row);
        let figure =
            Figure::of_path(&path(&format!("science/{}", row["path"])), &["assembly=1", "style=spheres"]).unwrap();
        assert_near(&[Summary::of(&figure.opened).unwrap().spheres as f64], row, "assembly_atoms");
    }
}

/// The values are those of OVITO 3.18.
#[test]
#[ignore = "needs the corpus"]
fn diamond_and_centrosymmetry_match_ovito() {
    let silicon = Figure::of_path(&path("particles/SiShuffle.pdb"), &["color_by=diamond"]).unwrap();
    assert_eq!(silicon.counts("diamond"), [64, 36, 50, 8, 12, 6, 16]);
    let keys = ["style=spheres", "filters=[{ column = 'centrosymmetry', min = 3 }]"];
    assert_eq!(Figure::of_path(&path("particles/dump.shear.gz"), &keys).unwrap().shapes().spheres.len(), 360);
}
