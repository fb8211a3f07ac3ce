//! Each format as its specification has it, and as programs really write it.

use raylume::assets::ColumnSummary;
use raylume::glam::{DMat3, DVec3};

use super::crystals::AS_STORED;
use super::samples::{self, WATER, pdb_atom};
use super::{Figure, gzip};

#[test]
fn every_format_gives_the_same_molecule_however_it_is_saved() {
    for (name, text) in samples::ALL {
        let (first, second) = text.split_at(text.len() / 2);
        let saved = [
            (name.to_owned(), text.into()),
            (name.to_uppercase(), text.replace('\n', "\r\n").into_bytes()),
            (name.to_owned(), format!("\u{feff}{text}").into_bytes()),
            (name.to_owned(), format!("\n{text}\n  \n").into_bytes()),
            (name.to_owned(), text.trim_end().into()),
            (name.to_owned(), text.replace('\n', "  \n").into_bytes()),
            (format!("{name}.gz"), gzip(text)),
            (format!("{name}.gz"), [gzip(first), gzip(second)].concat()),
        ];
        for ((name, bytes), frame) in saved.iter().flat_map(|saved| [(saved, 0), (saved, 1)]) {
            let figure = Figure::new(name, bytes, &[&format!("frame={frame}")]);
            figure.assert_centers(&WATER.map(|[x, y, z]| [x, y, z + f64::from(frame)]));
            assert_eq!(figure.values("element"), "O H H", "{name}");
            assert_eq!(figure.particles().frame_count().unwrap(), 2, "{name}");
            assert_eq!(figure.particles().cell().unwrap().edges, DMat3::IDENTITY * 10.0, "{name}");
            assert_eq!(figure.shapes().rods.len(), 4, "{name}");
            assert_eq!(figure.model().warnings, [""; 0], "{name}");
        }
    }
}

#[test]
fn a_dump_goes_by_its_first_line_and_the_rest_by_name_contents_or_format() {
    for name in ["dump.shear", "misnamed.xyz"] {
        Figure::new(name, samples::DUMP, &[]).assert_centers(&WATER);
    }
    assert!(Figure::new("a.dump", samples::DUMP.replace("X B", "X\u{a0}B"), &[]).particles().cell().is_some());
    Figure::new("pdb1abc.ent", samples::PDB, &[]).assert_centers(&WATER);
    Figure::new("confout.txt", samples::GRO, &[]).assert_centers(&WATER);
    Figure::new("confout.pdb", samples::GRO, &["format=gro"]).assert_centers(&WATER);
    super::assert_refused("notes.txt", "no particles", &[], "`format` is one of");
}

#[test]
fn xyz_comments_may_be_anything() {
    for comment in ["", "42", "1 2 3 4", "lattice=fcc properties=good", "E = -1.5, a=\"open", "\u{e5}=\u{e5}"] {
        let figure = Figure::new("a.xyz", format!("1\n{comment}\nFe\t1.5D0 +2e0 3*^0 9 extra\n"), &[]);
        figure.assert_centers(&[[1.5, 2.0, 3.0]]);
        assert_eq!(figure.particles().cell(), None);
    }
}

#[test]
fn xyz_types_may_be_symbols_atomic_numbers_or_plain_numbers() {
    let types = |names: &[&str]| {
        let rows: String = names.iter().zip(0..).map(|(name, x)| format!("{name} {x} 0 0\n")).collect();
        Figure::new("a.xyz", format!("{}\n\n{rows}", names.len()), &[]).values("type")
    };
    assert_eq!(types(&["FE", "fe", "Fe", "C1"]), "Fe Fe Fe C1");
    assert_eq!(types(&["8", "1", "1"]), "O H H");
    assert_eq!(types(&["2", "1", "1"]), "2 1 1");
}

