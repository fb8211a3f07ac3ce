//! Broken files, limits, and files changed at random.

use raylume::pack::PackedScene;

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

const TOKENS: [&str; 24] = [
    "\n",
    " ",
    "\r",
    "\"",
    "'",
    "#",
    ";",
    "=",
    ":",
    "-",
    "0",
    "1e14",
    "1e-300",
    "1e999",
    "nan",
    "4294967296",
    "\u{e9}",
    "\0",
    "END\n",
    "MODEL\n",
    "ITEM: ",
    "loop_\n",
    "_atom_site.id",
    "xy xz yz",
];

const DIALECTS: [(&str, &str); 5] = [
    ("a.xyz", include_str!("../../data/particles/tinker.xyz")),
    ("a.xyz", include_str!("../../data/particles/idfirst.xyz")),
    ("a.xyz", "x y z r g b\n0.5 0.5 0.5 220 30 30\n1.5 0.5 0.5 30 30 220\n"),
    ("a.pdb", include_str!("../../data/particles/pdb-shifted.pdb")),
    ("a.cif", include_str!("../../data/particles/cif-blocks.cif")),
];

fn mutate(text: &str, dice: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..dice.usize(1..4) {
        let mut span = |longest| {
            let start = dice.usize(..=bytes.len());
            start..(start + dice.usize(..longest)).min(bytes.len())
        };
        let short = span(4);
        let long = span(60);
        let source = span(120);
        let (span, with) = match dice.u8(..6) {
            0 => (short, vec![dice.u8(..)]),
            1 => (long, Vec::new()),
            2 => (short, bytes[source].to_vec()),
            3 => (long.start..bytes.len(), Vec::new()),
            _ => (short, TOKENS[dice.usize(..TOKENS.len())].into()),
        };
        bytes.splice(span, with);
    }
    bytes
}

/// `RAYLUME_MUTATIONS` sets the number of files for each format.
#[test]
fn a_mutated_file_is_drawn_soundly_or_refused() {
    let options: [&[&str]; 4] = [
        &[],
        &["frame=1", "style=sticks", "color_by=z", "label=step {timestep}"],
        &["wrap=true", "cell=true", "replicate=2,1,1", "style=ball-and-stick"],
        &["color_by=structure", "radius_by=coordination"],
    ];
    let rounds = std::env::var("RAYLUME_MUTATIONS").map_or(400, |rounds| rounds.parse().unwrap());
    let scaled = DUMP.replace("x y z", "xs ys zs").replace("BOUNDS", "BOUNDS xy xz yz").replace("0 10", "0 10 1");
    for (name, text) in samples::ALL.into_iter().chain([("a.dump", scaled.as_str())]).chain(DIALECTS) {
        let mut drawn = 0;
        for seed in 0..rounds {
            let dice = &mut fastrand::Rng::with_seed(seed);
            let bytes = mutate(text, dice);
            let bytes = if seed % 16 == 0 { gzip(bytes) } else { bytes };
            let Ok(figure) = Figure::try_new(name, bytes, options[dice.usize(..4)]) else { continue };
            let is_sound = figure.shapes().spheres.iter().all(|sphere| sphere.is_finite() && sphere.w > 0.0);
            assert!(is_sound, "{name}, seed {seed}");
            let particles = figure.particles();
            drop((particles.columns(), particles.values(1), particles.check_frames()));
            if let Ok(packed) = PackedScene::new(&figure.opened.scene, &figure.opened.assets) {
                packed.annotate(0, &mut [[0.0; 4]; 1280]);
                drawn += 1;
            }
        }
        assert!((rounds / 50..rounds).contains(&drawn), "{name}: {drawn} of {rounds} were drawn");
    }
}
