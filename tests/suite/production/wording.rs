//! The library's messages name no flags, and the command's name the flag that is the cure.

use std::fs;
use std::path::{Path, PathBuf};

use raylume::scene::Source;

use super::QUICK;
use crate::cli::{Desk, assert_one_error};

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|path| if path.is_dir() { rust_files(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

/// Each word of the form `--name` in a text.
fn flags(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-');
    words.filter(|word| word.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic)))
}

#[test]
fn no_flag_is_named_outside_the_command() {
    let script = Desk::new().run("completions bash");
    let known = Vec::from_iter(flags(&script));
    assert!(known.contains(&"--skip-existing") && known.contains(&"--backend"));
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let is_front_end = |path: &PathBuf| path.starts_with(source.join("cli")) || path.ends_with("viewer/ui/wording.rs");
    for path in rust_files(&source).into_iter().filter(|path| !is_front_end(path)) {
        let text = fs::read_to_string(&path).unwrap();
        assert_eq!(flags(&text).find(|flag| known.contains(flag)), None, "{}", path.display());
    }
}

#[test]
fn the_command_names_the_flag_in_errors_warnings_and_statistics() {
    let desk = Desk::new();
    desk.run(&format!("render ball.toml {QUICK} --no-metadata -o bare.png"));
    let error = Source::File(desk.path("bare.png")).open(&[]).unwrap_err().to_string();
    assert!(error.contains("was written without metadata"), "{error}");

    for (arguments, cure) in [
        ("bare.png -o a.png", "was written with --no-metadata"),
        ("ball.toml --set sky.lite=1 -o a.png", "--set sky.lite=1: "),
        ("ball.toml --frames 2.. -o #.png", "--frames: there is no frame 2"),
    ] {
        assert_one_error(&desk.attempt(&format!("render {arguments} {QUICK} --stats stats.json")), &[cure]);
        assert!(desk.stats()["error"]["message"].as_str().unwrap().contains(cure), "{}", desk.stats());
    }
    let no_gpu = desk.without_adapter("render ball.toml --backend gpu -o a.png");
    assert_one_error(&no_gpu, &["or use `--backend cpu`"]);

    fs::create_dir(desk.path("inner")).unwrap();
    desk.put("outer.mtl", "newmtl red\n");
    desk.put("inner/part.obj", "mtllib ../outer.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl red\nf 1 2 3\n");
    for (options, cure) in [
        ("", "name a folder that holds it with --asset-root"),
        ("--asset-root none", "`--asset-root none` allows none"),
        ("--frames 0..2", "--frames reaches past the end"),
    ] {
        let output = desk.attempt(&format!("render inner/part.obj {QUICK} {options} -o #.png --stats stats.json"));
        let printed = String::from_utf8_lossy(&output.stderr);
        assert!(printed.matches(cure).count() == 1 && desk.stats().to_string().contains(cure), "{printed}");
    }
}
