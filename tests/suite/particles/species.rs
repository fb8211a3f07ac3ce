//! Whether a file's particles are atoms, beads or plain types, and which elements.

use raylume::assets::Species::{Atoms, Beads, Plain};
use serde_json::{Value, json};

use super::Figure;
use super::samples::pdb_atom;
use crate::cli::Desk;

#[test]
fn each_file_is_taken_for_what_it_holds() {
    let cases = [
        ("xyz-atom-names.xyz", Atoms, "C 3, H 3, N 1, O 2"),
        ("pdb-left-names.pdb", Atoms, "C 5, N 1, O 1, Se 1"),
        ("pdbqt-halogen.pdbqt", Atoms, "Br 1, C 6, Cl 1"),
        ("gro-typed-carbon.gro", Atoms, "C 5"),
        ("charmm-ions.pdb", Atoms, "Ba 1, Ca 1, Cd 1, Cl 1, Cs 1, K 1, Li 1, Mg 1, Na 1, Rb 1, Zn 1"),
        ("tip4p.gro", Atoms, "H 16, MW 8, O 8"),
        ("z.xyz", Atoms, "H 2"),
        ("extxyz-numbers.xyz", Atoms, "H 2, O 1"),
        ("martini.gro", Beads, "BB 10, SC1 10, W 16"),
        ("labels.dump", Plain, "c3 1, ca 1, hc 1, ho 1, na 1, os 1"),
        ("types34.xyz", Plain, "3 1, 4 2"),
        ("types012.xyz", Plain, "0 1, 1 1, 2 1"),
        ("lj.dump", Plain, "1 4"),
    ];
    for (name, species, census) in cases {
        let figure = Figure::of_case(name, &[]);
        assert_eq!((figure.particles().species(), &*figure.census("type")), (species, census), "{name}");
        assert_eq!(figure.particles().column_names().contains(&"element"), species == Atoms, "{name}");
    }
    assert_eq!(Figure::of_case("xyz-atom-names.xyz", &[]).values("name"), "N CA C O CB OG HG HA H");
    assert_eq!(Figure::of_case("gro-typed-carbon.gro", &[]).shapes().rods.len(), 4);
}

/// The elements of particles in a line, or nothing if they are not atoms.
fn elements(figure: &Figure) -> String {
    if figure.particles().species() == Atoms { figure.values("element") } else { String::new() }
}

fn chain(names: &str, step: f64) -> String {
    let rows =
        names.split(' ').zip(0..).map(|(name, index)| format!("{name} {:.3} 0.0 0.0\n", step * f64::from(index)));
    format!("{}\n\n{}", names.split(' ').count(), String::from_iter(rows))
}

#[test]
fn the_other_names_and_the_distances_tell_what_a_name_means() {
    let cases = [
        ("CA O CA O", 2.4, "Ca O Ca O"),
        ("CA CD CE N", 1.5, "C C C N"),
        ("CD SE CD SE", 2.6, "Cd Se Cd Se"),
        ("CO ZR NB", 2.6, "Co Zr Nb"),
        ("na cl", 2.8, "Na Cl"),
        ("c3 ca os", 1.45, "C C O"),
        ("HW1 OW HW2", 0.96, "H O H"),
        ("Fe1 O_w Ca2+", 2.1, "Fe O Ca"),
        ("st ob st", 1.6, "Si O Si"),
        ("Fe Fe Vac", 2.5, "Fe Fe Vac"),
        ("C X C", 0.7, "C X C"),
        ("6 8 6", 1.4, "C O C"),
        ("29 40", 2.8, "Cu Zr"),
        ("18 18", 3.8, "Ar Ar"),
        ("CA CA CA", 3.8, ""),
        ("A B C", 1.1, ""),
        ("H T T", 1.0, ""),
        ("M O M", 2.0, ""),
        ("Na Qa P4", 4.7, ""),
        ("core shell", 1.1, ""),
        ("6 7 8", 3.0, ""),
        ("18 20", 1.1, ""),
        ("1 2 6", 1.1, ""),
    ];
    for (names, step, expected) in cases {
        assert_eq!(elements(&Figure::new("a.xyz", chain(names, step), &[])), expected, "{names}");
    }
    assert_eq!(Figure::new("a.xyz", chain("BB SC1 BB W", 3.5), &[]).particles().species(), Beads);
}

/// Each atom is `residue:name`.
fn residues(atoms: &str, step: f64) -> Figure {
    let row = |(atom, index): (&str, u32)| {
        let (residue, name) = atom.split_once(':').unwrap();
        pdb_atom("HETATM", "1", name, residue, [step * f64::from(index), 0.0, 0.0])
    };
    Figure::new("a.pdb", String::from_iter(atoms.split(' ').zip(0..).map(row)), &[])
}

#[test]
fn residues_and_distances_tell_atoms_from_ions_and_beads() {
    let atoms = [
        ("LIG:CA LIG:CD LIG:NE LIG:CAL", 1.45, "C C N C"),
        ("CLU:CA1 CLU:O1 CLU:MN1", 2.3, "Ca O Mn"),
        ("MOS:Mo1 MOS:S1 MOS:S2", 2.41, "Mo S S"),
        ("ALA:CA PTR:CA GLY:CA CA:CA", 3.8, "C C C Ca"),
        ("UNK:CA UNK:CA", 3.8, "C C"),
        ("NA:NA CL:CL ION:K HOH:O", 3.0, "Na Cl K O"),
        ("W:W W:W", 2.74, "W W"),
    ];
    for (names, step, expected) in atoms {
        assert_eq!(elements(&residues(names, step)), expected, "{names}");
    }
    let beads = [("W:W W:W", 4.7), ("POP:NC3 POP:PO4 POP:C1A", 4.5), ("PE:C1 PE:C2", 4.7), ("PW:W PW:WP PW:WM", 1.4)];
    for (names, step) in beads {
        assert_eq!(residues(names, step).particles().species(), Beads, "{names}");
    }
    assert_eq!(residues("LJ:A LJ:B", 1.1).particles().species(), Plain);
}

