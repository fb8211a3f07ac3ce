//! `raylume info`.

use super::args::SceneArgs;
use super::{CommandResult, console};
use crate::job::Summary;

#[derive(clap::Args)]
#[command(group = SceneArgs::required())]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> CommandResult {
    let summary = Summary::of(&args.scene.open()?)?;
    summary.warnings.iter().for_each(console::warn);
    if args.json { console::print_json(&summary) } else { console::print(&summary) }
}