#[test]
fn extended_xyz_names_its_columns_in_any_order() {
    let header = "pbc=\"T F T\" Properties=force:R:3:pos:R:3:fixed:L:1:species:S:1 Lattice=\"2 0 0 1 3 0 0 0 4\"";
    let figure = Figure::new("a.xyz", format!("2\n{header}\n7 8 9 1 2 3 T Si\n-7 -8 -9 4 5 6 F O\n"), &AS_STORED);
    figure.assert_centers(&[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
    assert_eq!(["type", "force[2]", "fixed"].map(|column| figure.values(column)), ["Si O", "8 -8", "T F"]);
    let cell = figure.particles().cell().unwrap();
    assert_eq!((cell.edges.y_axis, cell.periodic), (DVec3::new(1.0, 3.0, 0.0), [true, false, true]));
}

#[test]
fn extended_xyz_text_may_be_quoted() {
    let rows = "\"a b\" Cu 1 2 3\nc Zr 4 5 6\n\"open Al 7 8 9\n";
    let figure = Figure::new("a.xyz", format!("3\nProperties=note:S:1:species:S:1:pos:R:3\n{rows}"), &[]);
    figure.assert_centers(&[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]]);
    assert_eq!(["type", "note"].map(|column| figure.values(column)), ["Cu Zr Al", "a b c \"open"]);
}

#[test]
fn notes_after_the_last_xyz_frame_are_passed_over() {
    let figure = Figure::new("a.xyz", "1\ngdb 1\nC 0 0 0 -0.5\n1341.3 1341.4 1562.6 3038.3\nC\tC\nInChI=1S\n", &[]);
    assert_eq!(figure.particles().frame_count().unwrap(), 1);
}

fn dump(bounds: &str, columns: &str, rows: &[&str]) -> Figure {
    let count = rows.len();
    let rows = rows.join("\n");
    let header =
        format!("ITEM: UNITS\nlj\nITEM: TIMESTEP\n7\nITEM: NUMBER OF ATOMS\n{count}\nITEM: BOX BOUNDS {bounds}");
    Figure::new("a.dump", format!("{header}\nITEM: ATOMS {columns}\n{rows}\n"), &[])
}

#[test]
fn a_tilted_dump_holds_the_box_around_its_cell() {
    // The cell spans 1..11, 2..12 and 3..13, with xy = 2, xz = -1 and yz = -3.
    let figure = dump("xy xz yz pp fs pp\n0 13 2\n-1 12 -1\n3 13 -3", "zs xs ys", &["0 0 0", "1 1 1", "0.5 0 0"]);
    figure.assert_centers(&[[1.0, 2.0, 3.0], [12.0, 9.0, 13.0], [0.5, 0.5, 8.0]]);
    assert_eq!(figure.particles().cell().unwrap().periodic, [true, false, true]);
}

#[test]
fn a_dump_may_give_the_edges_of_its_cell() {
    dump("abc origin pp pp pp\n2 1 0 5\n0 2 1 6\n1 0 2 7", "xs ys zs", &["1 1 0"]).assert_centers(&[[7.0, 9.0, 8.0]]);
}

#[test]
fn a_dump_prefers_plain_coordinates_and_may_lack_z() {
    let bounds = "pp pp pp\n0 10\n0 10\n-0.5 0.5";
    dump(bounds, "xu yu zu x y z", &["11 12 0 1 2 0.25"]).assert_centers(&[[1.0, 2.0, 0.25]]);
    dump(bounds, "xsu ysu zsu", &["1.5 -0.5 1"]).assert_centers(&[[15.0, -5.0, 0.5]]);
    let flat = dump(bounds, "id x y", &["1 3 4"]);
    flat.assert_centers(&[[3.0, 4.0, 0.0]]);
    assert_eq!(flat.particles().cell().unwrap().periodic, [true, true, false]);
}

#[test]
fn a_dump_keeps_values_that_32_bits_cannot() {
    let figure = dump("\n0 1\n0 1\n0 1", "id x y z c_e[1]", &["123456789 0 0 0 6e-204", "5 1 1 1 -nan"]);
    assert_eq!(figure.values("id"), "123456789 5");
    assert_eq!(figure.contents("c_e[1]"), ColumnSummary::Range(Some([6e-204; 2])));
}

#[test]
fn pdb_elements_follow_from_names_where_the_column_is_missing() {
    let atoms = [
        (" CA ", "ALA", "C"),
        ("CA  ", "ALA", "C"),
        ("CA  ", "CA", "Ca"),
        (" CA ", "CA", "Ca"),
        ("HG21", "THR", "H"),
        ("HG21", "LIG", "H"),
        ("1HB ", "LIG", "H"),
        ("HG  ", "HG", "Hg"),
        (" NA ", "HEM", "N"),
        ("FE  ", "HEM", "Fe"),
        (" CL1", "LIG", "Cl"),
        ("SE  ", "MSE", "Se"),
        (" SOD", "SOD", "Na"),
        (" OW ", "SOL", "O"),
        (" O5'", "DA", "O"),
    ];
    let text: String = atoms.iter().map(|(name, residue, _)| pdb_atom("ATOM", "1", name, residue, [0.0; 3])).collect();
    assert_eq!(Figure::new("a.pdb", text, &[]).values("type"), atoms.map(|atom| atom.2).join(" "));
}

#[test]
fn pdb_serials_may_overflow_and_fields_may_touch() {
    let far = [-100.125, -200.25, -300.5];
    let text = ["99999", "186a0", "A0000", "*****"].map(|serial| pdb_atom("HETATM", serial, " C  ", "LIG", far));
    Figure::new("a.pdb", text.concat(), &[]).assert_centers(&[far; 4]);
}

#[test]
fn pdb_frames_may_end_in_end_alone() {
    let frame = |x| pdb_atom("ATOM", "1", " C  ", "LIG", [x, 0.0, 0.0]) + "END\n";
    let figure = Figure::new("a.pdb", [1.0, 2.0, 3.0].map(frame).concat(), &["frame=2"]);
    figure.assert_centers(&[[3.0, 0.0, 0.0]]);
    assert_eq!(figure.particles().frame_count().unwrap(), 3);
}

#[test]
fn mmcif_values_may_be_quoted_shuffled_missing_and_wrapped() {
    let tags = ["Cartn_z", "label_comp_id", "Cartn_x", "label_atom_id", "Cartn_y", "B_iso_or_equiv"];
    let tags = tags.map(|tag| format!("_atom_site.{tag}\n")).concat();
    let note = "_struct.title\n;a note\nloop_\n_atom_site.id\n;\n";
    let rows = "3 DA 1 \"O5'\" 2 ?\n6 'A B' 4\n 'C4'' 5 7.5 # why\n9 DA 7 N1' 8 .\n";
    let figure = Figure::new("a.cif", format!("data_x\n{note}loop_\n{tags}{rows}loop_\n_other.id\n1\n"), &[]);
    figure.assert_centers(&[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]]);
    let values = ["type", "name", "residue", "b_factor"].map(|column| figure.values(column));
    assert_eq!(values, ["O C N", "O5' C4' N1'", "DA A B DA", "NaN 7.5 NaN"]);
}

