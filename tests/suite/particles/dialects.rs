//! Files that bend their format, as well-known programs do.

use raylume::glam::{DMat3, DVec3};

use super::samples::pdb_atom;
use super::{Figure, assert_refused, gzip};

#[test]
fn each_dialect_gives_its_atoms_and_frames() {
    let cases = [
        ("tinker.xyz", "H 2, O 1", 1, [-0.757, 0.586, 0.0]),
        ("orca-separator.xyz", "H 2, O 1", 3, [-0.757, 0.586, 0.0]),
        ("qm9.xyz", "H 2, O 1", 1, [0.871_790, 1.300_792, 0.000_693]),
        ("gamess.xyz", "H 2, O 1", 1, [-0.24, 0.93, 0.0]),
        ("idfirst.xyz", "1 1, 2 2", 1, [9.76, 0.93, 0.0]),
        ("xyzr.xyz", "1 3", 1, [-0.24, 0.93, 0.7]),
        ("gro-big-box.gro", "H 4, O 2", 1, [7.24, 5.59, 5.0]),
        ("gro-some-vel.gro", "H 4, O 2", 1, [7.24, 5.59, 5.0]),
        ("pdb-shifted.pdb", "H 2, O 1", 1, [11.243, 15.586, 9.0]),
        ("assembly-models.pdb1", "C 6, H 6, N 2, O 4", 1, [-2.65, -2.06, 0.0]),
        ("cat.pdb", "C 2, N 1", 2, [2.8, 0.0, 0.0]),
        ("cif-blocks.cif", "C 3, H 3, N 1, O 2", 2, [-0.35, -0.94, 0.0]),
        ("cif-quoted-tag.cif", "C 3, H 3, N 1, O 2", 1, [-0.35, -0.94, 0.0]),
        ("cif-ligand.cif", "C 6, H 6", 1, [1.24, -2.148, 0.0]),
    ];
    for (name, census, frames, last) in cases {
        let figure = Figure::of_case(name, &[]);
        assert_eq!((&*figure.census("type"), figure.particles().frame_count().unwrap()), (census, frames), "{name}");
        assert!(figure.centers().last().unwrap().abs_diff_eq(last.into(), 1e-5), "{name}");
        assert_eq!(figure.particles().check_frames().unwrap(), None, "{name}");
    }
    assert_eq!(Figure::of_case("xyzr.xyz", &[]).radii(), [0.3; 3]);
    assert_eq!(Figure::of_case("gro-some-vel.gro", &[]).values("vx"), "0.12 0.12 0.12 NaN NaN NaN");
    assert_eq!(Figure::of_case("pdb-shifted.pdb", &[]).values("id"), "99999 100000 100001");
    assert_eq!(Figure::of_case("cif-blocks.cif", &["frame=1"]).values("name"), "CB CG CD NE HE CZ NH1 NH2 HG2 HG3");
}

