//! What a protein's file shows with no options.

use raylume::glam::DVec3;

use super::samples::{ALPHA, Atom, chain, helix, layer, models, molecule, pdb, position};
use super::{open, packed, warnings};
use crate::cli::Desk;
use crate::particles::Figure;

/// Each representation's selection, style and colouring.
fn shown(figure: &Figure) -> Vec<String> {
    let options = figure.particles().frozen_options();
    let describe = |own: &raylume::scene::RepresentationOptions| {
        let colors = own.color_by.as_ref().map(|name| format!(" by {name}")).unwrap_or_default();
        format!("{}: {}{colors}", own.select.as_ref().unwrap(), own.style.unwrap().name())
    };
    options.show.iter().map(describe).collect()
}

/// Two chains, a ligand, a bound zinc ion and three waters.
fn complex() -> Vec<Atom> {
    let beside = (position(&helix(1), 1, "N") - DVec3::X * 2.1).to_array();
    let ligand = molecule("LIG", 1, &["C1", "C2", "O1"], [0.0, 0.0, 14.0]);
    let chains = [helix(20), chain('B', [0.0, -11.0, 0.0], &[ALPHA; 20])].concat();
    [chains, ligand, molecule("ZN", 2, &["ZN"], beside), layer("HOH", &["O"], 3, -12.0)].concat()
}

#[test]
fn a_protein_is_a_cartoon_with_its_ligands_and_ions_and_no_water() {
    let figure = open(&pdb(&complex()), &[]);
    assert_eq!(shown(&figure), ["protein or nucleic: cartoon by chain", "ligand: sticks", "ion: spheres"]);
    assert_eq!(figure.shapes().spheres.len(), 4);
    assert!(warnings(&figure).contains("hiding 3 waters;"), "{}", warnings(&figure));
    assert!(!packed(&figure).is_annotated());

    assert_eq!(shown(&open(&pdb(&helix(20)), &[])), ["protein or nucleic: cartoon by chain_position"]);
    let unnamed = Vec::from_iter(complex().into_iter().map(|atom| Atom { chain: ' ', ..atom }));
    assert_eq!(shown(&open(&pdb(&unnamed), &[]))[0], "protein or nucleic: cartoon by chain_number");
}

#[test]
fn a_selection_or_a_style_hides_nothing_unasked() {
    let text = pdb(&complex());
    let spheres = |keys: &[&str]| open(&text, keys).shapes().spheres.len();
    assert_eq!(spheres(&["select=all"]), 4 + 3);
    assert_eq!(spheres(&["style=spheres"]), complex().len());
    assert_eq!(spheres(&["radius=1"]), complex().len());
    assert_eq!(spheres(&["select=name CA"]), 40);
    assert_eq!(spheres(&["select=chain A and resid 3 to 5"]), 12);
    assert_eq!(warnings(&open(&text, &["select=all"])), "");
    let one_chain = open(&text, &["select=chain B"]);
    assert_eq!(shown(&one_chain), ["(chain B) and (protein or nucleic): cartoon by chain_position"]);
}

#[test]
fn a_column_colours_the_chains_and_gets_one_legend() {
    let figure = open(&pdb(&complex()), &["color_by=b_factor"]);
    assert_eq!(figure.particles().color_range(), Some([1.0, 20.0]));
    assert_eq!(shown(&figure)[1], "ligand: sticks by element");
}

#[test]
fn a_solvated_system_shows_its_solute_and_says_what_it_hid() {
    let solvent = [layer("SOL", &["OW"], 200, 30.0), layer("NA", &["NA"], 5, 40.0)].concat();
    let lipids = layer("POPC", &["C1", "C2", "C3"], 40, 50.0);
    let figure = open(&pdb(&[complex(), solvent.clone(), lipids.clone()].concat()), &[]);
    assert_eq!(shown(&figure)[1..], ["ligand: sticks", "ion and not resname 'NA': spheres"]);
    assert_eq!(figure.shapes().spheres.len(), 4);
    assert!(warnings(&figure).contains("hiding 203 waters, 40 lipids, 5 ions;"), "{}", warnings(&figure));
    assert_eq!(figure.opened.scene.camera.up, DVec3::Z);

    let spheres = |atoms: &[Vec<Atom>]| open(&pdb(&atoms.concat()), &[]).shapes().spheres.len();
    assert_eq!(spheres(&[helix(2), solvent.clone()]), 8);
    assert_eq!(spheres(&[molecule("LIG", 1, &["C1", "C2", "O1"], [0.0; 3]), solvent.clone()]), 3);
    assert_eq!(spheres(&[lipids, solvent.clone()]), 120, "a membrane alone is the subject");
    assert_eq!(spheres(&[solvent]), 205, "so is a liquid");
}

#[test]
fn a_huge_structure_is_a_surface() {
    let text = format!("CRYST1   40.000   40.000   40.000  90.00  90.00  90.00 P 1\n{}", pdb(&helix(20)));
    let keys = ["replicate=[10, 10, 5]", "slices=[{point=[40, 0, 0], normal=[1, 1, 1]}]"];
    assert_eq!(shown(&open(&text, &keys)), ["protein or nucleic: surface by chain_position"]);
}

#[test]
fn the_longest_extent_lies_across_the_picture_unless_the_user_aims() {
    let atoms = helix(30);
    let axis = (position(&atoms, 29, "CA") - position(&atoms, 4, "CA")).normalize();
    assert!(packed(&open(&pdb(&atoms), &[])).view().right.dot(axis).abs() > 0.99);
    assert_eq!(packed(&open(&pdb(&atoms), &[".camera.direction=[0, 1, 0]"])).view().up, DVec3::Z);
}

#[test]
fn a_film_has_the_rainbow_of_a_still() {
    let desk = Desk::new();
    desk.put("film.pdb", &models([helix(20), helix(20)]));
    for style in ["auto", "cartoon"] {
        desk.run(&format!("init --from film.pdb out.toml --force --style {style}"));
        let written = Figure::of_path(&desk.0.path().join("out.toml"), &[]).unwrap();
        assert_eq!(written.particles().color_range(), open(&pdb(&helix(20)), &[]).particles().color_range());
        assert!(!packed(&written).is_annotated());
    }
}

#[test]
fn init_writes_the_choices_out_and_they_give_the_same_picture() {
    let desk = Desk::new();
    desk.put("complex.pdb", &pdb(&complex()));
    desk.put("auto.toml", "auto = true\n[[models]]\nfile = 'complex.pdb'");
    desk.run("init --from complex.pdb out.toml --size 64x48");
    let text = String::from_utf8(desk.read("out.toml")).unwrap();
    assert!(["\"cartoon\"", "\"sticks\"", "\"chain\""].iter().all(|part| text.contains(part)), "{text}");
    let [bare, auto, written] = ["complex.pdb", "auto.toml", "out.toml"].map(|source| {
        desk.run(&format!("render {source} -o out.png --size 64x48 --samples 1 --backend cpu"));
        desk.picture("out.png").into_rgb8().into_raw()
    });
    assert!(bare == auto);
    let difference: u32 = bare.iter().zip(&written).map(|(a, b)| u32::from(a.abs_diff(*b))).sum();
    assert!((difference as usize) < bare.len(), "{difference}");
}
