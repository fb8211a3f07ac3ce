//! Scenes that are opened from a storage other than the disk.

use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};

use raylume::scene::{AssetRoot, Opened, Source};
use raylume::storage::{MemoryStorage, SharedStorage, Stamp, Storage, Stream};
use raylume::{Error, PackedScene};

use super::*;
use crate::mesh::png;

const SCENE: &str = "render = { width = 48, height = 32, samples = 1 }\nsky.map = '../sky.hdr'\n\
    [[models]]\nfile = 'card/card.obj'\n[[models]]\nfile = './water.xyz.gz'\ntranslate = [0, 0, 2]\n";
const CARD: &str =
    "mtllib card.mtl\nusemtl paint\nv -3 -3 0\nv 3 -3 0\nv 0 3 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n";
const WATER: &str = "3\n\nO 0 0 0\nH 0.76 0.59 0\nH -0.76 0.59 0\n";

/// A scene with a textured OBJ file, a compressed XYZ file and a sky map.
fn files() -> [(&'static str, Vec<u8>); 6] {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(WATER.as_bytes()).unwrap();
    let sky = [b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n".as_slice(), &[128, 64, 32, 129, 32, 64, 128, 129]];
    [
        ("job/scene.toml", SCENE.into()),
        ("job/card/card.obj", CARD.into()),
        ("job/card/card.mtl", "newmtl paint\nmap_Kd MAPS\\paint.PNG\n".into()),
        ("job/card/maps/paint.png", png(&[[255, 0, 0, 255], [0, 0, 255, 255]])),
        ("job/water.xyz.gz", gzip.finish().unwrap()),
        ("sky.hdr", sky.concat()),
    ]
}

fn in_memory() -> MemoryStorage {
    let storage = MemoryStorage::default();
    files().into_iter().for_each(|(name, bytes)| storage.insert(name, bytes));
    storage
}

fn open(storage: impl Into<SharedStorage>, name: impl Into<PathBuf>, root: &AssetRoot) -> Result<Opened, Error> {
    Source::File(name.into()).open_from(&storage.into(), &[], root)
}

fn picture(opened: &Opened) -> Film {
    assert_eq!(opened.assets.warnings().next(), None);
    cpu_film(&PackedScene::new(&opened.scene, &opened.assets).unwrap())
}

#[test]
fn a_scene_opens_wholly_from_memory_as_it_does_from_disk() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("job/card/maps")).unwrap();
    files().into_iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let root = AssetRoot::default();
    for name in ["job/scene.toml", "job/card/card.obj"] {
        let [mut memory, mut disk] =
            [open(in_memory(), name, &root), open(SharedStorage::DISK, folder.path().join(name), &root)]
                .map(Result::unwrap);
        for render in [&mut memory.scene.render, &mut disk.scene.render] {
            render.width = 48;
            render.height = 32;
        }
        assert_eq!(memory.assets.models()[0].meshes().unwrap().images().len(), 1);
        assert!(picture(&memory) == picture(&disk), "{name}");

        let message = memory.scene.save(folder.path().join("copy.toml"), None).unwrap_err().to_string();
        assert!(message.contains("not on disk"), "{message}");
    }
    // The disk is never a fallback.
    assert!(open(in_memory(), folder.path().join("job/scene.toml"), &root).is_err());
}

#[test]
fn only_a_file_that_was_replaced_is_read_again() {
    let storage = in_memory();
    let Opened { mut scene, mut assets, .. } = open(storage.clone(), "job/scene.toml", &AssetRoot::default()).unwrap();
    let before = assets.clone();
    storage.insert("job/card/maps/paint.png", png(&[[0, 255, 0, 255]]));
    assets.update(&scene).unwrap();
    assert_eq!(assets.models()[0].meshes().unwrap().images()[0].texels(), [[0, 255, 0, 255]]);
    assert!(Arc::ptr_eq(&assets.models()[1].shapes, &before.models()[1].shapes));
    assert!(Arc::ptr_eq(assets.sky().unwrap(), before.sky().unwrap()));

    storage.insert("job/water.xyz.gz", WATER.repeat(3));
    assets.update(&scene).unwrap();
    assert_eq!(assets.models()[1].particles().unwrap().frame_count().unwrap(), 3);

    // Another storage's file is another file, though its stamp is the same.
    assets = before;
    scene.storage = in_memory().into();
    let old = assets.models()[0].meshes().cloned().unwrap();
    assets.update(&scene).unwrap();
    assert!(!Arc::ptr_eq(&old, assets.models()[0].meshes().unwrap()));
}

/// A program's own storage, with only the two required methods. It notes what is opened.
struct Logged(MemoryStorage, Arc<Mutex<Vec<PathBuf>>>);

impl Storage for Logged {
    fn open(&self, path: &Path) -> io::Result<Stream> {
        self.1.lock().unwrap().push(path.into());
        self.0.open(path)
    }

    fn stamp(&self, path: &Path) -> io::Result<Stamp> {
        self.0.stamp(path)
    }
}

#[test]
fn the_asset_root_confines_any_storage() {
    let message = open(in_memory(), "job/scene.toml", &AssetRoot::None).unwrap_err().to_string();
    assert!(message.contains("sky.map") && message.contains("outside"), "{message}");
    assert!(open(in_memory(), "job/scene.toml", &AssetRoot::Folder(".".into())).is_ok());

    for (model, named, stored) in
        [("a/m.obj", "../b.mtl", "b.mtl"), ("m.obj", "../b.mtl", "../b.mtl"), ("m.obj", "/b.mtl", "/b.mtl")]
    {
        let files = MemoryStorage::default();
        files.insert(model, CARD.replace("card.mtl", named));
        files.insert(stored, "newmtl paint\n");
        let log = Arc::default();
        let storage = SharedStorage::new(Logged(files, Arc::clone(&log)));
        let opened = open(storage, model, &AssetRoot::default()).unwrap();
        assert!(opened.assets.warnings().any(|warning| warning.contains("outside")), "{named}");
        assert!(log.lock().unwrap().iter().all(|path| path == Path::new(model)), "{named}");
    }
}