#[test]
fn xyz_axes_are_found_in_any_order_of_columns() {
    // Each row has @ for its position.
    let cases = [
        ("2\n\n", ["1 O @", "2 H @"], "O H"),
        ("2\n\n", ["7 2 @", "9 2 @"], "2 2"),
        ("2\n\n", ["1 5 2 @", "2 5 2 @"], "2 2"),
        ("2\n\n", ["O 1 @", "H 2 @"], "O H"),
        ("2\n\n", ["OXYGEN 8.0 @", "HYDROGEN 1.0 @"], "O H"),
        ("2\n\n", ["O O1 @", "H H1 @"], "O H"),
        ("2\n\n", ["O @ -0.8", "H @ 0.4"], "O H"),
        ("2\n\n", ["1 @ 0 0 0", "2 @ 0 1 0"], "1 2"),
        ("2\n\n", ["1.0e+00 @", "2.0e+00 @"], "1 2"),
        ("2\n\n", ["@ 0.3", "@ 0.4"], "1 1"),
        ("2\n\n", ["@ O", "@ H"], "O H"),
        ("2\nx y z coordinates\n", ["1 @", "2 @"], "1 2"),
        ("2\natom type x y z\n", ["O @ -0.8", "H @ 0.4"], "O H"),
        ("2\natom flag x y z\n", ["O 0 @", "H 0 @"], "O H"),
        ("2\nid type x y z (Å)\n", ["1 3 @", "2 3 @"], "3 3"),
        ("2\nx y z type\n", ["@ 3", "@ 4"], "3 4"),
        ("2 title\n 9.0 9.0 9.0 90.0 90.0 90.0\n", ["1 OW @ 39 2", "2 HW @ 40 1"], "OW HW"),
        ("", ["O @", "H @"], "O H"),
        ("# made by a script\n//X Y Z\n", ["@", "@"], "1 1"),
    ];
    for (head, [first, second], types) in cases {
        let text = format!("{head}{}\n{}\n", first.replace('@', "1.5 2.5 3.5"), second.replace('@', "2.5 2.5 3.5"));
        let figure = Figure::new("a.xyz", &text, &[]);
        assert_eq!(figure.centers(), [DVec3::new(1.5, 2.5, 3.5), DVec3::new(2.5, 2.5, 3.5)], "{text}");
        assert_eq!(figure.values("type"), types, "{text}");
    }
    Figure::new("a.xyz", "1\n\n1 0.5 1.5 0.0 7 9\n", &[]).assert_centers(&[[0.5, 1.5, 0.0]]);
    Figure::new("a.xyz", "x,y,z\n1,2,3\n4, 5, 6\n", &[]).assert_centers(&[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
}

#[test]
fn columns_that_could_be_read_in_two_ways_are_refused() {
    for rows in ["C 0 0.0 0.5 0.5\nC 0 1.5 0.5 0.5", "0.0 0.0 0.0 0.5\n1.0 0.0 0.0 0.5", "1 1 0 0 0\n2 1 1.5 0 0"] {
        assert_refused("a.xyz", format!("2\n\n{rows}\n"), &[], "could be x or a");
    }
    assert_refused("a.xyz", "0 0 0 0.6 0.8 0.0\n0 0 1 0.6 0.8 0.0\n", &[], "could be x or a");
    assert_refused("a.pdb", "ATOM\u{a0}     1\n", &[], "a.pdb:1: the atom's columns are parted by a special space");
    assert_refused("a.xyz", "1,5 2,5 3,5\n", &[], "a.xyz:1: expected the number of particles");
}

#[test]
fn a_later_frame_has_the_first_ones_columns() {
    let text = "1\n\n0.5 0.0 0.0 0.3\n1\n\n1.0 2.5 0.0 0.3\n";
    Figure::new("a.xyz", text, &["frame=1"]).assert_centers(&[[1.0, 2.5, 0.0]]);
}

#[test]
fn a_scanners_cloud_keeps_its_points_and_colours() {
    for name in ["scanner-cloud.xyz", "xyz-counted-cloud.xyz"] {
        let figure = Figure::of_case(name, &[]);
        assert_eq!(figure.particles().atoms(), 150);
        assert!(figure.centers()[0].abs_diff_eq(DVec3::new(0.0132, 0.9993, 0.034), 1e-6));
        assert!(figure.values("red").starts_with("220 220 "));
    }
    let rows = String::from_iter((0..30_000).map(|x| format!("{x}.5 0.5 0.5 -900 10 20 30\n")));
    let figure = Figure::new("a.xyz.gz", gzip(rows), &[]);
    assert_eq!(figure.particles().atoms(), 30_000);
    let values = figure.particles().values(figure.particles().row_of(29_999).unwrap()).unwrap();
    assert_eq!(values.iter().find(|(name, _)| name == "blue").unwrap().1.to_string(), "30");
}

#[test]
fn notes_may_stand_between_xyz_frames() {
    let text = include_str!("../../data/particles/qm9.xyz").repeat(3);
    assert_eq!(Figure::new("a.xyz", text, &[]).particles().frame_count().unwrap(), 3);
}

#[test]
fn a_cell_is_found_wherever_a_file_has_it() {
    let edges = |figure: Figure| figure.particles().cell().map(|cell| cell.edges);
    let diagonal = |x, y, z| Some(DMat3::from_diagonal(DVec3::new(x, y, z)));
    assert_eq!(edges(Figure::of_case("xyz-cell-comment.xyz", &[])), diagonal(7.0, 7.0, 7.0));
    assert_eq!(edges(Figure::of_case("gro-big-box.gro", &[])), diagonal(12_000.0, 12_000.0, 12_000.0));
    assert_eq!(edges(Figure::of_case("cell-after.cif", &[])), diagonal(10.0, 20.0, 30.0));
    let models =
        include_str!("../../data/particles/cell-after.cif").replace("_atom_site.id", "_atom_site.pdbx_PDB_model_num");
    assert_eq!(edges(Figure::new("a.cif", models, &[])), diagonal(10.0, 20.0, 30.0));

    let in_comment = |comment: &str| edges(Figure::new("a.xyz", format!("1\n{comment}\nC 0 0 0\n"), &[]));
    for comment in
        ["box = 4 5 6", "Cell: 4.0, 5.0, 6.0", "# CELL(abcABC): 4 5 6 90 90 90 Step: 0", "cell a=4.0 b=5.0 c=6.0"]
    {
        assert_eq!(in_comment(comment), diagonal(4.0, 5.0, 6.0), "{comment}");
    }
    assert_eq!(in_comment("# CELL(H): 4 1 0 0 5 0 0 0 6").unwrap().y_axis, DVec3::new(1.0, 5.0, 0.0));
    for comment in ["cell 2 2 2", "supercell 2.0 2.0 2.0", "box 0 10 0 10 0 10", "cell 7"] {
        assert_eq!(in_comment(comment), None, "{comment}");
    }
}

#[test]
fn pdb_coordinates_are_found_wherever_a_wide_value_has_pushed_them() {
    let cases = [
        (
            "ATOM  1000000  C   LIG A   1    -100.125-200.250-300.500  1.00  0.00           N",
            [-100.125, -200.25, -300.5],
        ),
        (
            "ATOM      1  C   LIG A10000    1100.1251200.2501300.500  1.00  0.00           N",
            [1100.125, 1200.25, 1300.5],
        ),
        (
            "ATOM      1  C   LIG A   1    -1100.125  20.25012300.500  1.00  0.00           N",
            [-1100.125, 20.25, 12300.5],
        ),
        ("ATOM      1  C   LIG A   1    100.1255200.2500300.5000  1.00  0.00           N", [100.1255, 200.25, 300.5]),
        ("ATOM      1  C   LIG A   1        1.25    2.50    3.75  1.00  0.00           N", [1.25, 2.5, 3.75]),
        ("ATOM      1  C   LIG A   1     11.250  12.500  13.750  1.00  0.00           N", [11.25, 12.5, 13.75]),
    ];
    for (row, position) in cases {
        let figure = Figure::new("a.pdb", format!("{row}\n"), &[]);
        figure.assert_centers(&[position]);
        assert_eq!(["type", "name", "occupancy"].map(|column| figure.values(column)), ["N", "C", "1"], "{row}");
    }
}

#[test]
fn a_residue_that_is_linked_to_a_ligand_keeps_its_own_bonds() {
    // Of its ten bonds, the three between different elements are drawn in halves.
    assert_eq!(Figure::of_case("peptide.pdb", &["bond_orders=false"]).shapes().rods.len(), 10 + 3);
}

#[test]
fn models_are_one_picture_only_in_an_assembly() {
    let model = |z| {
        let atom = |serial, x| pdb_atom("HETATM", serial, " C  ", "LIG", [x, 0.0, z]);
        format!("MODEL\n{}{}ENDMDL\n", atom("1", 0.0), atom("2", 2.5))
    };
    let operators = "REMARK 350 BIOMOLECULE: 1\nREMARK 350   BIOMT1   1  1.0 0.0 0.0 0.0\n";
    let cases = [
        ("a.pdb2", "", 2),
        ("a.pdb", "REMARK 350 BIOMOLECULE: 1\n", 2),
        ("a.pdb", "", 1),
        ("a.pdb", operators, 1),
        ("a.pdb1", "EXPDTA    SOLUTION NMR\n", 1),
    ];
    for (name, header, copies) in cases {
        let text = format!("{header}{}{}CONECT    1    2\nEND\n", model(0.0), model(9.0));
        let figure = Figure::new(name, text, &["style=sticks"]);
        assert_eq!((figure.particles().atoms(), figure.shapes().rods.len()), (2 * copies, copies), "{name} {header}");
    }
}

#[test]
fn each_cif_block_has_its_own_columns_and_cell() {
    let ligand = include_str!("../../data/particles/cif-ligand.cif");
    let with_cell = include_str!("../../data/particles/cell-after.cif");
    let both = ligand.to_owned() + with_cell.trim_start_matches("data_x\n");
    let text = ["data_none\n_entry.id none\n", with_cell, "data_none\n", ligand, super::samples::CIF, &both].concat();
    let mut figure = Figure::new("a.cif.gz", gzip(text), &[]);
    assert_eq!(figure.particles().frame_count().unwrap(), 5);
    for (frame, atoms, height) in [(3, 3, Some(10.0)), (1, 12, None), (4, 2, Some(30.0)), (0, 2, Some(30.0))] {
        figure.opened.scene.models[0].particles.frame = frame;
        figure.update();
        let cell = figure.particles().cell().map(|cell| cell.edges.z_axis.z);
        assert_eq!((figure.particles().atoms(), cell), (atoms, height), "{frame}");
    }
}
