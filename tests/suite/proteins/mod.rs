//! Proteins and nucleic acids: their secondary structure, their cartoons and their automatic picture.

mod automatic;
mod cartoons;
mod samples;
mod structure;

use raylume::PackedScene;

use crate::particles::Figure;

#[track_caller]
fn open(text: &str, keys: &[&str]) -> Figure {
    Figure::try_new(if text.starts_with("data_") { "in.cif" } else { "in.pdb" }, text, keys).unwrap()
}

fn packed(figure: &Figure) -> PackedScene {
    PackedScene::new(&figure.opened.scene, &figure.opened.assets).unwrap()
}

fn value(figure: &Figure, row: usize, column: &str) -> String {
    figure.particles().values(row).unwrap().into_iter().find(|(name, _)| name == column).unwrap().1.to_string()
}

fn warnings(figure: &Figure) -> String {
    Vec::from_iter(figure.opened.warnings()).join("\n")
}
