//! `raylume init`.

use std::path::PathBuf;

use super::{Outcome, args, console};
use crate::output::AtomicFile;
use crate::scene::{Preset, Source};

const TEMPLATE: &str = include_str!("template.toml");

#[derive(clap::Args)]
pub struct Args {
    /// The scene file to write
    #[arg(value_name = "OUT.toml")]
    output: PathBuf,
    /// Start from a built-in scene instead
    #[arg(long, value_name = "NAME", value_parser = args::presets())]
    preset: Option<Preset>,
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
    AtomicFile::create(&args.output)?.commit_bytes(args.preset.map_or(TEMPLATE, |preset| preset.text).as_bytes())?;
    console::note(format_args!("wrote {path}; `raylume view` shows it, and `raylume render` makes a picture of it"));
    Ok(())
}
