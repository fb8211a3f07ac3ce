//! `raylume bench --viewer`.

use super::CommandResult;
use super::args::{ChangeArgs, DeviceArgs};
use crate::job::Source;

#[cfg(feature = "viewer")]
pub fn run(sources: Vec<(String, Source)>, changes: &ChangeArgs, device: &DeviceArgs, json: bool) -> CommandResult {
    use super::console;
    use crate::viewer::{Launch, Measurement, measure};

    #[derive(serde::Serialize)]
    struct ViewerReport {
        name: String,
        #[serde(flatten)]
        figures: Measurement,
    }

    let column = sources.iter().map(|(name, _)| name.chars().count()).fold("scene".len(), usize::max);
    let print_row = |name: &str, cells: [&str; 8]| {
        console::print(format_args!("{name:column$}{}", cells.map(|cell| format!("{cell:>11}")).concat()))
    };
    let mut rows = Vec::new();
    for (name, source) in sources {
        let start = std::time::Instant::now();
        let opened = changes.open(&source)?;
        let overrides = changes.overrides()?;
        let it = measure(Launch { source, overrides, opened, options: device.options() }, start)?;
        if !json && rows.is_empty() {
            console::print(&it.device)?;
            print_row(
                "scene",
                ["first ms", "moving ms", "worst ms", "input ms", "whole ms", "moving at", "rebuilds", "idle draws"],
            )?;
        }
        if !json {
            let times = [it.first_picture, it.moving_median, it.moving_worst, it.input_worst, it.converged];
            let [a, b, c, d, e] = times.map(|seconds| format!("{:.1}", seconds * 1e3));
            let size = format!("{}x{}", it.moving_size[0], it.moving_size[1]);
            print_row(&name, [&a, &b, &c, &d, &e, &size, &it.rebuilds.to_string(), &it.idle_redraws.to_string()])?;
        }
        rows.push(ViewerReport { name, figures: it });
    }
    if json { console::print_json(&serde_json::json!({ "scenes": rows })) } else { Ok(()) }
}

#[cfg(not(feature = "viewer"))]
pub fn run(_: Vec<(String, Source)>, _: &ChangeArgs, _: &DeviceArgs, _: bool) -> CommandResult {
    Err(super::view::NO_VIEWER.into())
}