#[test]
fn an_element_column_that_was_filled_from_names_is_overruled() {
    let row =
        |name, x, symbol| format!("{:76}{symbol:>2}\n", pdb_atom("ATOM", "1", name, "LEU", [x, 0.0, 0.0]).trim_end());
    assert_eq!(elements(&Figure::new("a.pdb", row(" CA", 0.0, "CA") + &row(" N", 1.5, "N"), &[])), "C N");
    assert_eq!(Figure::new("a.pdb", row(" BB", 0.0, "B") + &row(" SC1", 3.3, "S"), &[]).values("type"), "BB SC1");
}

fn dump(units: &str, columns: &str, rows: &[&str]) -> String {
    let units = if units.is_empty() { String::new() } else { format!("ITEM: UNITS\n{units}\n") };
    format!("{units}ITEM: NUMBER OF ATOMS\n{}\nITEM: ATOMS {columns} x y\n{}\n", rows.len(), rows.join("\n"))
}

#[test]
fn a_dumps_elements_come_from_its_columns_masses_and_units() {
    let cases = [
        ("", "type mass", ["1 63.546 0 0", "2 91.224 2.8 0"], "Cu Zr"),
        ("", "type element mass", ["1 C 15.9994 0 0", "2 C 1.008 1 0"], "O H"),
        ("", "type element", ["1 C 0 0", "1 C 1.42 0"], "C C"),
        ("", "type typelabel", ["1 OW 0 0", "2 HW 1 0"], "O H"),
        ("", "type mass", ["1 12.011 0 0", "2 14.027 1.5 0"], ""),
        ("", "type mass", ["1 4 0 0", "2 16 1.1 0"], ""),
        ("", "type element", ["1 C 0 0", "1 C 1.1 0"], ""),
        ("lj", "type element", ["1 N 0 0", "2 O 1.1 0"], ""),
        ("si", "type element", ["1 Si 0 0", "1 Si 0.002 0"], ""),
        ("si", "type element", ["1 Si 0 0", "1 Si 2.35e-10 0"], "Si Si"),
    ];
    for (units, columns, rows, expected) in cases {
        assert_eq!(elements(&Figure::new("a.dump", dump(units, columns, &rows), &[])), expected, "{rows:?}");
    }
}

#[test]
fn a_stated_unit_is_converted_in_every_frame() {
    assert_eq!(Figure::of_case("bohr.dump", &[]).shapes().rods.len(), 4);
    let water = Figure::of_case("ipi-bohr.xyz", &["cell=false"]);
    assert_eq!(water.shapes().rods.len(), 32);
    assert!((water.particles().cell().unwrap().edges.x_axis.x - 7.408).abs() < 1e-3);

    let frame = |units| dump(units, "element", &["O 0 0", "H 0.1 0"]);
    Figure::new("a.dump", frame("nano") + &frame(""), &["frame=1"]).assert_centers(&[[0.0; 3], [1.0, 0.0, 0.0]]);
    Figure::new("a.dump", dump("si", "type", &["1 2 0"]), &[]).assert_centers(&[[2.0, 0.0, 0.0]]);
    let mixed = "1\n# CELL(abcABC): 5 5 5 90 90 90 positions{atomic_unit} cell{angstrom}\nH 10 0 0\n";
    let mixed = Figure::new("a.xyz", mixed, &["boundary=false"]);
    mixed.assert_centers(&[[5.291_772, 0.0, 0.0]]);
    assert!((mixed.particles().cell().unwrap().edges.x_axis.x - 5.0).abs() < 1e-9);
}

#[test]
fn the_first_frame_decides_for_all() {
    let [first, second] = ["frame=0", "frame=1"].map(|frame| Figure::of_case("types_change.xyz", &[frame]));
    assert_eq!(second.values("type"), "1 3");
    assert_eq!(second.colors(), [first.colors()[0], first.colors()[2]]);
    // Alone, each second frame would be taken for something else.
    for (first, second, expected) in [("N CA C", "CA CA", "C C"), ("8 6 8", "1 1", "H H"), ("1 2 6", "6 6", "")] {
        let text = format!("0\n\n{}{}", chain(first, 1.4), chain(second, 1.5));
        assert_eq!(elements(&Figure::new("a.xyz", text, &["frame=2"])), expected, "{first}");
    }
}

#[test]
fn info_says_what_was_concluded_and_why() {
    let desk = Desk::new();
    desk.put("beads.gro", include_str!("../../data/particles/martini.gro"));
    desk.put("bohr.dump", include_str!("../../data/particles/bohr.dump"));
    assert!(desk.run("info beads.gro").contains("beads: \"BB\" in residue \"LEU\" is a bead's name"));
    assert!(desk.run("info bohr.dump").contains("converted from bohr"));
    let info: Value = serde_json::from_str(&desk.run("info bohr.dump --json")).unwrap();
    let expected = json!({ "are": "atoms", "reason": "the file has an element column", "converted_from": "bohr" });
    assert_eq!(info["species"], expected);
}
