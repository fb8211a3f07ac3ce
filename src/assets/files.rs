//! The pipes, mesh files and sky map that are at hand, so that each is read once, and again only when it changes.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use indexmap::IndexMap;

use crate::data::{MeshModel, SkyMap};
use crate::error::{DataError, Error};
use crate::import::detect;
use crate::import::mesh::{self, AssetRoot, MeshFormat};
use crate::io::Input;
use crate::scene::{Format, SkySource};

/// What [`Assets`](super::Assets) remembers of the files that it has read.
#[derive(Clone, Debug, Default)]
pub struct Files {
    pipes: IndexMap<PathBuf, Input>,
    formats: IndexMap<PathBuf, (Stamp, Format)>,
    meshes: IndexMap<(PathBuf, MeshFormat), (AssetRoot, Loaded<MeshModel>)>,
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
        // A pipe's time changes as it is written, but what it has given does not.
        let file = path.metadata().ok().filter(|found| found.is_file());
        Self { path: path.to_owned(), state: file.map(|file| (file.len(), file.modified().ok())) }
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

    /// A pipe can be opened only once, so one that these or the `earlier` files hold is shared.
    pub(super) fn input(&mut self, path: &Path, earlier: &Self) -> Result<Input, DataError> {
        let known = self.pipes.get(path).or(earlier.pipes.get(path)).cloned();
        let input = known.map_or_else(|| Input::open(path), Ok).map_err(|error| DataError::unreadable(path, &error))?;
        if input.is_pipe() {
            self.pipes.insert(path.to_owned(), input.clone());
        }
        Ok(input)
    }

    /// The format of a file, which is looked into only if it has changed.
    pub(super) fn format(&mut self, input: &Input, earlier: &Self) -> Result<Format, DataError> {
        let stamp = Stamp::of(input.path());
        let known = [&*self, earlier].into_iter().filter_map(|files| files.formats.get(input.path()));
        let known = known.filter(|(own, _)| *own == stamp).map(|(_, format)| *format).next();
        let format = known.map_or_else(|| detect::format(input), Ok)?;
        self.formats.insert(input.path().to_owned(), (stamp, format));
        Ok(format)
    }

    /// A mesh file, which is read only if neither these nor the `earlier` files hold it.
    pub(super) fn mesh(
        &mut self,
        input: &Input,
        format: MeshFormat,
        root: &AssetRoot,
        earlier: &Self,
    ) -> Result<Arc<MeshModel>, Error> {
        let path = input.path();
        let key = (path.to_owned(), format);
        if let Some((_, loaded)) = self.meshes.get(&key) {
            return Ok(Arc::clone(&loaded.contents));
        }
        let loaded =
            match earlier.meshes.get(&key).filter(|(allowed, loaded)| allowed == root && loaded.stands_for(path)) {
                Some((_, loaded)) => loaded.clone(),
                None => {
                    let own = Stamp::of(path);
                    let (model, named) = mesh::load_and_list(input, format, root)?;
                    let stamps = [own].into_iter().chain(named.iter().map(|path| Stamp::of(path))).collect();
                    Loaded { stamps, contents: Arc::new(model) }
                }
            };
        let contents = Arc::clone(&loaded.contents);
        self.meshes.insert(key, (root.clone(), loaded));
        Ok(contents)
    }

    /// The sky map, which is read only if the `earlier` files do not hold it.
    pub(super) fn sky(&mut self, source: &SkySource, earlier: &Self) -> Result<Arc<SkyMap>, Error> {
        static STUDIO: OnceLock<Arc<SkyMap>> = OnceLock::new();
        let path = match source {
            SkySource::File(path) => path,
            SkySource::Map(map) => return Ok(Arc::clone(map)),
            SkySource::Studio => {
                // Made outside the cell's lock: a rayon thread that held it could pick up a job that waits for it.
                let studio = STUDIO.get().cloned().unwrap_or_else(|| Arc::new(SkyMap::studio()));
                return Ok(Arc::clone(STUDIO.get_or_init(|| studio)));
            }
        };
        let input = self.input(path, earlier)?;
        let loaded = match earlier.sky.as_ref().filter(|loaded| loaded.stands_for(path)) {
            Some(loaded) => loaded.clone(),
            None => Loaded { stamps: vec![Stamp::of(path)], contents: Arc::new(SkyMap::load_from(&input)?) },
        };
        Ok(Arc::clone(&self.sky.insert(loaded).contents))
    }
}
