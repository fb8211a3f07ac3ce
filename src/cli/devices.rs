//! `raylume devices`.

use super::args::HardwareArgs;
use super::{CommandResult, console, wording};
use crate::render::{Adapter, Backend, BackendChoice, Renderer};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    hardware: HardwareArgs,
}

pub fn run(args: &Args) -> CommandResult {
    console::print(console::describe(&Renderer::new(&args.hardware.options(BackendChoice::Cpu))?))?;
    let adapters = Adapter::all();
    for (number, adapter) in adapters.iter().enumerate() {
        console::print(format_args!("gpu {number}: {adapter}"))?;
    }
    if adapters.is_empty() {
        console::print("gpu: no adapter found")?;
    }
    let options = args.hardware.options(BackendChoice::Auto);
    let renderer = Renderer::interactive(&options)?;
    let picked = console::describe(&renderer);
    console::print(match (&options.device, renderer.fallback()) {
        (Some(device), _) => format!("--device {device} picks {picked}"),
        (None, Some(reason)) => format!("auto picks {picked}, because {}", wording::of_error(reason)),
        (None, None) if renderer.backend() == Backend::Cpu => format!("auto picks {picked}"),
        (None, None) => format!("auto picks {picked} for the viewer and large pictures, and the CPU for small ones"),
    })
}
