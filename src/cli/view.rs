//! `raylume view`.

use super::Outcome;
use super::args::{DeviceArgs, SceneArgs};

#[derive(clap::Args, Default)]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    device: DeviceArgs,
}

pub fn run(_: &Args) -> Outcome {
    Err("this build has no viewer; use `raylume render`, or build with the `viewer` feature".into())
}
