//! The files that a scene names, which a scene file gives relative to itself.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use crate::scene::SkySource;
use crate::{Scene, output};

/// Every path in a scene.
pub(super) fn all(scene: &mut Scene) -> impl Iterator<Item = &mut PathBuf> {
    let map = if let Some(SkySource::File(path)) = &mut scene.sky.map { Some(path) } else { None };
    scene.models.iter_mut().map(|model| &mut model.file).chain(map)
}

/// A copy of [`all`].
pub(super) fn list(scene: &Scene) -> Vec<PathBuf> {
    all(&mut scene.clone()).map(std::mem::take).collect()
}

/// Turns paths as `scene_file` spells them into ones that this process can open.
pub(super) fn resolve(scene: &mut Scene, scene_file: &Path) {
    let folder = scene_file.parent().unwrap_or(scene_file);
    all(scene).for_each(|path| *path = folder.join(&path));
}

/// Spells the paths of `scene` for a file at `scene_file`. Where one of the `earlier` spellings still leads to the
/// same file, it is kept.
pub(super) fn respell(scene: &mut Scene, scene_file: &Path, earlier: &[PathBuf]) -> io::Result<()> {
    let folder = output::folder(scene_file).canonicalize()?;
    let earlier: HashMap<_, _> =
        earlier.iter().map(|spelling| (output::located(&folder.join(spelling)), spelling)).collect();
    for path in all(scene) {
        let place = output::located(path);
        *path = match earlier.get(&place) {
            Some(spelling) => PathBuf::clone(spelling),
            None => pathdiff::diff_paths(&place, &folder).unwrap_or(place),
        };
        if path.to_str().is_none() {
            return Err(io::Error::other(format!("a scene file cannot name {}, which is not UTF-8", path.display())));
        }
    }
    Ok(())
}
