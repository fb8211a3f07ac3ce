//! Names, units and columns are held against the distances between the particles.

use raylume::assets::Species::{self, Atoms, Beads, Plain};

use super::samples::pdb_atom;
use super::{Figure, assert_refused};

type Atom = (&'static str, [f64; 3]);

const PEPTIDE: [Atom; 9] = [
    ("N", [0.0, 0.0, 0.0]),
    ("CA", [1.46, 0.0, 0.0]),
    ("CB", [2.0, -0.8, 1.2]),
    ("CG", [2.0, -2.3, 1.0]),
    ("CD", [2.6, -3.1, 2.2]),
    ("C", [2.0, 1.42, 0.0]),
    ("O", [1.25, 2.4, 0.0]),
    ("N", [3.33, 1.55, 0.0]),
    ("CA", [4.0, 2.85, 0.0]),
];

fn xyz(comment: &str, atoms: &[Atom]) -> String {
    let rows = atoms.iter().map(|(name, [x, y, z])| format!("{name} {x:.4} {y:.4} {z:.4}\n"));
    format!("{}\n{comment}\n{}", atoms.len(), String::from_iter(rows))
}

fn as_xyz(atoms: &[Atom]) -> Figure {
    Figure::new("a.xyz", xyz("", atoms), &[])
}

/// With no element column.
fn pdb(residue: &str, atoms: &[Atom]) -> String {
    String::from_iter(atoms.iter().map(|&(name, position)| pdb_atom("HETATM", "1", name, residue, position)))
}

fn as_pdb(residue: &str, atoms: &[Atom]) -> Figure {
    Figure::new("a.pdb", pdb(residue, atoms), &[])
}

fn species(figure: &Figure) -> Species {
    figure.particles().species()
}

/// Six waters in a row. A fourth name is 0.15 Å from the oxygen.
fn waters(names: &[&'static str]) -> Vec<Atom> {
    let places = [[0.0, 0.0], [0.757, 0.586], [-0.757, 0.586], [0.0, 0.15]];
    let water =
        |index: u32| names.iter().zip(places).map(move |(&name, [x, y])| (name, [x, y, 3.0 * f64::from(index)]));
    (0..6).flat_map(water).collect()
}

#[test]
fn ions_among_atom_names_are_their_metals() {
    for (name, element) in [("SOD", "Na"), ("POT", "K"), ("CAL", "Ca"), ("CES", "Cs"), ("LIT", "Li"), ("CLA", "Cl")] {
        for distance in [2.9, 20.0] {
            let atoms = [waters(&["OH2", "H1", "H2"]), vec![(name, [0.0, -distance, 0.0])]].concat();
            assert_eq!(as_xyz(&atoms).values("element"), "O H H ".repeat(6) + element, "{name} at {distance}");
        }
    }
    let ligand = [("CAL", [0.0; 3]), ("SOD", [1.8, 0.0, 0.0]), ("OW", [-1.4, 0.0, 0.0])];
    assert_eq!(as_xyz(&ligand).values("element"), "C S O");
}

#[test]
fn an_ion_may_share_its_name_with_a_proteins_carbon() {
    let atoms = [&PEPTIDE[..], &[("CA", [1.25, 4.8, 0.0]), ("CD", [-2.3, 0.0, 0.0])]].concat();
    for frame in ["frame=0", "frame=1"] {
        let figure = Figure::new("a.xyz", xyz("", &atoms).repeat(2), &[frame]);
        assert_eq!(figure.values("element"), "N C C C C C O N C Ca Cd");
        assert!(figure.values("name").ends_with("CA CA CD"));
    }
    // Neither an atom that was wrapped to the far side of the box nor a stretch of bare α-carbons is an ion.
    let mut atoms =
        [&PEPTIDE[..], &[("CA", [7.8, 2.85, 0.0]), ("CA", [11.6, 2.85, 0.0])], &[("CD", [-1.5, 0.0, 0.0])]].concat();
    atoms[4].1[1] += 12.0;
    atoms.insert(4, ("HG", [2.0, 27.0, 1.0]));
    assert_eq!(as_xyz(&atoms).census("element"), "C 9, H 1, N 2, O 1");
}

#[test]
fn a_ligands_long_names_are_read_by_their_bonds() {
    let halides = [
        ("CAA", [0.0; 3]),
        ("FAB", [1.35, 0.0, 0.0]),
        ("CLAC", [-0.8, 1.55, 0.0]),
        ("BRAD", [-0.8, -1.75, 0.0]),
        ("IAE", [0.0, 0.0, 2.1]),
    ];
    assert_eq!(as_pdb("LIG", &halides).values("element"), "C F Cl Br I");
    assert_eq!(as_xyz(&halides).values("element"), "C F Cl Br I");
    assert_eq!(as_pdb("LIG", &[halides[0], halides[2]]).values("element"), "C Cl");
    let others = [("CLAC", [0.0; 3]), ("BAA", [1.55, 0.0, 0.0]), ("OAB", [-1.4, 0.0, 0.0]), ("CAB", [0.0, 9.0, 0.0])];
    assert_eq!(as_pdb("LIG", &others).values("element"), "C B O C");
}

#[test]
fn a_clays_cations_are_silicon_and_aluminium() {
    for names in [["st", "ob", "ao", "oh", "ho"], ["ST", "OB", "AO", "OH", "HO"]] {
        let atoms = Vec::from_iter(names.into_iter().zip([0.0, 1.62, 3.5, 5.4, 6.4].map(|x| [x, 0.0, 0.0])));
        assert_eq!(as_pdb("MMT", &atoms).values("element"), "Si O Al O H");
        assert_eq!(as_xyz(&atoms).values("element"), "Si O Al O H");
    }
}

#[test]
fn isotopes_and_spin_kinds_are_elements_where_they_are_bonded_as_such() {
    assert_eq!(as_xyz(&waters(&["O", "H", "T"])).census("element"), "H 12, O 6");
    let oxide = |step: f64| {
        Vec::from_iter(
            ["Fea", "O", "Fedn", "O"]
                .into_iter()
                .zip(0..)
                .map(|(name, index)| (name, [step * f64::from(index), 0.0, 0.0])),
        )
    };
    assert_eq!(as_xyz(&oxide(2.15)).values("element"), "Fe O Fe O");
    assert_eq!(species(&as_xyz(&oxide(4.7))), Plain);
}

#[test]
fn a_particle_on_top_of_an_atom_is_a_virtual_site_whatever_its_name() {
    for site in ["X", "IW", "DOH2", "Q", "O2", "D"] {
        let atoms = waters(&["OW", "HW1", "HW2", site]);
        for figure in [as_xyz(&atoms), as_pdb("SOL", &atoms)] {
            assert_eq!((figure.shapes().spheres.len(), figure.shapes().rods.len()), (18, 24), "{site}");
            assert!(figure.model().warnings.iter().any(|it| it.contains(&format!("virtual sites {site} are not"))));
        }
    }
    let coincident = [("Mg_c", [0.0; 3]), ("O_c", [2.1, 0.0, 0.0]), ("O_s", [2.1, 0.0, 0.0])];
    assert_eq!(as_xyz(&coincident).values("type"), "Mg_c O_c");
    // In nanometres, every atom is that near another.
    let small =
        Vec::from_iter(waters(&["OW", "HW1", "HW2"]).into_iter().map(|(name, at)| (name, at.map(|it| it / 10.0))));
    assert_eq!(as_xyz(&small).shapes().spheres.len(), 18);
    assert_eq!(as_xyz(&small[..3]).shapes().spheres.len(), 3);
}

/// A polymer melt whose beads take the names in turn.
fn named_melt(names: [&'static str; 2], bond: f64) -> Vec<Atom> {
    let placed = super::samples::melt(&mut fastrand::Rng::with_seed(5));
    names.into_iter().cycle().zip(placed.into_iter().map(|position| (position * bond).to_array())).collect()
}

#[test]
fn beads_that_are_named_as_elements_are_no_atoms() {
    for names in [["C", "C"], ["B", "C"], ["H", "P"], ["N", "O"], ["O", "H"]] {
        for (bond, expected) in [(0.97, Plain), (4.6, Beads), (9.7, Beads)] {
            let atoms = named_melt(names, bond);
            assert_eq!(
                [as_xyz(&atoms), as_pdb("POL", &atoms)].each_ref().map(species),
                [expected; 2],
                "{names:?} {bond}"
            );
        }
    }
    let straight = Vec::from_iter((0..8).map(|index| ("B", [2.5 * f64::from(index), 0.0, 0.0])));
    assert_eq!(species(&as_pdb("STYR", &straight)), Beads);

    let row =
        |((name, [x, y, z]), index): (Atom, usize)| format!("{} {} {name} {x} {y} {z}\n", index + 1, index / 20 + 1);
    let rows = String::from_iter(named_melt(["C", "N"], 0.97).into_iter().zip(0..).map(row));
    let dump = format!("ITEM: NUMBER OF ATOMS\n120\nITEM: ATOMS id mol element x y z\n{rows}");
    // Each bond joins two types, and so is drawn in halves.
    assert_eq!(Figure::new("a.dump", dump, &["style=ball-and-stick"]).shapes().rods.len(), 2 * 6 * 19);
}

#[test]
fn gases_and_tight_molecules_stay_atoms() {
    let dice = &mut fastrand::Rng::with_seed(7);
    let scattered = Vec::from_iter((0..64).map(|_| [(); 3].map(|()| dice.f64() * 80.0)));
    let lattice =
        Vec::from_iter((0..216).map(|index| [index % 6, index / 6 % 6, index / 36].map(|it| 6.0 * f64::from(it))));
    let gas = Vec::from_iter(scattered.iter().map(|&place| ("O", place)));
    assert_eq!(species(&as_pdb("MOL", &gas)), Atoms);
    for places in [&scattered, &lattice] {
        for name in ["Ar", "He", "O", "H", "C", "Na"] {
            let atoms = Vec::from_iter(places.iter().map(|&place| (name, place)));
            assert_eq!([as_xyz(&atoms), as_pdb(name, &atoms)].each_ref().map(species), [Atoms; 2], "{name}");
        }
        for (names, bond) in [(&["O", "C", "O"][..], 1.16), (&["N", "N"], 1.1), (&["H", "H"], 0.74)] {
            let molecule = |&[x, y, z]: &[f64; 3]| {
                names.iter().zip(0..).map(move |(&name, index)| (name, [x + bond * f64::from(index), y, z]))
            };
            assert_eq!(species(&as_xyz(&Vec::from_iter(places.iter().flat_map(molecule)))), Atoms, "{names:?}");
        }
    }
}

#[test]
fn a_stated_unit_must_suit_the_distances() {
    let water = &waters(&["O", "H", "H"])[..3];
    let in_bohr = Vec::from_iter(water.iter().map(|&(name, at)| (name, at.map(|it| it / 0.529_177))));
    for comment in ["Bohr radius test", "units = a.u. E=-76.0"] {
        for (atoms, converted_from) in [(water, None), (&in_bohr[..], Some("bohr"))] {
            let figure = Figure::new("a.xyz", xyz(comment, atoms).repeat(2), &["frame=1"]);
            assert_eq!(figure.particles().converted_from(), converted_from, "{comment}");
            assert!((figure.centers()[1].x - 0.757).abs() < 1e-3, "{comment}");
        }
    }
}

#[test]
fn bond_lengths_tell_a_column_of_zeros_for_x_or_for_a_flag() {
    let planar = [[0.0, 0.0, 0.117], [0.0, 0.757, -0.469], [0.0, -0.757, -0.469]];
    for [oxygen, hydrogen] in [["-0.834", "0.417"], ["0.01 0.02 0.03", "0.1 0.2 0.3"]] {
        let text =
            format!("3\n\nO 0 0.000 0.117 {oxygen}\nH 0 0.757 -0.469 {hydrogen}\nH 0 -0.757 -0.469 {hydrogen}\n");
        Figure::new("a.xyz", &text, &[]).assert_centers(&planar);
        assert_refused("a.xyz", text.replace('O', "A"), &[], "could be x or a flag");
    }
    let flagged = "3\n\nC 0 0.0 0.0 0.0\nH 0 0.63 0.63 0.63\nH 0 -0.63 -0.63 0.63\n";
    Figure::new("a.xyz", flagged, &[]).assert_centers(&[[0.0; 3], [0.63; 3], [-0.63, -0.63, 0.63]]);
}

#[test]
fn a_stray_sets_no_range_of_colours_or_sizes() {
    let bulk = Vec::from_iter(
        (0..27).map(|index| ("Cu", [index % 3, index / 3 % 3, index / 9].map(|it| 2.5 * f64::from(it)))),
    );
    let with_stray = [&bulk[..], &[("Cu", [1e6; 3])]].concat();
    let [alone, beside] =
        [bulk, with_stray].map(|atoms| Figure::new("a.xyz", xyz("", &atoms), &["color_by=z", "radius_by=x"]));
    assert_eq!(beside.colors()[..27], alone.colors());
    assert_eq!(beside.radii()[..27], alone.radii());
}

#[test]
fn a_list_of_points_is_known_by_its_contents() {
    let cloud = include_str!("../../data/particles/scanner-cloud.xyz");
    for text in [cloud.to_owned(), "x,y,z,r,g,b\n".to_owned() + &cloud.replace(' ', ",")] {
        assert_eq!(Figure::new("scan", text, &[]).shapes().spheres.len(), 150);
    }
}
