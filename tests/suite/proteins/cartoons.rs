//! The shapes of cartoons and traces.

use raylume::glam::DVec3;

use super::samples::{Atom, BETA, chain, helix, molecule, nucleic_strand, pdb, position};
use super::{open, packed, value, warnings};
use crate::particles::Figure;

fn vertices(figure: &Figure) -> Vec<DVec3> {
    let mesh = &figure.model().drawn_meshes().unwrap().meshes()[0];
    mesh.positions().iter().map(|vertex| figure.shapes().origin + vertex.as_dvec3()).collect()
}

/// From a point to the nearest vertex.
fn clearance(figure: &Figure, point: DVec3) -> f64 {
    vertices(figure).iter().map(|vertex| vertex.distance(point)).fold(f64::MAX, f64::min)
}

/// A flat strand of eight residues, which its file lists as one.
fn listed_strand() -> (Vec<Atom>, String) {
    let atoms = chain('A', [0.0; 3], &[[-139.0, 135.0]; 8]);
    let text = format!("SHEET    1   A 2 GLY A   1  GLY A   8  0\n{}", pdb(&atoms));
    (atoms, text)
}

#[test]
fn a_helix_is_a_round_ribbon_about_its_axis() {
    let atoms = helix(20);
    let alpha = |number| position(&atoms, number, "CA");
    // The bisector of each angle of the trace points at the axis, which is 2.27 Å away.
    let on_axis = |at: usize| alpha(at) + (alpha(at - 1) + alpha(at + 1) - 2.0 * alpha(at)).normalize() * 2.27;
    let [from, to] = [6, 15].map(on_axis);
    let inner = vertices(&open(&pdb(&atoms), &["style=cartoon"])).into_iter();
    let inner =
        inner.filter(|vertex| (0.0..1.0).contains(&((vertex - from).dot(to - from) / from.distance_squared(to))));
    let radii = Vec::from_iter(inner.map(|vertex| (vertex - from).reject_from(to - from).length()));
    assert!(radii.len() > 1000 && radii.iter().all(|radius| (radius - 2.27).abs() < 0.36), "{radii:?}");
}

#[test]
fn a_strand_is_flat_and_ends_in_an_arrowhead() {
    let (atoms, text) = listed_strand();
    let middle = |at: usize| (position(&atoms, at, "CA") + position(&atoms, at + 1, "CA")) / 2.0;
    let along = (middle(6) - middle(2)).normalize();
    let vertices = vertices(&open(&text, &["style=cartoon"]));
    let half_width = |from: DVec3, to: DVec3| {
        let between = vertices.iter().filter(|&&it| (it - from).dot(along) > 0.0 && (it - to).dot(along) < 0.0);
        between.map(|vertex| (vertex - middle(2)).reject_from(along).length()).fold(0.0, f64::max)
    };
    let [shaft, head] = [half_width(middle(2), middle(5)), half_width(middle(6), middle(7))];
    assert!((1.0..1.3).contains(&shaft) && (1.7..2.2).contains(&head), "{shaft} {head}");
}

#[test]
fn meshes_face_outwards_and_have_unit_normals() {
    for text in [pdb(&helix(12)), listed_strand().1, pdb(&nucleic_strand(3)), pdb(&helix(1))] {
        let figure = open(&text, &["style=cartoon"]);
        let mesh = &figure.model().drawn_meshes().unwrap().meshes()[0];
        assert!(mesh.normals().iter().all(|normal| normal.is_normalized()));
        for triangle in mesh.triangles() {
            let [a, b, c] = triangle.map(|vertex| mesh.positions()[vertex as usize]);
            let shading: raylume::glam::Vec3 = triangle.iter().map(|&vertex| mesh.normals()[vertex as usize]).sum();
            assert!((b - a).cross(c - a).dot(shading) > -1e-3, "{a} {b} {c}");
        }
    }
}

#[test]
fn missing_and_hidden_residues_leave_a_gap() {
    let atoms = chain('A', [0.0; 3], &[BETA; 12]);
    let sixth = position(&atoms, 6, "CA");
    assert!(clearance(&open(&pdb(&atoms), &["style=trace"]), sixth) < 0.6);
    assert!(clearance(&open(&pdb(&atoms), &["style=trace", "select=not resid 6"]), sixth) > 1.2);
    let broken = Vec::from_iter(atoms.into_iter().filter(|atom| atom.number != 6));
    assert!(clearance(&open(&pdb(&broken), &["style=cartoon"]), sixth) > 3.0);
}

#[test]
fn alpha_carbons_and_beads_alone_give_a_tube_through_them() {
    for name in ["CA", "BB"] {
        let trace = helix(12).into_iter().filter(|atom| atom.name == "CA").map(|atom| Atom { name, ..atom });
        let trace = Vec::from_iter(trace);
        let figure = open(&pdb(&trace), &[]);
        assert!(trace.iter().all(|atom| (clearance(&figure, atom.position) - 0.55).abs() < 0.02), "{name}");
    }
    let thick = open(&pdb(&helix(12)), &["style=trace", "radius=0.8"]);
    assert!((clearance(&thick, position(&helix(12), 5, "CA")) - 0.8).abs() < 0.02);
}

#[test]
fn a_hit_names_the_residue() {
    let residue_at = |figure: &Figure, target: DVec3, side: DVec3| {
        let hit = packed(figure).cast(target + side * 2.0, -side).unwrap();
        value(figure, figure.opened.assets.atom_at(&figure.opened.scene, &hit).unwrap().1, "residue_id")
    };
    let atoms = helix(12);
    let figure = open(&pdb(&atoms), &["style=cartoon"]);
    for number in 2..12 {
        let [before, own, after] = [number - 1, number, number + 1].map(|it| position(&atoms, it, "CA"));
        // Towards the next residue, whose nitrogen is the nearest atom there.
        let target = own + (after - before).normalize() * 1.3;
        assert_eq!(residue_at(&figure, target, (2.0 * own - before - after).normalize()), number.to_string());
    }
    let strand = open(&pdb(&nucleic_strand(6)), &[]);
    assert_eq!(residue_at(&strand, DVec3::new(5.0, 0.2, 10.0), DVec3::Z), "3", "the base is a solid plate");
}

#[test]
fn bases_are_drawn_only_where_they_are_selected() {
    let base = DVec3::new(5.0, 0.0, 5.0);
    let text = pdb(&nucleic_strand(3));
    assert!(clearance(&open(&text, &["style=cartoon"]), base) < 0.35);
    assert!(clearance(&open(&text, &["style=cartoon", "select=backbone"]), base) > 3.5);
}

#[test]
fn what_a_cartoon_cannot_draw_is_said() {
    let ligand = molecule("LIG", 1, &["C1", "C2", "O1"], [9.0; 3]);
    assert!(warnings(&open(&pdb(&ligand), &["style=cartoon"])).contains("a cartoon needs the CA atoms"));
    let complex = pdb(&[helix(12), ligand].concat());
    assert!(warnings(&open(&complex, &["style=cartoon"])).contains("a cartoon leaves out the 3 atoms"));
    assert_eq!(warnings(&open(&complex, &["style=cartoon", "select=protein"])), "");
}

#[test]
fn atoms_that_coincide_give_no_fault() {
    let heaped = Vec::from_iter(helix(12).into_iter().map(|atom| Atom { position: DVec3::ONE, ..atom }));
    let figure = open(&pdb(&heaped), &["style=cartoon"]);
    assert!(vertices(&figure).iter().all(|vertex| vertex.distance(DVec3::ONE) < 1.0));
}
