//! Small chains that are built from their torsion angles.

use std::fmt::Write;

use raylume::glam::{DQuat, DVec3};

/// A residue's φ and ψ.
pub type Torsions = [f64; 2];

pub const ALPHA: Torsions = [-57.0, -47.0];
pub const BETA: Torsions = [-120.0, 130.0];

#[derive(Clone)]
pub struct Atom {
    pub chain: char,
    pub residue: &'static str,
    pub number: usize,
    pub name: &'static str,
    pub position: DVec3,
}

/// Two strands of five residues, and the tight turn between them.
pub fn hairpin() -> Vec<Torsions> {
    [&[BETA; 5][..], &[[55.0, -125.0], [-95.0, 10.0]], &[BETA; 5]].concat()
}

/// The atom after three others, from its bond's length, angle and torsion.
fn next([a, b, c]: [DVec3; 3], length: f64, angle: f64, torsion: f64) -> DVec3 {
    let along = (c - b).normalize();
    let bent = DQuat::from_axis_angle((b - a).cross(along).normalize(), (180.0 - angle).to_radians()) * along;
    c + DQuat::from_axis_angle(along, torsion.to_radians()) * bent * length
}

/// Polyglycine, numbered from 1, with its first atom at `start`.
pub fn chain(chain: char, start: [f64; 3], torsions: &[Torsions]) -> Vec<Atom> {
    let mut backbone = [DVec3::ZERO, DVec3::new(1.458, 0.0, 0.0), DVec3::new(2.005, 1.424, 0.0)];
    let mut atoms = Vec::new();
    for (index, &[_, psi]) in torsions.iter().enumerate() {
        let [n, ca, c] = backbone;
        for (name, at) in [("N", n), ("CA", ca), ("C", c), ("O", next(backbone, 1.231, 120.5, psi + 180.0))] {
            atoms.push(Atom { chain, residue: "GLY", number: index + 1, name, position: at + DVec3::from(start) });
        }
        let next_n = next(backbone, 1.329, 116.2, psi);
        let next_ca = next([ca, c, next_n], 1.458, 121.7, 180.0);
        let phi = torsions.get(index + 1).map_or(0.0, |torsions| torsions[0]);
        backbone = [next_n, next_ca, next([c, next_n, next_ca], 1.525, 111.2, phi)];
    }
    atoms
}

pub fn helix(residues: usize) -> Vec<Atom> {
    chain('A', [0.0; 3], &vec![ALPHA; residues])
}

/// A molecule whose atoms lie in a row along x.
pub fn molecule(residue: &'static str, number: usize, names: &[&'static str], start: [f64; 3]) -> Vec<Atom> {
    let position = |index: usize| DVec3::from(start) + DVec3::X * 1.45 * index as f64;
    let atom =
        |(index, &name): (usize, &&'static str)| Atom { chain: 'X', residue, number, name, position: position(index) };
    names.iter().enumerate().map(atom).collect()
}

/// So many copies of a molecule, on a grid that starts at the height `z`.
pub fn layer(residue: &'static str, names: &[&'static str], count: usize, z: f64) -> Vec<Atom> {
    let copy =
        |index: usize| molecule(residue, index + 1, names, [(index % 12) as f64 * 7.0, (index / 12) as f64 * 4.0, z]);
    (0..count).flat_map(copy).collect()
}

/// A straight strand of cytosines along z, whose bases stand out along x.
pub fn nucleic_strand(count: usize) -> Vec<Atom> {
    let nucleotide = |index: usize| {
        let ring = ["N1", "C2", "N3", "C4", "C5", "C6"].into_iter().zip(0..).map(|(name, corner)| {
            (name, DVec3::X * 5.0 - DQuat::from_rotation_z(f64::from(corner * 60).to_radians()) * DVec3::X * 1.4)
        });
        let lift = DVec3::Z * 5.0 * index as f64;
        let atom = move |(name, at): (_, DVec3)| Atom {
            chain: 'D',
            residue: "DC",
            number: index + 1,
            name,
            position: at + lift,
        };
        [("C4'", DVec3::ZERO)].into_iter().chain(ring).map(atom)
    };
    (0..count).flat_map(nucleotide).collect()
}

pub fn position(atoms: &[Atom], number: usize, name: &str) -> DVec3 {
    atoms.iter().find(|atom| atom.number == number && atom.name == name).unwrap().position
}

pub fn pdb(atoms: &[Atom]) -> String {
    let mut text = String::new();
    for (serial, Atom { chain, residue, number, name, position }) in (1..).zip(atoms) {
        let [x, y, z] = position.to_array();
        let element = if name == residue { *name } else { &name[..1] };
        let names = format!("{serial:5} {name:^4} {residue:<4}{chain}{number:4}");
        writeln!(text, "ATOM  {names}    {x:8.3}{y:8.3}{z:8.3}  1.00{:6.2}{element:>12}", *number as f64).unwrap();
    }
    text
}

pub fn models(frames: impl IntoIterator<Item = Vec<Atom>>) -> String {
    frames.into_iter().map(|atoms| format!("MODEL\n{}ENDMDL\n", pdb(&atoms))).collect()
}
