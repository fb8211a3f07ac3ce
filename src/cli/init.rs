//! `raylume init`.

use std::path::PathBuf;

use super::args::ChangeArgs;
use super::{Outcome, args, console};
use crate::output::AtomicFile;
use crate::pack::PackedScene;
use crate::scene::{Opened, Preset, Source};

const TEMPLATE: Preset = Preset { name: "template", text: include_str!("template.toml") };

#[derive(clap::Args)]
pub struct Args {
    /// The scene file to write
    #[arg(value_name = "OUT.toml")]
    output: PathBuf,
    /// Start from a built-in scene instead
    #[arg(long, value_name = "NAME", value_parser = args::presets())]
    preset: Option<Preset>,
    /// Start from the automatic scene of a data file instead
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
        _ => {
            let Opened { mut scene, assets, text } = args.changes.open(&source)?;
            assets.settle(&mut scene);
            if text.is_none() {
                scene.camera = PackedScene::new(&scene, &assets)?.view().to_camera();
            }
            scene.save(&args.output, text.as_deref())?;
        }
    }
    console::note(format_args!("wrote {path}; `raylume view` shows it, and `raylume render` makes a picture of it"));
    Ok(())
}
