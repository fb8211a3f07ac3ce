//! Arguments that several subcommands share.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args};
use glam::DVec3;

use super::console;
use crate::error::Error;
use crate::io::{STDIN, located};
use crate::job::{Opened, Source};
use crate::render::{BackendChoice, RendererOptions, SimdLevel};
use crate::scene::{AssetRoot, Format, Override, ParticleStyle, Preset};

const SCENE_HEADING: &str = "Scene options";
pub const DEVICE_HEADING: &str = "Device options";

/// What to open, and the changes to make to it.
#[derive(Args, Default)]
pub struct SceneArgs {
    /// A scene (.toml, or a .png that carries one), or a data file, which is then framed and lit automatically; - is stdin
    file: Option<PathBuf>,
    /// A built-in scene, in place of FILE
    #[arg(long, value_name = "NAME", value_parser = presets(), conflicts_with = "file")]
    preset: Option<Preset>,
    #[command(flatten)]
    pub changes: ChangeArgs,
}

impl SceneArgs {
    /// For a subcommand that does not fall back on the default preset.
    pub fn required() -> ArgGroup {
        ArgGroup::new("source").args(["file", "preset"]).required(true)
    }

    pub fn source(&self) -> Source {
        self.file.clone().map_or_else(|| Source::Preset(self.preset.unwrap_or_default()), Source::File)
    }

    pub fn open(&self) -> Result<Opened, Error> {
        self.changes.open(&self.source())
    }
}

/// Changes to a scene's keys.
#[derive(Args, Default)]
pub struct ChangeArgs {
    /// The picture's size in pixels, such as 1920x1080, or in print, such as 85x60mm
    #[arg(long, value_name = "WxH", value_parser = size, help_heading = SCENE_HEADING)]
    size: Option<[String; 2]>,
    /// Pixels to the inch, for the file's metadata and for a size in print [default with such a size: 300]
    #[arg(long, value_name = "N", help_heading = SCENE_HEADING)]
    dpi: Option<f64>,
    /// The side to look from: x, y, z, -x, -y, -z, or a direction such as 1,1,0.5
    #[arg(long, value_name = "SIDE", value_parser = side, allow_hyphen_values = true, help_heading = SCENE_HEADING)]
    view: Option<(String, [f64; 3])>,
    /// An orthographic view that fits the picture
    #[arg(long, help_heading = SCENE_HEADING)]
    ortho: bool,
    /// How the atoms are drawn
    #[arg(long, value_name = "NAME", value_parser = ParticleStyle::ALL.map(ParticleStyle::name), ignore_case = true)]
    #[arg(help_heading = SCENE_HEADING)]
    style: Option<String>,
    /// The atoms to show, in VMD's language, as in "protein and chain A"
    #[arg(long, value_name = "SELECTION", allow_hyphen_values = true, help_heading = SCENE_HEADING)]
    select: Option<String>,
    /// The column that colours the atoms; `raylume info` lists them
    #[arg(long, value_name = "COLUMN", help_heading = SCENE_HEADING)]
    color_by: Option<String>,
    /// Draw the cell's edges
    #[arg(long, help_heading = SCENE_HEADING)]
    cell: bool,
    /// Camera rays a pixel
    #[arg(long, value_name = "N", help_heading = SCENE_HEADING)]
    samples: Option<u64>,
    /// How light is followed: `whitted` is quick, and `path` adds bounced light and caustics
    #[arg(long, value_name = "NAME", value_parser = ["whitted", "path"], ignore_case = true, help_heading = SCENE_HEADING)]
    integrator: Option<String>,
    /// Leave the sky out, as alpha
    #[arg(long, help_heading = SCENE_HEADING)]
    transparent: bool,
    /// The data file's format, such as xyz, lammps-data or obj, where neither its name nor its contents tell
    #[arg(long, value_name = "NAME", value_parser = format, help_heading = SCENE_HEADING)]
    format: Option<&'static str>,
    /// A file that gives a trajectory its names, residues and bonds: GRO, PDB, mmCIF, PSF, prmtop, LAMMPS data or any other
    #[arg(long, value_name = "FILE", help_heading = SCENE_HEADING)]
    topology: Option<PathBuf>,
    /// Override any scene key, as in lights.0.intensity=2; repeatable. A data file is models.0
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = setting, help_heading = SCENE_HEADING)]
    settings: Vec<Override>,
    /// A folder, besides its own, from which a model may read buffers and textures; `none` allows no other file. Either keeps a scene file to its own folder and this one
    #[arg(long, value_name = "FOLDER", value_parser = PathBufValueParser::new().try_map(asset_root), help_heading = SCENE_HEADING)]
    asset_root: Option<AssetRoot>,
}

