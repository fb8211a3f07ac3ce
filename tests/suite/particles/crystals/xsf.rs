//! XSF and AXSF.

use super::super::assert_refused;
use super::stored;

const AXSF: &str = "# a comment\nANIMSTEPS 2\nSLAB\nPRIMVEC\n4 0 0\n0 4 0\n0 0 9\nCONVVEC\n8 0 0\n0 8 0\n0 0 9\n\
                        PRIMCOORD 1\n2 1\n30 0 0 0 0.5 0 0\nS 2 2 1 -0.5 0 0\nPRIMCOORD 2\n2 1\n30 0 0 0\nS 2 2 2\n";

#[test]
fn an_animation_keeps_its_cell_and_gives_its_forces() {
    let first = stored("a.axsf", AXSF, &[]);
    assert_eq!([first.values("type"), first.values("fx")], ["Zn S", "0.5 -0.5"]);
    let second = stored("no-hint", AXSF, &["frame=1"]);
    second.assert_centers(&[[0.0; 3], [2.0; 3]]);
    let cell = second.particles().cell().unwrap();
    assert_eq!((cell.edges.x_axis.x, cell.periodic, second.frame_count()), (4.0, [true, true, false], 2));

    let variable = AXSF.replace("PRIMCOORD 2", "PRIMVEC 2\n5 0 0\n0 5 0\n0 0 9\nPRIMCOORD 2");
    let edge = |frame| stored("a.axsf", &variable, &[frame]).particles().cell().unwrap().edges.x_axis.x;
    assert_eq!([edge("frame=0"), edge("frame=1")], [4.0, 5.0]);
}

#[test]
fn atoms_sections_are_frames_unless_they_repeat_a_crystal() {
    let molecule = stored("a.xsf", "ATOMS 1\n6 0 0 0\n8 0 0 1.1\nATOMS 2\n6 0 0 0\n8 0 0 1.2\n", &["frame=1"]);
    molecule.assert_centers(&[[0.0; 3], [0.0, 0.0, 1.2]]);
    let crystal = "CRYSTAL\nPRIMVEC\n3 0 0\n0 3 0\n0 0 3\nPRIMCOORD\n1 1\n84 0 0 0\nATOMS\n84 0 0 0\n84 3 0 0\n";
    let crystal = stored("a.xsf", crystal, &[]);
    assert_eq!((crystal.particles().atoms(), crystal.frame_count()), (1, 1));
}

#[test]
fn damage_is_reported_at_its_line() {
    let cases = [
        ("2 1\n", "3 1\n", "a.xsf:16: expected 3 atoms, and only 2"),
        ("2 1\n", "1 1\n", "a.xsf:15: expected a keyword"),
        ("S 2 2 1", "S 2 1", "a.xsf:15: expected an element, a position"),
        ("0 4 0", "0 four 0", "a.xsf:6: expected a cell's vector"),
    ];
    for (sound, damaged, expected) in cases {
        assert_refused("a.xsf", AXSF.replacen(sound, damaged, 1), &[], expected);
    }
}
