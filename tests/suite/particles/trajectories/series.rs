//! The files that match a pattern, as one trajectory.

use std::sync::Arc;

use crate::cli::{Desk, assert_one_error};
use crate::particles::Figure;

fn frame(x: u32) -> String {
    format!("ITEM: NUMBER OF ATOMS\n1\nITEM: ATOMS id x y z\n1 {x} 0 0\n")
}

fn xs(figure: &mut Figure) -> Vec<f64> {
    let x_of = |frame: usize| {
        figure.opened.scene.models[0].particles.frame = frame as i32;
        figure.update();
        figure.centers()[0].x
    };
    (0..4).map(x_of).collect()
}

#[test]
fn files_follow_in_numeric_order_and_may_hold_several_frames() {
    let desk = Desk::new();
    for (name, text) in [("dump.100", frame(4)), ("dump.20", frame(2) + &frame(3)), ("dump.3", frame(1))] {
        desk.put(name, &text);
    }
    ["dump.png", "dump.toml", "dump.3~", "dumps"].into_iter().for_each(|name| desk.put(name, "other"));
    let mut figure = Figure::of_path(&desk.path("dump.*"), &["label={file}"]).unwrap();
    assert_eq!(xs(&mut figure), [1.0, 2.0, 3.0, 4.0]);
    assert_eq!(figure.particles().label().unwrap(), "dump.100");
    assert_eq!(figure.opened.inputs().len(), 3);
    assert_eq!(desk.json("info dump.* --json")["frames"], 4);
    assert_eq!(desk.json("info dump.?0 --json")["frames"], 2);
    assert_one_error(&desk.attempt("info none.*"), &["none.*", "no file matches"]);

    desk.run("init --from dump.* film.toml");
    desk.run("render film.toml -o out.png --size 8x8 --samples 1 --backend cpu");
    assert_eq!(desk.json("info out.png --json")["frames"], 4);
}

#[test]
fn a_series_grows_without_redoing_the_frame_shown_and_a_change_is_noticed() {
    let desk = Desk::new();
    desk.put("dump.1", &frame(1));
    desk.put("dump.2", &frame(2)[..30]);
    let mut figure = Figure::of_path(&desk.path("dump.*"), &[]).unwrap();
    assert_eq!(figure.particles().frame_count().unwrap(), 1);
    let shapes = Arc::clone(&figure.model().shapes);
    (2..5).for_each(|x| desk.put(&format!("dump.{x}"), &frame(x)));
    figure.update();
    assert!(Arc::ptr_eq(&shapes, &figure.model().shapes));
    assert_eq!(xs(&mut figure), [1.0, 2.0, 3.0, 4.0]);
    desk.put("dump.0", &frame(0));
    assert_eq!(xs(&mut figure), [0.0, 1.0, 2.0, 3.0]);
}

#[cfg(unix)]
#[test]
fn a_pattern_in_a_confined_scene_matches_no_link_that_leads_out() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("upload")).unwrap();
    desk.put("upload/dump.1", &frame(1));
    desk.put("upload/a.toml", "[[models]]\nfile = 'dump.*'");
    desk.run("info upload/a.toml --asset-root none");
    std::os::unix::fs::symlink("../water.xyz", desk.path("upload/dump.2")).unwrap();
    assert_one_error(&desk.attempt("info upload/a.toml --asset-root none"), &["outside the scene's folder"]);
}
