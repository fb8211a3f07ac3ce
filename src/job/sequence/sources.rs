//! Keeps a sequence from mixing two versions of a file.

use std::path::Path;
use std::sync::Arc;

use crate::assets::Assets;
use crate::error::{DataError, Error};
use crate::scene::{Scene, SkySource};

/// Fails if one of the files of `scene` has been rewritten since `before` was loaded. `after` is its latest update.
pub(super) fn require_unchanged(scene: &Scene, before: &Assets, after: &Assets) -> Result<(), Error> {
    for ((model, old), new) in scene.models.iter().zip(&before.models).zip(&after.models) {
        let is_rewritten = match old.particles() {
            Some(particles) => particles.is_rewritten()?,
            None => old.meshes().map(Arc::as_ptr) != new.meshes().map(Arc::as_ptr),
        };
        if is_rewritten {
            return Err(rewritten(model.source.label()));
        }
    }
    if let Some(file) = before.rewritten_texture(after) {
        return Err(rewritten(file.path()));
    }
    let is_same_sky = before.sky.as_ref().map(Arc::as_ptr) == after.sky.as_ref().map(Arc::as_ptr);
    match &scene.sky.map {
        Some(SkySource::File(path)) if !is_same_sky => Err(rewritten(path)),
        _ => Ok(()),
    }
}

fn rewritten(path: &Path) -> Error {
    let message = "the file was rewritten while its frames were being made, so later ones would not belong with \
                   earlier ones; start again, from a copy if it is still being written";
    DataError::new(path, None, message).into()
}
