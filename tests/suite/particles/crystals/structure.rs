//! Diamond lattices and centrosymmetry, where the answers are known.

use raylume::assets::ColumnSummary;

use super::cif::{block, cubic, named};
use super::stored;

#[test]
fn the_two_diamond_lattices_are_told_apart() {
    let lonsdaleite = block([2.52, 2.52, 4.12, 90.0, 90.0, 120.0], &named("P 63/m m c"), "C 0.33333 0.66667 0.0625 1");
    let cases = [
        (cubic(5.43, "F d -3 m :1", "Si 0 0 0 1"), [8, 0, 0, 0, 0, 0, 0]),
        (lonsdaleite, [0, 0, 0, 4, 0, 0, 0]),
        (cubic(3.6, "F m -3 m", "Cu 0 0 0 1"), [0, 0, 0, 0, 0, 0, 4]),
    ];
    for (text, expected) in cases {
        assert_eq!(stored("a.cif", text, &["color_by=diamond"]).counts("diamond"), expected);
    }
}

#[test]
fn an_atom_with_two_whole_shells_marks_them_as_its_neighbours() {
    let steps = (0..9 * 9 * 9).map(|index| [index % 9 - 4, index / 9 % 9 - 4, index / 81 - 4]);
    let is_site = |&[x, y, z]: &[i32; 3]| {
        let odd = x & 1;
        y & 1 == odd && z & 1 == odd && (x + y + z + odd) % 4 == 0 && x * x + y * y + z * z <= 11
    };
    let rows = Vec::from_iter(steps.filter(is_site).map(|[x, y, z]| format!("1 {x} {y} {z}\n")));
    let figure = stored("a.xyz", format!("{}\n\n{}", rows.len(), rows.concat()), &["color_by=diamond"]);
    assert_eq!(figure.counts("diamond")[..3], [1, 4, 12]);
}

#[test]
fn centrosymmetry_is_zero_in_cubic_metals_and_a_squared_bond_in_hcp() {
    let hcp =
        block([3.0, 3.0, 24f64.sqrt(), 90.0, 90.0, 120.0], &named("P 63/m m c"), "Mg 0.333333333 0.666666667 0.25 1");
    let cases = [
        (cubic(3.6, "F m -3 m", "Cu 0 0 0 1"), "centrosymmetry", 0.0),
        (cubic(2.87, "I m -3 m", "Fe 0 0 0 1"), "centrosymmetry_bcc", 0.0),
        (hcp, "centrosymmetry", 9.0),
    ];
    for (text, column, expected) in cases {
        let contents = stored("a.cif", text, &[&format!("color_by={column}")]).contents(column);
        let ColumnSummary::Range(Some(range)) = contents else { panic!("{column} has no range") };
        assert!(range.iter().all(|value| (value - expected).abs() < 1e-5), "{column}: {range:?}");
    }
}
