//! The files that a scene names, which a scene file gives relative to itself.

use std::path::{Path, PathBuf};

use crate::Scene;

/// Every path in a scene.
pub(super) fn all(scene: &mut Scene) -> impl Iterator<Item = &mut PathBuf> {
    scene.models.iter_mut().map(|model| &mut model.file)
}

/// Turns paths as `scene_file` spells them into ones that this process can open.
pub(super) fn resolve(scene: &mut Scene, scene_file: &Path) {
    let folder = scene_file.parent().unwrap_or(scene_file);
    all(scene).for_each(|path| *path = folder.join(&path));
}
