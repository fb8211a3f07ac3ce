//! Molecules: their files, bonds and selections, and how they are kept whole and still.

mod selections;

use std::fmt::Write;

/// One atom of a hand-made structure: its chain, residue's name and number, own name, and position.
type Site = (&'static str, &'static str, u32, &'static str, [f64; 3]);

/// A PDB file with no element column, perhaps in a cubic cell with this edge.
fn pdb(edge: Option<f64>, sites: &[Site]) -> String {
    let cell = |edge: f64| format!("CRYST1{edge:9.3}{edge:9.3}{edge:9.3}  90.00  90.00  90.00 P 1\n");
    let mut text = edge.map(cell).unwrap_or_default();
    for (serial, (chain, residue, number, name, [x, y, z])) in (1..).zip(sites) {
        let names = format!("{serial:5} {name:^4} {residue:<4}{chain:1}{number:4}");
        writeln!(text, "ATOM  {names}    {x:8.3}{y:8.3}{z:8.3}  1.00{:6.2}", f64::from(serial)).unwrap();
    }
    text
}
