//! The presets and some automatic figures keep the small pictures in `tests/references`, on both back ends.
//!
//! After a change that is meant to alter them, run the tests with `RAYLUME_BLESS=1` and look at the new pictures.

use std::fmt::Write;
use std::path::Path;

use raylume::scene::{Opened, Override, Preset, Source};

use super::*;

const SMALL: [&str; 3] = ["render.width=96", "render.height=54", "render.samples=2"];

fn assert_matches_reference(name: &str, source: Source, settings: &[&str]) {
    let overrides = Vec::from_iter(SMALL.iter().chain(settings).map(|setting| setting.parse::<Override>().unwrap()));
    let Opened { scene, assets, .. } = source.open(&overrides).unwrap();
    let packed = PackedScene::new(&scene, &assets).unwrap();
    let reference = format!("{}/tests/references/{name}.png", env!("CARGO_MANIFEST_DIR"));
    for backend in BACKENDS {
        let film = with_renderer(backend, |renderer| renderer.film(&packed)).unwrap();
        if backend == Backend::Cpu && std::env::var_os("RAYLUME_BLESS").is_some() {
            film.save(&reference, &scene).unwrap();
        }
        let difference = difference(&scene, &image::open(&reference).unwrap().into_rgba8(), &film.to_rgba8(&scene));
        if !difference.agrees() {
            let kept = format!("{}/{name}.{backend}.png", env!("CARGO_TARGET_TMPDIR"));
            film.save(&kept, &scene).unwrap();
            panic!("{name} on the {backend}: {difference}; see {kept}");
        }
    }
}

fn assert_figure_matches_reference(file: &str, text: &str, settings: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(file), text).unwrap();
    let name = Path::new(file).file_stem().unwrap().to_str().unwrap();
    assert_matches_reference(name, Source::File(folder.path().join(file)), settings);
}

#[test]
fn the_presets_keep_their_pictures() {
    for preset in Preset::ALL {
        assert_matches_reference(preset.name, Source::Preset(*preset), &[]);
    }
}

#[test]
fn figures_of_atoms_keep_their_pictures() {
    let methanol = "6\n\nC 0 0 0\nO 1.42 0 0\nH 1.74 0.9 0\nH -0.36 -1.03 0\nH -0.36 0.51 0.89\nH -0.36 0.51 -0.89\n";
    assert_figure_matches_reference("molecule.xyz", methanol, &[]);

    let mut crystal =
        "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n125\nITEM: BOX BOUNDS pp pp pp\n0 5\n0 5\n0 5\n".to_owned();
    crystal += "ITEM: ATOMS id type x y z energy\n";
    for id in 0..125 {
        let [x, y, z] = [id % 5, id / 5 % 5, id / 25];
        writeln!(crystal, "{} {} {x}.5 {y}.5 {z}.5 {}", id + 1, id % 2 + 1, x + z).unwrap();
    }
    assert_figure_matches_reference("crystal.dump", &crystal, &[]);
    assert_figure_matches_reference("energy.dump", &crystal, &["models.0.color_by=energy", "models.0.cell=true"]);
}

#[test]
fn pictures_of_models_keep_theirs() {
    let (rings, sides) = (24, 12);
    let mut torus = String::new();
    for index in 0..rings * sides {
        let (ring, side) = (index / sides, index % sides);
        let [around, across] =
            [(ring, rings), (side, sides)].map(|(at, of)| at as f32 / of as f32 * std::f32::consts::TAU);
        let radius = 2.0 + 0.8 * across.cos();
        let position = Vec3::new(radius * around.cos(), 0.8 * across.sin(), radius * around.sin());
        writeln!(torus, "v {} {} {} 0.8 0.4 {}", position.x, position.y, position.z, ring as f32 / rings as f32)
            .unwrap();
    }
    assert_figure_matches_reference("points.obj", &torus, &[]);
    for index in 0..rings * sides {
        let corner = |ring, side| (index / sides + ring) % rings * sides + (index + side) % sides + 1;
        writeln!(torus, "f {} {} {} {}", corner(0, 0), corner(0, 1), corner(1, 1), corner(1, 0)).unwrap();
    }
    assert_figure_matches_reference("torus.obj", &torus, &[]);
    assert_figure_matches_reference("gold.obj", &torus, &["models.0.material=gold"]);
}
