//! `raylume init`.

use std::path::PathBuf;

use super::CommandResult;
use super::args::{self, ChangeArgs};
use super::console::{self, EventPrinter};
use crate::job::{InitJob, Source};
use crate::scene::Preset;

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

pub fn run(args: &Args) -> CommandResult {
    let mut job = InitJob::new(&args.output);
    if let Some(source) = args.from.clone().map(Source::File).or(args.preset.map(Source::Preset)) {
        job.source = source;
    }
    job.overrides = args.changes.overrides()?;
    job.asset_root = args.changes.asset_root();
    job.replace = args.force;
    let mut printer = EventPrinter::default();
    job.run(|event| printer.print(event))?;
    let path = args.output.display();
    console::note(format_args!("wrote {path}; `raylume view` shows it, and `raylume render` makes a picture of it"));
    Ok(())
}
