//! Data placed in a scene, and how to draw it.

use std::path::{Path, PathBuf};

use glam::{DAffine3, DVec3};

use super::{Format, MaterialRef, ModelSource, ParticleOptions};
use crate::error::{Invalid, check};
use crate::math::rotation;

/// Where the files that a model names may lie. Any but the default also keeps a scene file to its own folder and the root.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum AssetRoot {
    /// In the model's folder, or below it.
    #[default]
    ModelFolder,
    /// There, or in or below this folder.
    Folder(PathBuf),
    /// Nowhere: the model must hold everything.
    None,
}

impl AssetRoot {
    /// The folder that is allowed besides a file's own.
    pub(crate) fn folder(&self) -> Option<&Path> {
        if let Self::Folder(folder) = self { Some(folder) } else { None }
    }
}

/// Particles or meshes placed in a scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// A file, or data in memory. A scene file calls it `file`.
    pub source: ModelSource,
    /// The name of the file's format, such as `xyz`, where neither the file's name nor its contents tell.
    pub format: Option<String>,
    /// A file that gives a trajectory its names, residues and bonds.
    pub topology: Option<PathBuf>,
    /// What the viewer and the probe call it.
    pub name: Option<String>,
    /// A particle's colour replaces this material's.
    pub material: Option<MaterialRef>,
    /// Multiplies the opacity of its materials. Below 1, the whole model is one ghost.
    pub opacity: f32,
    /// Applied first.
    pub scale: f64,
    /// Degrees about the fixed X, then Y, then Z axes, applied second.
    pub rotate: DVec3,
    /// Applied last.
    pub translate: DVec3,
    /// Whether a glTF file's lights join the scene's.
    pub lights: bool,
    /// The name of one of a glTF file's sets of materials.
    pub variant: Option<String>,
    /// How particles are drawn.
    pub particles: ParticleOptions,
}

impl Model {
    /// A file's path or data in memory, placed where its own coordinates put it.
    pub fn new(source: impl Into<ModelSource>) -> Self {
        Self {
            source: source.into(),
            format: None,
            topology: None,
            name: None,
            material: None,
            opacity: 1.0,
            scale: 1.0,
            rotate: DVec3::ZERO,
            translate: DVec3::ZERO,
            lights: true,
            variant: None,
            particles: ParticleOptions::default(),
        }
    }

    /// Takes the file's coordinates to the scene's.
    pub fn scene_from_file(&self) -> DAffine3 {
        DAffine3::from_mat3_translation(rotation(self.rotate) * self.scale, self.translate)
    }

    /// The format that `format` names.
    pub(crate) fn stated_format(&self) -> Option<Format> {
        self.format.as_deref().and_then(Format::named)
    }

    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        self.format.as_deref().map(Format::require).transpose()?;
        let is_file = self.source.path().is_some();
        for (key, is_given) in [("format", self.format.is_some()), ("topology", self.topology.is_some())] {
            check::require(is_file || !is_given, key, "is for a file, and this data is in memory")?;
        }
        check::require(is_file || self.variant.is_none(), "variant", "is for a file, and this data is in memory")?;
        check::within("opacity", self.opacity, 0.0..=1.0)?;
        check::positive("scale", self.scale)?;
        check::point("rotate", self.rotate)?;
        check::point("translate", self.translate)?;
        self.particles.validate()
    }
}
