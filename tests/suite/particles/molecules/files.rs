//! SDF, MOL2, PQR and PDBQT files.

use std::path::PathBuf;

use raylume::data::{BondOrder, Particles};

use super::super::{Figure, assert_refused};
use super::molfile;

fn path(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/data/particles/formats").join(name)
}

fn text(name: &str) -> String {
    std::fs::read_to_string(path(name)).unwrap()
}

fn frame(name: &str, index: usize) -> Particles {
    Particles::frames_of(path(name)).unwrap().frame(index).unwrap()
}

#[test]
fn each_format_is_known_by_its_contents_and_gives_its_atoms_frames_and_bonds() {
    let cases = [
        ("two-records.sdf", "sdf", 2, 3, "C 2, O 2"),
        ("nitrile-v3000.mol", "sdf", 1, 3, "C 2, Cl 1, N 1"),
        ("two-molecules.mol2", "mol2", 2, 3, "C 2, O 2"),
        ("spaced.pqr", "pqr", 1, 0, "C 1, Ca 1, H 1, N 1, O 1"),
        ("poses.pdbqt", "pdbqt", 2, 0, "C 1, H 1, N 1"),
    ];
    for (name, format, frames, bonds, elements) in cases {
        for (name, text) in [(name, text(name)), ("unnamed", text(name).replace('\n', "\r\n"))] {
            let figure = Figure::new(name, text, &[]);
            let info = figure.info();
            assert_eq!(
                (&info["format"], &info["frames"], &info["bonds"]),
                (&format.into(), &frames.into(), &bonds.into())
            );
            assert_eq!(figure.census("element"), elements, "{name}");
        }
    }
}

#[test]
fn bonds_have_their_orders_and_atoms_their_charges() {
    use BondOrder::{Aromatic, Double, Single, Triple};
    let acetate = frame("two-records.sdf", 0);
    assert_eq!(acetate.bonds(), [[0, 1], [1, 2], [1, 3]]);
    assert_eq!(acetate.bond_orders(), [Single, Double, Single]);
    assert_eq!(acetate.numbers("charge").unwrap(), [0.0, 0.0, 0.0, -1.0]);
    assert_eq!(frame("two-records.sdf", 1).numbers("charge").unwrap(), [1.0, 0.0]);

    let nitrile = frame("nitrile-v3000.mol", 0);
    assert_eq!(nitrile.bonds(), [[0, 1], [1, 2], [2, 3]]);
    assert_eq!(nitrile.bond_orders(), [Single, Single, Triple]);
    assert_eq!(nitrile.positions()[3].to_array(), [3.0, 2.2, 0.1]);
    assert_eq!(nitrile.numbers("charge").unwrap(), [0.0, 0.0, 0.0, 1.0]);

    let acetate = frame("two-molecules.mol2", 0);
    assert_eq!(acetate.bond_orders(), [Single, Aromatic, Aromatic]);
    assert_eq!(acetate.numbers("residue_id").unwrap(), [12.0; 4]);
    assert_eq!(Figure::of_case("formats/two-molecules.mol2", &["frame=1"]).values("element"), "C N Cl");

    let built = Particles::new([[0.0; 3], [1.2, 0.0, 0.0]]).unwrap();
    assert_eq!(built.with_ordered_bonds([([1, 0], Single), ([0, 1], Double)]).unwrap().bond_orders(), [Double]);
}

#[test]
fn charges_radii_and_scores_are_read_however_the_fields_touch() {
    let figure = Figure::of_case("formats/spaced.pqr", &[]);
    assert_eq!(figure.values("charge"), "-0.32 0.33 0.25 -0.55 2");
    assert_eq!(figure.values("radius"), "1.824 1.908 0 1.6612 1.7131");
    assert_eq!(figure.values("chain") + "," + &figure.values("residue_id"), "A A A A ,1000 1000 1000 1000 7");
    assert_eq!(figure.values("y"), "-100.1 -100.1 -101 -98 -95");

    let pose = Figure::of_case("formats/poses.pdbqt", &["frame=1", "label={affinity}"]);
    assert_eq!(pose.values("charge") + ", " + &pose.values("atom_type"), "0.043 -0.322 0.17, A NA HD");
    assert_eq!(pose.particles().label().unwrap(), "-6.5");
    assert_eq!(
        Figure::of_case("formats/two-records.sdf", &["label={name} {pka}"]).particles().label().unwrap(),
        "acetate 4.76"
    );
}

