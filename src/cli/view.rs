//! `raylume view`.

use super::CommandResult;
use super::args::{DeviceArgs, SceneArgs};

#[derive(clap::Args, Default)]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    device: DeviceArgs,
}

#[cfg(feature = "viewer")]
pub fn run(args: &Args) -> CommandResult {
    let source = args.scene.source();
    let overrides = args.scene.changes.overrides()?;
    let launch =
        crate::viewer::Launch { opened: args.scene.open()?, source, overrides, options: args.device.options() };
    Ok(launch.run()?)
}

#[cfg(not(feature = "viewer"))]
pub const NO_VIEWER: &str = "this build has no viewer; use `raylume render`, or build with the `viewer` feature";

#[cfg(not(feature = "viewer"))]
pub fn run(_: &Args) -> CommandResult {
    Err(NO_VIEWER.into())
}
