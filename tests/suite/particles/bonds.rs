//! Bonds and coordination in ionic crystals, metals, molecules and bead models.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use raylume::glam::{DMat3, DVec3};

use super::Figure;
use super::samples::{FCC, pdb_atom};

const BONDS: &str = "style=ball-and-stick";

/// Atoms at shares of a cell's edges.
#[derive(Clone)]
struct Crystal {
    edges: DMat3,
    atoms: Vec<(&'static str, DVec3)>,
}

impl Crystal {
    fn new(lengths: [f64; 3]) -> Self {
        Self { edges: DMat3::from_diagonal(lengths.into()), atoms: Vec::new() }
    }

    fn hexagonal(a: f64, c: f64) -> Self {
        let edges = DMat3::from_cols(DVec3::X * a, DVec3::new(-0.5, 0.75f64.sqrt(), 0.0) * a, DVec3::Z * c);
        Self { edges, atoms: Vec::new() }
    }

    fn with(mut self, symbol: &'static str, shares: &[[f64; 3]]) -> Self {
        self.atoms.extend(shares.iter().map(|&share| (symbol, share.into())));
        self
    }

    fn with_fcc(self, symbol: &'static str, shift: f64) -> Self {
        self.with(symbol, &FCC.map(|site| site.map(|share| (share + shift).fract())))
    }

    fn rock_salt(edge: f64, cation: &'static str, anion: &'static str) -> Self {
        Self::new([edge; 3]).with_fcc(cation, 0.0).with_fcc(anion, 0.5)
    }

