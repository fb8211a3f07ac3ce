//! What stays fixed in a picture or a sequence of particles: the framing of the bulk, the file, the fit and the legend.

use std::fs;

use raylume::scene::{Override, Source};
use raylume::sequence::{Motion, Sequence};
use raylume::{Assets, Color};
use serde_json::json;

use super::{QUICK, explosion};
use crate::cli::{Desk, assert_one_error};

fn sequence_of(desk: &Desk, name: &str, keys: &[&str]) -> Sequence {
    let overrides = Vec::from_iter(keys.iter().map(|key| key.parse::<Override>().unwrap()));
    let opened = Source::File(desk.path(name)).open(&overrides).unwrap();
    Sequence::new(opened.scene, opened.assets, Motion { trajectory: true, turntable: None }, u32::MAX).unwrap()
}

#[test]
fn strays_leave_the_picture_to_the_bulk() {
    let desk = Desk::new();
    let bulk = explosion(3, 1);
    let coverage = |options: &str| {
        let output = if options.contains("--frames") { "#.png" } else { "0.png" };
        let stats = desk.json(&format!("render run.xyz {QUICK} --transparent {options} -o {output} --stats -"));
        let covered = desk.picture("0.png").into_rgba8().pixels().filter(|pixel| pixel[3] > 0).count();
        (covered, stats["warnings"].to_string())
    };
    let sputtered = |count: u32| String::from_iter((1..=count).map(|index| format!("Ar {} 2e3 500 0\n", 300 * index)));
    for (strays, said) in [
        ("Ar 1e4 1e4 1e4 0\n", "1 particle is far"),
        ("Ar -1e9 0 0 0\n", "1 particle is far"),
        ("Ar 300 0 0 0\nAr 302 0 0 0\nAr 0 -900 0 0\n", "3 particles are far"),
        (&sputtered(7), "7 particles are far"),
        (&sputtered(14), "14 particles are far"),
    ] {
        for options in ["", "--set models.0.style=ball-and-stick --set models.0.cutoff=3.1", "--frames all"] {
            desk.put("run.xyz", &bulk.repeat(2));
            let (expected, _) = coverage(options);
            desk.put(
                "run.xyz",
                &(bulk.replacen("27", &(27 + strays.lines().count()).to_string(), 1) + strays).repeat(2),
            );
            let (covered, warnings) = coverage(options);
            assert!(
                covered.abs_diff(expected) * 20 < expected && warnings.contains(said),
                "{strays}{options}: {covered}"
            );
        }
    }
    // Two equal parts are both the subject, however far apart.
    desk.put("run.xyz", "4\n\nAr 0 0 0\nAr 3 0 0\nAr 500 0 0\nAr 503 0 0\n");
    assert_eq!(coverage("").1, "[]");
}

#[test]
fn a_still_says_which_of_several_frames_it_shows() {
    let desk = Desk::new();
    desk.put("run.xyz", &explosion(2, 3));
    let warnings = |options: &str| desk.json(&format!("render {options} {QUICK} --stats -"))["warnings"].clone();
    assert_eq!(warnings("run.xyz -o a.png"), json!(["run.xyz: drawing frame 0 of 3, counted from 0"]));
    let turned = warnings("run.xyz --set models.0.frame=2 --turntable 2 -o #.png");
    assert_eq!(turned, json!(["run.xyz: drawing frame 2 of 3, counted from 0"]));
    assert_eq!(warnings("run.xyz --frames all -o #.png"), json!([]));
    assert_eq!(warnings("water.xyz -o a.png"), json!([]));

    // The first frame is too long for the rest of the file to be counted in passing.
    let long =
        "170\n\n".to_owned() + &String::from_iter((0..170).map(|x| format!("Ar {x} 0 0{}\n", " ".repeat(100_000))));
    desk.put("long.xyz", &(long.clone() + "\n"));
    assert_eq!(warnings("long.xyz -o a.png"), json!([]));
    desk.put("long.xyz", &(long + "1\n\nAr 0 0 0\n"));
    assert_eq!(warnings("long.xyz -o a.png"), json!(["long.xyz: drawing frame 0 of several, counted from 0"]));
}

