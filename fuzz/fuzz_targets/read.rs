//! Reads any bytes as a data file, as `raylume info` does. No input may panic, hang or exhaust the memory.

#![no_main]

use std::sync::LazyLock;

use raylume::Scene;
use raylume::job::Summary;
use raylume::scene::{AssetRoot, Model, Opened};
use raylume::storage::{MemoryStorage, SharedStorage};

/// As many atoms as the samples of topologies have.
const TRAJECTORY: &[u8] = include_bytes!("../../tests/data/particles/formats/water.dcd");
/// These hold no positions, so they are read with a trajectory.
const TOPOLOGIES: [&str; 2] = ["psf", "prmtop"];

/// `auto` leaves the format to be told by the contents.
static CHOSEN_FORMAT: LazyLock<Option<String>> = LazyLock::new(|| std::env::var("RAYLUME_FUZZ_FORMAT").ok());
static FORMATS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let schema: serde_json::Value = serde_json::from_str(&Scene::json_schema()).unwrap();
    serde_json::from_value(schema.pointer("/properties/models/items/properties/format/enum").unwrap().clone()).unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match (CHOSEN_FORMAT.as_deref(), bytes) {
        (Some(format), _) => read(format, bytes),
        (None, [first, rest @ ..]) => read(&FORMATS[usize::from(*first) % FORMATS.len()], rest),
        (None, []) => {}
    }
});

fn read(format: &str, bytes: &[u8]) {
    assert!(format == "auto" || FORMATS.iter().any(|known| known == format), "there is no format {format}");
    let files = MemoryStorage::default();
    let name = format!("input.{format}");
    files.insert(&name, bytes);
    let mut model = Model::new(&name);
    if TOPOLOGIES.contains(&format) {
        files.insert("water.dcd", TRAJECTORY);
        model = Model::new("water.dcd");
        model.topology = Some(name.into());
    } else if format != "auto" {
        model.format = Some(format.to_owned());
    }
    let opened = Opened::automatic_from(model, &SharedStorage::new(files), &[], &AssetRoot::None);
    drop(opened.and_then(|opened| Summary::of(&opened)));
}
