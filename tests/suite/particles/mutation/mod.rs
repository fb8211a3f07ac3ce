//! Files changed at random are drawn soundly or refused. Every file in `tests/data/particles/formats` takes part.

use std::fs;

use raylume::pack::PackedScene;

use super::samples::{self, DUMP};
use super::trajectories::sample;
use super::{Figure, gzip};

const TOKENS: [&str; 24] = [
    "\n",
    " ",
    "\r",
    "\"",
    "'",
    "#",
    ";",
    "=",
    ":",
    "-",
    "0",
    "1e14",
    "1e-300",
    "1e999",
    "nan",
    "4294967296",
    "\u{e9}",
    "\0",
    "END\n",
    "MODEL\n",
    "ITEM: ",
    "loop_\n",
    "_atom_site.id",
    "xy xz yz",
];

const DIALECTS: [(&str, &str); 5] = [
    ("a.xyz", include_str!("../../../data/particles/tinker.xyz")),
    ("a.xyz", include_str!("../../../data/particles/idfirst.xyz")),
    ("a.xyz", "x y z r g b\n0.5 0.5 0.5 220 30 30\n1.5 0.5 0.5 30 30 220\n"),
    ("a.pdb", include_str!("../../../data/particles/pdb-shifted.pdb")),
    ("a.cif", include_str!("../../../data/particles/cif-blocks.cif")),
];

fn mutate(original: &[u8], dice: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..dice.usize(1..4) {
        let mut span = |longest| {
            let start = dice.usize(..=bytes.len());
            start..(start + dice.usize(..longest)).min(bytes.len())
        };
        let short = span(4);
        let long = span(60);
        let source = span(120);
        let (span, with) = match dice.u8(..6) {
            0 => (short, vec![dice.u8(..)]),
            1 => (long, Vec::new()),
            2 => (short, bytes[source].to_vec()),
            3 => (long.start..bytes.len(), Vec::new()),
            _ => (short, TOKENS[dice.usize(..TOKENS.len())].into()),
        };
        bytes.splice(span, with);
    }
    bytes
}

/// Overwrites a few bytes and moves none, so that a binary file is read far beyond the first change.
fn overwrite(original: &[u8], dice: &mut fastrand::Rng) -> Vec<u8> {
    const WORDS: [u32; 8] = [0, 1, 0xff, 0xffff, 99_999_999, 0x7fff_ffff, 0x7fc0_0000, u32::MAX];
    let mut bytes = original.to_vec();
    // Zeros are mostly padding.
    let places = Vec::from_iter((0..bytes.len() - 4).filter(|&place| bytes[place] != 0));
    for _ in 0..dice.usize(1..3) {
        let place = places[dice.usize(..places.len())];
        let word = WORDS[dice.usize(..WORDS.len())];
        match dice.u8(..4) {
            0 => bytes[place] ^= 1 << dice.u8(..8),
            1 => bytes[place] = dice.u8(..),
            2 => bytes[place & !3..][..4].copy_from_slice(&word.to_be_bytes()),
            _ => bytes[place & !3..][..4].copy_from_slice(&word.to_le_bytes()),
        }
    }
    bytes
}

/// Tells whether the file was drawn.
fn is_drawn(figure: Result<Figure, raylume::Error>, case: &str) -> bool {
    let Ok(figure) = figure else { return false };
    assert!(figure.shapes().spheres.iter().all(|sphere| sphere.is_finite() && sphere.w > 0.0), "{case}");
    let particles = figure.particles();
    drop((particles.columns(), particles.values(1), particles.check_frames()));
    let packed = PackedScene::new(&figure.opened.scene, &figure.opened.assets);
    packed.inspect(|packed| packed.annotate(0, &mut [[0.0; 4]; 1280])).is_ok()
}

/// `RAYLUME_MUTATIONS` sets the number of files for each sample.
fn assert_mutants_are_drawn_soundly_or_refused(name: &str, original: &[u8], usual_rounds: u64) {
    let options: [&[&str]; 4] = [
        &[],
        &["frame=-1", "style=sticks", "color_by=z", "label=step {timestep}"],
        &["wrap=true", "cell=true", "replicate=2,1,1", "style=ball-and-stick"],
        &["color_by=structure", "radius_by=coordination"],
    ];
    let rounds = std::env::var("RAYLUME_MUTATIONS").map_or(usual_rounds, |rounds| rounds.parse().unwrap());
    let is_binary = original.contains(&0);
    let is_topology = name.ends_with(".psf") || name.ends_with(".prmtop");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    let mut drawn = 0;
    for seed in 0..rounds {
        let dice = &mut fastrand::Rng::with_seed(seed);
        let bytes = if is_binary && seed % 4 > 0 { overwrite(original, dice) } else { mutate(original, dice) };
        fs::write(&path, if seed % 15 == 0 { gzip(bytes) } else { bytes }).unwrap();
        let keys = options[dice.usize(..4)];
        let figure = match is_topology {
            true => Figure::of_path(&sample("water.dcd"), &[keys, &[&format!("topology={}", path.display())]].concat()),
            false => Figure::of_path(&path, keys),
        };
        drawn += u64::from(is_drawn(figure, &format!("{name}, seed {seed}")));
    }
    assert!((rounds / 50..rounds).contains(&drawn), "{name}: {drawn} of {rounds} were drawn");
}

#[test]
fn mutants_of_the_commonest_formats_are_drawn_soundly_or_refused() {
    let scaled = DUMP.replace("x y z", "xs ys zs").replace("BOUNDS", "BOUNDS xy xz yz").replace("0 10", "0 10 1");
    for (name, text) in samples::ALL.into_iter().chain([("a.dump", scaled.as_str())]).chain(DIALECTS) {
        assert_mutants_are_drawn_soundly_or_refused(name, text.as_bytes(), 400);
    }
}

#[test]
fn mutants_of_every_other_format_are_drawn_soundly_or_refused() {
    for entry in fs::read_dir(sample("")).unwrap().map(Result::unwrap) {
        let original = fs::read(entry.path()).unwrap();
        assert_mutants_are_drawn_soundly_or_refused(entry.file_name().to_str().unwrap(), &original, 100);
    }
}
