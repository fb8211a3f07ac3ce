//! `--frames`, `--turntable`, films, and splitting them over processes.

use std::fs;

use image::RgbaImage;
use raylume::Scene;
use serde_json::{Value, json};

use super::{QUICK, explosion};
use crate::cli::{Desk, assert_one_error};

fn desk_with_a_run() -> Desk {
    let desk = Desk::new();
    desk.put("run.xyz", &explosion(3, 6));
    desk
}

/// The fewest clear pixels between what is shown and an edge.
fn clearance(picture: &RgbaImage) -> u32 {
    let shown = picture.enumerate_pixels().filter(|(_, _, pixel)| pixel[3] > 0);
    shown.map(|(x, y, _)| x.min(y).min(picture.width() - 1 - x).min(picture.height() - 1 - y)).min().unwrap()
}

#[test]
fn a_frame_is_the_same_whatever_else_is_rendered() {
    let desk = desk_with_a_run();
    let options = format!("{QUICK} --set models.0.color_by=heat");
    desk.run(&format!("render run.xyz {options} --frames all -o all-####.png"));
    desk.run(&format!("render run.xyz {options} --frames 1..5:2 -o odd-##.png"));
    desk.run(&format!("init scene.toml --from run.xyz {}", options.replace("--backend cpu", "")));
    desk.run("render scene.toml --backend cpu --frames 3..4 -o fixed-#.png");
    desk.run("render scene.toml --backend cpu --set models.0.frame=3 -o still.png");
    for (name, frame) in [("odd-01", 1), ("odd-03", 3), ("fixed-3", 3), ("still", 3)] {
        assert!(desk.read(&format!("{name}.png")) == desk.read(&format!("all-000{frame}.png")), "{name}");
    }
    assert!(desk.picture("all-0004.png") != desk.picture("all-0005.png"));
    assert_eq!(desk.names().iter().filter(|name| name.to_string_lossy().ends_with(".png")).count(), 10);
    let scene = Scene::load(desk.path("scene.toml")).unwrap();
    assert_eq!(scene.models[0].particles.color_range, Some([0.0, 26.0 * 5.0]));
}

#[test]
fn nothing_leaves_the_picture_and_something_comes_near_its_edge() {
    let desk = desk_with_a_run();
    desk.put("rod.toml", "cylinders = [{ from = [0, 0, -9], to = [1, 1, 9], radius = 1 }]");
    for (options, count) in [
        ("run.xyz --frames all", 6),
        ("run.xyz --frames all --set models.0.rotate=10,70,30 --set models.0.scale=3 --set camera.fov=70", 6),
        ("run.xyz --frames all --turntable 5", 6),
        ("rod.toml --turntable 23", 23),
    ] {
        desk.run(&format!("render {options} --backend cpu --size 160x120 --samples 1 --transparent -o #.png"));
        let clearances = (0..count).map(|frame| clearance(&desk.picture(&format!("{frame}.png")).into_rgba8()));
        let least = clearances.min().unwrap();
        assert!((1..=12).contains(&least), "{options}: {least}");
    }
}

#[test]
fn a_fixed_scene_reads_only_the_frames_that_it_renders() {
    let desk = desk_with_a_run();
    desk.run("init scene.toml --from run.xyz --set models.0.color_by=heat");
    desk.put("run.xyz", &explosion(3, 6).replace(" 130\n", " hot\n").replace("Ar 26 16 16", "Ar 26 x 16"));
    desk.run(&format!("render scene.toml {QUICK} --frames 0..2 -o fixed-#.png"));
    assert_one_error(&desk.attempt(&format!("render run.xyz {QUICK} --frames 0..2 -o open-#.png")), &["run.xyz:174"]);
    assert_one_error(&desk.attempt(&format!("render scene.toml {QUICK} --frames all -o all-#.png")), &["run.xyz:174"]);
    assert!(desk.path("all-4.png").exists() && !desk.path("all-5.png").exists());
}

#[test]
fn a_turntable_circles_the_target_and_can_be_split() {
    let desk = Desk::new();
    desk.put(
        "pair.toml",
        "camera.position = [0, 1, 6]\nspheres = [{ radius = 1 }, { center = [2, 0, 0], radius = 0.5 }]",
    );
    desk.run(&format!("render pair.toml {QUICK} --turntable 4 --frames 1..2 -o turn-#.png"));
    desk.run(&format!("render pair.toml {QUICK} --set camera.position=6,1,0 -o side.png"));
    let [turned, side] = ["turn-1.png", "side.png"].map(|name| desk.picture(name).into_rgba8());
    assert!(raylume::output::Difference::between(&turned, &side).agrees());
    assert!(!desk.path("turn-0.png").exists() && !desk.path("turn-2.png").exists());
}

#[test]
fn the_studio_turns_with_the_camera() {
    let desk = Desk::new();
    desk.run(&format!(
        "render ball.toml {QUICK} --set sky.map=studio --set lights=[] --transparent --turntable 3 -o #.png"
    ));
    let [front, turned] = ["0.png", "1.png"].map(|name| desk.picture(name).into_rgba8());
    let difference = raylume::output::Difference::between(&front, &turned);
    assert!(difference.mean < 1.0, "{difference}");
}

