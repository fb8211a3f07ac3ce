//! Writes a scene file to start from.

use std::path::{Path, PathBuf};

use super::sequence::{Motion, Sequence};
use super::{Event, Opened, Source};
use crate::error::{Error, JobError};
use crate::io::{AtomicFile, SharedStorage, folder, has_extension, pattern, refusal};
use crate::scene::{AssetRoot, Override, PngTexts, Preset, Scene};

const TEMPLATE: Preset = Preset { name: "template", text: include_str!("template.toml") };

/// Writes a scene file to start from.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("scene.toml");
/// let mut job = raylume::job::InitJob::new(&path);
/// job.overrides.push("render.samples=64".parse()?);
/// job.run(|_| {})?;
/// assert_eq!(raylume::Scene::load(&path)?.render.samples, 64);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct InitJob {
    /// The file to write. Its name must end in `.toml`.
    pub output: PathBuf,
    /// What to start from; by default a commented template.
    ///
    /// The automatic choices of a data file or a scene file are written out, fitted to all its frames. A PNG gives the
    /// scene that it carries.
    pub source: Source,
    /// Changes to the scene's keys.
    pub overrides: Vec<Override>,
    /// Where the files that the scene and its models name may lie.
    pub asset_root: AssetRoot,
    /// Where `source` and the files that it names are read from; by default the disk.
    pub storage: SharedStorage,
    /// Whether an existing file may be replaced.
    pub replace: bool,
}

impl InitJob {
    /// A job that writes the commented template to `output`.
    pub fn new(output: impl Into<PathBuf>) -> Self {
        Self {
            output: output.into(),
            source: Source::Preset(TEMPLATE),
            overrides: Vec::new(),
            asset_root: AssetRoot::default(),
            storage: SharedStorage::DISK,
            replace: false,
        }
    }

    /// Writes the file, whole or not at all. It cannot name files of another storage than the disk.
    pub fn run(&self, on_event: impl FnMut(Event<'_>)) -> Result<(), Error> {
        if !has_extension(&self.output, "toml") {
            let source = refusal("a scene file's name must end in .toml");
            return Err(Error::Write { path: self.output.clone(), source });
        }
        if self.output.exists() && !self.replace {
            return Err(JobError::Exists(self.output.clone()).into());
        }
        if let Source::Preset(preset) = self.source
            && self.overrides.is_empty()
        {
            return AtomicFile::create(&self.output)?.commit_bytes(preset.text.as_bytes());
        }
        let (scene, text) = self.read(on_event)?;
        scene.save(&self.output, text.as_deref()).map(drop)
    }

    /// The scene that [`InitJob::run`] would write, with its paths as the storage spells them. Nothing is written.
    pub fn scene(&self, on_event: impl FnMut(Event<'_>)) -> Result<Scene, Error> {
        self.read(on_event).map(|(scene, _)| scene)
    }

    /// The scene, and the text whose comments are to be kept.
    fn read(&self, mut on_event: impl FnMut(Event<'_>)) -> Result<(Scene, Option<String>), Error> {
        if let Some(picture) = self.source.picture() {
            return Ok((self.recover(picture, on_event)?, None));
        }
        let opened = self.source.open_from(&self.storage, &self.overrides, &self.asset_root)?;
        opened.warnings().for_each(|warning| on_event(Event::Warning(warning)));
        let Opened { mut scene, assets, text, .. } = opened;
        if let Source::File(_) = self.source {
            let motion = Motion { trajectory: true, turntable: None };
            scene = Sequence::new(scene, assets, motion, 2)?.fitted()?.clone();
        }
        Ok((scene, text))
    }

    /// The scene that `picture` carries. That scene names its data files, but cannot say where they are.
    fn recover(&self, picture: &Path, mut on_event: impl FnMut(Event<'_>)) -> Result<Scene, Error> {
        let folders = [folder(picture), Path::new("."), folder(&self.output)];
        let scene = PngTexts::read(&self.storage, picture)?.scene(&folders, &self.overrides)?;
        for missing in scene.paths().iter().filter(|path| pattern::is_missing(&self.storage, path)) {
            let warning = format!("the scene needs {}; put it there, or correct its path", missing.display());
            on_event(Event::Warning(&warning));
        }
        Ok(scene)
    }
}
