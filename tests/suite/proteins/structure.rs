//! The column `secondary_structure`.

use super::samples::{ALPHA, BETA, chain, hairpin, helix, models, pdb};
use super::{open, value};

/// The first letter of each residue's value, in chains of glycine.
fn letters(text: &str, frame: usize) -> String {
    let figure = open(text, &["style=spheres", "color_by=secondary_structure", &format!("frame={frame}")]);
    (0..figure.particles().atoms()).step_by(4).map(|row| value(&figure, row, "secondary_structure").remove(0)).collect()
}

#[test]
fn hydrogen_bonds_give_helices_and_strands() {
    assert_eq!(letters(&pdb(&helix(12)), 0), "chhhhhhhhhhc");
    assert_eq!(letters(&pdb(&chain('A', [0.0; 3], &[[-49.0, -26.0]; 8])), 0), "chhhhhhc", "a 3-10 helix");
    assert_eq!(&letters(&pdb(&chain('A', [0.0; 3], &hairpin())), 0)[2..10], "sssccsss");
    assert_eq!(letters(&pdb(&chain('A', [0.0; 3], &[BETA; 8])), 0), "cccccccc", "a strand needs a partner");
}

#[test]
fn no_helix_spans_a_gap() {
    let mut atoms = helix(19);
    atoms.retain(|atom| atom.number != 10);
    assert_eq!(letters(&pdb(&atoms), 0), "chhhhhhhcchhhhhhhc");
}

#[test]
fn a_files_own_records_come_first() {
    let records = "HELIX    1   1 GLY A    2  GLY A    4  1\nSHEET    1   A 2 GLY A   7  GLY A   9  0\n\
                   SHEET    1   B 2 GLY A   8  GLY A   8  0\nHELIX    2   2 GLY B    1  GLY B   12  1\n";
    let file = format!("{records}{}", models([helix(12), helix(12)]));
    assert_eq!([0, 1].map(|frame| letters(&file, frame)), ["chhhccsssccc"; 2]);
    assert_eq!(letters(&file.replace('\n', "\r\n").replace("HELIX ", "helix "), 0), "chhhccsssccc");

    let row = |atom: &super::samples::Atom| {
        let [x, y, z] = atom.position.to_array();
        format!("{} {} GLY A {} {x:.3} {y:.3} {z:.3}\n", &atom.name[..1], atom.name, atom.number)
    };
    let table = |category: &str, tags: &str| {
        format!("loop_\n{}", String::from_iter(tags.split(' ').map(|tag| format!("_{category}.{tag}\n"))))
    };
    let cif = [
        "data_x\n".to_owned(),
        table("struct_conf", "conf_type_id beg_auth_asym_id beg_auth_seq_id end_auth_seq_id"),
        "HELX_P A 2 4\nTURN_P A 5 6\n".to_owned(),
        table("struct_sheet_range", "beg_label_asym_id beg_label_seq_id end_label_seq_id"),
        "A 7 9\n".to_owned(),
        table("atom_site", "type_symbol auth_atom_id auth_comp_id auth_asym_id auth_seq_id Cartn_x Cartn_y Cartn_z"),
        helix(12).iter().map(row).collect(),
        "#\n".to_owned(),
    ];
    assert_eq!(letters(&cif.concat(), 0), "chhhccsssccc");
}

#[test]
fn a_film_keeps_its_usual_structure_until_the_chain_unfolds() {
    let frayed = chain('A', [0.0; 3], &[&[ALPHA; 9][..], &[[-75.0, -10.0], [-90.0, 0.0], [-80.0, 150.0]]].concat());
    assert_ne!(letters(&pdb(&frayed), 0), "chhhhhhhhhhc");
    let film = models([helix(12), frayed, helix(12), helix(12), chain('A', [0.0; 3], &[BETA; 12])]);
    let frames = [0, 1, 2, 4].map(|frame| letters(&film, frame));
    assert_eq!(frames, ["chhhhhhhhhhc", "chhhhhhhhhhc", "chhhhhhhhhhc", "cccccccccccc"]);

    let stretched = chain('A', [0.0; 3], &[BETA; 12]);
    assert_eq!(letters(&models([stretched.clone(), stretched, helix(12)]), 2), "chhhhhhhhhhc");
}
