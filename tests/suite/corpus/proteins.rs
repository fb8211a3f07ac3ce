//! The secondary structure of real proteins, against what DSSP's own program found.

use std::io::Read;

use super::{path, rows_of};
use crate::particles::Figure;

/// How many residues have this secondary structure.
fn count(name: &str, contents: &[u8], structure: &str) -> usize {
    let select = format!("select=protein and name CA and not altloc B C and secondary_structure {structure}");
    Figure::try_new(name, contents, &[&select, "style=spheres"]).unwrap().shapes().spheres.len()
}

#[test]
#[ignore = "needs the corpus"]
fn secondary_structure_is_that_of_dssp() {
    let rows = rows_of("science/MANIFEST.tsv").into_iter().filter(|row| !row["helix_residues"].is_empty());
    let rows = Vec::from_iter(rows.filter(|row| row["path"].ends_with(".gz")));
    assert!(rows.len() >= 5);
    for row in rows {
        let mut text = String::new();
        let file = std::fs::File::open(path(&format!("science/{}", row["path"]))).unwrap();
        flate2::read::GzDecoder::new(file).read_to_string(&mut text).unwrap();
        let unlisted = ["\nHELIX", "\nSHEET"].iter().fold(text, |text, record| text.replace(record, "\nREMARK"));
        let unlisted = unlisted.replace("_struct_conf.", "_unread.").replace("_struct_sheet_range.", "_unread_too.");
        let name = if row["path"].contains(".cif") { "in.cif" } else { "in.pdb" };
        for structure in ["helix", "strand"] {
            let expected: usize = row[&format!("{structure}_residues")].parse().unwrap();
            let found = count(name, unlisted.as_bytes(), structure);
            assert!(found.abs_diff(expected) <= 2, "{}: {found} in a {structure}, not {expected}", row["path"]);
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn binary_cif_lists_the_structure_that_mmcif_does() {
    let [binary, text] = ["1cbs_full.bcif", "1cbs_updated.cif.gz"].map(|name| {
        let contents = std::fs::read(path(&format!("science/protein/{name}"))).unwrap();
        ["helix", "strand"].map(|structure| count(name, &contents, structure))
    });
    assert!(binary == text && binary[0] > 18, "{binary:?} {text:?}");
}
