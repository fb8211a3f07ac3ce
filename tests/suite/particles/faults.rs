//! Broken files and limits.

use super::samples::{self, CIF, DUMP, GRO, PDB, XYZ};
use super::{Figure, assert_refused, gzip};

#[test]
fn a_broken_file_is_refused_at_its_line() {
    let cases = [
        ("a.xyz", XYZ.replacen("2.6", "2,6", 1), "a.xyz:4: y must be a finite number, not \"2,6\"; use a point"),
        ("a.xyz", XYZ.replacen("1.8", "nan", 1), "a.xyz:4: x must be a finite number"),
        ("a.xyz", XYZ.replacen(" 0.3\n", "\n", 1), "a.xyz:4: a particle needs 5 values"),
        ("a.xyz", XYZ.replacen("3\n", "2\n", 1), "a.xyz:5: expected the number of particles"),
        ("a.xyz", XYZ.replacen("3\n", "4\n", 1), "a.xyz:6: a particle needs 5 values"),
        ("a.xyz", XYZ.replacen("0 0 0 10\"", "0\"", 1), "a.xyz:2: Lattice must be nine numbers"),
        ("a.xyz", XYZ.replacen("pos:R:3", "pos:R", 1), "a.xyz:2: Properties must be"),
        ("a.xyz", XYZ.replace('\n', "\r"), "a.xyz:1: lines end in a carriage return"),
        ("a.xyz", "3\n\nC 0 0 0\n".to_owned(), "a.xyz:3: the file ends inside its first frame"),
        ("a.xyz", "0\n\n".to_owned(), "holds no particles"),
        ("a.xyz", String::new(), "holds no particles"),
        ("a.dump", DUMP.replacen("\n3\n", "\n4\n", 1), "a.dump:13: the frame ends before the 4 atoms"),
        ("a.dump", DUMP.replacen("\n3\n", "\n2\n", 1), "a.dump:12: expected \"ITEM:\""),
        ("a.dump", DUMP.replacen("x y z", "a b c", 1), "a.dump:9: the atoms have no coordinates"),
        ("a.dump", DUMP.replacen("0 10", "0 ten", 1), "a.dump:6: expected 2 numbers for the box"),
        ("a.pdb", PDB.replacen("1.800", "1.8x0", 1), "a.pdb:4: x must be a finite number"),
        ("a.pdb", "HEADER\nEND\n".to_owned(), "holds no particles"),
        ("a.cif", CIF.replacen("1.8 ", "", 1), "a.cif:16: an atom needs 6 values here, and this has 5"),
        ("a.cif", CIF.replace("Cartn_y", "other"), "a.cif:14: the _atom_site table needs"),
        ("a.cif", "data_x\nloop_\n_atom_site_fract_x\n0.5\n".to_owned(), "a.cif:4: each site needs a value for"),
        ("a.gro", GRO.replacen("\n3\n", "\n4\n", 1), "a.gro:6: expected one of the frame's 4 atoms"),
        ("a.gro", GRO.replacen("\n3\n", "\n2\n", 1), "a.gro:5: expected the box's 3 or 9 numbers"),
    ];
    for (name, text, message) in cases {
        assert_refused(name, text, &[], message);
    }
}

#[test]
fn a_fault_in_another_frame_is_found_by_a_check() {
    let figure = Figure::new("a.xyz", XYZ.replacen("4.0", "four", 1), &[]);
    assert!(figure.particles().check_frames().unwrap_err().to_string().contains("a.xyz:8: z must be"));
}

#[test]
fn a_wrong_option_is_refused_with_the_cure() {
    assert_refused("a.pdb", PDB, &["color_by=bfactor"], "did you mean \"b_factor\"?");
    assert_refused("a.pdb", PDB, &["filters=[{column=\"chain\",min=1}]"], "use `only` or `not`");
    assert_refused("a.pdb", PDB, &["color_range=1,1"], "two different");
    assert_refused("a.pdb", PDB, &["types.O.material=glas"], "did you mean \"glass\"?");
    assert_refused("a.xyz", "1\n\nC 0 0 0\n", &["replicate=2,1,1"], "needs a cell");
}

#[test]
fn what_is_past_a_limit_is_refused() {
    assert_refused("a.xyz", "99999999999\n\nC 0 0 0\n", &[], "at most 100000000 particles");
    assert_refused("a.xyz", "99999999\n\nC 0 0 0\n", &[], "ends inside its first frame");
    assert_refused("a.xyz", "1\nProperties=pos:R:3:a:R:99999999999\n0 0 0\n", &[], "at most 4096 columns");
    assert_refused("a.xyz", "1".repeat((1 << 20) + 1), &[], "longer than the limit");
    assert_refused("a.xyz", XYZ, &["replicate=1000,1000,1000"], "the limit is 100000000");
    let heap = samples::xyz("", "C", vec![raylume::glam::DVec3::ZERO; 70_000]);
    for key in ["style=sticks", "color_by=coordination", "color_by=structure"] {
        assert_refused("a.xyz", &heap, &[key], "past the limit");
    }
}

#[test]
fn a_decompression_bomb_is_refused() {
    let megabyte = gzip(format!("REMARK{}\n", " ".repeat(1017)).repeat(1024));
    assert_refused("a.pdb.gz", megabyte.repeat(2000), &[], "more than the limit of 200 times");
}
