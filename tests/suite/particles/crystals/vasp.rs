//! POSCAR, CONTCAR and XDATCAR.

use super::super::assert_refused;
use super::stored;

const POSCAR: &str = "salt\n2.0\n2 0 0\n0 2 0\n0 0 2\nNa_pv Cl/1a2b\n1 1\nDirect\n0 0 0\n0.5 0.5 0.25\n";
const XDATCAR: &str = "salt\n1\n4 0 0\n0 4 0\n0 0 4\nNa Cl\n1 1\nDirect configuration= 1\n0 0 0\n0.5 0.5 0.5\n\
                           Direct configuration= 2\n0 0 0\n0.5 0.5 0.25\n";

#[test]
fn every_way_to_scale_and_place_gives_the_same_atoms() {
    let variants = [
        POSCAR.to_owned(),
        POSCAR.replace("2.0\n", "-64 ! the volume\n"),
        POSCAR.replace("2.0\n2 0 0\n0 2 0\n0 0 2", "1 2 4\n4 0 0\n0 2 0\n0 0 1"),
        POSCAR.replace("Direct", "cart").replace("0.5 0.5 0.25", "1 1 0.5"),
        POSCAR.replace("salt", "").replace('\n', "\r\n"),
        POSCAR.replace("Na_pv Cl/1a2b\n1 1", "Na\nCl\n1\n1"),
        POSCAR.replace("Na_pv Cl/1a2b\n", "").replace("salt", "Na Cl"),
        POSCAR.replace("Na_pv Cl/1a2b\n", "").replace("0 0 0\n0.5 0.5 0.25", "0 0 0 Na\n0.5 0.5 0.25 ! Cl1"),
    ];
    for text in variants {
        for name in ["POSCAR", "CONTCAR_relaxed", "a.vasp", "no-hint"] {
            let figure = stored(name, &text, &[]);
            figure.assert_centers(&[[0.0; 3], [2.0, 2.0, 1.0]]);
            assert_eq!(figure.values("type"), "Na Cl", "{text}");
        }
    }
    assert_eq!(stored("POSCAR", POSCAR.replace("Na_pv Cl/1a2b\n", ""), &[]).values("type"), "1 2");
}

#[test]
fn a_contcar_gives_its_fixed_axes_and_velocities() {
    let start =
        POSCAR.replace("Direct\n0 0 0", "Selective dynamics\nDirect\n0 0 0 F F .F.").replace("25\n", "25 T F T\n");
    let text = format!("{start} \n0.1 0.2 0.3\n-0.1 0.0 0.0\n\n1\n2.0\n1.2 0.1 0.0 0.0\n0.0 0.0 0.0\n0.5 0.5 0.2\n");
    let figure = stored("CONTCAR", text, &[]);
    assert_eq!([figure.values("fixed"), figure.values("vx")], ["3 1", "0.1 -0.1"]);
    assert_eq!(figure.frame_count(), 1);
}

#[test]
fn joined_structures_are_frames_and_surplus_rows_are_told() {
    assert_eq!(stored("POSCAR", [POSCAR; 3].concat(), &[]).frame_count(), 3);
    assert!(stored("POSCAR", format!("{POSCAR}0.1 0.1 0.1\n"), &[]).warns("from line 11 on are left out"));
}

#[test]
fn each_frame_of_an_xdatcar_has_the_last_cell_before_it() {
    let text = [XDATCAR, &XDATCAR.replace("salt\n1\n", "salt\n2\n")].concat();
    for (frame, second) in [[2.0, 2.0, 2.0], [2.0, 2.0, 1.0], [4.0, 4.0, 4.0], [4.0, 4.0, 2.0]].into_iter().enumerate()
    {
        let figure = stored("run.txt", &text, &[&format!("frame={frame}")]);
        figure.assert_centers(&[[0.0; 3], second]);
        assert_eq!(figure.frame_count(), 4);
    }
    for cut in ["salt\n1\n4 0", "Direct configuration= 3\n0 0 0\n"] {
        let figure = stored("XDATCAR", [XDATCAR, cut].concat(), &[]);
        assert!(figure.frame_count() == 2 && figure.warns("cut short"), "{cut}");
    }
}

#[test]
fn damage_is_reported_at_its_line() {
    let cases = [
        ("2.0\n", "big\n", "POSCAR:2: expected the scale"),
        ("0 2 0", "0 2", "POSCAR:4: expected a cell's vector"),
        ("0 2 0", "2 0 0", "POSCAR:2: the scale and the vectors make no cell"),
        ("1 1\n", "1 1 1\n", "POSCAR:7: expected a count for each of the 2 species"),
        ("1 1\n", "1 999999999999\n", "POSCAR:7: a frame may hold at most"),
        ("1 1\n", "1 99999999\n", "the file ends inside its first frame"),
        ("0.5 0.5", "0.5 x", "POSCAR:10: y must be a finite number"),
    ];
    for (sound, damaged, expected) in cases {
        assert_refused("POSCAR", POSCAR.replacen(sound, damaged, 1), &[], expected);
    }
}
