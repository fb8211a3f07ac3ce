//! What holds for every binary format.

use std::fs;
use std::sync::Arc;

use raylume::data::Particles;
use raylume::glam::DVec3;

use super::{BINARY, assert_near, bytes_of, sample, waters};
use crate::particles::{Figure, assert_refused, gzip};

#[test]
fn each_format_gives_its_frames_and_cell_in_any_order() {
    for name in BINARY {
        let frames = Particles::frames_of(sample(name)).unwrap();
        for index in [2, 0, 1] {
            let frame = frames.frame(index).unwrap();
            assert_near(frame.positions(), &waters(index), name);
            let edges = frame.cell().unwrap().edges.to_cols_array_2d().map(DVec3::from);
            assert_near(&edges, &[DVec3::X * 10.0, DVec3::Y * 12.0, DVec3::new(3.0, 0.0, 10.0)], name);
        }
        assert_eq!(frames.frame_count().unwrap(), 3, "{name}");
    }
}

#[test]
fn a_format_is_known_by_its_contents_compressed_or_not() {
    for name in BINARY {
        for (disguise, contents) in [("run.pdb", bytes_of(name)), ("run", gzip(bytes_of(name)))] {
            let figure =
                Figure::new(disguise, contents, &["frame=-1", "whole=false", "boundary=false", "label={frame}"]);
            assert_near(&figure.centers(), &waters(2), name);
            assert_eq!(figure.particles().label().unwrap(), "2");
            assert_eq!(figure.particles().check_frames().unwrap(), None, "{name}");
        }
        assert_refused(name, bytes_of(name), &["frame=-4"], "there is no frame -4: there are 3");
    }
}

#[test]
fn steps_times_and_velocities_are_read() {
    let open = |name: &str, keys: &[&str]| Figure::of_path(&sample(name), &[&["frame=1"], keys].concat()).unwrap();
    for name in ["water.xtc", "water.trr", "water.dcd", "water.gsd"] {
        assert_eq!(open(name, &[]).particles().attributes()["timestep"], "100", "{name}");
    }
    for name in ["water.xtc", "water.trr", "water.nc"] {
        assert_eq!(open(name, &[]).particles().attributes()["time"], "0.2", "{name}");
    }
    for name in ["water.trr", "water.nc", "water.gsd"] {
        assert_eq!(open(name, &["color_by=velocity"]).particles().color_range(), Some([5.0, 5.0]), "{name}");
        assert!(open(name, &[]).values("vz").starts_with("4 4 4"), "{name}");
    }
    let gsd = open("water.gsd", &["style=sticks"]);
    assert_eq!(gsd.census("element"), "H 16, O 8");
    assert!(gsd.values("energy").starts_with("1 2 3") && gsd.values("iz").starts_with("1 1 1"));
}

#[test]
fn xtc_coordinates_of_any_extent_are_unpacked() {
    let frames = Particles::frames_of(sample("../wide.xtc")).unwrap();
    for (index, shift) in [4e4, 1e6].into_iter().enumerate() {
        let frame = frames.frame(index).unwrap();
        assert_near(&frame.positions()[..21], &waters(0)[..21], "near");
        // The writer held them in 32 bits.
        assert!(frame.positions()[23].distance(waters(0)[23] + shift) < shift * 3e-7);
    }
}

#[test]
fn a_file_cut_anywhere_keeps_its_whole_frames_or_says_why_not() {
    for name in BINARY {
        let bytes = bytes_of(name);
        for end in (1..bytes.len()).step_by(bytes.len() / 60) {
            match Figure::try_new(name, &bytes[..end], &["frame=-1", "whole=false", "boundary=false"]) {
                Ok(figure) => {
                    let count = figure.particles().frame_count().unwrap();
                    assert!(count < 3, "{name} at {end}");
                    assert_near(&figure.centers(), &waters(count - 1), name);
                }
                Err(error) => assert!(error.to_string().contains("cut short"), "{name} at {end}: {error}"),
            }
        }
        let cut = &bytes[..bytes.len() - 5];
        assert!(Figure::new(name, cut, &[]).model().warnings[0].contains("cut short"), "{name}");
        assert_refused(name, cut, &["frame=2"], "the file is cut short after frame 1");
    }
}

/// The file as its writer left it after two frames.
fn two_frames_of(name: &str) -> Vec<u8> {
    let mut bytes = bytes_of(if name == "water.gsd" { "../water-so-far.gsd" } else { name });
    let (frame_size, count_at) = match name {
        "water.dcd" => (368, Some(8)),
        "water.nc" => (628, Some(7)),
        "water.trr" => (696, None),
        "water.xtc" => (bytes.len() / 3, None),
        _ => (0, None),
    };
    count_at.into_iter().for_each(|place| bytes[place] = 2);
    bytes[..bytes.len() - frame_size].to_vec()
}

#[test]
fn a_growing_file_is_followed_without_redoing_the_frame_shown() {
    for name in BINARY {
        let mut figure = Figure::new(name, two_frames_of(name), &["frame=1", "whole=false", "boundary=false"]);
        assert_eq!((figure.particles().frame_count().unwrap(), figure.model().warnings.len()), (2, 0), "{name}");
        let shapes = Arc::clone(&figure.model().shapes);
        fs::write(figure.opened.scene.models[0].source.path().unwrap(), bytes_of(name)).unwrap();
        figure.update();
        assert!(Arc::ptr_eq(&shapes, &figure.model().shapes), "{name}");
        figure.opened.scene.models[0].particles.frame = -1;
        figure.update();
        assert_near(&figure.centers(), &waters(2), name);
    }
}

#[test]
fn frames_before_the_one_shown_are_not_decoded() {
    let mut bytes = bytes_of("water.xtc");
    let second = bytes.len() / 3;
    bytes[second + 92..second + 120].fill(0xff);
    assert_near(&Figure::new("a.xtc", &bytes, &["frame=2"]).centers(), &waters(2), "past the damage");
    assert_refused("a.xtc", &bytes, &["frame=1"], "frame 1 is damaged");
}

#[test]
fn damage_is_named_and_a_count_alone_allocates_nothing() {
    let changed = |name: &str, places: &[usize], word: [u8; 4]| {
        let mut bytes = bytes_of(name);
        places.iter().for_each(|&place| bytes[place..place + 4].copy_from_slice(&word));
        bytes
    };
    let many = 99_999_999_u32.to_be_bytes();
    let cases = [
        ("water.xtc", &[4, 52][..], many, "its length does not fit its number of atoms"),
        ("water.xtc", &[4], many, "counts 99999999 atoms, and then 24"),
        ("water.xtc", &[4], [0xff; 4], "a frame may hold from 0 to 100000000"),
        ("water.xtc", &[176], [0; 4], "frame 1 does not start as an XTC frame does"),
        ("water.trr", &[64], many, "its sizes do not fit its 99999999 atoms"),
        ("water.trr", &[120], f32::NAN.to_be_bytes(), "particle 0 has a position that is not finite"),
        ("water.dcd", &[348], 99_999_999_u32.to_le_bytes(), "cut short inside its first frame"),
        ("water.dcd", &[348], 23_u32.to_le_bytes(), "the record of frame 0's coordinates"),
        ("water.nc", &[12], many, "the header is damaged"),
        ("water.gsd", &[8], many, "has lost its index"),
        ("water.gsd", &[112], *b"gsd\0", "the file's schema is \"gsd\""),
    ];
    for (name, places, word, message) in cases {
        assert_refused(name, changed(name, places, word), &[], message);
    }
}
