//! Particles that a program supplies: they are checked, and drawn as a file of the same data is.

use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use raylume::assets::Species;
use raylume::data::{Cell, FrameSource, Particles};
use raylume::glam::DVec3;
use raylume::scene::{Model, ModelSource, Opened};
use raylume::sequence::{Motion, Sequence};
use raylume::{Error, Film, PackedScene, Renderer, RendererOptions};

use super::{Figure, overrides};

const SMALL: [&str; 3] = [".render.width=96", ".render.height=64", ".render.samples=1"];
const EDGE: f64 = 7.0;

/// The same frame as data and as extended XYZ: a lattice of 27 particles that swells with `step`.
fn lattice(names: &[&str], step: usize) -> (Particles, String) {
    let spacing = 2.0 + 0.125 * step as f64;
    let position = |index: usize| DVec3::from([index % 3, index / 3 % 3, index / 9].map(|it| it as f64)) * spacing;
    let name = |index: usize| names[index % names.len()];
    let energy = |index: usize| (index * (step + 1)) as f64 / 8.0;
    let layer = |index: usize| ["low", "middle", "high"][index / 9];
    let particles = || {
        Particles::new((0..27).map(position))?
            .with_types((0..27).map(name))?
            .with_numbers("energy", (0..27).map(energy))?
            .with_labels("layer", (0..27).map(layer))?
            .with_cell(Cell::new(DVec3::AXES.map(|axis| axis * EDGE)))
    };
    let properties = "species:S:1:pos:R:3:energy:R:1:layer:S:1";
    let mut text = format!("27\nLattice=\"{EDGE} 0 0 0 {EDGE} 0 0 0 {EDGE}\" Properties={properties} time={step}\n");
    for index in 0..27 {
        let DVec3 { x, y, z } = position(index);
        writeln!(text, "{} {x} {y} {z} {} {}", name(index), energy(index), layer(index)).unwrap();
    }
    (particles().unwrap().with_attribute("Time", step), text)
}

fn try_figure(source: impl Into<ModelSource>, keys: &[&str]) -> Result<Figure, Error> {
    Ok(Figure { opened: Opened::automatic(Model::new(source), &overrides(keys))?, folder: None })
}

#[track_caller]
fn figure(source: impl Into<ModelSource>, keys: &[&str]) -> Figure {
    try_figure(source, keys).unwrap()
}

fn film(packed: &PackedScene) -> Film {
    Renderer::new(&RendererOptions::default()).unwrap().film(packed).unwrap()
}

fn still(figure: &Figure) -> Film {
    film(&PackedScene::new(&figure.opened.scene, &figure.opened.assets).unwrap())
}

fn sequence(figure: &Figure) -> Vec<Film> {
    let Opened { scene, assets, .. } = figure.opened.clone();
    let motion = Motion { trajectory: true, turntable: None };
    let mut sequence = Sequence::new(scene, assets, motion, u32::MAX).unwrap();
    (0..sequence.frame_count()).map(|number| film(&sequence.frame(number).unwrap().packed)).collect()
}

#[test]
fn a_still_is_the_same_from_memory_and_from_a_file() {
    let styles: [&[&str]; 4] = [
        &[],
        &["color_by=energy", "cell=true", "label=t = {time}", "axes=true"],
        &["style=ball-and-stick", "replicate=[2, 1, 1]", "color_by=coordination"],
        &["color_by=layer", "filters=[{ column = 'energy', min = 0.5 }]"],
    ];
    for (names, species) in [(["Ti", "O"], Species::Atoms), (["A", "B"], Species::Plain)] {
        let (particles, text) = lattice(&names, 0);
        let mut pictures = Vec::new();
        for keys in styles.map(|keys| [keys, &SMALL].concat()) {
            let from_memory = figure(particles.clone(), &keys);
            let from_file = Figure::new("a.xyz", &text, &keys);
            let [own, other] = [&from_memory, &from_file].map(Figure::particles);
            assert_eq!(own.species(), species);
            assert_eq!((other.species(), other.species_reason()), (species, own.species_reason()));
            assert_eq!(own.converted_from(), other.converted_from());
            assert_eq!((own.color_range(), own.color_labels()), (other.color_range(), other.color_labels()));
            assert_eq!(own.columns().unwrap(), other.columns().unwrap());
            assert_eq!(own.row_of(5).unwrap(), other.row_of(5).unwrap());
            assert_eq!(own.values(5).unwrap(), other.values(5).unwrap());
            let picture = still(&from_memory);
            assert!(picture == still(&from_file) && !pictures.contains(&picture), "{names:?} {keys:?}");
            pictures.push(picture);
        }
    }
}

