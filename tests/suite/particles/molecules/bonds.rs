//! Bonds by name and by pair, their orders, and hydrogen bonds.

use raylume::data::{BondOrder, Particles};
use raylume::glam::{DVec2, DVec3, Vec3};
use raylume::scene::{Model, Opened};

use super::super::{Figure, assert_refused};
use super::{Site, molfile, pdb, xyz};

const PLAIN: [&str; 2] = ["style=ball-and-stick", "bond_orders=false"];

/// Two cysteines with a stretched side chain and a disulfide, and a water that clashes with one of them.
fn dipeptide(residue: &'static str, hydrogen: &'static str, oxygen: &'static str) -> [Site; 14] {
    [
        ("A", residue, 1, "N", [0.0, 0.0, 0.0]),
        ("A", residue, 1, hydrogen, [-1.0, 0.0, 0.0]),
        ("A", residue, 1, "CA", [1.45, 0.0, 0.0]),
        ("A", residue, 1, "CB", [1.45, 2.4, 0.0]),
        ("A", residue, 1, "SG", [2.6, 3.8, 0.0]),
        ("A", residue, 1, "C", [2.9, -0.4, 0.0]),
        ("A", residue, 2, "N", [4.25, -0.4, 0.0]),
        ("A", residue, 2, "CA", [5.6, 0.3, 0.0]),
        ("A", residue, 2, "CB", [5.6, 2.0, 0.0]),
        ("A", residue, 2, "SG", [4.65, 3.6, 0.0]),
        ("A", residue, 2, "C", [7.0, -0.3, 0.0]),
        ("A", residue, 2, oxygen, [7.0, -1.5, 0.0]),
        ("W", "SOL", 3, "OW", [7.0, -2.9, 0.0]),
        ("W", "SOL", 3, "HW1", [7.0, -4.5, 0.0]),
    ]
}

#[test]
fn standard_residues_are_bonded_by_name_in_every_spelling() {
    let expected =
        [[0, 1], [0, 2], [2, 3], [2, 5], [3, 4], [4, 9], [5, 6], [6, 7], [7, 8], [7, 10], [8, 9], [10, 11], [12, 13]];
    for (residue, hydrogen, oxygen) in
        [("CYS", "H", "O"), ("CYX", "H1", "OXT"), ("CYS", "HT1", "OT1"), ("CYS2", "1H", "OC2")]
    {
        let figure = Figure::new("a.pdb", pdb(None, &dipeptide(residue, hydrogen, oxygen)), &PLAIN);
        assert_eq!(figure.joined_spheres(), expected, "{residue} {hydrogen} {oxygen}");
    }
    let by_distance = Figure::new("a.pdb", pdb(None, &dipeptide("CYS", "H", "O")), &[PLAIN[0], PLAIN[1], "cutoff=1.5"]);
    assert!(by_distance.joined_spheres().contains(&[11, 12]) && !by_distance.joined_spheres().contains(&[2, 3]));
}

#[test]
fn nucleotides_are_linked_but_not_across_a_gap() {
    let sites = [
        ("A", "DA5", 1, "C3*", [0.0, 0.0, 0.0]),
        ("A", "DA5", 1, "O3*", [1.4, 0.0, 0.0]),
        ("A", "THY", 2, "P", [3.7, 0.0, 0.0]),
        ("A", "THY", 2, "O1P", [3.7, 1.5, 0.0]),
        ("A", "THY", 2, "O3'", [7.0, 0.0, 0.0]),
        ("A", "DG", 5, "P", [10.5, 0.0, 0.0]),
    ];
    assert_eq!(Figure::new("a.pdb", pdb(None, &sites), &PLAIN).joined_spheres(), [[0, 1], [1, 2], [2, 3]]);
}

#[test]
fn a_repeated_conect_is_a_double_bond() {
    let sites = [
        ("A", "LIG", 1, "C1", [0.0; 3]),
        ("A", "LIG", 1, "C2", [1.5, 0.0, 0.0]),
        ("A", "LIG", 1, "O", [2.2, 1.0, 0.0]),
    ];
    let file = tempfile::NamedTempFile::with_suffix(".pdb").unwrap();
    std::fs::write(&file, pdb(None, &sites) + "CONECT    1    2\nCONECT    2    1    3    3\nCONECT    3    2    2\n")
        .unwrap();
    let particles = Particles::frames_of(&file).unwrap().frame(0).unwrap();
    assert_eq!(particles.bond_orders(), [BondOrder::Single, BondOrder::Double]);
}

