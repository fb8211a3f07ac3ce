//! From a scene file, a data file or a preset to a scene with its data loaded.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use crate::assets::Assets;
use crate::error::Error;
use crate::io::{SharedStorage, pattern};
use crate::pack::PackedScene;
use crate::scene::{AssetRoot, Model, Override, Preset, Scene, SourceText, TextOrigin};

/// Something to open.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// A scene file if its name ends in `.toml`, and the scene that a picture carries if it ends in `.png`. Any other
    /// is a data file, which becomes `models.0` of an automatic scene.
    File(PathBuf),
    /// A scene that is compiled in.
    Preset(Preset),
}

/// A scene that is ready to pack.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Opened {
    /// The scene, overrides included.
    pub scene: Scene,
    /// Its models, read.
    pub assets: Assets,
    /// The scene's text, whose comments a save can keep; none for an automatic scene, or one that was made in code.
    pub text: Option<String>,
    /// The scene file or the picture that the text came from.
    file: Option<PathBuf>,
    /// Whether all but the model was chosen automatically.
    pub(super) is_automatic: bool,
}

impl Opened {
    /// Loads the models of a scene that was made in code.
    pub fn new(scene: Scene) -> Result<Self, Error> {
        Self::with_assets(scene, Assets::default())
    }

    /// Like [`Opened::new`], but whatever `assets` holds already is not read again.
    pub fn with_assets(scene: Scene, mut assets: Assets) -> Result<Self, Error> {
        scene.validate()?;
        assets.update(&scene)?;
        Ok(Self { scene, assets, text: None, file: None, is_automatic: false })
    }

    /// The automatic scene of a model, whose data may be in a file or in memory. Then `overrides` are applied in order.
    ///
    /// The camera, the lights, the sky and the ground are chosen as for a data file, and the model is `models.0`.
    pub fn automatic(model: Model, overrides: &[Override]) -> Result<Self, Error> {
        Self::automatic_from(model, &SharedStorage::DISK, overrides, &AssetRoot::default())
    }

    /// [`Opened::automatic`], with the storage and the asset root of [`Source::open_from`].
    pub fn automatic_from(
        model: Model,
        storage: &SharedStorage,
        overrides: &[Override],
        asset_root: &AssetRoot,
    ) -> Result<Self, Error> {
        let blame = |error| Override::blame(overrides, error);
        // The model's own keys come first, since they decide what is read and so what the set-up is fitted to. So does
        // the picture's size, to refuse a bad one early. Other keys may change what only the set-up adds.
        let comes_first = |change: &&Override| matches!(change.path()[0], "models" | "materials" | "render");
        let model_keys: Vec<_> = overrides.iter().filter(comes_first).cloned().collect();
        let models = Scene { models: vec![model], ..Scene::default() }.with_overrides(&model_keys)?.models;
        let mut scene = Scene { models, asset_root: asset_root.clone(), storage: storage.clone(), ..Scene::default() };
        let mut assets = Assets::load(&scene).map_err(blame)?;
        assets.set_up(&mut scene);
        // A molecule's own view is tilted, and a user who aims the camera expects Z up.
        let aims = |change: &Override| matches!(change.path()[..], ["camera", "direction" | "position", ..]);
        if overrides.iter().any(aims) && assets.models[0].particles().is_some() {
            scene.camera.up = glam::DVec3::Z;
        }
        let scene = load(|overrides| scene.with_overrides(overrides), overrides, &mut assets).map_err(blame)?;
        Ok(Self { scene, assets, text: None, file: None, is_automatic: true })
    }

    /// Every file that was read: the scene's own, its models and sky map, and the files that those name.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let named = input_files(self.file.as_deref(), &self.scene, Some(&self.assets));
        named.iter().flat_map(|path| pattern::expand(&self.scene.storage, path)).collect()
    }

    /// What the user should know of the scene and its data.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        let is_empty = self.scene.objects.is_empty() && self.scene.models.is_empty();
        let empty = is_empty.then_some("the scene has no objects; add some, such as [[spheres]] or [[models]]");
        self.assets.warnings().chain(empty)
    }
}

impl Source {
    /// The path, if this is a scene file.
    pub fn scene_file(&self) -> Option<&Path> {
        if let Some(TextOrigin::SceneFile(path)) = self.text_origin() { Some(path) } else { None }
    }

    /// The path, if this is a picture that should carry a scene.
    pub(crate) fn picture(&self) -> Option<&Path> {
        if let Some(TextOrigin::Png(path)) = self.text_origin() { Some(path) } else { None }
    }

    /// The file that holds the scene's text.
    pub(crate) fn text_file(&self) -> Option<&Path> {
        self.scene_file().or(self.picture())
    }

    /// None for a data file.
    fn text_origin(&self) -> Option<TextOrigin<'_>> {
        match self {
            Self::Preset(preset) => Some(TextOrigin::Preset(*preset)),
            Self::File(path) => TextOrigin::of_file(path),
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
        let origin = match self {
            Self::Preset(preset) => TextOrigin::Preset(*preset),
            Self::File(path) => match TextOrigin::of_file(path) {
                Some(origin) => origin,
                None => return Opened::automatic_from(Model::new(path), storage, overrides, asset_root),
            },
        };
        let text = SourceText::open(origin, storage, asset_root)?;
        let mut assets = Assets::default();
        let loaded = load(|overrides| text.read(overrides), overrides, &mut assets);
        let scene = loaded.map_err(|error| text.blame(error, overrides))?;
        Ok(Opened {
            scene,
            assets,
            text: Some(text.into_string()),
            file: self.text_file().map(Path::to_owned),
            is_automatic: false,
        })
    }
}

/// Each file that a scene depends on, once: its text, its models and sky map, and with `assets`, what those name.
pub(crate) fn input_files(text_file: Option<&Path>, scene: &Scene, assets: Option<&Assets>) -> Vec<PathBuf> {
    let others = text_file.into_iter().chain(assets.into_iter().flat_map(Assets::paths)).map(Path::to_owned);
    Vec::from_iter(IndexSet::<_>::from_iter(scene.paths().into_iter().chain(others)))
}

/// Reads the scene with its overrides, and brings `assets` up to date with it.
fn load(
    read: impl Fn(&[Override]) -> Result<Scene, Error>,
    overrides: &[Override],
    assets: &mut Assets,
) -> Result<Scene, Error> {
    let mut all = overrides.to_vec();
    let (of_lights, others): (Vec<_>, Vec<_>) = all.iter().cloned().partition(|change| change.path()[0] == "lights");
    // To change one of the camera rig's lights, or of a model's, they must first be written out as a list. Where they
    // stand depends on the rest of the scene, so the other overrides are applied before that.
    if of_lights.first().is_some_and(|change| change.path().len() > 1)
        && let Some(scene) = read(&others).ok().filter(|scene| scene.lights.follow_camera())
    {
        assets.update(&scene)?;
        all.insert(0, Override::listing(PackedScene::new(&scene, assets)?.lights())?);
        let has_lights = |index: &usize| assets.models[*index].meshes().is_some_and(|it| !it.lights.is_empty());
        for index in (0..scene.models.len()).filter(has_lights) {
            all.push(format!("models.{index}.lights=false").parse()?);
        }
    }
    let scene = read(&all)?;
    assets.update(&scene).map(|()| scene)
}