#[test]
fn a_trajectory_is_the_same_from_memory_and_from_a_file() {
    let (frames, texts): (Vec<_>, Vec<_>) = (0..3).map(|step| lattice(&["Ti", "O"], step)).unzip();
    let keys = [&["color_by=energy", "label={time}"][..], &SMALL].concat();
    let from_file = Figure::new("a.xyz", texts.concat(), &keys);
    let expected = sequence(&from_file);
    assert!(expected.len() == 3 && expected[0] != expected[2]);
    assert!(sequence(&figure(frames, &keys)) == expected);

    let file = Particles::frames_of(from_file.opened.scene.models[0].source.path().unwrap()).unwrap();
    assert_eq!(file.frame(2).unwrap().numbers("energy").unwrap()[8], 3.0);
    assert!(sequence(&figure(ModelSource::Particles(file), &keys)) == expected);
}

/// Makes its frames on demand, counts them, and fails at frame 5.
struct Simulation(Arc<AtomicUsize>);

impl FrameSource for Simulation {
    fn frame_count(&self) -> Result<usize, Error> {
        Ok(1000)
    }

    fn frame(&self, index: usize) -> Result<Particles, Error> {
        self.0.fetch_add(1, Ordering::Relaxed);
        if index == 5 {
            return Err(Error::FrameSource("the solver diverged".into()));
        }
        // By itself, a frame of nothing but B would be boron.
        Ok(lattice(if index == 0 { &["A", "B"] } else { &["B"] }, 0).0)
    }
}

#[test]
fn a_source_is_asked_only_for_the_frames_in_use() {
    let made = Arc::new(AtomicUsize::new(0));
    let mut figure = figure(Simulation(Arc::clone(&made)), &["frame=700"]);
    assert_eq!(figure.particles().frame_count().unwrap(), 1000);
    assert_eq!(figure.particles().species(), Species::Plain);
    let at_first = made.load(Ordering::Relaxed);
    assert!(at_first <= 3, "{at_first}");

    figure.opened.scene.models[0].particles.color_by = Some("energy".to_owned());
    figure.update();
    assert!(figure.values("layer").starts_with("low low"));
    assert_eq!(made.load(Ordering::Relaxed), at_first);
}

#[test]
fn a_frame_that_cannot_be_had_is_an_error() {
    let failed = try_figure(Simulation(Arc::default()), &["frame=5"]).err().unwrap();
    assert_eq!(failed.to_string(), "cannot get a frame of particles: the solver diverged");
    let missing = |source: ModelSource, key| match try_figure(source, &[key]) {
        Err(Error::InvalidData(message)) => message,
        _ => panic!("{key} was taken"),
    };
    assert_eq!(
        missing(Simulation(Arc::default()).into(), "frame=1000"),
        "there is no frame 1000: there are 1000, counted from 0"
    );
    assert_eq!(missing(Vec::<Particles>::new().into(), "frame=0"), "there is no frame 0: there are 0, counted from 0");
}

#[test]
fn given_bonds_are_the_only_ones() {
    let row = Particles::new([[0.0; 3], [1.5, 0.0, 0.0], [1.5, 6.0, 0.0]]).unwrap();
    for particles in [row.clone(), row.with_types(["C"; 3]).unwrap()] {
        let bonded = particles.with_bonds([[2, 1], [1, 2]]).unwrap();
        assert_eq!(bonded.bonds(), [[1, 2]]);
        let figure = figure(bonded, &["style=sticks"]);
        assert_eq!(Vec::from_iter(figure.shapes().rods.iter().map(|rod| rod.from.distance(rod.to))), [6.0]);
        assert!(figure.model().warnings.is_empty(), "{:?}", figure.model().warnings);
    }
}