impl ChangeArgs {
    /// Every `--set` in order, then the shorthands.
    pub fn overrides(&self) -> Result<Vec<Override>, Error> {
        let mut overrides = self.settings.clone();
        let mut add = |flag: String, setting: String| {
            setting.parse().map(|change: Override| overrides.push(change.standing_for(flag)))
        };
        if let Some([width, height]) = &self.size {
            add(format!("--size {width}x{height}"), format!("render.width={width}"))?;
            add(format!("--size {width}x{height}"), format!("render.height={height}"))?;
        }
        if let Some(dpi) = self.dpi {
            add(format!("--dpi {dpi}"), format!("render.dpi={dpi:?}"))?;
        }
        if let Some((typed, side)) = &self.view {
            add(format!("--view {typed}"), format!("camera.direction={:?}", side.map(|along| 0.0 - along)))?;
        }
        if self.ortho {
            add("--ortho".to_owned(), "camera.orthographic=true".to_owned())?;
        }
        for (key, text) in [("style", &self.style), ("select", &self.select), ("color_by", &self.color_by)] {
            if let Some(text) = text {
                add(
                    format!("--{}", key.replace('_', "-")),
                    format!("models.0.{key}={}", toml_edit::Value::from(text)),
                )?;
            }
        }
        if self.cell {
            add("--cell".to_owned(), "models.0.cell=true".to_owned())?;
        }
        if let Some(samples) = self.samples {
            add(format!("--samples {samples}"), format!("render.samples={samples}"))?;
        }
        if let Some(name) = &self.integrator {
            add(format!("--integrator {name}"), format!("render.integrator={name}"))?;
        }
        if self.transparent {
            add("--transparent".to_owned(), "render.transparent=true".to_owned())?;
        }
        if let Some(path) = &self.topology {
            // A scene's paths start from its own folder, and this one from the current folder.
            let whole = if *path == *STDIN { path.clone() } else { located(path) };
            let text = toml_edit::Value::from(whole.to_string_lossy().into_owned());
            add(format!("--topology {}", path.display()), format!("models.0.topology={text}"))?;
        }
        if let Some(name) = self.format {
            add(format!("--format {name}"), format!("models.0.format={name}"))?;
        }
        Ok(overrides)
    }

    pub fn asset_root(&self) -> AssetRoot {
        self.asset_root.clone().unwrap_or_default()
    }

    /// Opens `source` with these changes, and shows its warnings.
    pub fn open(&self, source: &Source) -> Result<Opened, Error> {
        let opened = source.open_within(&self.overrides()?, &self.asset_root())?;
        opened.warnings().for_each(console::warn);
        Ok(opened)
    }
}

/// What to render on. `--threads` is not here, since it caps the whole process.
#[derive(Args, Default)]
pub struct DeviceArgs {
    /// auto: a hardware GPU for large pictures, else the CPU. gpu: any adapter, software ones too [default: auto]
    #[arg(long, value_parser = choice(&BACKENDS), help_heading = DEVICE_HEADING)]
    backend: Option<BackendChoice>,
    #[command(flatten)]
    hardware: HardwareArgs,
}

impl DeviceArgs {
    pub fn options(&self) -> RendererOptions {
        if self.backend == Some(BackendChoice::Cpu) && self.hardware.device.is_some() {
            console::warn("--device names a GPU, which `--backend cpu` does not use");
        }
        self.hardware.options(self.backend.unwrap_or_default())
    }
}

/// What each back end runs on.
#[derive(Args, Default)]
pub struct HardwareArgs {
    /// Render on this GPU: its number in `raylume devices`, or a part of its name
    #[arg(long, value_name = "NAME|N", help_heading = DEVICE_HEADING)]
    device: Option<String>,
    /// A cap on the CPU back end's instruction set [default: the best]
    #[arg(long, value_name = "LEVEL", value_parser = choice(&SIMD_LEVELS), help_heading = DEVICE_HEADING)]
    simd: Option<SimdLevel>,
}

