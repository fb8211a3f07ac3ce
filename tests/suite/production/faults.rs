//! Whatever goes wrong, no file is partial, no earlier one is harmed, and the status tells.

use std::ffi::OsStr;
use std::fs;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Stdio};
use std::time::Duration;

use super::{QUICK, explosion};
use crate::cli::{Desk, assert_one_error};

/// Hours of work, whose first rows come at once.
const ENDLESS: &str = "render --preset glass --backend cpu --size 2000x32768 --set render.shadow_samples=256";

/// Starts a command that heeds signals, even if the tests were started with some ignored.
fn start(desk: &Desk, line: &str) -> Child {
    desk.shell(&format!("exec env --default-signal raylume {line}")).stderr(Stdio::null()).spawn().unwrap()
}

/// Waits until the process has written some of a file in `desk`.
fn wait_until_writing(desk: &Desk, child: &mut Child) {
    let is_draft = |entry: fs::DirEntry| {
        let is_here = fs::read_link(entry.path()).is_ok_and(|target| target.starts_with(desk.0.path()));
        is_here && fs::metadata(entry.path()).is_ok_and(|file| file.len() > 0)
    };
    while !fs::read_dir(format!("/proc/{}/fd", child.id())).unwrap().flatten().any(is_draft) {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn a_signal_while_writing_leaves_the_folder_as_it_was() {
    let film = "render ball.toml --backend cpu --turntable 1000000";
    for (line, name, signal) in [
        (ENDLESS, "out.png", 2),
        (ENDLESS, "out.png", 15),
        (ENDLESS, "out.png", 9),
        (film, "out.mp4", 2),
        (film, "out.mp4", 9),
    ] {
        let desk = Desk::new();
        desk.put(name, "earlier");
        desk.put("stats.json", "{}");
        let before = desk.names();
        let mut child = start(&desk, &format!("{line} -o {name} --stats stats.json"));
        wait_until_writing(&desk, &mut child);
        desk.script(&format!("kill -{signal} {}", child.id()));
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_eq!((desk.names(), desk.read(name)), (before, b"earlier".to_vec()));
        assert_eq!(desk.stats()["error"]["kind"] == "interrupted", signal != 9);
    }
}

#[test]
fn ctrl_c_amid_many_small_files_leaves_only_whole_ones() {
    for _ in 0..8 {
        let desk = Desk::new();
        let mut child = start(&desk, "render ball.toml --backend cpu --turntable 1000000 -o f#.png");
        while !desk.path("f2.png").exists() {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(1));
        }
        desk.script(&format!("kill -INT {}", child.id()));
        child.wait().unwrap();
        let frames = desk.names().len() - ["ball.toml", "water.xyz"].len();
        (0..frames).for_each(|frame| assert_eq!(desk.picture(&format!("f{frame}.png")).width(), 33));
    }
}

#[test]
fn a_containers_first_process_exits_with_128_plus_the_signal() {
    for signal in [2, 15] {
        let desk = Desk::new();
        let script = format!(
            "(until [ -e f2.png ]; do sleep 0.01; done; kill -{signal} $$) &
            exec env --default-signal raylume render ball.toml --backend cpu --turntable 1000000 -o f#.png --stats stats.json"
        );
        let output =
            desk.shell(&format!("exec unshare --map-root-user --pid --fork sh -c '{script}'")).output().unwrap();
        assert_eq!(output.status.code(), Some(128 + signal), "{}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(desk.stats()["error"]["kind"], "interrupted");
    }
}

#[test]
fn a_signal_that_was_ignored_at_the_start_spares_the_render_and_its_encoder() {
    for signal in ["INT", "TERM"] {
        let desk = Desk::new();
        let line = "render ball.toml --backend cpu --turntable 300 -o out.mp4";
        let mut child =
            desk.shell(&format!("trap '' {signal}; exec raylume {line} 2>/dev/null")).process_group(0).spawn().unwrap();
        wait_until_writing(&desk, &mut child);
        // A terminal signals the whole group.
        desk.script(&format!("kill -{signal} -- -{}", child.id()));
        assert!(child.wait().unwrap().success());
        assert_eq!(desk.script("ffprobe -v error -show_entries stream=nb_frames -of csv=p=0 out.mp4").trim(), "300");
    }
}

#[test]
fn the_time_limit_ends_any_stage() {
    let desk = Desk::new();
    desk.put("out.png", "earlier");
    // Opening a pipe that nobody writes to never ends.
    desk.script("mkfifo stuck.toml");
    for line in [ENDLESS, &ENDLESS.replace("cpu", "gpu"), "render stuck.toml"] {
        let output = desk.attempt(&format!("{line} -o out.png --time-limit 0.5 --stats stats.json"));
        assert_one_error(&output, &["time limit of 0.5 s"]);
        assert!(desk.stats()["error"]["kind"] == "time-limit" && desk.read("out.png") == b"earlier");
    }
    desk.run("render ball.toml -o out.png --backend cpu --time-limit 1e6");
}

#[test]
fn a_full_disk_is_the_machines_fault_and_harms_nothing() {
    let desk = Desk::new();
    for name in ["out.png", "out.exr", "out.jpg", "out.webp", "out.mp4"] {
        desk.put(name, "earlier");
        let before = desk.names();
        let motion = if name == "out.mp4" { "--turntable 9" } else { "" };
        let line = format!("raylume render --preset glass --backend cpu --size 160x120 --samples 1 {motion}");
        let output = desk.shell(&format!("ulimit -f 1; {line} -o {name} --stats -")).output().unwrap();
        assert_one_error(&output, &["cannot write", name]);
        assert!(String::from_utf8_lossy(&output.stdout).contains(r#""kind": "machine""#));
        assert_eq!((desk.names(), desk.read(name)), (before, b"earlier".to_vec()));
    }
    assert_one_error(&desk.attempt("render ball.toml --backend cpu -o /dev/full"), &["No space left"]);
    assert_one_error(&desk.shell("raylume info ball.toml > /dev/full").output().unwrap(), &["No space left"]);
}

#[test]
fn a_read_only_or_missing_place_is_refused_before_any_work() {
    let desk = Desk::new();
    desk.script("mkdir locked; echo earlier | tee locked/old.png > old.png; chmod 555 locked old.png");
    // Root must first give up its right to write anywhere.
    let as_a_user = "((EUID)) || user='setpriv --bounding-set -dac_override'; $user raylume";
    for (name, cause) in [
        ("locked/new.png", "permission denied"),
        ("locked/old.png", "permission denied"),
        ("old.png", "Permission denied"),
        ("missing/new.png", "create it first"),
        ("missing/new.mp4 --turntable 9", "create it first"),
    ] {
        assert_one_error(&desk.shell(&format!("{as_a_user} {ENDLESS} -o {name}")).output().unwrap(), &[cause]);
    }
    assert!(desk.read("old.png") == b"earlier\n" && desk.read("locked/old.png") == b"earlier\n");
    desk.script("chmod 755 locked");
}

#[test]
fn a_picture_cut_off_by_a_closed_pipe_is_a_failure() {
    let desk = Desk::new();
    std::os::unix::fs::symlink("/dev/stdout", desk.path("pipe.exr")).unwrap();
    let mut command = desk.command("render ball.toml --backend cpu --size 600x600 -o pipe.exr");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 4]).unwrap();
    assert_one_error(&child.wait_with_output().unwrap(), &["Broken pipe"]);
}

#[test]
fn no_output_of_any_kind_replaces_an_input() {
    let desk = Desk::new();
    let water = desk.read("water.xyz");
    desk.script("for name in a.base.png b.depth.png c1.png d.mp4; do ln water.xyz $name; done");
    for options in ["--layers -o a.png", "--aov depth -o b.png", "--turntable 2 -o c#.png", "--turntable 2 -o d.mp4"] {
        assert_one_error(&desk.attempt(&format!("render water.xyz {QUICK} {options}")), &["also uses it"]);
    }
    desk.put("sound.toml", "[[models]]\nfile = 'water.xyz'");
    desk.put("broken.toml", "[[models]]\nfile = 'water.xyz'\nscale = -1");
    for scene in ["sound.toml", "broken.toml"] {
        assert_one_error(&desk.attempt(&format!("render {scene} -o e.png --stats water.xyz")), &[]);
    }
    assert_eq!(desk.read("water.xyz"), water);
}

#[test]
fn of_renders_to_one_name_one_wins_whole() {
    let desk = Desk::new();
    let line = |color: &str, name: &str| {
        format!("render ball.toml --backend cpu --size 300x300 --set sky.color={color} -o {name}")
    };
    let colors = ["red", "green", "blue", "warm"];
    let children = colors.map(|color| desk.command(&line(color, "out.png")).stderr(Stdio::null()).spawn().unwrap());
    assert!(children.into_iter().all(|mut child| child.wait().unwrap().success()));
    assert_eq!(desk.names(), ["ball.toml", "out.png", "water.xyz"]);
    assert!(
        colors
            .iter()
            .any(|color| desk.run(&line(color, "own.png")).is_empty() && desk.read("own.png") == desk.read("out.png"))
    );
}

#[test]
fn stats_tell_of_bad_input_with_the_warnings_so_far() {
    let desk = Desk::new();
    desk.put("broken.xyz", "2\n\nO 0 0 0\nH 0 zero 0\n");
    for line in ["broken.xyz -o a.png", "gone.toml -o a.png", "ball.toml -o a.gif", "ball.toml -o a.png --samples 0"] {
        let output = desk.attempt(&format!("render {line} --stats stats.json"));
        let error = &desk.stats()["error"];
        assert_one_error(&output, &[error["message"].as_str().unwrap()]);
        assert_eq!(error["kind"], "input", "{line}");
    }
    desk.put("empty.toml", "");
    desk.without_adapter("render empty.toml -o a.png --backend gpu --stats stats.json");
    assert!(
        desk.stats()["error"]["kind"] == "machine" && desk.stats()["warnings"][0].to_string().contains("no objects")
    );
    desk.run("render ball.toml -o a.png --backend cpu --stats stats.json");
    assert!(desk.stats().get("error").is_none() && desk.stats()["warnings"] == serde_json::json!([]));
}

#[test]
fn odd_file_names_are_only_names() {
    let desk = Desk::new();
    let stems: [&[u8]; 6] = [b"two words", b"-y", b"it's \"$(touch x)\";", b"caf\xe9", b"pipe:%03d", b"new\nline"];
    for stem in stems {
        let name = |end: &str| OsStr::from_bytes(&[stem, end.as_bytes()].concat()).to_owned();
        fs::write(desk.0.path().join(name(".xyz")), explosion(2, 2)).unwrap();
        for (options, output, written) in [("--layers", "##.png", "01.light-2.png"), ("", ".mp4", ".mp4")] {
            let mut command = desk.command(&format!("render {QUICK} --frames all {options} -o"));
            let done = command.arg(name(output)).arg("--").arg(name(".xyz")).output().unwrap();
            assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
            assert!(fs::metadata(desk.0.path().join(name(written))).unwrap().len() > 0);
        }
    }
    assert_eq!(desk.names().len(), 2 + stems.len() * (2 + 2 * 4));
}
