//! An open descriptor is written to where it stands, and never renamed over.

use serde_json::Value;

use super::QUICK;
use crate::cli::{Desk, assert_one_error};

#[test]
fn stats_join_a_log_and_what_follows_comes_after_them() {
    let desk = Desk::new();
    desk.script("ln -s /dev/stdout link.json");
    let names = [("/dev/stdout", 1), ("/dev/stderr", 2), ("/dev/fd/7", 7), ("/proc/self/fd/1", 1), ("link.json", 1)];
    for (name, number) in names {
        for (redirect, kept) in [(">>", "earlier\n"), (">", "")] {
            desk.put("job.log", "earlier\n");
            let render = format!("raylume render ball.toml {QUICK} -o a.png --stats {name}");
            desk.script(&format!(
                "{{ echo start >&{number}; {render}; echo end >&{number}; }} {number}{redirect} job.log"
            ));
            let log = String::from_utf8(desk.read("job.log")).unwrap();
            assert!(log.starts_with(&format!("{kept}start\n")) && log.ends_with("}\nend\n"), "{name}: {log}");
            let stats: Value = serde_json::from_str(&log[log.find("{\n").unwrap()..log.len() - 4]).unwrap();
            assert_eq!(stats["frames"]["rendered"], 1);
        }
    }
}

#[test]
fn another_processs_log_is_added_to_even_when_the_scene_is_missing() {
    let desk = Desk::new();
    desk.put("job.log", "earlier\n");
    desk.script("exec 7>> job.log; raylume render gone.toml -o a.png --stats /proc/$$/fd/7 || echo failed >&7");
    let log = String::from_utf8(desk.read("job.log")).unwrap();
    assert!(log.starts_with("earlier\n{") && log.contains("gone.toml") && log.ends_with("}\nfailed\n"), "{log}");
}

#[test]
fn a_picture_on_stdout_is_the_same_in_a_file_as_in_a_pipe() {
    let desk = Desk::new();
    desk.run(&format!("render ball.toml {QUICK} -o named.png"));
    for output in ["/dev/stdout > x.png", "- > x.png", "- | cat > x.png", "/dev/fd/5 5> x.png"] {
        desk.script(&format!("rm -f x.png; raylume render ball.toml {QUICK} -o {output}"));
        assert!(desk.read("x.png") == desk.read("named.png"), "{output}");
    }
}

#[test]
fn a_descriptor_that_is_closed_read_only_or_an_input_is_refused() {
    let desk = Desk::new();
    let water = desk.read("water.xyz");
    for (options, cause) in [
        ("-o /dev/fd/3 --stats stats.json 3>&-", "descriptor 3 is not open"),
        ("-o /dev/stdin < ball.toml", "not open for writing"),
        ("-o /dev/stdout >> water.xyz", "also uses it"),
    ] {
        assert_one_error(
            &desk.shell(&format!("raylume render water.xyz {QUICK} {options}")).output().unwrap(),
            &[cause],
        );
    }
    assert_eq!(desk.read("water.xyz"), water);
}
