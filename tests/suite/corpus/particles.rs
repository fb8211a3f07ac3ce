//! Real particle files, against what other readers and OVITO found in them.

use raylume::assets::Species;
use raylume::glam::DVec3;

use super::{manifest, path};
use crate::particles::Figure;

fn open(name: &str, keys: &[&str]) -> Figure {
    Figure::of_path(&path(&format!("particles/{name}")), keys).unwrap()
}

#[test]
#[ignore = "needs the corpus"]
fn every_particle_file_matches_the_manifest() {
    let rows: Vec<_> = manifest().into_iter().filter(|row| row["path"].starts_with("particles/")).collect();
    assert!(rows.len() >= 26);
    for row in rows {
        let figure = Figure::of_path(&path(&row["path"]), &["style=spheres", "boundary=false", "whole=false"]).unwrap();
        let (name, particles) = (&row["path"], figure.particles());
        assert_eq!(particles.check_frames().unwrap(), None, "{name}");
        let counts = [particles.atoms(), figure.shapes().spheres.len(), particles.frame_count().unwrap()];
        assert_eq!(counts, ["atoms", "atoms", "frames"].map(|key| row[key].parse::<usize>().unwrap()), "{name}");
        let corners: Vec<f64> = row["bbox"].split(' ').map(|value| value.parse().unwrap()).collect();
        for (found, expected) in [particles.bounds().min, particles.bounds().max].into_iter().zip(corners.chunks(3)) {
            assert!(found.abs_diff_eq(DVec3::from_slice(expected), 1e-4), "{name}: {found}");
        }
    }
}

/// From OVITO 3.18: fcc, hcp, bcc, ico and other; then how many have a coordination at a cutoff of 3.2.
#[test]
#[ignore = "needs the corpus"]
fn structure_and_coordination_match_ovito() {
    let cases = [
        ("CuZr_metallic_glass.dump.gz", 0, [3, 16, 31, 639, 107_311], 11, 35_351),
        ("frank_read.dump.gz", 0, [9963, 169, 2, 0, 3986], 12, 10_062),
        ("dump.shear.gz", 0, [1548, 0, 0, 0, 364], 12, 1474),
        ("dump.shear.gz", 3, [984, 113, 14, 0, 801], 12, 1253),
        ("nacl.lammpstrj", 5, [0, 0, 0, 0, 512], 6, 498),
        ("water.unwrapped.lammpstrj.gz", 1, [0, 0, 0, 0, 3000], 13, 359),
    ];
    for (name, frame, structures, coordination, count) in cases {
        let filter = format!("filters=[{{column=\"coordination\",only=[{coordination}]}}]");
        let figure = open(name, &[&format!("frame={frame}"), "color_by=structure", "cutoff=3.2", &filter]);
        assert_eq!((figure.counts("structure"), figure.shapes().spheres.len()), (structures.into(), count), "{name}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn hiding_crystal_and_surfaces_leaves_the_dislocation() {
    let filters = "filters=[{column=\"structure\",not=[\"fcc\"]},{column=\"coordination\",min=12}]";
    let figure = open("frank_read.dump.gz", &[filters]);
    let spheres = &figure.shapes().spheres;
    assert!((171..500).contains(&spheres.len()), "{}", spheres.len());
    assert!(spheres.iter().all(|sphere| sphere.x.abs() < 15.0 && sphere.y.abs() < 30.0));
}

#[test]
#[ignore = "needs the corpus"]
fn lysozyme_has_its_formula_without_an_element_column() {
    assert_eq!(open("md_0_1.pdb.gz", &[]).counts("element"), [613, 959, 193, 185, 10]);
}

#[test]
#[ignore = "needs the corpus"]
fn docking_files_have_their_formulas_and_martini_files_are_beads() {
    let open = |name: &str| Figure::of_path(&path(&format!("science/{name}")), &[]).unwrap();
    assert_eq!(open("molecule/1iep_ligand_vina_out.pdbqt").census("element"), "C 29, H 3, N 7, O 1");
    assert_eq!(open("molecule/5x72_receptor.pdbqt.gz").census("element"), "C 774, H 274, N 203, O 223, S 7");
    for name in ["trajectory/membrane_peptide.gro.gz", "trajectory/triclinic.gro"] {
        assert_eq!(open(name).particles().species(), Species::Beads, "{name}");
    }
}
