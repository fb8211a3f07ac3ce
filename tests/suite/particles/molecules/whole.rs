//! Molecules that a cell's faces cut, and frames that are fitted to the first.

use std::fmt::Write;

use raylume::glam::{DAffine3, DMat3, DQuat, DVec3};

use super::super::{Figure, assert_refused};
use super::{Site, pdb, xyz};

const SPHERES: &str = "style=spheres";
/// A small periodic file would be shown as a crystal is, with its cell filled.
const NO_CELL: [&str; 2] = ["cell=false", "boundary=false"];

/// A zigzag of carbons along `direction`.
fn chain(count: usize, start: DVec3, direction: DVec3) -> Vec<DVec3> {
    let side = direction.normalize().any_orthonormal_vector();
    (0..count)
        .map(|atom| start + direction.normalize() * 1.25 * atom as f64 + side * 0.85 * (atom % 2) as f64)
        .collect()
}

fn carbons(comment: &str, positions: impl IntoIterator<Item = DVec3>) -> String {
    xyz(comment, &Vec::from_iter(positions.into_iter().map(|position| ("C", position))))
}

/// A dump in a cube of edge 10. Each row is a molecule's number and an unwrapped position.
fn dump(columns: &str, rows: &[(u32, DVec3)], order: impl Iterator<Item = usize>) -> String {
    let header = format!("ITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS pp pp pp\n0 10\n0 10\n0 10\n", rows.len());
    let mut text = format!("ITEM: TIMESTEP\n0\n{header}ITEM: ATOMS id type x y z {columns}\n");
    for id in order {
        let (molecule, position) = rows[id];
        let flags = (position / 10.0).floor();
        let [x, y, z] = (position - flags * 10.0).to_array();
        let values = columns
            .replace("mol", &molecule.to_string())
            .replace("ix iy iz", &format!("{} {} {}", flags.x, flags.y, flags.z));
        writeln!(text, "{} 1 {x} {y} {z} {values}", id + 1).unwrap();
    }
    text
}

#[track_caller]
fn assert_near(found: &[DVec3], expected: &[DVec3]) {
    let is_near = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| a.distance(*b) < 2e-3);
    assert!(is_near, "{found:?}\nis not\n{expected:?}");
}

fn from_first(positions: &[DVec3]) -> Vec<DVec3> {
    positions.iter().map(|position| position - positions[0]).collect()
}

#[test]
fn a_chain_longer_than_a_slanted_cell_is_joined_and_info_tells_both_extents() {
    let edges = DMat3::from_cols_array(&[12.0, 0.0, 0.0, 7.0, 11.0, 0.0, -5.0, 6.0, 10.0]);
    let whole = chain(24, DVec3::splat(3.0), DVec3::new(1.0, 0.3, 0.3));
    let stored = Vec::from_iter(whole.iter().map(|&position| edges * (edges.inverse() * position).fract_gl()));
    let text = carbons("Lattice=\"12 0 0 7 11 0 -5 6 10\"", stored.clone());

    let joined = Figure::new("a.xyz", &text, &NO_CELL);
    assert_near(&from_first(&joined.centers()), &from_first(&whole));
    assert_eq!(joined.shapes().rods.len(), 23);
    let cut = Figure::new("a.xyz", &text, &["whole=false", "boundary=false"]);
    assert_near(&cut.centers(), &stored);
    assert_eq!(joined.info()["bounds"], cut.info()["bounds"]);
    let x = &joined.info()["columns"][0];
    assert!(x["max"].as_f64().unwrap() - x["min"].as_f64().unwrap() > 22.0, "{x}");
}

#[test]
fn an_endless_chain_is_left_alone_and_the_molecule_beside_it_is_not() {
    let mut stored = Vec::from_iter(chain(8, DVec3::new(4.0, 2.0, 2.0), DVec3::X).into_iter().map(|it| it % 10.0));
    stored.extend([[5.0, 6.0, 9.0], [5.0, 6.8, 9.9], [5.0, 6.0, 0.9]].map(DVec3::from));
    let figure = Figure::new("a.xyz", carbons("Lattice=\"10 0 0 0 10 0 0 0 10\"", stored.clone()), &NO_CELL);
    stored[10].z += 10.0;
    assert_near(&figure.centers(), &stored);
}

#[test]
fn image_flags_join_molecules_and_scatter_no_liquid() {
    let pair = [(0, DVec3::new(9.5, 1.0, 1.0)), (0, DVec3::new(10.5, 1.0, -11.0))];
    let text = dump("ix iy iz", &pair, 0..2);
    assert_near(&Figure::new("a.dump", &text, &[]).centers(), &pair.map(|row| row.1));
    assert_near(&Figure::new("a.dump", &text, &["whole=false"]).centers(), &[pair[0].1, DVec3::new(0.5, 1.0, 9.0)]);

    let mut random = fastrand::Rng::with_seed(1);
    let starts = Vec::from_iter((0..100).map(|_| DVec3::from([0; 3].map(|_| random.f64() * 70.0 - 30.0))));
    let liquid = Vec::from_iter(starts.iter().map(|&position| (0, position)));
    let inside = Vec::from_iter(starts.iter().map(|position| position.rem_euclid(DVec3::splat(10.0))));
    assert_near(&Figure::new("a.dump", dump("ix iy iz", &liquid, 0..100), &[]).centers(), &inside);

    let beads =
        |(molecule, &start): (u32, &DVec3)| chain(6, start, DVec3::ONE).into_iter().map(move |it| (molecule, it));
    let melt = Vec::from_iter((1..).zip(&starts[..20]).flat_map(beads));
    for columns in ["mol ix iy iz", "mol"] {
        let centers = Figure::new("a.dump", dump(columns, &melt, (0..120).map(|row| row * 7 % 120)), &[]).centers();
        let by_id = Vec::from_iter((0..120).map(|id| centers[(0..120).position(|row| row * 7 % 120 == id).unwrap()]));
        for molecule in by_id.chunks(6) {
            assert_near(&from_first(molecule), &from_first(&chain(6, DVec3::ZERO, DVec3::ONE)));
            assert!(molecule.iter().any(|it| it.min_element() >= 0.0 && it.max_element() <= 10.0), "{columns}");
        }
    }
}