#[test]
fn numbers_of_three_digits_touch_and_pasted_records_lose_their_spacing() {
    let atoms = Vec::from_iter((0..120).map(|atom| ("C", [f64::from(atom) * 1.5 - 1100.0, -1000.0, 1.0])));
    let bonds = Vec::from_iter((1..120).map(|atom| [atom, atom + 1, 1]));
    let chain = Figure::new("a.mol", molfile("", &atoms, &bonds), &[]);
    assert_eq!(chain.joined_spheres(), Vec::from_iter((0..119).map(|atom| [atom, atom + 1])));

    let rows = atoms.iter().map(|(_, [x, y, z])| format!("{x} {y} {z} C\n"));
    let rows = String::from_iter(rows.chain(bonds.iter().map(|[a, b, kind]| format!("{a} {b} {kind}\n"))));
    let spaced = Figure::new("a.mol", format!("\n\n\n120 119 0 0 999 V2000\n{rows}M  END\n"), &[]);
    assert_eq!(spaced.joined_spheres(), chain.joined_spheres());

    let pasted = "by hand\n\n2 1 0 0 0 0 999 V2000\n0 0 0 C\n1.2 0 0.5 O\n1 2 2 0\nM END\n$$$$\n\n".repeat(2);
    let info = Figure::new("a.sdf", pasted, &[]).info();
    assert_eq!([&info["atoms"], &info["frames"], &info["bonds"]], [2, 2, 1]);
}

#[test]
fn damage_is_refused_with_its_line_and_cause() {
    let cases = [
        ("two-records.sdf", "  4  3  0", "999  3  0", "two-records.sdf:9: expected atom 5 of the 999"),
        ("two-records.sdf", "  4  3  0", "  4  2  0", ":11: the record has more atoms or bonds"),
        ("two-records.sdf", "  2  4  1", "  2  9  1", ":11: the bond names atom 9"),
        ("two-records.sdf", "  2  4  1", "  2  2  1", ":11: the bond joins atom 2 to itself"),
        ("two-records.sdf", "    1.5200", "    1.5x00", ":6: x must be a finite number"),
        ("two-records.sdf", "> <pKa>\n4.76\n\n$$$$\n", "", "end the one before it with a line of $$$$"),
        ("nitrile-v3000.mol", "COUNTS 4 3", "COUNTS 4000000000 3", "its COUNTS announce 4000000000 and 3"),
        ("nitrile-v3000.mol", "V30 20 C", "V30 10 C", ":9: an earlier atom has the number 10 too"),
        ("two-molecules.mol2", " 4 3 1", " 99999999 3 1", ":2: the molecule has 4 atoms and 3 bonds, and announces"),
        ("two-molecules.mol2", "2 4 ar", "2 40 ar", "the bond names atom 40"),
        ("spaced.pqr", " 0.3300 1.9080", "", ":3: an atom needs its names, x, y, z, a charge and a radius"),
    ];
    for (name, sound, damaged, expected) in cases {
        assert!(text(name).contains(sound), "{sound}");
        assert_refused(name, text(name).replacen(sound, damaged, 1), &[], expected);
    }
    assert_refused("a.mol", molfile("", &[("C", [0.0; 3]); 2], &[[1, 2, 1]]), &[], "has no coordinates");
    assert_refused("a.sdf", &text("two-records.sdf")[..150], &[], "ends inside its first frame");
}

#[test]
fn a_last_molecule_that_is_cut_short_is_left_out() {
    for name in ["two-records.sdf", "two-molecules.mol2"] {
        let whole = text(name);
        let figure = Figure::new(name, &whole[..whole.rfind("0.0000").unwrap()], &[]);
        assert_eq!(figure.info()["frames"], 1);
        assert!(figure.model().warnings[0].contains("cut short"), "{name}");
    }
}
