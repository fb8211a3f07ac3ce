//! The cache of pipes, formats, mesh files and images, so that each is read once, and again only when it changes.

use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use crate::data::{Image, MeshModel, SkyMap};
use crate::error::{DataError, Error};
use crate::import::particles::ParticleInput;
use crate::import::{detect, mesh};
use crate::io::{Input, SharedStorage, Stamp};
use crate::scene::{AssetRoot, Format, MeshFormat};

/// What [`Assets`](super::Assets) remembers of the files that it has read.
///
/// An update fills a new cache, and takes from the `earlier` one whatever is still current.
#[derive(Clone, Debug, Default)]
pub(super) struct FileCache {
    pub storage: SharedStorage,
    pipes: IndexMap<PathBuf, Input>,
    formats: IndexMap<PathBuf, Cached<Format>>,
    meshes: IndexMap<MeshKey, Cached<Arc<MeshModel>>>,
    sky_maps: IndexMap<PathBuf, Cached<Arc<SkyMap>>>,
    images: IndexMap<PathBuf, Cached<Arc<Image>>>,
}

/// A mesh file, and how it was read. The last is its variant.
type MeshKey = (PathBuf, MeshFormat, AssetRoot, Option<String>);

#[derive(Clone, Debug)]
struct Cached<T> {
    /// The file itself, then those that it names. A pipe or a missing file has no stamp.
    stamps: Vec<(PathBuf, Option<Stamp>)>,
    value: T,
}

impl FileCache {
    pub fn new(storage: &SharedStorage) -> Self {
        Self { storage: storage.clone(), ..Self::default() }
    }

    /// Every file that was read or looked for: meshes, their buffers, libraries and images, textures and the sky map.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let of_meshes = self.meshes.values().flat_map(|cached| &cached.stamps);
        let of_sky_maps = self.sky_maps.values().flat_map(|cached| &cached.stamps);
        let of_images = self.images.values().flat_map(|cached| &cached.stamps);
        of_meshes.chain(of_sky_maps).chain(of_images).map(|(path, _)| path.as_path())
    }

    /// A pipe can be opened only once, so one that either cache holds is shared.
    pub fn input(&mut self, path: &Path, earlier: &Self) -> Result<Input, DataError> {
        let input = match self.pipes.get(path).or(earlier.pipes.get(path)) {
            Some(pipe) => pipe.clone(),
            None => Input::open(&self.storage, path).map_err(|error| DataError::unreadable(path, &error))?,
        };
        if input.is_pipe() {
            self.pipes.insert(path.to_owned(), input.clone());
        }
        Ok(input)
    }

    pub fn format(&mut self, input: &Input, earlier: &Self) -> Result<Format, Error> {
        let detect = || Ok((detect::format(input)?, Vec::new()));
        get_or_read(&mut self.formats, &earlier.formats, input.path().to_owned(), input, detect)
    }

    pub fn topology(&mut self, path: &Path, earlier: &Self) -> Result<ParticleInput, Error> {
        let input = self.input(path, earlier)?;
        let format = self.format(&input, earlier)?;
        Ok(ParticleInput::new(path, input, format)?)
    }

    pub fn mesh(
        &mut self,
        input: &Input,
        format: MeshFormat,
        root: &AssetRoot,
        variant: Option<&str>,
        earlier: &Self,
    ) -> Result<Arc<MeshModel>, Error> {
        let read = || {
            let file = mesh::load(input, format, root, variant)?;
            Ok((Arc::new(file.model), file.named_paths))
        };
        let key = (input.path().to_owned(), format, root.clone(), variant.map(str::to_owned));
        get_or_read(&mut self.meshes, &earlier.meshes, key, input, read)
    }

    pub fn image(&mut self, path: &Path, earlier: &Self) -> Result<Arc<Image>, Error> {
        let input = self.input(path, earlier)?;
        let read = || Ok((Arc::new(mesh::load_image(&input)?), Vec::new()));
        get_or_read(&mut self.images, &earlier.images, path.to_owned(), &input, read)
    }

    pub fn sky_map(&mut self, path: &Path, earlier: &Self) -> Result<Arc<SkyMap>, Error> {
        let input = self.input(path, earlier)?;
        let read = || Ok((Arc::new(SkyMap::load_from(&input)?), Vec::new()));
        get_or_read(&mut self.sky_maps, &earlier.sky_maps, path.to_owned(), &input, read)
    }
}

/// The value for `key`, from `cache`, or from `earlier` if its files are unchanged, or else from `read`, which also
/// gives the other files that the value depends on.
fn get_or_read<K: Eq + Hash, T: Clone>(
    cache: &mut IndexMap<K, Cached<T>>,
    earlier: &IndexMap<K, Cached<T>>,
    key: K,
    input: &Input,
    read: impl FnOnce() -> Result<(T, Vec<PathBuf>), Error>,
) -> Result<T, Error> {
    let stamp = |path: &Path| input.storage().stamp(path).ok();
    let is_current = |cached: &&Cached<T>| cached.stamps.iter().all(|(path, known)| *known == stamp(path));
    let cached = match cache.get(&key).or_else(|| earlier.get(&key).filter(is_current)) {
        Some(cached) => cached.clone(),
        None => {
            // The stamp comes first, so that a change during the reading is noticed next time.
            let mut stamps = vec![(input.path().to_owned(), stamp(input.path()))];
            let (value, named_paths) = read()?;
            stamps.extend(named_paths.iter().map(|path| (path.clone(), stamp(path))));
            Cached { stamps, value }
        }
    };
    Ok(cache.entry(key).or_insert(cached).value.clone())
}
