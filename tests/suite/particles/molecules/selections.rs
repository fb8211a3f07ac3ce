//! The language of selections.

use std::fmt::Write;

use raylume::glam::{DMat3, DVec3};

use super::super::Figure;
use super::{Site, pdb};

const SITES: [Site; 17] = [
    ("A", "ALA", 1, "N", [0.0, 0.0, 0.0]),
    ("A", "ALA", 1, "CA", [1.4, 0.0, 0.0]),
    ("A", "ALA", 1, "CB", [1.4, 1.5, 0.0]),
    ("A", "ALA", 1, "HB1", [1.4, 2.5, 0.0]),
    ("A", "ALA", 1, "C", [2.8, 0.0, 0.0]),
    ("A", "SEP", 2, "N", [4.2, 0.0, 0.0]),
    ("A", "SEP", 2, "CA", [5.6, 0.0, 0.0]),
    ("A", "SEP", 2, "C", [7.0, 0.0, 0.0]),
    ("B", "DA", 1, "P", [0.0, 8.0, 0.0]),
    ("B", "DA", 1, "O5'", [1.5, 8.0, 0.0]),
    ("B", "DA", 1, "N9", [3.0, 8.0, 0.0]),
    ("A", "LIG", 90, "C1", [7.0, 3.5, 0.0]),
    ("A", "LIG", 90, "O1", [8.4, 3.5, 0.0]),
    ("A", "ZN", 91, "ZN", [12.0, 0.0, 0.0]),
    ("W", "HOH", 95, "O", [15.0, 0.0, 0.0]),
    ("W", "HOH", 95, "O", [18.0, 0.0, 0.0]),
    ("A", "ALA", 1, "HA", [1.4, -1.0, 0.0]),
];

fn key(selection: &str) -> String {
    format!("select='''{selection} '''")
}

fn chosen(figure: &Figure) -> Vec<usize> {
    let index = |sphere| figure.particles().row_of(sphere).unwrap();
    (0..figure.shapes().spheres.len()).map(index).collect()
}

fn try_select(selection: &str) -> Result<Figure, raylume::Error> {
    Figure::try_new("a.pdb", pdb(None, &SITES), &["style=spheres", &key(selection)])
}

