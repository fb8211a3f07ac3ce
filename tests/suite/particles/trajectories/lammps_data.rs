//! LAMMPS data files.

use raylume::glam::DVec3;

use super::{assert_near, text_of, waters};
use crate::particles::{Figure, assert_refused};

fn data(header: &str, title: &str, rows: [&str; 2]) -> String {
    format!(
        "title\n2 atoms\n2 atom types\n{header}\n0 9 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\n\n{title}\n\n{}\n",
        rows.join("\n")
    )
}

#[test]
fn atoms_come_in_the_order_of_their_ids_with_all_their_sections() {
    let text = text_of("water.data");
    for text in [text.clone(), text.replace('\n', " # remark\r\n").replace("\n # remark", "\n").to_uppercase()] {
        let figure = Figure::new("system", text, &["color_by=velocity"]);
        assert_near(&figure.centers(), &waters(0), "data");
        assert_eq!(figure.census("element"), "O 8, H 16");
        assert!(figure.values("mol").starts_with("1 1 1 2") && figure.values("velocity").starts_with("0 1 2 3"));
        assert_eq!(figure.particles().cell().unwrap().edges.z_axis, DVec3::new(3.0, 0.0, 10.0));
    }
}

#[test]
fn each_usual_style_is_read_with_or_without_its_name_and_image_flags() {
    let cases = [
        ("atomic", ["1 2 1.5 2 3", "2 1 4 5 6"], "id", "1 2"),
        ("charge", ["1 2 -1 1.5 2 3", "2 1 1 4 5 6"], "q", "-1 1"),
        ("molecular", ["1 7 2 1.5 2 3", "2 7 1 4 5 6"], "mol", "7 7"),
        ("full", ["1 1 2 -0.5 1.5 2 3", "2 1 1 0.5 4 5 6"], "q", "-0.5 0.5"),
        ("sphere", ["1 2 1.0 1.0 1.5 2 3", "2 1 2.0 1.0 4 5 6"], "diameter", "1 2"),
        ("dipole", ["1 2 0.0 1.5 2 3 0.0 3.0 4.0", "2 1 0.0 4 5 6 1.0 0.0 0.0"], "dipole", "5 1"),
    ];
    for (style, rows, column, values) in cases {
        for (title, flags) in [("Atoms", ""), ("Atoms", " 0 0 0"), (&format!("Atoms # {style}"), " 0 0 0")] {
            let rows = rows.map(|row| format!("{row}{flags}"));
            let figure = Figure::new("a.data", data("", title, [&rows[0], &rows[1]]), &[]);
            figure.assert_centers(&[[1.5, 2.0, 3.0], [4.0, 5.0, 6.0]]);
            assert_eq!((figure.values("type"), figure.values(column)), ("2 1".into(), values.into()), "{style}");
            assert_eq!(figure.particles().column_names().contains(&"iz"), !flags.is_empty(), "{style}");
        }
    }
    let hybrid = data("", "Atoms # hybrid sphere bond", ["1 2 1.5 2 3 0.5 1 8", "2 1 4 5 6 0.5 1 9"]);
    assert_eq!(Figure::new("a.data", hybrid, &[]).values("mol"), "8 9");
}

#[test]
fn types_are_named_by_labels_masses_or_comments() {
    let cases = [
        ("Atom Type Labels\n\n1 ne\n2 ca\n\nMasses\n\nne 14.01\n2 12.01", "ca ne", "C N"),
        ("Atom Type Labels\n\n1 Cu\n2 Zr", "Zr Cu", "Zr Cu"),
        ("Masses\n\n1 64 # Cu\n2 91 # Zr", "2 1", "Zr Cu"),
    ];
    for (sections, types, elements) in cases {
        let figure = Figure::new("a.lmp", data("", &format!("{sections}\n\nAtoms"), ["1 2 1 1 1", "2 1 3 3 1"]), &[]);
        assert_eq!((figure.values("type"), figure.values("element")), (types.into(), elements.into()));
    }
}

#[test]
fn ellipsoids_are_given_to_their_atoms() {
    let text = data("1 ellipsoids", "Atoms", ["1 1 0 1 1 1 1", "2 2 1 1 5 5 5"]) + "\nEllipsoids\n\n2 3 1 1 0 0 0 1\n";
    let figure = Figure::new("a.data", text, &["style=spheres"]);
    assert_eq!((figure.values("shapex"), figure.values("quatk")), ("0 3".into(), "0 1".into()));
}

#[test]
fn a_broken_or_ambiguous_file_is_refused_at_its_line() {
    let text = text_of("water.data");
    let cases = [
        (
            data("", "Atoms", ["1 1 1 1 1 2 3", "2 2 1 1 4 5 6"]),
            "a.data:9: the atoms could be of the style full or sphere",
        ),
        (data("", "Atoms", ["1 1 1 2", "2 2 4 5"]), "a.data:9: rows of these 4 values fit no usual style"),
        (text.replace("24 atoms", "25 atoms"), "a.data:49: the section ends before the 25 atoms"),
        (text.replace("24 atoms", "23 atoms"), "a.data:47: expected a section's title"),
        (text.replace("\n23 8 2", "\n24 8 2"), "a.data:22: two atoms have the id 24"),
        (text.replace("16 1 22 24", "16 1 22 99"), "names atom 99, and no atom has that id"),
        (text.replace("0 12 ylo", "0 ylo"), "a.data:9: expected a count, the box or a section's title"),
        (text[..text.find("Bonds").unwrap()].to_owned(), "announces bonds, and the file ends without their section"),
        (text[..text.len() - 30].to_owned(), "the file ends inside its first frame"),
    ];
    for (text, message) in cases {
        assert_refused("a.data", text, &["style=sticks"], message);
    }
}