#[test]
fn cutoffs_bond_only_their_pairs() {
    let row = [("Ti", 0.0), ("O", 2.2), ("O", 3.4), ("Ti", 5.9)].map(|(symbol, x)| (symbol, DVec3::X * x));
    let joined = |cutoffs: &str| Figure::new("a.xyz", xyz("", &row), &[cutoffs]).joined_spheres();
    assert_eq!(joined("cutoffs={Ti-O=2.3}"), [[0, 1]]);
    assert_eq!(joined("cutoffs={o-ti=2.6, O-O=1.3}"), [[0, 1], [1, 2], [2, 3]]);
    let counted = Figure::new("a.xyz", xyz("", &row), &["cutoffs={Ti-O=3.5}", "color_by=coordination"]);
    assert_eq!(counted.values("coordination"), "2 1 2 1");

    let absent = Figure::new("a.xyz", xyz("", &row), &["cutoffs={Tl-O=2.3}"]);
    assert!(absent.model().warnings[0].contains("no particle has the type \"Tl\"; there are O, Ti"));
    assert_refused("a.xyz", xyz("", &row), &["cutoffs={TiO=2.3}"], "must name two types or elements");
    assert_refused("a.xyz", xyz("", &row), &["cutoffs={Ti-O=0}"], "must be greater than 0");
}

#[test]
fn a_bond_has_a_rod_for_each_order_in_the_plane_of_its_neighbours() {
    let carbons = [[0.0, 0.0, 0.0], [1.4, 0.0, 0.0], [2.1, 0.0, 1.2]].map(|at| ("C", at));
    for (kind, count) in [(1, 2), (2, 3), (3, 4), (4, 4)] {
        let text = molfile("", &carbons, &[[1, 2, kind], [2, 3, 1]]);
        let figure = Figure::new("a.mol", &text, &[]);
        assert_eq!(figure.shapes().rods.len(), count);
        assert!(figure.shapes().rods.iter().all(|rod| rod.from.y.abs() < 1e-6 && rod.to.y.abs() < 1e-6));
        assert_eq!(Figure::new("a.mol", &text, &["bond_orders=false"]).shapes().rods.len(), 2);
    }
}

#[test]
fn the_dashes_of_an_aromatic_ring_are_inside_it() {
    let corner = |index: u32| {
        ("C", (DVec3::from((DVec2::from_angle(f64::from(index * 60).to_radians()), 0.0)) * 1.4).to_array())
    };
    let mut atoms = Vec::from_iter((0..6).map(corner));
    atoms.push(("C", [2.9, 0.0, 0.0]));
    let bonds = Vec::from_iter((1..=6).map(|atom| [atom, atom % 6 + 1, 4]).chain([[1, 7, 1]]));
    let figure = Figure::new("a.mol", molfile("", &atoms, &bonds), &[]);
    let is_inside = |end: Vec3| (figure.shapes().origin + end.as_dvec3()).length() < 1.1;
    assert_eq!(figure.shapes().rods.iter().filter(|rod| is_inside(rod.from) && is_inside(rod.to)).count(), 12);
}

#[test]
fn a_hydrogen_bond_needs_a_hydrogen_that_points_at_the_acceptor() {
    let dimer = |hydrogen: [f64; 3]| {
        let hydrogens = [hydrogen, [-0.24, -0.93, 0.0], [3.4, 0.0, 0.76], [3.4, 0.0, -0.76]].map(|at| ("H", at.into()));
        xyz("", &[&[("O", DVec3::ZERO), ("O", DVec3::X * 2.85)][..], &hydrogens].concat())
    };
    let dashes = |name: &str, text: &str, key: &str| {
        let figure = Figure::new(name, text, &[key, "style=sticks"]);
        Vec::from_iter(
            figure
                .shapes()
                .rods
                .iter()
                .filter(|rod| rod.radius < 0.06)
                .map(|rod| rod.from.x + figure.shapes().origin.x as f32),
        )
    };
    let bonded = dashes("a.xyz", &dimer([0.96, 0.0, 0.0]), "hydrogen_bonds=true");
    assert!(bonded.len() >= 3 && bonded.iter().all(|x| (0.96..2.85).contains(x)), "{bonded:?}");
    assert_eq!(dashes("a.xyz", &dimer([0.96, 0.0, 0.0]), "hydrogen_bonds=index 0"), bonded);
    assert!(dashes("a.xyz", &dimer([0.96, 0.0, 0.0]), "hydrogen_bonds=index 3").is_empty());
    assert!(dashes("a.xyz", &dimer([-0.24, 0.93, 0.0]), "hydrogen_bonds=true").is_empty());

    // With no hydrogens, a hydroxyl group gives to a carbonyl group, and another carbonyl group does not.
    let facing =
        |length: f64| xyz("", &[("C", -length), ("O", 0.0), ("O", 2.8), ("C", 4.03)].map(|(it, x)| (it, DVec3::X * x)));
    assert!(!dashes("a.xyz", &facing(1.42), "hydrogen_bonds=true").is_empty());
    assert!(dashes("a.xyz", &facing(1.23), "hydrogen_bonds=true").is_empty());
}

#[test]
fn a_rigid_water_has_no_rod_between_its_hydrogens() {
    let water = Particles::new([[0.0, 0.0, 0.1], [0.76, 0.59, 0.0], [-0.76, 0.59, 0.0]]).unwrap();
    let water = water.with_types(["O", "H", "H"]).unwrap().with_bonds([[0, 1], [0, 2], [1, 2]]).unwrap();
    let figure = Figure { opened: Opened::automatic(Model::new(water), &[]).unwrap(), folder: None };
    assert_eq!(figure.joined_spheres(), [[0, 1], [0, 2]]);
    assert_eq!(figure.info()["bonds"], 3);
}
