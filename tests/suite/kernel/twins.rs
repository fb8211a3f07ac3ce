//! The two kernels have the same files and the same layers.

use std::path::{Path, PathBuf};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// The identifiers in a file, without those in its comments.
fn words(path: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(path).unwrap();
    let code = text.lines().map(|line| line.split("//").next().unwrap());
    let words = code.flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
    words.filter(|word| !word.is_empty()).map(String::from).collect()
}

#[test]
fn every_file_of_the_shader_has_a_rust_twin() {
    let shaders = Path::new(ROOT).join("shaders");
    let mut files = files_under(&shaders);
    // These show a finished film, and are no part of the kernel.
    files.retain(|file| !file.starts_with(shaders.join("display")));
    assert!(files.contains(&shaders.join("accel/traversal.wgsl")));
    for file in files {
        let twin = Path::new(ROOT).join("src/cpu").join(file.strip_prefix(&shaders).unwrap()).with_extension("rs");
        assert!(twin.is_file(), "{} needs the twin {}", file.display(), twin.display());
    }
}

#[test]
fn accel_and_shading_know_nothing_of_the_integrators() {
    // WGSL has no modules, so there the sign of a use is a name that an integrator declares.
    let mut declared = Vec::new();
    for file in files_under(&Path::new(ROOT).join("shaders/integrator")) {
        let words = words(&file);
        let declarations = words.windows(2).filter(|pair| ["fn", "struct", "const"].contains(&pair[0].as_str()));
        declared.extend(declarations.map(|pair| pair[1].clone()));
    }
    assert!(declared.contains(&"Branch".to_owned()));

    for (kernel, forbidden) in [("shaders", declared), ("src/cpu", vec!["integrator".to_owned()])] {
        for layer in ["accel", "shading"] {
            for file in files_under(&Path::new(ROOT).join(kernel).join(layer)) {
                let used = words(&file).into_iter().find(|word| forbidden.contains(word));
                assert_eq!(used, None, "in {}", file.display());
            }
        }
    }
}