#[test]
fn mmcif_numbers_may_carry_an_uncertainty() {
    let lengths = ["a", "b", "c"].map(|edge| format!("_cell.length_{edge} 10.0(2)\n")).concat();
    let angles = ["alpha", "beta", "gamma"].map(|angle| format!("_cell.angle_{angle} 90\n")).concat();
    let tags = ["type_symbol", "Cartn_x", "Cartn_y", "Cartn_z"].map(|tag| format!("_atom_site.{tag}\n")).concat();
    let figure = Figure::new("a.cif", format!("data_x\n{lengths}{angles}loop_\n{tags}C 1.5(3) 2 3.25(12)\n"), &[]);
    figure.assert_centers(&[[1.5, 2.0, 3.25]]);
    assert_eq!(figure.particles().cell().unwrap().edges.x_axis.x, 10.0);
}

#[test]
fn mmcif_may_write_one_atom_as_pairs() {
    let text = "data_x\n_atom_site.type_symbol ZN\n_atom_site.Cartn_x 1\n_atom_site.Cartn_y 2\n_atom_site.Cartn_z 3\n";
    Figure::new("a.cif", text, &[]).assert_centers(&[[1.0, 2.0, 3.0]]);
}

#[test]
fn gro_may_have_no_title_more_digits_velocities_and_a_tilted_box() {
    let row = "    1NA      NA99999-100.12345-200.00000   0.30000  0.100000 -0.200000  0.300000";
    let figure = Figure::new("a.gro", format!("\n1\n{row}\n1 2 3 0 0 0.5 0 0.25 0.75\n"), &[]);
    figure.assert_centers(&[[-1001.2345, -2000.0, 3.0]]);
    assert_eq!(["type", "vy"].map(|column| figure.values(column)), ["Na", "-0.2"]);
    let edges = [[10.0, 0.0, 0.0], [5.0, 20.0, 0.0], [2.5, 7.5, 30.0]];
    assert_eq!(figure.particles().cell().unwrap().edges.to_cols_array_2d(), edges);
}

#[test]
fn a_frame_that_spans_many_reads_keeps_its_order() {
    let points = (0..60_000).map(|index| DVec3::new(index.into(), 0.125, -0.5));
    let text = samples::xyz("", "Cu", points.clone()).repeat(2);
    for (name, bytes) in [("a.xyz", text.clone().into_bytes()), ("a.xyz.gz", gzip(&text))] {
        let figure = Figure::new(name, bytes, &["frame=1"]);
        assert!(figure.centers().into_iter().eq(points.clone()));
        assert_eq!(
            figure.particles().values(figure.particles().row_of(54_321).unwrap()).unwrap()[0].1.to_string(),
            "54321"
        );
    }
}
