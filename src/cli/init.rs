//! `raylume init`.

use std::path::{Path, PathBuf};

use super::args::{self, ChangeArgs};
use super::{Outcome, console};
use crate::io::{AtomicFile, folder};
use crate::job::sequence::{Motion, Sequence};
use crate::job::{Opened, Source};
use crate::scene::{Preset, Scene};

const TEMPLATE: Preset = Preset { name: "template", text: include_str!("template.toml") };

#[derive(clap::Args)]
pub struct Args {
    /// The scene file to write
    #[arg(value_name = "OUT.toml")]
    output: PathBuf,
    /// Start from a built-in scene instead
    #[arg(long, value_name = "NAME", value_parser = args::presets())]
    preset: Option<Preset>,
    /// Start from the automatic scene of a data file, or from the scene that a PNG carries
    #[arg(long, value_name = "FILE", conflicts_with = "preset")]
    from: Option<PathBuf>,
    #[command(flatten)]
    changes: ChangeArgs,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

pub fn run(args: &Args) -> Outcome {
    let path = args.output.display();
    if Source::File(args.output.clone()).scene_file().is_none() {
        return Err(format!("cannot write {path}: a scene file's name must end in .toml").into());
    }
    if args.output.exists() && !args.force {
        return Err(format!("{path} exists already; choose another name, or replace it with --force").into());
    }
    let source = args.from.clone().map_or(Source::Preset(args.preset.unwrap_or(TEMPLATE)), Source::File);
    match source {
        Source::Preset(preset) if args.changes.overrides()?.is_empty() => {
            AtomicFile::create(&args.output)?.commit_bytes(preset.text.as_bytes())?;
        }
        Source::File(ref picture) if source.picture().is_some() => recover(picture, args)?,
        _ => {
            let Opened { mut scene, assets, text } = args.changes.open(&source)?;
            if args.from.is_some() {
                let motion = Motion { trajectory: true, turntable: None };
                scene = Sequence::new(scene, assets, motion, 2)?.fitted()?.clone();
            }
            scene.save(&args.output, text.as_deref())?;
        }
    }
    console::note(format_args!("wrote {path}; `raylume view` shows it, and `raylume render` makes a picture of it"));
    Ok(())
}

/// Writes the scene that `picture` carries. That names its data, but cannot say where it is.
fn recover(picture: &Path, args: &Args) -> Outcome {
    let folders = [folder(picture), Path::new("."), folder(&args.output)];
    let scene = Scene::from_png(picture, &folders, &args.changes.overrides()?)?;
    for missing in Source::Preset(TEMPLATE).inputs(&scene).iter().filter(|input| !input.exists()) {
        console::warn(format_args!("the scene needs {}; put it there, or correct its path", missing.display()));
    }
    Ok(scene.save(&args.output, None).map(drop)?)
}