#[test]
fn own_colours_and_masses_count_as_in_a_file() {
    let pair = || Particles::new([[0.0; 3], [2.5, 0.0, 0.0]]).unwrap();
    let colors = [[255, 0, 0], [0, 9, 200]];
    assert_eq!(figure(pair().with_colors(colors).unwrap(), &[]).colors(), colors.map(raylume::Color::from_srgb8));

    let weighed = pair().with_types(["A", "Q"]).unwrap().with_numbers("mass", [63.546, 91.224]).unwrap();
    let text = "2\nProperties=species:S:1:pos:R:3:mass:R:1\nA 0 0 0 63.546\nQ 2.5 0 0 91.224\n";
    for figure in [figure(weighed, &[]), Figure::new("a.xyz", text, &[])] {
        assert_eq!(figure.values("element"), "Cu Zr");
    }
}

#[test]
fn an_empty_frame_draws_nothing_and_says_so() {
    let figure = figure(Particles::default(), &SMALL);
    assert_eq!(figure.model().warnings, ["particles in memory: no particle is shown in frame 0"]);
    assert_eq!(still(&figure).to_rgba8(&figure.opened.scene), [255; 96 * 64 * 4]);
}

#[test]
fn bad_data_is_a_typed_error() {
    let pair = || Particles::new([[0.0; 3], [1.0; 3]]).unwrap();
    let message = |result: Result<Particles, Error>| match result {
        Err(Error::InvalidData(message)) => message,
        other => panic!("{other:?}"),
    };
    let is_refused = |cell| message(pair().with_cell(cell)).starts_with("the cell must have a volume, and a finite");
    for bad in [f64::NAN, f64::INFINITY, -1e16] {
        assert!(message(Particles::new([[0.0; 3], [0.0, bad, 0.0]])).starts_with("the position of particle 1 must"));
        assert!(is_refused(Cell::new([DVec3::X, DVec3::Y, DVec3::Z * bad])));
        assert!(is_refused(Cell { origin: DVec3::X * bad, ..Cell::new(DVec3::AXES) }));
    }
    for flat in [DVec3::ZERO, DVec3::X + DVec3::Y] {
        assert!(is_refused(Cell::new([DVec3::X, DVec3::Y, flat])));
    }
    for bad in [[0, 2], [1, 1], [u32::MAX, 0]] {
        let expected = format!("bond 1 joins {bad:?}, and must join two different particles of the 2, counted from 0");
        assert_eq!(message(pair().with_bonds([[0, 1], bad])), expected);
    }
    for name in ["", "x", "Type", "q"] {
        let twice = pair().with_numbers("q", [0.0; 2]).unwrap().with_labels(name, ["a"; 2]);
        assert!(message(twice).starts_with(&format!("a column cannot be called {name:?}")));
    }

    assert_eq!(message(pair().with_types(["C"])), "the list of types has length 1, and there are 2 particles");
    assert_eq!(message(pair().with_numbers("q", [0.0; 5])), "the column \"q\" has length 5, and there are 2 particles");
    assert!(message(pair().with_labels("q", ["a"; 3])).contains("has length 3, and"));
    assert!(message(pair().with_colors([])).contains("has length 0, and"));

    let many = |count| Particles::new(std::iter::repeat_n(DVec3::ZERO, count));
    assert_eq!(message(many(100_000_001)), "a frame may have at most 100000000 particles");
    let types = (0..=65_536).map(|number| number.to_string());
    assert!(message(many(65_537).unwrap().with_types(types)).contains("at most 65536 types"));
    assert!(message(pair().with_bonds(std::iter::repeat([0, 1]))).contains("at most 64 bonds"));
}
