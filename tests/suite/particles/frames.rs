//! Many frames, files that grow, and redoing only what an edit touches.

use std::fs;
use std::sync::Arc;

use raylume::scene::{ColorMap, Legend, Switch};
use raylume::{Color, Material};

use super::samples::{self, WATER};
use super::{Figure, assert_refused, gzip};

/// From just inside the second frame's first atom to the end of its last but one.
fn within_second_frame(text: &str) -> std::ops::Range<usize> {
    let ends: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
    let is_high = |line: &str| line.contains(" 4.0") || line.contains("0.400");
    let row = text.lines().position(is_high).unwrap();
    // Nothing but the next model's first row shows that an mmCIF file's first model is whole.
    let start = if text == samples::CIF { ends[row] + 1 } else { ends[row - 1] + 8 };
    start..ends[row + 1] + 2
}

#[test]
fn a_last_frame_cut_anywhere_is_reported_and_the_first_still_shows() {
    for (name, text) in samples::ALL {
        for end in within_second_frame(text) {
            let figure = Figure::new(name, &text[..end], &[]);
            figure.assert_centers(&WATER);
            assert_eq!(figure.particles().frame_count().unwrap(), 1, "{}", &text[..end]);
            assert!(figure.model().warnings[0].contains("cut short"), "{}", &text[..end]);
            assert_refused(name, &text[..end], &["frame=1"], "cut short");
        }
    }
}

#[test]
fn a_gzip_stream_that_stops_early_keeps_its_whole_frames() {
    let packed = gzip((0..200).map(|x| format!("1\n\nC {x}.5 0 0\n")).collect::<String>());
    let figure = Figure::new("a.xyz.gz", &packed[..packed.len() / 2], &["frame=3"]);
    figure.assert_centers(&[[3.5, 0.0, 0.0]]);
    assert!(figure.model().warnings[0].contains("cut short"));
    assert!((4..200).contains(&figure.particles().frame_count().unwrap()));
}

#[test]
fn a_growing_file_is_followed_without_redoing_the_frame_shown() {
    for (name, text) in samples::ALL {
        let cut = within_second_frame(text);
        let mut figure = Figure::new(name, &text[..cut.start], &["style=spheres"]);
        let (path, shapes) =
            (figure.opened.scene.models[0].source.path().unwrap().to_owned(), Arc::clone(&figure.model().shapes));
        for (end, frames) in [(cut.end - 1, 1), (text.len(), 2)] {
            fs::write(&path, &text[..end]).unwrap();
            assert_eq!(figure.particles().frame_count().unwrap(), frames, "{name}");
            figure.update();
            assert!(Arc::ptr_eq(&shapes, &figure.model().shapes), "{name}");
        }
        assert!(figure.model().warnings.is_empty());
        figure.opened.scene.models[0].particles.frame = 1;
        figure.update();
        assert_eq!(figure.values("z"), "4 4 4");
    }
}

#[test]
fn a_rewritten_file_is_read_again() {
    let mut figure = Figure::new("a.xyz", "1\n\nC 1 0 0\n", &[]);
    for (text, x) in [("1\n\nC 2 0 0\n", 2.0), ("1\n\nC 3 0 0\n1\n\nC 4 0 0\n", 3.0)] {
        fs::write(figure.opened.scene.models[0].source.path().unwrap(), text).unwrap();
        figure.update();
        figure.assert_centers(&[[x, 0.0, 0.0]]);
    }
}

#[test]
fn frames_may_differ_in_size_and_be_visited_in_any_order() {
    let text: String = (0..6).map(|count| format!("{count}\n\n") + &"C 0 0 0\n".repeat(count)).collect();
    let mut figure = Figure::new("a.xyz.gz", gzip(&text), &[]);
    for frame in [4, 1, 5, 0, 3] {
        figure.opened.scene.models[0].particles.frame = frame;
        figure.update();
        assert_eq!(figure.particles().atoms(), frame as usize);
    }
    assert_refused("a.xyz", text, &["frame=6"], "frames count from 0 to 5");
}

#[test]
fn new_colours_keep_the_shapes_and_new_sizes_do_not() {
    let mut figure = Figure::new("a.xyz", samples::XYZ, &[]);
    let shapes = Arc::clone(&figure.model().shapes);
    let options = &mut figure.opened.scene.models[0].particles;
    let oxygen = options.types.entry("O".to_owned()).or_default();
    oxygen.color = Some(Color::BLUE);
    oxygen.material = Some(Material::gold().into());
    options.color_map = ColorMap::Magma;
    options.legend = Some(Switch::On(Legend::default()));
    figure.update();
    assert!(Arc::ptr_eq(&shapes, &figure.model().shapes));
    assert_eq!(figure.colors()[0], Color::BLUE);

    figure.opened.scene.models[0].particles.radius_by = Some("q".to_owned());
    figure.update();
    assert_ne!(shapes.spheres, figure.shapes().spheres);
}

#[test]
fn settled_choices_give_the_same_picture_and_hold_in_other_frames() {
    for keys in [&["color_by=q", "radius_by=q"][..], &["style=sticks"], &["types.O.hide=true", "color_by=q"]] {
        let mut figure = Figure::new("a.xyz", samples::XYZ, keys);
        let shapes = figure.shapes().clone();
        let color_key = |figure: &Figure| (figure.particles().color_range(), figure.particles().color_labels());
        let key = color_key(&figure);
        figure.opened.assets.freeze(&mut figure.opened.scene);
        figure.update();
        assert_eq!(*figure.shapes(), shapes);
        figure.opened.scene.models[0].particles.frame = 1;
        figure.update();
        assert_eq!(color_key(&figure), key);
    }
}
