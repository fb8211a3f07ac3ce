//! The source keeps its layout: each module uses only the layers before it, and no folder is a flat pile.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// The top modules, in the order of the table in `docs/architecture.md`.
const LAYERS: [&str; 21] = [
    "error",
    "math",
    "io",
    "data",
    "scene",
    "import",
    "analysis",
    "represent",
    "assets",
    "annotate",
    "pack",
    "film",
    "cpu",
    "gpu",
    "render",
    "export",
    "auto",
    "job",
    "probe",
    "viewer",
    "cli",
];
const MOST_FILES_IN_A_FOLDER: usize = 16;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// `path` and all that lies below it.
fn walk(path: &Path) -> Vec<PathBuf> {
    let below = fs::read_dir(path).into_iter().flatten().flat_map(|entry| walk(&entry.unwrap().path()));
    below.chain([path.to_owned()]).collect()
}

/// The word after each `crate::` in a file's code. A doc comment may link anywhere, and a unit test may use anything.
fn names_used(file: &Path) -> BTreeSet<String> {
    let text = fs::read_to_string(file).unwrap();
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    let code = lines.filter(|line| !line.trim_start().starts_with("//"));
    let paths = code.flat_map(|line| line.split("crate::").skip(1));
    paths.map(|path| path.chars().take_while(|letter| letter.is_alphanumeric()).collect()).collect()
}

#[test]
fn each_module_uses_only_the_layers_before_it() {
    let mut faults = Vec::new();
    for (index, layer) in LAYERS.iter().enumerate() {
        let sources = walk(&root().join("src").join(layer));
        for file in sources.iter().filter(|path| path.extension().is_some_and(|end| end == "rs")) {
            // A name from `lib.rs` would hide its layer, so it counts as a fault too.
            let upward = names_used(file).into_iter().filter(|name| !LAYERS[..=index].contains(&name.as_str()));
            faults.extend(upward.map(|name| format!("{} uses crate::{name}", file.display())));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_top_module_is_a_layer() {
    let entries = fs::read_dir(root().join("src")).unwrap().map(|entry| entry.unwrap().file_name());
    let expected = LAYERS.iter().chain(&["lib.rs", "main.rs"]).map(Into::into);
    assert_eq!(BTreeSet::from_iter(entries), BTreeSet::from_iter(expected));
}

#[test]
fn no_folder_is_a_flat_pile() {
    for folder in ["src", "shaders", "tests/suite"].iter().flat_map(|top| walk(&root().join(top))) {
        let files =
            fs::read_dir(&folder).into_iter().flatten().filter(|entry| entry.as_ref().unwrap().path().is_file());
        assert!(files.count() <= MOST_FILES_IN_A_FOLDER, "split {}", folder.display());
    }
}
