//! With an asset root, a scene names only files in its own folder and that root.

use super::QUICK;
use crate::cli::{Desk, assert_one_error};

const OUTSIDE: &str = "outside the scene's folder";

fn upload() -> Desk {
    let desk = Desk::new();
    desk.script(
        "mkdir -p upload/data library private; cp water.xyz upload/data; cp water.xyz library
         echo password > private/key.xyz
         cd upload; ln -s ../private/key.xyz link.xyz; ln -s ../private door; ln -s ../private/gone.xyz dangling.xyz",
    );
    desk
}

#[test]
fn a_scene_learns_nothing_of_files_outside() {
    let desk = upload();
    let absolute = desk.path("private/key.xyz").display().to_string();
    let names = [
        "../private/key.xyz",
        "../private/gone.xyz",
        &absolute,
        "link.xyz",
        "dangling.xyz",
        "door/key.xyz",
        "door/../water.xyz",
        "../private/../upload/data/water.xyz",
        "../gone/../upload/data/water.xyz",
        "-",
        "/dev/stdin",
    ];
    for name in names {
        for (key, root) in [("[[models]]\nfile", "none"), ("[[models]]\nfile", "library"), ("[sky]\nmap", "none")] {
            desk.put("upload/scene.toml", &format!("{key} = '{name}'"));
            let output = desk.attempt(&format!("info upload/scene.toml --asset-root {root}"));
            assert_one_error(&output, &["scene.toml:2:1", OUTSIDE]);
            assert!(!String::from_utf8_lossy(&output.stderr).contains("password"));
        }
    }
}

#[test]
fn its_own_folder_the_root_and_the_callers_choices_are_open_to_it() {
    let desk = upload();
    for (name, options) in [
        ("data/water.xyz", "--asset-root none"),
        ("../upload/data/../data/water.xyz", "--asset-root none"),
        ("../library/water.xyz", "--asset-root library"),
        ("../water.xyz", ""),
        ("link.xyz", "--asset-root none --set models.0.file=../water.xyz"),
    ] {
        desk.put("upload/scene.toml", &format!("[[models]]\nfile = '{name}'"));
        assert_eq!(desk.json(&format!("info upload/scene.toml --json {options}"))["atoms"], 3, "{name}");
    }
    assert_one_error(&desk.attempt("info upload/scene.toml --asset-root none --set models.0.radius=1"), &[OUTSIDE]);
    desk.put("upload/scene.toml", "[[models]]\nfile = 'data/gone.xyz'");
    assert_one_error(&desk.attempt("info upload/scene.toml --asset-root none"), &["does not exist"]);
}

#[test]
fn the_scene_in_a_picture_is_confined_too() {
    let desk = upload();
    desk.run(&format!("render water.xyz {QUICK} -o upload/figure.png"));
    assert_eq!(desk.json("info upload/figure.png --json")["atoms"], 3);
    assert_one_error(&desk.attempt("info upload/figure.png --asset-root none"), &["does not exist"]);
    desk.script("ln -s ../private/key.xyz upload/water.xyz");
    assert_one_error(&desk.attempt("info upload/figure.png --asset-root none"), &[OUTSIDE]);
    desk.script("mv upload/data/water.xyz upload");
    assert_eq!(desk.json("info upload/figure.png --json --asset-root none")["atoms"], 3);
}
