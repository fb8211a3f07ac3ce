//! Scene files in and out.
//!
//! Each table lists its keys once, in its `Record::keys`; reading, writing and error messages all follow that list.

mod data;
mod error;
mod field;
mod light;
mod material;
mod model;
mod node;
mod object;
mod open;
mod overrides;
mod paths;
mod presets;
mod record;
mod root;
mod settings;
mod text;

use std::path::Path;

pub use error::FileError;
pub use open::{Opened, Source};
pub use overrides::Override;
pub use presets::Preset;
use text::Text;

use crate::{Error, Scene};

impl Scene {
    /// Reads a scene file. [`Source::open`] also takes data files, presets and overrides, and loads the models.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let mut scene = Text::from_file(path.as_ref())?.read(&[])?;
        paths::resolve(&mut scene, path.as_ref());
        Ok(scene)
    }

    /// Reads the text of a scene file. Its paths stay as they are spelt.
    ///
    /// ```
    /// let scene = raylume::Scene::from_toml("[[spheres]]\ncenter = [0, 1, 0]\nradius = 1\nmaterial = \"glass\"")?;
    /// assert_eq!(raylume::Scene::from_toml(&scene.to_toml())?, scene);
    /// # Ok::<(), raylume::Error>(())
    /// ```
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        Text::new("scene", text).read(&[])
    }

    /// The text of a scene file, with defaults left out and paths as they stand.
    pub fn to_toml(&self) -> String {
        root::write(self)
    }
}
