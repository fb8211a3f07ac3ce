//! From a scene file, a data file or a preset to a scene with its data loaded.

use std::path::{Path, PathBuf};

use crate::assets::Assets;
use crate::error::{Error, Invalid};
use crate::io::{SharedStorage, folder, has_extension};
use crate::pack::PackedScene;
use crate::scene::file::data::Data;
use crate::scene::file::field::Field;
use crate::scene::file::text::Text;
use crate::scene::file::{Override, Preset, embedded, paths};
use crate::scene::{AssetRoot, Model, Scene};

/// Something to open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A scene file if its name ends in `.toml`, and the scene that a picture carries if it ends in `.png`. Any other
    /// is a data file, which becomes `models.0` of an automatic scene.
    File(PathBuf),
    /// A scene that is compiled in.
    Preset(Preset),
}

/// A scene that is ready to pack.
#[derive(Clone, Debug)]
pub struct Opened {
    /// The scene, overrides included.
    pub scene: Scene,
    /// Its models, read.
    pub assets: Assets,
    /// The scene's text, whose comments a save can keep; none for a data file.
    pub text: Option<String>,
}

impl Source {
    /// The files that `scene`, opened from here, was read from.
    pub fn inputs(&self, scene: &Scene) -> Vec<PathBuf> {
        paths::list(scene).into_iter().chain(self.scene_file().or(self.picture()).map(Path::to_owned)).collect()
    }

    /// The path, if this is a scene file.
    pub fn scene_file(&self) -> Option<&Path> {
        self.file_of_kind("toml")
    }

    /// The path, if this is a picture that should carry a scene.
    pub(crate) fn picture(&self) -> Option<&Path> {
        self.file_of_kind("png")
    }

    fn file_of_kind(&self, extension: &str) -> Option<&Path> {
        match self {
            Self::File(path) if has_extension(path, extension) => Some(path),
            _ => None,
        }
    }

    /// Reads the scene, applies `overrides` in order, and loads its models.
    pub fn open(&self, overrides: &[Override]) -> Result<Opened, Error> {
        self.open_within(overrides, &AssetRoot::default())
    }

    /// [`Source::open`], with another limit on where the files that the scene and its models name may lie.
    pub fn open_within(&self, overrides: &[Override], asset_root: &AssetRoot) -> Result<Opened, Error> {
        self.open_from(&SharedStorage::DISK, overrides, asset_root)
    }

    /// [`Source::open_within`], with every file read from `storage`.
    pub fn open_from(
        &self,
        storage: &SharedStorage,
        overrides: &[Override],
        asset_root: &AssetRoot,
    ) -> Result<Opened, Error> {
        let blank = Scene { asset_root: asset_root.clone(), storage: storage.clone(), ..Scene::default() };
        let text = match self {
            Self::Preset(preset) => Text::new(format!("preset {}", preset.name), preset.text),
            Self::File(path) if self.scene_file().is_some() => Text::from_file(storage, path)?,
            Self::File(path) if self.picture().is_some() => Text::from_png(storage, path)?,
            Self::File(path) => return open_data(path, overrides, blank),
        };
        let read = |overrides: &[Override]| {
            let mut scene = Scene { asset_root: asset_root.clone(), storage: storage.clone(), ..text.read(overrides)? };
            self.locate_files(&mut scene, overrides)?;
            Ok(scene)
        };
        let mut assets = Assets::default();
        let scene = load(read, overrides, &mut assets).map_err(|error| match error {
            Error::Invalid(error) => text.blame(&error, overrides),
            other => other,
        })?;
        Ok(Opened { scene, assets, text: Some(text.text) })
    }

    /// Turns the paths that the text spells into ones that this process can open.
    fn locate_files(&self, scene: &mut Scene, overrides: &[Override]) -> Result<(), Invalid> {
        let Self::File(path) = self else { return require_files(scene, "paths start from the current folder") };
        let is_confined = scene.asset_root != AssetRoot::default();
        match (self.picture().is_some(), is_confined) {
            (false, false) => paths::resolve(scene, path),
            (false, true) => {
                paths::confine(scene, path, overrides)?;
                paths::resolve(scene, path);
            }
            (true, false) => embedded::find_files(scene, &[folder(path), Path::new(".")], overrides),
            (true, true) => {
                embedded::find_files(
                    scene,
                    &[&scene.storage.real_path(folder(path)).unwrap_or_else(|_| folder(path).into())],
                    overrides,
                );
                paths::confine(scene, path, overrides)?;
            }
        }
        let of_picture = self.picture().map(|_| "a picture does not carry its data, so put that beside it");
        require_files(scene, of_picture.unwrap_or("paths start from the scene file's folder"))
    }
}

/// Reads the scene with its overrides, and brings `assets` up to date with it.
fn load(
    read: impl Fn(&[Override]) -> Result<Scene, Error>,
    overrides: &[Override],
    assets: &mut Assets,
) -> Result<Scene, Error> {
    let mut all = overrides.to_vec();
    let (of_lights, others): (Vec<_>, Vec<_>) = all.iter().cloned().partition(|change| change.path()[0] == "lights");
    // One of the rig's or a model's lights can change only once they are listed, and how they stand depends on all the rest.
    if of_lights.first().is_some_and(|change| change.path().len() > 1)
        && let Some(scene) = read(&others).ok().filter(|scene| scene.lights.follow_camera())
    {
        assets.update(&scene)?;
        let rig = PackedScene::new(&scene, assets)?.lights().iter().filter_map(Field::write).collect();
        all.insert(0, format!("lights={}", Data::List(rig)).parse()?);
        let has_lights = |index: &usize| assets.models[*index].meshes().is_some_and(|it| !it.lights.is_empty());
        for index in (0..scene.models.len()).filter(has_lights) {
            all.push(format!("models.{index}.lights=false").parse()?);
        }
    }
    let scene = read(&all)?;
    assets.update(&scene).map(|()| scene)
}

/// A missing model is the scene file's fault, so it is reported at its line there.
fn require_files(scene: &Scene, cure: &str) -> Result<(), Invalid> {
    for (index, model) in scene.models.iter().enumerate() {
        if model.source.path().is_some_and(|path| scene.storage.lacks(path)) {
            let reason = format!("names a file that does not exist: {}; {cure}", model.source);
            return Err(Invalid::new("file", reason).under(index).under("models"));
        }
    }
    Ok(())
}

/// `blank` holds the storage and the asset root.
fn open_data(path: &Path, overrides: &[Override], blank: Scene) -> Result<Opened, Error> {
    let blame = |error| match error {
        Error::Invalid(error) => match Override::culprit(overrides, &error) {
            Some(index) if overrides[index].path()[0] == error.path[0] => overrides[index].error(error),
            _ => error.into(),
        },
        other => other,
    };
    // The model's own keys decide what is read, and so what the automatic choices are fitted to.
    // A bad size is refused before that too. Other keys may change what only those choices add, such as the sky's map.
    let comes_first = |change: &&Override| matches!(change.path()[0], "models" | "materials" | "render");
    let model_keys: Vec<_> = overrides.iter().filter(comes_first).cloned().collect();
    let models = Scene { models: vec![Model::new(path)], ..Scene::default() }.with_overrides(&model_keys)?.models;
    let mut scene = Scene { models, ..blank };
    let mut assets = Assets::load(&scene).map_err(blame)?;
    assets.dress(&mut scene);
    let scene = load(|overrides| scene.with_overrides(overrides), overrides, &mut assets).map_err(blame)?;
    Ok(Opened { scene, assets, text: None })
}
