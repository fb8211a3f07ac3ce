//! `raylume devices`.

use super::args::{CpuArgs, DeviceArgs};
use super::{Outcome, console};
use crate::render::{self, Adapter, BackendChoice, Renderer};

pub fn run() -> Outcome {
    console::print(console::describe(&Renderer::new(&CpuArgs::default().options(BackendChoice::Cpu))?))?;
    let adapters = render::adapters();
    for Adapter { name, api, hardware, .. } in &adapters {
        console::print(format_args!("gpu: {name} ({api}, {})", if *hardware { "hardware" } else { "software" }))?;
    }
    if adapters.is_empty() {
        console::print("gpu: no adapter found")?;
    }
    console::print(format_args!("auto picks {}", console::describe(&DeviceArgs::default().renderer()?)))
}
