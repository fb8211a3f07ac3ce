//! The images that a scene's materials name.

use std::sync::Arc;

use super::{Assets, FileCache};
use crate::data::TextureFile;
use crate::error::Error;
use crate::scene::{MaterialRef, Scene};

impl Assets {
    /// With repeats. The models must have been loaded.
    fn texture_files<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = TextureFile> {
        let of_objects = scene.objects.iter().map(|object| &object.material);
        let of_models = scene.models.iter().map(|model| &model.material);
        let of_swatches = self.models.iter().flat_map(|model| &model.swatches).map(|swatch| &swatch.material);
        let inline = of_objects.chain(of_models).chain(of_swatches).filter_map(|reference| match reference {
            Some(MaterialRef::Inline(material)) => Some(material),
            _ => None,
        });
        scene.materials.values().chain(inline).filter_map(|material| material.texture)
    }

    pub(super) fn load_textures(&mut self, scene: &Scene, earlier: &FileCache) -> Result<(), Error> {
        for file in indexmap::IndexSet::<_>::from_iter(self.texture_files(scene)) {
            self.textures.insert(file, self.files.image(file.path(), earlier)?);
        }
        Ok(())
    }

    /// Whether every image that `scene` names is loaded, if its models are.
    #[cfg(feature = "viewer")]
    pub(crate) fn has_textures_of(&self, scene: &Scene) -> bool {
        self.texture_files(scene).all(|file| self.textures.contains_key(&file))
    }

    /// An image that the `later` update of these assets has read anew.
    pub(crate) fn rewritten_texture(&self, later: &Self) -> Option<TextureFile> {
        let is_rewritten = |file, old| later.textures.get(file).is_some_and(|new| !Arc::ptr_eq(old, new));
        self.textures.iter().find(|&(file, old)| is_rewritten(file, old)).map(|(&file, _)| file)
    }
}
