//! Small files. Those in [`ALL`] hold the same two frames: a water molecule, then the same 1 Å higher.

use raylume::glam::DVec3;

pub const WATER: [[f64; 3]; 3] = [[1.0, 2.0, 3.0], [1.8, 2.6, 3.0], [0.2, 2.6, 3.0]];

pub const XYZ: &str = "\
3
Lattice=\"10 0 0 0 10 0 0 0 10\" Properties=species:S:1:pos:R:3:q:R:1 Timestep=100
O 1.0 2.0 3.0 -0.8
H 1.8 2.6 3.0 0.3
H 0.2 2.6 3.0 0.5
3
Lattice=\"10 0 0 0 10 0 0 0 10\" Properties=species:S:1:pos:R:3:q:R:1 Timestep=200
O 1.0 2.0 4.0 -0.6
H 1.8 2.6 4.0 0.3
H 0.2 2.6 4.0 0.3
";

pub const DUMP: &str = "\
ITEM: TIMESTEP
100
ITEM: NUMBER OF ATOMS
3
ITEM: BOX BOUNDS pp pp pp
0 10
0 10
0 10
ITEM: ATOMS id type element x y z
1 2 O 1.0 2.0 3.0
2 1 H 1.8 2.6 3.0
3 1 H 0.2 2.6 3.0
ITEM: TIMESTEP
200
ITEM: NUMBER OF ATOMS
3
ITEM: BOX BOUNDS pp pp pp
0 10
0 10
0 10
ITEM: ATOMS id type element x y z
1 2 O 1.0 2.0 4.0
2 1 H 1.8 2.6 4.0
3 1 H 0.2 2.6 4.0
";

pub const PDB: &str = "\
CRYST1   10.000   10.000   10.000  90.00  90.00  90.00 P 1           1
MODEL        1
HETATM    1  O   HOH A   1       1.000   2.000   3.000  1.00 20.00           O
HETATM    2  H1  HOH A   1       1.800   2.600   3.000  1.00 30.00           H
HETATM    3  H2  HOH A   1       0.200   2.600   3.000  1.00 40.00           H
ENDMDL
MODEL        2
HETATM    1  O   HOH A   1       1.000   2.000   4.000  1.00 20.00           O
HETATM    2  H1  HOH A   1       1.800   2.600   4.000  1.00 30.00           H
HETATM    3  H2  HOH A   1       0.200   2.600   4.000  1.00 40.00           H
ENDMDL
CONECT    1    2    3
END
";

pub const CIF: &str = "\
data_water
_cell.length_a 10
_cell.length_b 10
_cell.length_c 10
_cell.angle_alpha 90
_cell.angle_beta 90
_cell.angle_gamma 90
loop_
_atom_site.type_symbol
_atom_site.label_atom_id
_atom_site.Cartn_x
_atom_site.Cartn_y
_atom_site.Cartn_z
_atom_site.pdbx_PDB_model_num
O O 1.0 2.0 3.0 1
H H1 1.8 2.6 3.0 1
H H2 0.2 2.6 3.0 1
O O 1.0 2.0 4.0 2
H H1 1.8 2.6 4.0 2
H H2 0.2 2.6 4.0 2
#
";

pub const GRO: &str = "\
water t= 0.2 step= 100
3
    1SOL     OW    1   0.100   0.200   0.300
    1SOL    HW1    2   0.180   0.260   0.300
    1SOL    HW2    3   0.020   0.260   0.300
   1.00000   1.00000   1.00000
water t= 0.4 step= 200
3
    1SOL     OW    1   0.100   0.200   0.400
    1SOL    HW1    2   0.180   0.260   0.400
    1SOL    HW2    3   0.020   0.260   0.400
   1.00000   1.00000   1.00000
";

pub const ALL: [(&str, &str); 5] = [("a.xyz", XYZ), ("a.dump", DUMP), ("a.pdb", PDB), ("a.cif", CIF), ("a.gro", GRO)];

/// An XYZ frame of one type.
pub fn xyz(comment: &str, name: &str, points: impl IntoIterator<Item = DVec3>) -> String {
    let rows: Vec<_> = points.into_iter().map(|at| format!("{name} {} {} {}\n", at.x, at.y, at.z)).collect();
    format!("{}\n{comment}\n{}", rows.len(), rows.concat())
}

/// Particles of type 1 with `edges` for a periodic cell, at the given shares of it.
pub fn crystal(edges: [[f64; 3]; 3], shares: &[[f64; 3]]) -> String {
    let lattice = edges.as_flattened().iter().map(f64::to_string).collect::<Vec<_>>().join(" ");
    let edges = raylume::glam::DMat3::from_cols_array_2d(&edges);
    xyz(&format!("Lattice=\"{lattice}\""), "1", shares.iter().map(|&share| edges * DVec3::from(share)))
}

pub const CUBE: [[f64; 3]; 3] = [[4.0, 0.0, 0.0], [0.0, 4.0, 0.0], [0.0, 0.0, 4.0]];
pub const FCC: [[f64; 3]; 4] = [[0.0, 0.0, 0.0], [0.5, 0.5, 0.0], [0.5, 0.0, 0.5], [0.0, 0.5, 0.5]];

/// One row of a PDB file. `name` is its four columns.
pub fn pdb_atom(record: &str, serial: &str, name: &str, residue: &str, [x, y, z]: [f64; 3]) -> String {
    format!("{record:6}{serial:>5} {name:4} {residue:>3} A   1    {x:8.3}{y:8.3}{z:8.3}\n")
}

/// Six chains of twenty beads, one after another, that wind about each other. Each bond has length 1.
pub fn melt(dice: &mut fastrand::Rng) -> Vec<DVec3> {
    let mut placed: Vec<DVec3> = Vec::new();
    while placed.len() < 120 {
        let step = DVec3::from([(); 3].map(|()| dice.f64() - 0.5));
        let next =
            if placed.len().is_multiple_of(20) { step * 4.0 } else { placed[placed.len() - 1] + step.normalize() };
        if placed.iter().all(|other| other.distance(next) > 0.9) {
            placed.push(next);
        }
    }
    placed
}