/// Two strands of four glycines, side by side from `start` on, and a zinc ion.
fn complex(start: DVec3) -> Vec<Site> {
    let strand = |name: &'static str, offset: DVec3| {
        let atoms = chain(12, start + offset, DVec3::X).into_iter().zip(0..);
        atoms.map(move |(position, atom)| {
            (name, "GLY", atom / 3 + 1, ["N", "CA", "C"][atom as usize % 3], position.into())
        })
    };
    let ion = ("Z", "ZN", 1, "ZN", (start + DVec3::new(12.0, 8.0, 0.0)).into());
    strand("A", DVec3::ZERO).chain(strand("B", DVec3::Y * 5.0)).chain([ion]).collect()
}

fn wrapped(sites: &[Site], edge: f64) -> Vec<Site> {
    sites.iter().map(|site| (site.0, site.1, site.2, site.3, site.4.map(|value| value.rem_euclid(edge)))).collect()
}

fn positions(sites: &[Site]) -> Vec<DVec3> {
    sites.iter().map(|site| site.4.into()).collect()
}

#[test]
fn the_chains_of_a_complex_stay_together_wherever_the_faces_cut_it() {
    for start in [[33.0, 5.0, 5.0], [5.0, 37.0, 5.0], [31.0, 37.0, 39.8]] {
        let whole = complex(start.into());
        let figure = Figure::new("a.pdb", pdb(Some(40.0), &wrapped(&whole, 40.0)), &[SPHERES]);
        assert_near(&from_first(&figure.centers()), &from_first(&positions(&whole)));
    }
}

#[test]
fn a_crystal_structure_stays_as_it_was_deposited() {
    let mut sites = complex(DVec3::new(-20.0, 3.0, 0.0));
    sites.push(("W", "HOH", 9, "O", [-15.0, -1.0, 0.0]));
    let figure = Figure::new("a.pdb", pdb(Some(9.0), &sites), &[SPHERES]);
    assert_near(&figure.centers(), &positions(&sites));
}

#[test]
fn align_holds_a_tumbling_complex_still_with_its_water_around_it() {
    let mut first = complex(DVec3::new(13.0, 17.0, 20.0));
    first.push(("W", "HOH", 9, "O", [20.0, 20.0, 31.0]));
    let moved = |angle: f64| {
        let turn = DQuat::from_axis_angle(DVec3::new(0.6, 0.0, 0.8), angle);
        let motion = DAffine3::from_rotation_translation(turn, DVec3::new(9.0, 14.0, 5.0) * angle);
        let sites = first.iter().map(|it| (it.0, it.1, it.2, it.3, motion.transform_point3(it.4.into()).into()));
        pdb(Some(40.0), &wrapped(&Vec::from_iter(sites), 40.0)) + "END\n"
    };
    let text = [0.0, 1.0, std::f64::consts::PI].map(moved).concat();
    let mut figure = Figure::new("a.pdb", &text, &[SPHERES, "align=name CA", "frame=2"]);
    for frame in [2, 0, 1] {
        figure.opened.scene.models[0].particles.frame = frame;
        figure.update();
        assert_near(&figure.centers(), &positions(&first));
    }
    figure.opened.scene.models[0].particles.align = raylume::scene::Switch::Off;
    figure.update();
    assert!(figure.centers()[0].distance(first[0].4.into()) > 1.0);
    assert_refused("a.pdb", &text, &["align=name XX"], "needs atoms to fit on, and the selection \"name XX\" is empty");
}

#[test]
fn align_finds_a_dump_s_atoms_by_their_ids_and_refuses_other_atoms() {
    let first = [[1.0, 1.0, 1.0], [2.0, 1.0, 1.0], [2.0, 3.0, 1.0], [2.0, 3.0, 4.0]].map(|it| (0, DVec3::from(it)));
    let later = first.map(|(_, it)| (0, DVec3::new(it.y, it.z, it.x) + 2.0));
    let text = dump("", &first, 0..4) + &dump("", &later, (0..4).rev());
    let mut centers = Figure::new("a.dump", text, &["align=true", "frame=1"]).centers();
    centers.reverse();
    assert_near(&centers, &first.map(|row| row.1));

    let text = carbons("", chain(3, DVec3::ZERO, DVec3::X)) + &carbons("", chain(4, DVec3::ZERO, DVec3::X));
    assert_refused("a.xyz", text, &["align=all", "frame=1"], "frame 1 has 4 atoms where the first has 3");
}
