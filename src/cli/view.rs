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

#[cfg(feature = "viewer")]
pub fn run(args: &Args) -> Outcome {
    let source = args.scene.source();
    let overrides = args.scene.changes.overrides()?;
    let launch =
        crate::viewer::Launch { opened: args.scene.open()?, source, overrides, options: args.device.options() };
    Ok(crate::viewer::run(launch)?)
}

#[cfg(not(feature = "viewer"))]
pub const NO_VIEWER: &str = "this build has no viewer; use `raylume render`, or build with the `viewer` feature";

#[cfg(not(feature = "viewer"))]
pub fn run(_: &Args) -> Outcome {
    Err(NO_VIEWER.into())
}
