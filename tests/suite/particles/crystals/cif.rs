//! The CIF files of crystals, and space groups by name.

use raylume::data::Particles;

use super::super::{Figure, assert_refused};
use super::stored;

pub const ROCK_SALT: &str = "data_global\n_journal_year 1913\ndata_salt\n_cell_length_a 5.640(2)\n_cell_length_b 5.64\n\
    _cell_length_c\n5.64\n_note\n;\ndata_not_a_block\n;\nloop_\n_symmetry_equiv_pos_site_id\n_symmetry_equiv_pos_as_xyz\n\
    1 x,y,z\n2 '1/2+X, y+.5, +z'\n3 'x+1/2, y, z-1/2' 4 -x,1/2-y,0.5-z\nloop_\n_atom_site_label\n_atom_site_fract_x\n\
    _atom_site_fract_y\n_atom_site_fract_z\nNa1 0 0 0\nCL1 0.5000(1) .5 .5\n";

/// A block with a cell, one line about its symmetry, and sites as `label x y z occupancy`.
pub fn block(cell: [f64; 6], symmetry: &str, sites: &str) -> String {
    let tags = ["length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma"];
    let cell = String::from_iter(tags.iter().zip(cell).map(|(tag, value)| format!("_cell_{tag} {value}\n")));
    let tags = ["label", "fract_x", "fract_y", "fract_z", "occupancy"].map(|tag| format!("_atom_site_{tag}\n"));
    format!("data_a\n{cell}{symmetry}\nloop_\n{}{sites}\n", tags.concat())
}

pub fn cubic(edge: f64, group: &str, sites: &str) -> String {
    block([edge, edge, edge, 90.0, 90.0, 90.0], &named(group), sites)
}

pub fn named(group: &str) -> String {
    format!("_symmetry_space_group_name_H-M '{group}'")
}

/// The sorted places of a general position, in thousandths of the cell, for each block.
fn orbits(blocks: impl IntoIterator<Item = ([f64; 3], String)>) -> Vec<Vec<[i32; 3]>> {
    let of_block = |([alpha, beta, gamma], symmetry): ([f64; 3], String)| {
        block([50.0, 50.0, 50.0, alpha, beta, gamma], &symmetry, "C1 0.031 0.113 0.202 1")
    };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.cif");
    std::fs::write(&path, String::from_iter(blocks.into_iter().map(of_block))).unwrap();
    let file = Particles::frames_of(path).unwrap();
    let orbit = |index| {
        let frame = file.frame(index).unwrap();
        let thousandths = frame.cell().unwrap().edges.inverse() * 1000.0;
        let mut places =
            Vec::from_iter(frame.positions().iter().map(|&it| (thousandths * it).round().as_ivec3().into()));
        places.sort_unstable();
        places
    };
    (0..file.frame_count().unwrap()).map(orbit).collect()
}

#[test]
fn operators_fill_the_cell_in_either_spelling_of_the_tags() {
    let dotted =
        ROCK_SALT.replace("_cell_", "_cell.").replace("_atom_site_", "_atom_site.").replace("_equiv_pos", "_equiv.pos");
    for text in [ROCK_SALT.to_owned(), dotted, ROCK_SALT.replace('\n', "\r\n")] {
        for name in ["a.cif", "no-hint"] {
            let figure = stored(name, &text, &[]);
            assert_eq!((figure.census("type").as_str(), figure.frame_count()), ("Cl 4, Na 4", 1), "{text}");
            assert_eq!(figure.particles().bounds().max, [2.82; 3].into());
        }
    }
    assert_eq!(stored("a.cif", [ROCK_SALT; 2].concat(), &["frame=1"]).particles().atoms(), 8);
}

#[test]
fn every_space_group_has_the_order_of_its_class_and_lattice() {
    // The last group of each run of classes, and their order.
    let classes = [
        (1, 1),
        (9, 2),
        (46, 4),
        (74, 8),
        (82, 4),
        (122, 8),
        (142, 16),
        (146, 3),
        (161, 6),
        (167, 12),
        (174, 6),
        (190, 12),
        (194, 24),
        (199, 12),
        (220, 24),
        (230, 48),
    ];
    let angles = |number| if (143..=194).contains(&number) { [90.0, 90.0, 120.0] } else { [90.0; 3] };
    let found = orbits((1..=230).map(|number| (angles(number), format!("_space_group_IT_number {number}"))));
    let mut lattices = [0; 5];
    for (number, orbit) in (1..).zip(found) {
        let order = classes.iter().find(|(last, _)| number <= *last).unwrap().1;
        assert!(orbit.len().is_multiple_of(order), "group {number}");
        lattices[orbit.len() / order] += 1;
    }
    // They are primitive, centred in the body or on one face, rhombohedral, and centred on all faces.
    assert_eq!(lattices, [0, 149, 58, 7, 16]);
}