#[test]
fn skip_existing_renders_only_what_is_missing() {
    let desk = desk_with_a_run();
    let line = format!("render run.xyz {QUICK} --frames all --aov id --skip-existing -o f#.png --stats -");
    assert_eq!(desk.json(&line)["frames"], json!({ "rendered": 6, "skipped": 0 }));
    let fourth = desk.read("f4.png");
    desk.put("f0.png", "kept");
    ["f4.png", "f2.id.png"].into_iter().for_each(|name| fs::remove_file(desk.path(name)).unwrap());
    assert_eq!(desk.json(&line)["frames"], json!({ "rendered": 2, "skipped": 4 }));
    assert!(desk.read("f0.png") == b"kept" && desk.read("f4.png") == fourth && desk.path("f2.id.png").exists());
    assert_eq!(desk.json(&line)["frames"], json!({ "rendered": 0, "skipped": 6 }));
}

#[test]
fn ranges_past_the_end_and_wrong_usage() {
    let desk = desk_with_a_run();
    let stats = desk.json(&format!("render run.xyz {QUICK} --frames 4..100 -o f#.png --stats -"));
    assert!(stats["frames"]["rendered"] == 2 && stats["warnings"][0].as_str().unwrap().contains("from 0 to 5"));
    assert_one_error(&desk.attempt("render run.xyz --frames 6..8 -o f#.png"), &["no frame 6", "from 0 to 5"]);
    for options in [
        "--frames all -o f.png",
        "--frames 3..3 -o f#.png",
        "--frames 0..3:0 -o f#.png",
        "--frames 3 -o f#.png",
        "--turntable 0 -o f#.png",
        "-o f.mp4",
        "--frames all --layers -o f.mp4",
        "--frames all --fps 0 -o f.mp4",
    ] {
        assert_eq!(desk.attempt(&format!("render run.xyz {options}")).status.code(), Some(2), "{options}");
    }
}

#[test]
fn memory_does_not_grow_with_the_frames() {
    let desk = Desk::new();
    let [few, many] = [4, 40].map(|frames| {
        desk.put("run.xyz", &explosion(28, frames));
        desk.peak_memory(&format!("render run.xyz {QUICK} --frames all --set models.0.color_by=heat -o f#.png"))
    });
    // Each frame that was kept would add about 2 MiB.
    assert!(many < few + 18.0, "{few} MiB, then {many}");
}

#[test]
fn films_have_every_frame_and_the_right_colours() {
    let desk = desk_with_a_run();
    for (name, codec) in [("film.mp4", "h264"), ("film.webm", "vp9")] {
        let options = "--backend cpu --size 65x49 --samples 1 --set sky.background=#3080d0";
        desk.run(&format!("render run.xyz {options} --frames all --fps 12 -o {name}"));
        let probe = desk.script(&format!("ffprobe -v error -count_frames -show_streams -show_format -of json {name}"));
        let probe: Value = serde_json::from_str(&probe).unwrap();
        let facts = ["codec_name", "nb_read_frames", "r_frame_rate", "pix_fmt"].map(|key| &probe["streams"][0][key]);
        assert_eq!(facts, [codec, "6", "12/1", "yuv420p"]);
        assert_eq!(probe["format"]["duration"], "0.500000");
        desk.script(&format!("ffmpeg -v error -y -i {name} -frames:v 1 first.png"));
        let corner = desk.picture("first.png").into_rgb8()[(1, 1)].0;
        assert!(corner.iter().zip([0x30, 0x80, 0xd0]).all(|(level, wanted)| level.abs_diff(wanted) <= 3), "{corner:?}");
    }
    desk.run(&format!("render run.xyz {QUICK} --frames all --transparent -o clear.webm"));
    desk.script("ffmpeg -v error -y -c:v libvpx-vp9 -i clear.webm -frames:v 1 first.png");
    assert_eq!(desk.picture("first.png").into_rgba8()[(1, 1)][3], 0);
    assert_one_error(&desk.attempt("render run.xyz --frames all --transparent -o clear.mp4"), &["no alpha", ".webm"]);
}

#[test]
fn a_missing_or_failing_ffmpeg_leaves_the_earlier_film() {
    let desk = desk_with_a_run();
    desk.put("film.mp4", "earlier");
    let line = format!("render run.xyz {QUICK} --frames all -o film.mp4 --stats stats.json");
    let attempt = || desk.command(&line).env("PATH", desk.0.path()).output().unwrap();
    assert_one_error(&attempt(), &["needs ffmpeg", "PATH"]);
    assert_eq!(desk.stats()["error"]["kind"], "machine");
    desk.script("printf '#!/bin/sh\\necho part; echo no such encoder >&2; exit 3' > ffmpeg; chmod +x ffmpeg");
    assert_one_error(&attempt(), &["ffmpeg failed", "no such encoder"]);
    assert_eq!(desk.read("film.mp4"), b"earlier");
}
