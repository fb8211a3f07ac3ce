//! Frames that are long enough to be read on all threads, and the freer forms of mmCIF.

use raylume::assets::ColumnSummary;

use super::{Figure, assert_refused, gzip};

const ATOMS: usize = 6000;
const CIF_HEADER: &str = "data_\nloop_\n_atom_site.type_symbol\n_atom_site.label_atom_id\n_atom_site.Cartn_x\n\
    _atom_site.Cartn_y\n_atom_site.Cartn_z\n_atom_site.pdbx_PDB_model_num\n";

/// The second is shorter than the first, and the third longer.
const LENGTHS: [usize; 3] = [ATOMS, ATOMS - 700, ATOMS + 700];

fn symbol(atom: usize) -> &'static str {
    ["C", "N", "O"][atom % 3]
}

fn pdb() -> String {
    let row = |model: usize, atom: usize| {
        let x = atom % 100 * 2;
        let y = atom / 100 * 2;
        let more =
            [(7, "ANISOU\n"), (1501, "REMARK\n")].map(|(step, line)| if atom.is_multiple_of(step) { line } else { "" });
        format!("ATOM  {atom:5}  {}   ALA A   1    {x:8}{y:8}{model:8}\r\n{}", symbol(atom), more.concat())
    };
    let model = |model| format!("MODEL\n{}ENDMDL\n", String::from_iter((0..LENGTHS[model]).map(|it| row(model, it))));
    (0..3).map(model).collect()
}

fn cif() -> String {
    let row = |model: usize, atom: usize| {
        let gap = if atom.is_multiple_of(1501) { "\n" } else { " " };
        format!("{} 'a b'{gap}{} {} {model} {model}\n", symbol(atom), atom % 100 * 2, atom / 100 * 2)
    };
    let rows = (0..3).flat_map(|model| (0..LENGTHS[model]).map(move |atom| row(model, atom)));
    format!("{CIF_HEADER}{}#\n", String::from_iter(rows))
}

#[test]
fn every_atom_of_every_model_is_read_in_order() {
    for (name, bytes) in
        [("a.pdb", pdb().into()), ("a.cif", cif().into()), ("a.pdb.gz", gzip(pdb())), ("a.cif.gz", gzip(cif()))]
    {
        for (frame, length) in LENGTHS.into_iter().enumerate() {
            let figure = Figure::new(name, &bytes, &[&format!("frame={frame}")]);
            let center = |atom: usize| [atom % 100 * 2, atom / 100 * 2, frame].map(|value| value as f64);
            figure.assert_centers(&Vec::from_iter((0..length).map(center)));
            assert!(figure.shapes().sphere_swatches.iter().copied().eq((0..length as u32).map(|atom| atom % 3)));
            assert_eq!(figure.particles().frame_count().unwrap(), 3);
        }
    }
}

#[test]
fn a_fault_deep_in_a_model_is_told_with_its_line() {
    for (name, text, sound, broken) in
        [("a.pdb", pdb(), "      24     100", "      2x     100"), ("a.cif", cif(), " 24 100 ", " 2x 100 ")]
    {
        let line = text.lines().position(|line| line.contains(sound)).unwrap() + 1;
        assert_refused(name, text.replacen(sound, broken, 1), &[], &format!(":{line}: x must be a finite number"));
    }
}

#[test]
fn cif_rows_may_share_a_line_and_hold_text() {
    let rows = "C a 0 0 0 1 N b 2 0 0 '1' O c 0 0 1 2\nC\n;long\n_name\n; 2 0 1 2\nN d 4 0 1\n;2\n; O e 0 0 2 3\n#\n";
    let frame = |frame: u32| Figure::new("a.cif", format!("{CIF_HEADER}{rows}"), &[&format!("frame={frame}")]);
    frame(0).assert_centers(&[[0.0; 3], [2.0, 0.0, 0.0]]);
    frame(1).assert_centers(&[[0.0, 0.0, 1.0], [2.0, 0.0, 1.0], [4.0, 0.0, 1.0]]);
    frame(2).assert_centers(&[[0.0, 0.0, 2.0]]);
    assert_eq!(
        frame(1).contents("name"),
        ColumnSummary::Labels(["c", "d", "long _name"].map(|it| (it.into(), 1)).into())
    );
}

#[test]
fn a_label_keeps_its_colour_in_a_frame_that_lacks_another() {
    let frame = |rows: &str| format!("2\nProperties=species:S:1:pos:R:3:phase:S:1\n{rows}");
    let text = frame("Qa 0 0 0 gas\nQb 3 0 0 liquid\n") + &frame("Qb 0 0 0 liquid\nQc 3 0 0 ice\n");
    for column in ["color_by=type", "color_by=phase"] {
        let [first, second] =
            ["frame=0", "frame=1"].map(|frame| Figure::new("a.xyz", &text, &[frame, column]).colors());
        assert!(second[0] == first[1] && !first.contains(&second[1]), "{column}");
    }
}
