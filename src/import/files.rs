//! The mesh files and the sky map that are in memory, so that each is read once, and again only when it changes.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use indexmap::IndexMap;

use super::mesh::{self, AssetRoot, MeshFormat, MeshModel};
use super::sky::SkyMap;
use crate::Error;
use crate::scene::SkySource;

/// What [`Assets`](super::Assets) remembers of the files that it has read.
#[derive(Clone, Debug, Default)]
pub struct Files {
    meshes: IndexMap<PathBuf, (AssetRoot, Loaded<MeshModel>)>,
    sky: Option<Loaded<SkyMap>>,
}

#[derive(Clone, Debug)]
struct Loaded<T> {
    /// The file itself, then those that it names.
    stamps: Vec<Stamp>,
    contents: Arc<T>,
}

/// Enough of a file to tell whether it has changed, appeared or gone.
#[derive(Clone, Debug, PartialEq)]
struct Stamp {
    path: PathBuf,
    state: Option<(u64, Option<SystemTime>)>,
}

impl Stamp {
    fn of(path: &Path) -> Self {
        Self { path: path.to_owned(), state: path.metadata().ok().map(|file| (file.len(), file.modified().ok())) }
    }
}

impl<T> Loaded<T> {
    fn stands_for(&self, path: &Path) -> bool {
        self.stamps[0].path == path && self.stamps.iter().all(|stamp| *stamp == Stamp::of(&stamp.path))
    }
}

impl Files {
    /// Every file that was read or looked for: meshes, their buffers, libraries and images, and the sky map.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let stamps = self.meshes.values().flat_map(|(_, loaded)| &loaded.stamps);
        stamps.chain(self.sky.iter().flat_map(|loaded| &loaded.stamps)).map(|stamp| &*stamp.path)
    }

    /// The mesh file at `path`, which is read only if neither these nor the `earlier` files hold it.
    pub(super) fn mesh(
        &mut self,
        path: &Path,
        format: MeshFormat,
        root: &AssetRoot,
        earlier: &Self,
    ) -> Result<Arc<MeshModel>, Error> {
        if let Some((_, loaded)) = self.meshes.get(path) {
            return Ok(Arc::clone(&loaded.contents));
        }
        let loaded =
            match earlier.meshes.get(path).filter(|(allowed, loaded)| allowed == root && loaded.stands_for(path)) {
                Some((_, loaded)) => loaded.clone(),
                None => {
                    let own = Stamp::of(path);
                    let (model, named) = mesh::load_and_list(path, format, root)?;
                    let stamps = [own].into_iter().chain(named.iter().map(|path| Stamp::of(path))).collect();
                    Loaded { stamps, contents: Arc::new(model) }
                }
            };
        let contents = Arc::clone(&loaded.contents);
        self.meshes.insert(path.to_owned(), (root.clone(), loaded));
        Ok(contents)
    }

    /// The sky map, which is read only if the `earlier` files do not hold it.
    pub(super) fn sky(&mut self, source: &SkySource, earlier: &Self) -> Result<Arc<SkyMap>, Error> {
        static STUDIO: OnceLock<Arc<SkyMap>> = OnceLock::new();
        let SkySource::File(path) = source else {
            // Made outside the cell's lock: a rayon thread that held it could pick up a job that waits for it.
            let studio = STUDIO.get().cloned().unwrap_or_else(|| Arc::new(SkyMap::studio()));
            return Ok(Arc::clone(STUDIO.get_or_init(|| studio)));
        };
        let loaded = match earlier.sky.as_ref().filter(|loaded| loaded.stands_for(path)) {
            Some(loaded) => loaded.clone(),
            None => Loaded { stamps: vec![Stamp::of(path)], contents: Arc::new(SkyMap::load(path)?) },
        };
        Ok(Arc::clone(&self.sky.insert(loaded).contents))
    }
}
