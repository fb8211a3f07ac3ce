//! The command line: arguments, signals and printing, with one file for each subcommand. The work is done in `job`.

mod args;
mod bench;
mod bench_viewer;
mod check;
mod console;
mod devices;
mod exhaustion;
mod info;
mod init;
mod manual;
mod probe;
mod render;
mod view;
mod wording;

use std::process::ExitCode;

use clap::{Parser, Subcommand, value_parser};
pub use exhaustion::Allocator;

/// A command's result. An error is one message for the user, which says where the fault is and how to fix it.
type CommandResult<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// More threads than any machine has.
const MOST_THREADS: i64 = 4096;

/// A fast ray tracer for scenes, atoms and models. With no command, it opens the viewer.
#[derive(Parser)]
#[command(name = "raylume", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// CPU threads for all the work [default: all]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=MOST_THREADS))]
    #[arg(help_heading = args::DEVICE_HEADING)]
    threads: Option<u16>,
}

const EXAMPLES: &str = "Examples:
  raylume render --preset showcase -o showcase.png
  raylume render atoms.xyz -o atoms.png --size 1920x1080
  raylume init scene.toml && raylume view scene.toml";

#[derive(Subcommand)]
enum Command {
    /// Open the live viewer
    View(view::Args),
    /// Render a picture, a sequence or a video; needs no display and no GPU
    Render(render::Args),
    /// Render on CPU and GPU, and fail if the pictures disagree
    Check(check::Args),
    /// Tell what a file holds
    Info(info::Args),
    /// Cast a level fan of rays from a point, and tell what each one hits
    Probe(probe::Args),
    /// Measure warm frame times
    Bench(bench::Args),
    /// Write a commented scene to start from
    Init(init::Args),
    /// List the adapters, and the one that `--backend auto` picks
    Devices(devices::Args),
    /// Print a JSON Schema of scene files, for editors
    Schema,
    /// Print a shell's completion script
    Completions(manual::CompletionsArgs),
    /// Print the man page
    Man(manual::ManArgs),
}

/// Runs the process's command line. The status is 0 when done, 1 on failure and 2 for wrong usage.
pub fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            if let Some(usage) = error.downcast_ref::<clap::Error>() {
                usage.exit();
            }
            console::fail(&*error);
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> CommandResult {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    exhaustion::limit_arenas();
    let command = cli.command.unwrap_or_else(|| Command::View(view::Args::default()));
    // `render` starts them itself, once it can report a failure in its statistics.
    if !matches!(command, Command::Render(_)) {
        start_threads(cli.threads)?;
    }
    match command {
        Command::View(args) => view::run(&args),
        Command::Render(args) => render::run(&args, cli.threads),
        Command::Check(args) => check::run(&args),
        Command::Info(args) => info::run(&args),
        Command::Probe(args) => probe::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Init(args) => init::run(&args),
        Command::Devices(args) => devices::run(&args),
        Command::Schema => manual::schema(),
        Command::Completions(args) => manual::completions(&args),
        Command::Man(args) => manual::man(&args),
    }
}

/// Left to start them itself, rayon would panic where there is no room for them.
fn start_threads(count: Option<u16>) -> CommandResult {
    // To rayon, 0 means all.
    let built = rayon::ThreadPoolBuilder::new().num_threads(count.map_or(0, usize::from)).build_global();
    built.map_err(|error| format!("cannot start the threads: {error}; allow more memory, or lower --threads").into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_arguments_are_consistent() {
        <super::Cli as clap::CommandFactory>::command().debug_assert();
    }
}
