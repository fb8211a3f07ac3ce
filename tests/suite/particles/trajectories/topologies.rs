//! A trajectory with the names, residues and bonds of another file.

use std::fs;

use raylume::data::Particles;

use super::{assert_near, bytes_of, sample, text_of, waters};
use crate::cli::{Desk, assert_one_error};
use crate::particles::{Figure, assert_refused};

fn key(topology: &str) -> String {
    format!("topology={}", sample(topology).display())
}

#[test]
fn each_topology_gives_its_elements_and_bonds_and_not_its_positions() {
    for (name, listed) in
        [("water.gro", 0), ("water.psf", 16), ("water.prmtop", 16), ("water.data", 16), ("water.gsd", 16)]
    {
        let figure = Figure::of_path(&sample("water.xtc"), &[&key(name), "frame=2", "style=ball-and-stick"]).unwrap();
        assert_near(&figure.centers(), &waters(2), name);
        assert_eq!(figure.values("element"), ["O H H"; 8].join(" "), "{name}");
        assert!(
            !figure.particles().column_names().iter().any(|name| ["vx", "velocity", "ix"].contains(name)),
            "{name}"
        );
        let frame = Particles::frames_with_topology(sample("water.xtc"), sample(name)).unwrap().frame(1).unwrap();
        assert_eq!(frame.bonds().len(), listed, "{name}");
        assert!(frame.bonds().iter().all(|&[oxygen, hydrogen]| oxygen == hydrogen / 3 * 3), "{name}");
    }
}

#[test]
fn residues_and_charges_carry_over_beside_the_frames_own_columns() {
    for (name, residue) in [("water.psf", "TIP3 24"), ("water.prmtop", "WAT 24")] {
        let figure = Figure::of_path(&sample("water.trr"), &[&key(name), "color_by=charge"]).unwrap();
        assert_eq!(figure.census("residue"), residue);
        assert!(
            figure.values("residue_id").starts_with("1 1 1 2 2 2 3") && figure.values("velocity").starts_with("5 5")
        );
        let [least, most] = figure.particles().color_range().unwrap();
        assert!((least + 0.834).abs() < 1e-6 && (most - 0.417).abs() < 1e-6, "{name}");
    }
}

#[test]
fn a_psf_may_lack_segments_and_have_insertion_codes() {
    let desk = Desk::new();
    desk.put("a.psf", &text_of("water.psf").replace(" WAT  ", "      ").replace(" 2    TIP3", " 1A   TIP3"));
    let figure =
        Figure::of_path(&sample("water.dcd"), &[&format!("topology={}", desk.path("a.psf").display())]).unwrap();
    assert_eq!((figure.census("insertion"), figure.census("element")), (" 21, A 3".into(), "H 16, O 8".into()));
}

fn dump(ids: impl Iterator<Item = usize>) -> String {
    let row = |id: usize| {
        format!("{id} {} {} {}\n", waters(1)[(id - 1) % 24].x, waters(1)[(id - 1) % 24].y, waters(1)[(id - 1) % 24].z)
    };
    format!("ITEM: NUMBER OF ATOMS\n24\nITEM: ATOMS id x y z\n{}", String::from_iter(ids.map(row)))
}

#[test]
fn a_dumps_atoms_are_matched_by_their_ids() {
    let figure = Figure::new("a.dump", dump((0..24).map(|row| row * 7 % 24 + 1)), &[&key("water.data")]);
    assert_near(&figure.centers(), &waters(1), "shuffled");
    assert!(figure.values("element").starts_with("O H H O"));
    assert_refused("a.dump", dump(2..26), &[&key("water.data")], "an atom with the id 2 where the topology has 1");
}

#[test]
fn a_mismatch_or_a_broken_topology_is_named() {
    assert_refused("a.xyz", "1\n\nC 0 0 0\n", &[&key("water.psf")], "it has 1 particles, and the topology has 24");
    assert_refused("a.psf", text_of("water.psf"), &[], "this is a topology, which has no positions");
    let desk = Desk::new();
    let psf = text_of("water.psf");
    let prmtop = text_of("water.prmtop");
    let cases = [
        ("a.psf", psf.replace("24 !NATOM", "25 !NATOM"), "a.psf:32: expected one of the 25 atoms"),
        ("a.psf", psf.replace("22      24", "22      25"), "a.psf:36: expected the 16 bonds' atoms, from 1 to 24"),
        ("a.prmtop", prmtop.replacen("      24", "      99", 1), "ATOM_NAME has 24 values where 99 are needed"),
        ("a.prmtop", prmtop[..prmtop.len() - 150].to_owned(), "is the file cut short?"),
    ];
    for (name, text, message) in cases {
        desk.put(name, &text);
        let key = format!("topology={}", desk.path(name).display());
        assert_refused("a.xtc", bytes_of("water.xtc"), &[&key, "style=sticks"], message);
    }
}

#[test]
fn a_changed_topology_is_read_again() {
    let desk = Desk::new();
    desk.put("a.xyz", &format!("24\n\n{}", "A 0 0 0\n".repeat(24)));
    let mut figure =
        Figure::of_path(&sample("water.dcd"), &[&format!("topology={}", desk.path("a.xyz").display())]).unwrap();
    desk.put("a.xyz", &format!("24\n\n{}", "bead 0 0 0\n".repeat(24)));
    figure.update();
    assert_eq!(figure.census("type"), "bead 24");
}

#[test]
fn the_command_takes_a_topology_and_scenes_and_pictures_keep_it() {
    let desk = Desk::new();
    fs::create_dir(desk.path("scenes")).unwrap();
    fs::write(desk.path("md.xtc"), bytes_of("water.xtc")).unwrap();
    desk.put("md.psf", &text_of("water.psf"));
    desk.run("init --from md.xtc --topology md.psf scenes/md.toml");
    assert!(String::from_utf8(desk.read("scenes/md.toml")).unwrap().contains("topology = \"../md.psf\""));
    desk.run("render scenes/md.toml --topology md.psf -o md.png --size 16x16 --samples 1 --backend cpu");
    let info = desk.json("info md.png --json");
    assert_eq!((&info["frames"], &info["types"][1]["name"]), (&3.into(), &"O".into()));

    desk.put("scenes/own.xyz", "1\n\nC 0 0 0\n");
    desk.put("scenes/a.toml", "[[models]]\nfile = 'own.xyz'\ntopology = '../md.psf'");
    assert_one_error(
        &desk.attempt("info scenes/a.toml --asset-root none"),
        &["a.toml:3:1", "outside the scene's folder"],
    );
    assert_one_error(&desk.attempt("info scenes/a.toml --topology gone.psf"), &["gone.psf", "does not exist"]);
}
