//! Molecules: their files, bonds and selections, and how they are kept whole and still.

mod bonds;
mod files;
mod looks;
mod selections;
mod whole;

use std::fmt::Write;

use raylume::glam::DVec3;
use raylume::job::Summary;

use super::Figure;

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

/// An XYZ frame with this comment.
fn xyz(comment: &str, atoms: &[(&str, DVec3)]) -> String {
    let rows = atoms.iter().map(|(symbol, at)| format!("{symbol} {} {} {}\n", at.x, at.y, at.z));
    format!("{}\n{comment}\n{}", atoms.len(), String::from_iter(rows))
}

/// A V2000 record. Each bond is two atoms, counted from 1, and a type.
fn molfile(name: &str, atoms: &[(&str, [f64; 3])], bonds: &[[u32; 3]]) -> String {
    let mut text =
        format!("{name}\n  by hand\n\n{:3}{:3}  0  0  0  0  0  0  0  0999 V2000\n", atoms.len(), bonds.len());
    atoms.iter().for_each(|(symbol, [x, y, z])| writeln!(text, "{x:10.4}{y:10.4}{z:10.4} {symbol:<3} 0  0").unwrap());
    bonds.iter().for_each(|[a, b, kind]| writeln!(text, "{a:3}{b:3}{kind:3}  0").unwrap());
    text + "M  END\n"
}

impl Figure {
    fn info(&self) -> serde_json::Value {
        serde_json::to_value(Summary::of(&self.opened).unwrap()).unwrap()
    }

    /// The pairs of spheres that a rod joins from centre to centre.
    fn joined_spheres(&self) -> Vec<[usize; 2]> {
        let shapes = self.shapes();
        let sphere = |end| shapes.spheres.iter().position(|sphere| sphere.truncate() == end);
        let rods = &shapes.rods;
        // A rod of two colours is two halves, one after the other.
        let end = |index: usize| sphere(rods[index].to).or_else(|| sphere(rods.get(index + 1)?.to));
        let mut pairs = Vec::from_iter((0..rods.len()).filter_map(|it| Some([sphere(rods[it].from)?, end(it)?])));
        pairs.sort_unstable();
        pairs
    }
}