#[test]
fn each_kind_of_term_chooses_its_atoms() {
    let cases: [(&str, &[usize]); 32] = [
        ("oxygen and not water", &[9, 12]),
        ("protein", &[0, 1, 2, 3, 4, 5, 6, 7, 16]),
        ("nucleic", &[8, 9, 10]),
        ("water", &[14, 15]),
        ("ion", &[13]),
        ("ligand", &[11, 12]),
        ("backbone", &[0, 1, 4, 5, 6, 7, 8, 9]),
        ("sidechain", &[2, 3]),
        ("hydrogen", &[3, 16]),
        ("name CA cb", &[1, 2, 6]),
        ("name O5' 'N9'", &[9, 10]),
        (r#"name "C[AB]" "H.*1|Z+N?""#, &[1, 2, 3, 6, 13]),
        ("resname LIG ZN", &[11, 12, 13]),
        ("resid 2 90 to 91", &[5, 6, 7, 11, 12, 13]),
        ("chain B and element N P", &[8, 10]),
        ("type Zn", &[13]),
        ("index 0 3 to 4", &[0, 3, 4]),
        ("serial 1", &[0]),
        ("residue 6", &[15]),
        ("b_factor>=16", &[15, 16]),
        ("2 < beta <= 4", &[2, 3]),
        ("(x-12)^2 + sqr(y) < abs(-10)", &[13, 14]),
        ("resname == LIG", &[11, 12]),
        ("ion or water and x > 16", &[13, 15]),
        ("(ion OR water) AND x > 16", &[15]),
        ("not protein and not (chain B to W)", &[11, 12, 13]),
        ("within 3.6 of ligand", &[7, 11, 12]),
        ("exwithin 3.6 of ligand", &[7]),
        ("within 3 of water and x < 16", &[13, 14, 15]),
        ("protein and same residue as within 3.6 of resname LIG", &[5, 6, 7]),
        ("same residue as name CB", &[0, 1, 2, 3, 4, 16]),
        ("same chain as name P", &[8, 9, 10]),
    ];
    for (selection, expected) in cases {
        let figure = try_select(selection).unwrap();
        assert_eq!(chosen(&figure), expected, "{selection}");
    }
}

#[test]
fn a_mistake_is_pointed_at() {
    let deep = "(".repeat(500);
    let cases = [
        ("protien", r#"at "protien", character 1 of "protien ": no selection has this name; did you mean "protein"?"#),
        ("protein adn water", r#"at "adn", character 9"#),
        ("resname ALA chain A", r#"at "chain", character 13 of "resname ALA chain A ": expected `and` or `or`"#),
        ("protein and", "at the end of"),
        ("water or (protein", "character 10 of \"water or (protein \": this bracket is never closed"),
        ("water)", "this bracket closes none"),
        ("resnam ALA", r#"no such column; did you mean "resname"?"#),
        ("resid 1-5", "a range such as `1 to 10`"),
        ("resid 5 to 1", "a range ends with its greater value"),
        ("within of ligand", "expected a distance"),
        ("within 4 ligand", "expected `of`"),
        ("name > 3", "holds names"),
        ("x >", "expected a number or a column"),
        ("name", "values or a comparison must follow"),
        ("name \"CA", "never closed"),
        (&deep, "at most 64 deep"),
    ];
    for (selection, expected) in cases {
        let error = try_select(selection).err().unwrap_or_else(|| panic!("{selection} was taken")).to_string();
        assert!(error.contains("select") && error.contains(expected), "{error}\nlacks: {expected}");
    }
}

#[test]
fn an_empty_selection_is_said_with_its_cause() {
    let figure = try_select("protein and resname HEM").unwrap();
    let expected = "is empty: no particle has such a resname; there are ALA, DA, HOH, LIG, SEP, ZN";
    assert!(figure.model().warnings[0].contains(expected), "{:?}", figure.model().warnings);
}

#[test]
fn within_agrees_with_trying_every_image_of_a_slanted_cell() {
    let edges = DMat3::from_cols_array(&[10.0, 0.0, 0.0, 4.0, 9.0, 0.0, -3.0, 2.0, 8.0]);
    let mut random = fastrand::Rng::with_seed(5);
    let points = Vec::from_iter((0..600).map(|_| edges * DVec3::from([0; 3].map(|_| 3.0 * random.f64() - 1.0))));
    let mut text = "600\nLattice=\"10 0 0 4 9 0 -3 2 8\" pbc=\"T T F\"\n".to_owned();
    points.iter().for_each(|point| writeln!(text, "Q {} {} {}", point.x, point.y, point.z).unwrap());
    let shifts =
        Vec::from_iter((0..81).map(|it| edges * DVec3::new(f64::from(it % 9 - 4), f64::from(it / 9 - 4), 0.0)));
    for (targets, distance) in [(70, 1.3), (1, 6.5)] {
        let is_near = |&index: &usize| {
            points[..targets]
                .iter()
                .any(|&target| shifts.iter().any(|&it| points[index].distance(target + it) <= distance))
        };
        let figure = Figure::new("a.xyz", &text, &[&key(&format!("within {distance} of index < {targets}"))]);
        assert_eq!(chosen(&figure), Vec::from_iter((0..600).filter(is_near)));
    }
}

#[test]
fn a_ligand_is_not_taken_for_what_its_name_starts_like() {
    let sites = [
        ("A", "METH", 1, "C", [0.0, 0.0, 0.0]),
        ("A", "METH", 1, "O", [1.4, 0.0, 0.0]),
        ("A", "CLA", 2, "MG", [5.0, 0.0, 0.0]),
        ("A", "CLA", 2, "N1", [7.0, 0.0, 0.0]),
        ("A", "T44", 3, "C1", [10.0, 0.0, 0.0]),
        ("A", "T44", 3, "O1", [11.4, 0.0, 0.0]),
        ("A", "SOD", 4, "SOD", [15.0, 0.0, 0.0]),
    ];
    assert_eq!(chosen(&Figure::new("a.pdb", pdb(None, &sites), &[&key("ligand")])), [0, 1, 2, 3, 4, 5]);
}
