//! `raylume schema`, `completions` and `man`: what editors, shells and `man` need to know of Raylume.

use std::path::PathBuf;

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use super::{Cli, CommandResult, console};
use crate::io::AtomicFile;
use crate::scene::Scene;

#[derive(clap::Args)]
pub struct CompletionsArgs {
    /// The shell to write for
    shell: Shell,
}

#[derive(clap::Args)]
pub struct ManArgs {
    /// Write raylume.1 and a page for each command into this folder instead
    #[arg(long, value_name = "FOLDER")]
    into: Option<PathBuf>,
}

pub fn schema() -> CommandResult {
    console::print(Scene::json_schema())
}

pub fn completions(args: &CompletionsArgs) -> CommandResult {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "raylume", &mut script);
    console::print(String::from_utf8(script)?.trim_end())
}

pub fn man(args: &ManArgs) -> CommandResult {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let page = |command: &clap::Command| -> CommandResult<(String, String)> {
        let man = Man::new(command.clone());
        let mut text = Vec::new();
        man.render(&mut text)?;
        Ok((man.get_filename(), String::from_utf8(text)?))
    };
    let Some(folder) = &args.into else { return console::print(page(&command)?.1.trim_end()) };
    [&command].into_iter().chain(command.get_subcommands()).try_for_each(|command| {
        let (name, text) = page(command)?;
        Ok(AtomicFile::create(folder.join(name))?.commit_bytes(text.as_bytes())?)
    })
}