#[test]
fn a_groups_spellings_agree_with_its_hall_symbol() {
    let square = [90.0; 3];
    let cases: [([f64; 3], &str, &[&str]); 10] = [
        (
            [90.0, 100.0, 90.0],
            "-P 2ybc",
            &["P 1 21/c 1", "P21/c", "P2(1)/c", "P2_1/c", "P2₁/c", "p 21/C", "P 21/c (No. 14)"],
        ),
        ([90.0, 100.0, 90.0], "-P 2yn", &["P 21/n"]),
        ([90.0, 90.0, 100.0], "-P 2n", &["P 21/n", "P 1 1 21/n"]),
        (square, "-P 2c 2ab", &["Pbnm", "P 21/b 21/n 21/m"]),
        (square, "-C 2ac 2", &["Cmca", "C m c e"]),
        (square, "-F 4 2 3", &["Fm-3m", "F m 3 m", "F 4/m -3 2/m", "Fm3\u{304}m"]),
        (square, "-F 4vw 2vw 3", &["F d -3 m :2", "Fd-3m Z", "F d -3 m (origin choice 2)"]),
        (square, "F 4d 2 3 -1d", &["F d -3 m :1", "F d 3 m S"]),
        ([90.0, 90.0, 120.0], "-R 3 2\"c", &["R -3 c", "R -3 c :H", "R-3cH", "H -3 2/c"]),
        ([55.0; 3], "-P 3* 2n", &["R -3 c", "R -3 c R"]),
    ];
    for (angles, hall, names) in cases {
        let symmetries =
            [format!("_space_group_name_Hall '{hall}'")].into_iter().chain(names.iter().map(|it| named(it)));
        let found = orbits(symmetries.map(|symmetry| (angles, symmetry)));
        names.iter().zip(&found[1..]).for_each(|(name, orbit)| assert_eq!(*orbit, found[0], "{name}"));
    }
    let unquoted = orbits([([90.0, 100.0, 90.0], "_symmetry_space_group_name_H-M P 21/c".to_owned())]);
    assert_eq!(unquoted[0], [[31, 113, 202], [31, 387, 702], [969, 613, 298], [969, 887, 798]]);
}

#[test]
fn an_unstated_origin_is_the_one_in_which_no_atoms_collide() {
    for (site, choice) in [("Si 0 0 0 1", "choice 1"), ("Si .125 .125 .125 1", "choice 2")] {
        let figure = stored("a.cif", cubic(5.43, "F d -3 m", site), &[]);
        assert!(figure.particles().atoms() == 8 && figure.warns(choice), "{site}");
    }
}

#[test]
fn rounded_and_repeated_sites_are_one_atom_and_absent_ones_are_told() {
    let sites = "Mg1 0.333 0.667 0.25 1\nMg2 0.6667 0.3333 0.75 1\nH1 ? ? ? 1";
    let figure = stored("a.cif", block([3.2, 3.2, 5.2, 90.0, 90.0, 120.0], &named("P 63/m m c"), sites), &[]);
    assert!(figure.particles().atoms() == 2 && figure.warns("no coordinates are left out: 1"));
}

#[test]
fn the_formula_tells_what_a_label_means() {
    let types = |formula: &str| -> Figure {
        let sites = "CA1 0 0 0 1\nWat1 .3 0 0 1\nC(2) .6 0 0 1";
        stored(
            "a.cif",
            block([9.0, 9.0, 9.0, 90.0, 90.0, 90.0], &format!("_chemical_formula_sum '{formula}'"), sites),
            &[],
        )
    };
    assert_eq!([types("C Ca O").values("type"), types("C2 O").values("type")], ["Ca O C", "C O C"]);
    assert!(types("C2 O").warns("names no space group"));
}

#[test]
fn damage_is_reported_at_its_line() {
    let cases = [
        ("Na1 0 0 0", "Na1 0 0", "a.cif:23: the loop of _atom_site_fract_x needs one value for each"),
        ("Na1 0 0 0", "Na1 0 O 0", "a.cif:23: _atom_site_fract_y must be a finite number"),
        ("1 x,y,z", "1 x,y,y", "a.cif:15: expected a symmetry operator"),
        ("_cell_length_b 5.64\n", "\n", "a.cif:4: the cell lacks _cell_length_b"),
        ("_b 5.64", "_b 5,64", "a.cif:5: _cell_length_b must be a finite number"),
    ];
    for (sound, damaged, expected) in cases {
        assert_refused("a.cif", ROCK_SALT.replacen(sound, damaged, 1), &[], expected);
    }
    assert_refused("a.cif", cubic(5.0, "Q 7", "C 0 0 0 1"), &[], "a.cif:8: no space group is called \"Q 7\"");
}
