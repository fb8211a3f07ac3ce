//! From a scene file, a data file or a preset to a scene with its data loaded.

use std::path::{Path, PathBuf};

use glam::DVec3;
use indexmap::IndexSet;

use crate::assets::Assets;
use crate::error::Error;
use crate::io::{SharedStorage, pattern};
use crate::pack::PackedScene;
use crate::scene::{AssetRoot, Model, Override, Preset, Scene, SourceText, StatedKeys, TextOrigin};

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
    pub fn with_assets(mut scene: Scene, mut assets: Assets) -> Result<Self, Error> {
        scene.validate()?;
        assets.update(&scene)?;
        if scene.auto {
            let stated = StatedKeys::of_scene(&scene)?;
            scene = load_with_choices(|overrides| scene.with_overrides(overrides), &[], &stated, &scene, &mut assets)?;
        }
        assets.lay_floor(&mut scene);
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
        let is_aimed =
            overrides.iter().any(|change| matches!(change.path()[..], ["camera", "direction" | "position", ..]));
        set_up(&assets, &mut scene, is_aimed);
        let mut scene = load(|overrides| scene.with_overrides(overrides), overrides, &mut assets).map_err(blame)?;
        scene.auto = false;
        assets.lay_floor(&mut scene);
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
        let read = |overrides: &[Override]| text.read(overrides);
        let blame = |error| text.blame(error, overrides);
        let mut scene = load(read, overrides, &mut assets).map_err(blame)?;
        if scene.auto {
            let stated = text.stated_keys(overrides)?;
            scene = load_with_choices(read, overrides, &stated, &scene, &mut assets).map_err(blame)?;
        }
        assets.lay_floor(&mut scene);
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

/// Sets a scene up as a bare file's. A view that was fitted to particles has an up of its own, which would tilt the view
/// of a camera that the user aims.
fn set_up(assets: &Assets, scene: &mut Scene, is_aimed: bool) {
    assets.set_up(scene);
    if is_aimed && assets.models.first().is_some_and(|model| model.particles().is_some()) {
        scene.camera.up = DVec3::Z;
    }
}

/// [`load`] for the scene `given`, whose models are in `assets`, with a bare file's choices for what is not `stated`.
fn load_with_choices(
    read: impl Fn(&[Override]) -> Result<Scene, Error>,
    overrides: &[Override],
    stated: &StatedKeys,
    given: &Scene,
    assets: &mut Assets,
) -> Result<Scene, Error> {
    let Scene { models, materials, asset_root, storage, .. } = given.clone();
    let bare = Scene { models, materials, asset_root, storage, ..Scene::default() };
    let mut automatic = bare.clone();
    assets.update(&bare)?;
    set_up(assets, &mut automatic, stated.settles(&["camera", "direction"]));
    let mut all = stated.choices(&bare, &automatic)?;
    all.extend_from_slice(overrides);
    let mut scene = load(read, &all, assets)?;
    scene.auto = false;
    if scene.floor_plane().is_none() && scene.camera.up == automatic.camera.up {
        // The ground under a mesh must be under the scene's other objects too.
        scene.floor |= !automatic.objects.is_empty() && (scene.models.len() > 1 || !scene.objects.is_empty());
        scene.objects.extend(automatic.objects);
    }
    Ok(scene)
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
