//! Which other files a model may read.

use std::fs;
use std::path::PathBuf;

use raylume::Error;
use raylume::data::MeshModel;
use raylume::scene::AssetRoot;
use raylume::storage::SharedStorage;
use tempfile::TempDir;

use super::builder::Gltf;

const MISSING: &str = "does not exist";
const NOT_A_FILE: &str = "is not a regular file";
const OUTSIDE: &str = "lies outside the model's folder";
const FORBIDDEN: &str = "is another file, and the asset root allows none";
const REMOTE: &str = "is a URL or a network path";

/// A folder that holds `outside.bin` and `model/data/Inside Å.bin`.
struct Disk(TempDir);

impl Disk {
    fn new() -> Self {
        let disk = Self(TempDir::new().unwrap());
        fs::create_dir_all(disk.path("model/data")).unwrap();
        for name in ["outside.bin", "model/data/Inside Å.bin"] {
            fs::write(disk.path(name), Gltf::triangle().binary).unwrap();
        }
        disk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Loads a model whose buffer is `uri`, and tells what stood in the way.
    fn problem(&self, uri: &str, root: &AssetRoot) -> Option<&'static str> {
        let mut gltf = Gltf::triangle();
        gltf.json["buffers"][0]["uri"] = uri.into();
        let path = self.path("model/model.gltf");
        fs::write(&path, gltf.json.to_string()).unwrap();
        match MeshModel::load(&SharedStorage::DISK, &path, Some("gltf"), root).err()? {
            Error::Data { message, .. } => {
                let problems = [MISSING, NOT_A_FILE, OUTSIDE, FORBIDDEN, REMOTE];
                Some(problems.into_iter().find(|problem| message.contains(&format!("\" {problem}"))).expect(&message))
            }
            other => panic!("{other}"),
        }
    }
}

#[test]
fn files_in_the_models_folder_are_found_however_they_are_spelled() {
    let disk = Disk::new();
    for uri in ["data/Inside Å.bin", "data/Inside%20%C3%85.bin", ".\\DATA\\inside Å.BIN", "../model/data/Inside Å.bin"]
    {
        assert_eq!(disk.problem(uri, &AssetRoot::ModelFolder), None, "{uri}");
    }
    assert_eq!(disk.problem("absent.bin", &AssetRoot::ModelFolder), Some(MISSING));
    assert_eq!(disk.problem("data", &AssetRoot::ModelFolder), Some(NOT_A_FILE));
}

#[test]
fn other_folders_need_an_asset_root() {
    let disk = Disk::new();
    let absolute = disk.path("outside.bin");
    let mut uris =
        vec!["../outside.bin", "%2e%2e%2foutside.bin", "data\\..\\..\\outside.bin", absolute.to_str().unwrap()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&absolute, disk.path("model/link.bin")).unwrap();
        std::os::unix::fs::symlink(disk.0.path(), disk.path("model/up")).unwrap();
        uris.extend(["link.bin", "up/outside.bin"]);
    }
    for uri in uris {
        assert_eq!(disk.problem(uri, &AssetRoot::ModelFolder), Some(OUTSIDE), "{uri}");
        assert_eq!(disk.problem(uri, &AssetRoot::Folder(disk.0.path().into())), None, "{uri}");
    }
    assert_eq!(disk.problem("../absent.bin", &AssetRoot::ModelFolder), Some(OUTSIDE));
}

#[test]
fn no_root_allows_only_data_uris() {
    let disk = Disk::new();
    assert_eq!(disk.problem("data/Inside Å.bin", &AssetRoot::None), Some(FORBIDDEN));
    let triangle = "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA";
    assert_eq!(disk.problem(triangle, &AssetRoot::None), None);
}

#[test]
fn a_url_is_never_followed() {
    let disk = Disk::new();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let uri = format!("http://{}/model.bin", listener.local_addr().unwrap());
    assert_eq!(disk.problem(&uri, &AssetRoot::Folder(disk.0.path().into())), Some(REMOTE));
    assert!(listener.accept().is_err());
}
