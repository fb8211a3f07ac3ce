//! The files that a scene names, which a scene file gives relative to itself.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use super::Override;
use crate::error::Invalid;
use crate::io::{Folders, STDIN, folder, located, pattern};
use crate::scene::{ModelSource, Scene, SkySource};

/// Every path in a scene, with its key.
fn keyed(scene: &mut Scene) -> impl Iterator<Item = (Vec<String>, &mut PathBuf)> {
    let map = if let Some(SkySource::File(path)) = &mut scene.sky.map { Some(path) } else { None };
    let models = scene.models.iter_mut().enumerate();
    let files = models.flat_map(|(index, model)| {
        let file = if let ModelSource::File(path) = &mut model.source { Some(("file", path)) } else { None };
        let named = file.into_iter().chain(model.topology.as_mut().map(|path| ("topology", path)));
        named.map(move |(key, path)| (vec!["models".into(), index.to_string(), key.into()], path))
    });
    files.chain(map.map(|path| (vec!["sky".into(), "map".into()], path)))
}

/// Every path in a scene.
pub(crate) fn all(scene: &mut Scene) -> impl Iterator<Item = &mut PathBuf> {
    keyed(scene).map(|(_, path)| path)
}

/// A copy of [`all`].
pub(crate) fn list(scene: &Scene) -> Vec<PathBuf> {
    all(&mut scene.clone()).map(std::mem::take).collect()
}

/// The paths that the scene's own text gave, and none of the `overrides`, with their keys.
pub(crate) fn from_text<'a>(
    scene: &'a mut Scene,
    overrides: &[Override],
) -> impl Iterator<Item = (Vec<String>, &'a mut PathBuf)> {
    keyed(scene).filter(|(key, _)| !overrides.iter().any(|change| change.replaces(key)))
}

/// Turns paths as `scene_file` spells them into ones that this process can open.
pub(crate) fn resolve(scene: &mut Scene, scene_file: &Path) {
    let folder = scene_file.parent().unwrap_or(scene_file);
    all(scene).filter(|path| **path != *STDIN).for_each(|path| *path = folder.join(&path));
}

/// Fails if the text of `scene_file` spells a path that leads outside its folder and the scene's asset root.
///
/// What overrides name is the caller's own choice, and so may lie anywhere.
pub(crate) fn confine(scene: &mut Scene, scene_file: &Path, overrides: &[Override]) -> Result<(), Invalid> {
    let folders = Folders::new(&scene.storage, [folder(scene_file)].into_iter().chain(scene.asset_root.folder()));
    // Any file that a pattern matches may be a link.
    let has_stray_match = |path: &Path| {
        let files = pattern::expand(folders.storage(), &folder(scene_file).join(path));
        files.iter().filter_map(|file| file.file_name()).any(|name| !folders.allow(&path.with_file_name(name)))
    };
    let is_outside = |path: &Path| *path == *STDIN || !folders.allow(path) || has_stray_match(path);
    let outside = from_text(scene, overrides).find(|(_, path)| is_outside(path));
    outside.map_or(Ok(()), |(path, _)| {
        Err(Invalid { path, reason: "names a file outside the scene's folder and the asset root".to_owned() })
    })
}

/// Spells the paths of `scene` for a file at `scene_file`. Where one of the `earlier` spellings still leads to the
/// same file, it is kept.
pub(crate) fn respell(scene: &mut Scene, scene_file: &Path, earlier: &[PathBuf]) -> io::Result<()> {
    let folder = folder(scene_file).canonicalize()?;
    let earlier: HashMap<_, _> = earlier.iter().map(|spelling| (located(&folder.join(spelling)), spelling)).collect();
    for path in all(scene).filter(|path| **path != *STDIN) {
        let place = located(path);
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