    fn perovskite(edge: f64, [a, b, x]: [&'static str; 3]) -> Self {
        Self::new([edge; 3]).with(a, &[[0.0; 3]]).with(b, &[[0.5; 3]]).with(x, &FCC[1..])
    }

    fn rutile(a: f64, c: f64, cation: &'static str) -> Self {
        let oxygens = [[0.305, 0.305, 0.0], [0.695, 0.695, 0.0], [0.805, 0.195, 0.5], [0.195, 0.805, 0.5]];
        Self::new([a, a, c]).with(cation, &[[0.0; 3], [0.5; 3]]).with("O", &oxygens)
    }

    /// The atoms' positions in `copies` of the cell.
    fn block(&self, [x, y, z]: [u32; 3]) -> Vec<(&'static str, DVec3)> {
        let corners = (0..x * y * z).map(|index| DVec3::from([index % x, index / x % y, index / x / y].map(f64::from)));
        corners.flat_map(|at| self.atoms.iter().map(move |&(name, share)| (name, self.edges * (at + share)))).collect()
    }

    fn text(&self) -> String {
        xyz(Some(self.edges), &self.block([1; 3]))
    }
}

fn xyz(cell: Option<DMat3>, atoms: &[(&str, DVec3)]) -> String {
    let numbers = |cell: DMat3| cell.to_cols_array().map(|number| number.to_string()).join(" ");
    let comment = cell.map(|cell| format!("Lattice=\"{}\"", numbers(cell))).unwrap_or_default();
    let rows = atoms.iter().map(|(name, at)| format!("{name} {} {} {}\n", at.x, at.y, at.z));
    format!("{}\n{comment}\n{}", atoms.len(), rows.collect::<String>())
}

/// The coordination numbers that each element has, as in "O 3, Ti 6".
fn coordination(text: &str) -> String {
    let figure = Figure::new("a.xyz", text, &["color_by=coordination"]);
    let mut found = BTreeMap::<_, BTreeSet<u32>>::new();
    for (element, count) in figure.values("element").split(' ').zip(figure.values("coordination").split(' ')) {
        found.entry(element.to_owned()).or_default().insert(count.parse().unwrap());
    }
    let entry =
        |(element, counts): (String, BTreeSet<u32>)| counts.iter().fold(element, |all, it| format!("{all} {it}"));
    Vec::from_iter(found.into_iter().map(entry)).join(", ")
}

/// The spheres at the two ends of each bond.
fn bonds(figure: &Figure) -> BTreeSet<[usize; 2]> {
    let shapes = figure.shapes();
    let sphere_at = |end| shapes.spheres.iter().position(|sphere| sphere.truncate() == end);
    let ends = Vec::from_iter(shapes.rods.iter().flat_map(|rod| [rod.from, rod.to]).filter_map(sphere_at));
    ends.as_chunks().0.iter().copied().collect()
}

/// How many bonds join each pair of types, as in "H-O 2".
fn census(name: &str, text: &str, keys: &[&str]) -> String {
    let figure = Figure::new(name, text, &[keys, &[BONDS]].concat());
    let types = figure.values("type");
    let types = Vec::from_iter(types.split(' '));
    let mut counts = BTreeMap::new();
    for [a, b] in bonds(&figure).into_iter().map(|pair| pair.map(|sphere| types[sphere])) {
        *counts.entry(format!("{}-{}", a.min(b), a.max(b))).or_insert(0) += 1;
    }
    Vec::from_iter(counts.into_iter().map(|(pair, count)| format!("{pair} {count}"))).join(", ")
}

fn bonded_pairs(text: &str, keys: &[&str]) -> Vec<String> {
    census("a.xyz", text, keys).split_whitespace().step_by(2).map(String::from).collect()
}

#[test]
fn ions_are_coordinated_by_ions_of_the_other_sign() {
    let antifluorite = Crystal::new([4.62; 3]).with_fcc("O", 0.0).with_fcc("Li", 0.25).with_fcc("Li", 0.75);
    let cuprite = Crystal::new([4.27; 3]).with("O", &[[0.0; 3], [0.5; 3]]).with_fcc("Cu", 0.25);
    let sulphurs = [[2.0 / 3.0, 1.0 / 3.0, 0.127], [2.0 / 3.0, 1.0 / 3.0, -0.127]];
    let cases = [
        (Crystal::perovskite(3.905, ["Sr", "Ti", "O"]), "O 6, Sr 12, Ti 6"),
        (Crystal::perovskite(3.97, ["Pb", "Ti", "O"]), "O 6, Pb 12, Ti 6"),
        (Crystal::perovskite(6.29, ["Cs", "Pb", "I"]), "Cs 12, I 6, Pb 6"),
        (Crystal::rutile(4.594, 2.959, "Ti"), "O 3, Ti 6"),
        (Crystal::rutile(4.18, 2.6, "Si"), "O 3, Si 6"),
        (Crystal::rock_salt(5.64, "Na", "Cl"), "Cl 6, Na 6"),
        (Crystal::rock_salt(4.21, "Mg", "O"), "Mg 6, O 6"),
        (Crystal::rock_salt(4.08, "Li", "H"), "H 6, Li 6"),
        (Crystal::rock_salt(4.33, "Ti", "C"), "C 6, Ti 6"),
        (Crystal::rock_salt(5.94, "Pb", "S"), "Pb 6, S 6"),
        (Crystal::rock_salt(6.0, "Ge", "Te"), "Ge 6, Te 6"),
        (Crystal::rock_salt(6.4, "Sn", "Te"), "Sn 6, Te 6"),
        (antifluorite, "Li 4, O 8"),
        (cuprite, "Cu 2, O 4"),
        (Crystal::hexagonal(3.16, 12.3).with("Mo", &[[0.0; 3]]).with("S", &sulphurs), "Mo 6, S 3"),
    ];
    for (crystal, expected) in cases {
        assert_eq!(coordination(&crystal.text()), expected);
    }
}

#[test]
fn no_cut_filter_or_heat_bonds_the_cations_of_an_oxide() {
    let titanate = Crystal::perovskite(3.905, ["Sr", "Ti", "O"]);
    assert_eq!(bonded_pairs(&titanate.text(), &["replicate=2,2,2"]), ["O-Sr", "O-Ti"]);
    assert_eq!(census("a.xyz", &titanate.text(), &["replicate=2,2,2", "types.O.hide=true"]), "");
    assert_eq!(bonded_pairs(&xyz(None, &titanate.block([2; 3])), &[]), ["O-Sr", "O-Ti"]);
    let rutile = Crystal::rutile(4.594, 2.959, "Ti");
    let dice = &mut fastrand::Rng::with_seed(3);
    let mut warm = rutile.block([2, 2, 3]);
    warm.iter_mut().for_each(|(_, at)| *at += DVec3::from([(); 3].map(|()| dice.f64() * 0.3)));
    for atoms in [rutile.block([1; 3]), warm] {
        assert_eq!(bonded_pairs(&xyz(None, &atoms), &[]), ["O-Ti"]);
    }
}

#[test]
fn metals_alloys_and_noble_solids_have_their_whole_first_shell() {
    let fcc = |edge, symbol| Crystal::new([edge; 3]).with_fcc(symbol, 0.0);
    let bcc =
        |edge, [corner, middle]: [_; 2]| Crystal::new([edge; 3]).with(corner, &[[0.0; 3]]).with(middle, &[[0.5; 3]]);
    let cases = [
        (fcc(4.05, "Al"), "Al 12"),
        (fcc(4.95, "Pb"), "Pb 12"),
        (fcc(5.26, "Ar"), "Ar 12"),
        (fcc(6.13, "Xe"), "Xe 12"),
        (fcc(3.61, "Cu"), "Cu 12"),
        (bcc(4.29, ["Na"; 2]), "Na 14"),
        (bcc(2.87, ["Fe"; 2]), "Fe 14"),
        (Crystal::hexagonal(2.66, 4.95).with("Zn", &[[0.0; 3], [1.0 / 3.0, 2.0 / 3.0, 0.5]]), "Zn 12"),
        (Crystal::new([3.57; 3]).with("Al", &FCC[..1]).with("Ni", &FCC[1..]), "Al 12, Ni 12"),
        (fcc(5.43, "Si").with_fcc("Si", 0.25), "Si 4"),
    ];
    for (crystal, expected) in cases {
        assert_eq!(coordination(&crystal.text()), expected);
    }
}

#[test]
fn a_metal_keeps_its_bonds_under_adsorbates_and_on_an_oxide() {
    let slab = Crystal::new([3.92; 3]).with_fcc("Pt", 0.0).block([2, 2, 2]);
    let cell = Some(DMat3::from_diagonal(DVec3::new(7.84, 7.84, 30.0)));
    // An oxygen bridges each two atoms of a row in the top layer.
    let oxygens = slab.iter().filter(|(_, at)| at.z > 5.0).map(|(_, at)| ("O", *at + DVec3::new(0.98, 0.98, 1.45)));
    let covered = Vec::from_iter(slab.iter().copied().chain(oxygens));
    assert_eq!(coordination(&xyz(cell, &covered)), "O 2, Pt 8 10 12");

    let mut support = Crystal::rock_salt(4.2, "Mg", "O").block([2, 2, 1]);
    support.extend([[2.1, 2.1, 4.15], [4.2, 4.2, 4.15], [4.2, 2.1, 5.8]].map(|at| ("Pt", at.into())));
    let census = census("a.xyz", &xyz(None, &support), &[]);
    assert!(census.ends_with("O-Pt 2, Pt-Pt 3") && !census.contains("Mg-Mg") && !census.contains("Mg-Pt"), "{census}");
}

#[test]
fn complexes_keep_their_metal_bonds_and_oxyanions_bind_through_oxygen() {
    let ring = |symbol, count: u32, radius: f64, z: f64| {
        let angles = (0..count).map(move |index| f64::from(index) * std::f64::consts::TAU / f64::from(count));
        angles.map(move |angle| (symbol, DVec3::new(radius * angle.cos(), radius * angle.sin(), z)))
    };
    let rhenium = [1.0, -1.0].map(|side| ring("Re", 1, 0.0, 1.12 * side).chain(ring("Cl", 4, 2.25, 1.67 * side)));
    assert_eq!(census("a.xyz", &xyz(None, &Vec::from_iter(rhenium.into_iter().flatten())), &[]), "Cl-Re 8, Re-Re 1");
    let rings = [1.65, -1.65].map(|z| ring("C", 5, 1.21, z).chain(ring("H", 5, 2.29, z)));
    let ferrocene = Vec::from_iter(rings.into_iter().flatten().chain([("Fe", DVec3::ZERO)]));
    assert_eq!(census("a.xyz", &xyz(None, &ferrocene), &[]), "C-C 10, C-Fe 10, C-H 10");
    let formate = "5\n\nCa 0 0 0\nO 2.2 1.1 0\nO 2.2 -1.1 0\nC 2.8 0 0\nH 3.9 0 0\n";
    assert_eq!(census("a.xyz", formate, &[]), "C-H 1, C-O 2, Ca-O 2");
}

#[test]
fn all_elements_are_sized_on_one_scale() {
    let radii = |text: &str, keys: &[&str]| Figure::new("a.xyz", text, &[keys, &["style=spheres"]].concat()).radii();
    let adsorbate = "4\n\nPt 0 0 0\nPt 2.77 0 0\nC 0 0 1.85\nO 0 0 3\n";
    assert_eq!(radii(adsorbate, &[]), [1.36, 1.36, 0.76, 0.66]);
    assert_eq!(radii(adsorbate, &["element_radii=van-der-waals"]), [2.12, 2.12, 1.7, 1.52]);
    let chain = (0..12).map(|index| (if index == 0 { "Pt" } else { "C" }, DVec3::X * 1.5 * f64::from(index)));
    assert_eq!(radii(&xyz(None, &Vec::from_iter(chain)), &[])[..2], [2.12, 1.7]);
}

#[test]
fn a_partial_list_of_bonds_loses_no_other() {
    let chain = |hetero: usize| {
        let record = |index| if index < hetero { "HETATM" } else { "ATOM" };
        let at = |index: usize| [1.22 * index as f64, 0.8 * (index % 2) as f64, 0.0];
        String::from_iter(
            (0..11).map(|index| pdb_atom(record(index), &format!("{}", index + 1), " C  ", "LIG", at(index))),
        )
    };
    let links = |serials: &[u32]| String::from_iter(serials.iter().map(|it| format!("CONECT{it:5}{:5}\n", it + 1)));
    for text in
        [chain(7) + &links(&[1, 2, 3, 4, 5, 6, 7]), chain(11) + &links(&[1, 3, 5, 7, 9]), chain(11) + &links(&[5])]
    {
        assert_eq!(census("a.pdb", &text, &[]), "C-C 10", "{text}");
    }
}

/// A dump of a polymer melt, with its rows in no order.
fn melt_dump(columns: &str, row: fn(usize, usize) -> String) -> String {
    let dice = &mut fastrand::Rng::with_seed(5);
    let placed = super::samples::melt(dice);
    let mut rows = Vec::from_iter(placed.iter().enumerate());
    dice.shuffle(&mut rows);
    let mut text = format!(
        "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n120\nITEM: BOX BOUNDS pp pp pp\n{}ITEM: ATOMS {columns} x y z\n",
        "-20 20\n".repeat(3)
    );
    rows.iter().for_each(|(index, at)| {
        writeln!(text, "{} {} {} {}", row(index + 1, index / 20 + 1), at.x, at.y, at.z).unwrap()
    });
    text
}

#[test]
fn beads_are_bonded_along_their_chains_and_it_says_that_this_is_a_guess() {
    let steps = |figure: &Figure| {
        let ids = Vec::from_iter(figure.values("id").split(' ').map(|id| id.parse::<usize>().unwrap()));
        Vec::from_iter(bonds(figure).into_iter().map(|[a, b]| ids[a].abs_diff(ids[b])))
    };
    let text = melt_dump("id mol type", |id, mol| format!("{id} {mol} 1"));
    let mut figure = Figure::new("a.dump", &text, &[BONDS]);
    assert!(figure.model().warnings.iter().any(|it| it.contains("a guess from consecutive ids in each `mol`")));
    assert_eq!(steps(&figure), [1; 114]);
    figure.opened.assets.freeze(&mut figure.opened.scene);
    figure.update();
    assert_eq!(steps(&figure), [1; 114]);
    assert!(steps(&Figure::new("a.dump", &text, &[BONDS, "cutoff=1.3"])).len() > 130);

    let unnumbered = steps(&Figure::new("a.dump", melt_dump("id type", |id, _| format!("{id} 1")), &[BONDS]));
    assert!((114..120).contains(&unnumbered.len()) && unnumbered.iter().all(|&step| step == 1));
    let unordered = Figure::new("a.dump", melt_dump("type", |_, _| "1".to_owned()), &[BONDS]);
    assert!(unordered.model().warnings.iter().any(|it| it.contains("a guess from their distances alone")));
}

#[test]
fn numbered_crystals_and_molecules_are_not_taken_for_chains() {
    let rows = Crystal::new([1.0; 3]).with("1", &[[0.0; 3]]).block([12, 3, 2]);
    assert_eq!(census("a.xyz", &xyz(None, &rows), &[]), format!("1-1 {}", 11 * 6 + 12 * 2 * 2 + 12 * 3));
    let water = |mol: u32| {
        let x = f64::from(mol) * 3.0;
        format!("{mol} 1 {x} 0 0\n{mol} 2 {x} 0.8 0.6\n{mol} 2 {x} -0.8 0.6\n")
    };
    let text = "30\nProperties=mol:I:1:type:I:1:pos:R:3\n".to_owned() + &String::from_iter((1..=10).map(water));
    assert_eq!(census("a.xyz", &text, &[]), "1-2 20");
}

fn gro(rows: &[(u32, &str, &str, DVec3)]) -> String {
    let row = |(&(number, residue, name, at), id): (&(u32, &str, &str, DVec3), u32)| {
        format!("{number:5}{residue:<5}{name:>5}{id:5}{:8.3}{:8.3}{:8.3}\n", at.x, at.y, at.z)
    };
    format!("made for a test\n{}\n{}   9.0   9.0   9.0\n", rows.len(), String::from_iter(rows.iter().zip(1..).map(row)))
}

#[test]
fn martini_beads_are_of_one_size_and_bonded_by_their_residues() {
    let mut rows = Vec::new();
    for index in 0..10 {
        let backbone = DVec3::new(0.35 * f64::from(index), 0.1 * f64::from(index % 2), 0.0) + 1.0;
        let side = DVec3::Y * if index % 2 == 0 { -0.33 } else { 0.33 };
        rows.extend([(index + 1, "LEU", "BB", backbone), (index + 1, "LEU", "SC1", backbone + side)]);
    }
    rows.extend((0..8).map(|index| (index + 11, "W", "W", DVec3::new(1.0 + 0.42 * f64::from(index), 1.0, 1.42))));
    assert_eq!(census("a.gro", &gro(&rows), &[]), "BB-BB 9, BB-SC1 10");
    let radii = Figure::new("a.gro", gro(&rows), &["style=spheres"]).radii();
    assert!(radii.len() == 28 && radii.iter().all(|&radius| radius == radii[0]), "{radii:?}");
}

#[test]
fn virtual_sites_are_not_bonded_and_drawn_only_when_sized() {
    let sites = [("OW", 0.0, 0.0), ("HW1", 0.076, 0.059), ("HW2", -0.076, 0.059), ("MW", 0.0, 0.015)];
    let water =
        |number: u32| sites.map(|(name, x, y)| (number, "SOL", name, DVec3::new(x, y, 0.3 * f64::from(number)) + 0.5));
    let text = gro(&Vec::from_iter((1..=8).flat_map(water)));
    let figure = Figure::new("a.gro", &text, &[]);
    assert_eq!((figure.shapes().spheres.len(), bonds(&figure).len()), (24, 16));
    assert!(figure.model().warnings.iter().any(|it| it.contains("the virtual sites MW are not drawn")));
    let figure = Figure::new("a.gro", &text, &[BONDS, "types.MW.radius=0.1", "color_by=coordination"]);
    assert_eq!(bonds(&figure).len(), 16);
    assert_eq!(figure.values("coordination"), ["2 1 1 0"; 8].join(" "));
}

#[test]
fn the_cutoff_in_use_is_known_where_there_is_one() {
    let cutoff = |text: &str, keys: &[&str]| Figure::new("a.xyz", text, keys).particles().cutoff();
    let pair = |a: &str, b: &str| format!("2\nAtoms. Timestep: 0\n{a} 0 0 0\n{b} 2 0 0\n");
    assert_eq!(cutoff(&pair("1", "2"), &[]), Some(2.6));
    assert_eq!(cutoff(&pair("C", "C"), &[]), Some(0.76 * 2.0 + 0.4));
    assert_eq!(cutoff(&pair("Ti", "O"), &[]), None);
    assert_eq!(cutoff(&pair("Ti", "O"), &["cutoff=3"]), Some(3.0));
}