#[test]
fn a_sequence_goes_on_while_its_file_grows_and_stops_when_it_is_rewritten() {
    let desk = Desk::new();
    for rewritten in [explosion(2, 9), explosion(3, 1)] {
        desk.put("run.xyz", &explosion(3, 4));
        let mut sequence = sequence_of(&desk, "run.xyz", &[]);
        let camera = sequence.frame(0).unwrap().scene.camera;
        desk.put("run.xyz", &explosion(3, 8));
        assert_eq!(sequence.frame(1).unwrap().scene.camera, camera);
        desk.put("run.xyz", &rewritten);
        for number in [2, 0] {
            let message = sequence.frame(number).unwrap_err().to_string();
            assert!(message.contains("run.xyz: the file was rewritten"), "{message}");
        }
    }
    desk.put("part.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    let mut sequence = sequence_of(&desk, "part.obj", &[]);
    sequence.frame(0).unwrap();
    desk.put("part.obj", "v 0 0 0\nv 10 0 0\nv 0 1 0\nf 1 2 3\n");
    assert!(sequence.frame(1).unwrap_err().to_string().contains("part.obj: the file was rewritten"));
}

#[test]
fn resuming_a_grown_trajectory_stops_unless_the_fit_is_kept() {
    let desk = Desk::new();
    let resume = |input: &str, rest: &str| format!("render {input} {QUICK} --skip-existing --frames {rest}");
    desk.put("run.xyz", &explosion(3, 3));
    desk.run(&resume("run.xyz", "1.. -o f#.png"));
    desk.run(&resume("run.xyz", "0..2 -o f#.jpg"));
    desk.run(&resume("run.xyz", "all -o f#.jpg"));
    desk.put("run.xyz", &explosion(3, 6));
    for frames in ["all", "0..1", "4.."] {
        let attempt = desk.attempt(&resume("run.xyz", &format!("{frames} -o f#.png")));
        assert_one_error(&attempt, &["f1.png has another view", "init film.toml --from f1.png"]);
    }
    assert_one_error(&desk.attempt(&resume("run.xyz", "all -o f#.jpg")), &["run.xyz has changed since f0.jpg"]);
    assert!(!desk.path("f0.png").exists() && !desk.path("f3.png").exists());

    let kept = desk.read("f2.png");
    fs::remove_file(desk.path("f2.png")).unwrap();
    desk.run("init film.toml --from f1.png");
    desk.run(&resume("film.toml", "all -o f#.png"));
    assert!(desk.read("f2.png") == kept && desk.path("f5.png").exists());
}

#[test]
fn resuming_stops_when_the_frames_are_of_another_run_with_the_same_fit() {
    let desk = Desk::new();
    // The outer atoms decide the fit, and only the middle one differs between the runs.
    let outer = "4\nProperties=species:S:1:pos:R:3:heat:R:1\nAr 0 0 0 0\nNe 40 40 0 9\nAr 0 40 0 0\n";
    let put_run = |middles: &[&str]| {
        desk.put("run.xyz", &String::from_iter(middles.iter().map(|middle| format!("{outer}{middle}\n"))));
    };
    let same = "Ar 10 20 0 5";
    put_run(&[same; 3]);
    desk.run("init fixed.toml --from run.xyz --set models.0.color_by=heat");
    for (input, name) in [("run.xyz --set models.0.color_by=heat", "fitted"), ("fixed.toml", "fixed")] {
        let resume = format!("render {input} {QUICK} --frames all --skip-existing -o {name}-#.png");
        put_run(&[same; 3]);
        desk.run(&resume);
        for (frame, other) in [(0, "Ar 11 20 0 5"), (2, "Ne 10 20 0 5"), (2, "Ar 10 20 0 6")] {
            let mut middles = [same; 4];
            middles[frame] = other;
            put_run(&middles);
            let message = format!("--skip-existing: {name}-{frame}.png was drawn from other particle");
            assert_one_error(&desk.attempt(&resume), &[&message]);
            assert!(!desk.path(&format!("{name}-3.png")).exists());
        }
        put_run(&[same; 4]);
        assert_eq!(desk.json(&format!("{resume} --stats -"))["frames"], json!({ "rendered": 1, "skipped": 3 }));
    }
    desk.run(&format!("render run.xyz {QUICK} --no-metadata -o bare.png"));
    assert!(!desk.read("bare.png").windows(8).any(|bytes| bytes == b"raylume:"));
}

#[test]
fn a_legend_keeps_its_entries_and_their_colours() {
    let desk = Desk::new();
    let frames = |rows: [&[&str]; 3]| {
        let atoms =
            |own: &[&str]| String::from_iter(own.iter().zip(0..).map(|(row, x)| format!("{row} {} 0 0\n", 3 * x)));
        let header = "Properties=species:S:1:phase:S:1:pos:R:3";
        String::from_iter(rows.map(|own| format!("{}\n{header}\n{}", own.len(), atoms(own))))
    };
    let fixed = ["camera.position=0,-30,0", "camera.target=0,0,0"];
    let elements = frames([&["Cu solid", "O solid"], &["Cu melt", "Cu solid"], &["Cu gas", "Au solid"]]);
    let numbers = frames([&["1 a", "2 a", "3 a"], &["1 a", "3 a"], &["1 a", "3 a"]]);
    for (text, key, expected) in [
        (&elements, "models.0.legend=true", ["Au", "Cu", "O"]),
        (&elements, "models.0.color_by=phase", ["gas", "melt", "solid"]),
        (&numbers, "models.0.legend=true", ["1", "2", "3"]),
    ] {
        desk.put("run.xyz", text);
        for camera in [&fixed[..], &[]] {
            let mut sequence = sequence_of(&desk, "run.xyz", &[camera, &[key]].concat());
            let keys: [Vec<(String, Color)>; 3] = [0, 1, 2].map(|number| {
                let assets = Assets::load(&sequence.frame(number).unwrap().scene).unwrap();
                assert!(!assets.warnings().any(|warning| warning.contains("no particle has")));
                assets.models()[0].particles().unwrap().color_labels()
            });
            let [a, b, c] = &keys[0][..] else { panic!("{keys:?}") };
            assert_eq!([&a.0, &b.0, &c.0], expected);
            assert!(keys[0] == keys[1] && keys[0] == keys[2] && a.1 != b.1 && b.1 != c.1 && a.1 != c.1, "{keys:?}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn copies_and_bonds_that_would_not_fit_in_memory_are_refused() {
    let desk = Desk::new();
    desk.put("cell.xyz", "1\nLattice=\"1 0 0 0 1 0 0 0 1\"\n1 0 0 0\n");
    for (options, what) in [
        ("--set models.0.replicate=460,460,460", "97336000 particles"),
        (
            "--set models.0.replicate=280,280,280 --set models.0.style=sticks --set models.0.cutoff=1.1",
            "memory for the",
        ),
        ("--set models.0.replicate=130,130,130 --set models.0.style=sticks --set models.0.cutoff=2.9", "the bonds"),
    ] {
        let line = format!(
            "ulimit -v 1500000; raylume render cell.xyz {QUICK} --threads 2 {options} -o a.png --stats stats.json"
        );
        assert_one_error(&desk.shell(&line).output().unwrap(), &["not enough memory", what]);
        assert_eq!(desk.stats()["error"]["kind"], "machine");
    }
}