impl HardwareArgs {
    pub fn options(&self, backend: BackendChoice) -> RendererOptions {
        let best = SimdLevel::best(self.simd);
        let is_arm = |level| level == SimdLevel::Neon;
        if let Some(cap) = self.simd.filter(|&cap| is_arm(cap) != is_arm(best)) {
            console::warn(format_args!("--simd: {cap} is for another kind of processor, so {best} is used"));
        }
        RendererOptions { backend, device: self.device.clone(), threads: None, simd: self.simd }
    }
}

const BACKENDS: [(&str, BackendChoice); 3] =
    [("auto", BackendChoice::Auto), ("gpu", BackendChoice::Gpu), ("cpu", BackendChoice::Cpu)];

const SIMD_LEVELS: [(&str, SimdLevel); 6] = [
    ("sse", SimdLevel::Sse),
    ("sse2", SimdLevel::Sse),
    ("sse4.2", SimdLevel::Sse),
    ("avx2", SimdLevel::Avx2),
    ("avx512", SimdLevel::Avx512),
    ("neon", SimdLevel::Neon),
];

/// Takes one of some names, so that the library's types need know nothing of clap.
pub fn choice<T: Copy + Send + Sync>(choices: &'static [(&str, T)]) -> impl TypedValueParser<Value = T> {
    let find =
        |name: String| choices.iter().find(|(known, _)| *known == name).map(|(_, value)| *value).ok_or("unknown");
    PossibleValuesParser::new(choices.iter().map(|(name, _)| name)).try_map(find)
}

pub fn presets() -> impl TypedValueParser<Value = Preset> {
    let names = Preset::ALL.iter().map(|preset| preset.name);
    PossibleValuesParser::new(names).try_map(|name| Preset::named(&name).ok_or("unknown"))
}

fn format(name: &str) -> Result<&'static str, String> {
    Format::named(name).map(Format::name).ok_or_else(|| format!("the formats are {}", Format::listed()))
}

/// The values of `width` and `height`. A unit at the end holds for both.
fn size(text: &str) -> Result<[String; 2], &'static str> {
    let text = text.to_lowercase();
    let unit = ["mm", "cm", "in"].into_iter().find(|unit| text.trim_end().ends_with(unit));
    let side = |side: &str| match unit {
        Some(unit) => side.trim().trim_end_matches(unit).trim_end().parse::<f64>().ok().map(|it| format!("{it}{unit}")),
        None => side.trim().parse::<u64>().ok().map(|pixels| pixels.to_string()),
    };
    let sides = text.split_once(['x', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("write the width and height in pixels, as in 1920x1080, or with mm, cm or in, as in 85x60mm")
}

/// The text, and the direction from the subject to the eye.
fn side(text: &str) -> Result<(String, [f64; 3]), &'static str> {
    let name = text.trim().to_lowercase();
    let (sign, name) = name.strip_prefix('-').map_or((1.0, name.trim_start_matches('+')), |name| (-1.0, name));
    let axis = ["x", "y", "z"].iter().position(|axis| *axis == name);
    let numbers = || {
        let parts = text.trim().trim_matches(['[', ']']).split(',');
        parts.map(|part| part.trim().parse().ok()).collect::<Option<Vec<f64>>>()?.try_into().ok()
    };
    let side = axis.map(|axis| (DVec3::AXES[axis] * sign).to_array()).or_else(numbers);
    let side = side.filter(|&side| DVec3::from(side).try_normalize().is_some());
    Ok((
        text.to_owned(),
        side.ok_or("write x, y, z, -x, -y or -z, or three numbers that are not all 0, as in 1,1,0.5")?,
    ))
}

fn asset_root(folder: PathBuf) -> Result<AssetRoot, &'static str> {
    if folder.as_os_str().eq_ignore_ascii_case("none") {
        return Ok(AssetRoot::None);
    }
    if folder.is_dir() { Ok(AssetRoot::Folder(folder)) } else { Err("name a folder that exists, or `none`") }
}

fn setting(text: &str) -> Result<Override, String> {
    match text.parse::<Override>() {
        Ok(change) => Ok(change.standing_for(format!("--set {text}"))),
        Err(Error::Option { reason, .. }) => Err(reason),
        Err(other) => Err(other.to_string()),
    }
}
