//! `raylume bench`.

use std::ops::ControlFlow;
use std::path::PathBuf;

use serde::Serialize;

use super::args::{self, ChangeArgs, DeviceArgs};
use super::{CommandResult, console};
use crate::job::{Opened, Source, timed};
use crate::pack::PackedScene;
use crate::render::{RayCounts, Renderer};
use crate::scene::Preset;

#[derive(clap::Args)]
pub struct Args {
    /// Scenes or data files [default: every preset]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A built-in scene; repeatable
    #[arg(long = "preset", value_name = "NAME", value_parser = args::presets())]
    presets: Vec<Preset>,
    /// Frames to time, after one that warms up
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    repeat: u16,
    /// Measure the viewer instead: its first picture, its frames while the camera moves, and its rest
    #[arg(long, conflicts_with = "repeat")]
    viewer: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    changes: ChangeArgs,
    #[command(flatten)]
    device: DeviceArgs,
}

#[derive(Serialize)]
struct BenchReport<'a> {
    backend: String,
    device: &'a str,
    /// Seconds to open the back end.
    start_up: f64,
    scenes: Vec<Timing>,
}

#[derive(Serialize)]
struct Timing {
    name: String,
    width: u32,
    height: u32,
    samples: u32,
    seconds: Seconds,
    #[serde(skip_serializing_if = "Option::is_none")]
    rays: Option<RayCounts>,
}

#[derive(Serialize)]
struct Seconds {
    build: f64,
    /// The frame that warms up. Some drivers finish compiling in it.
    first: f64,
    best: f64,
    median: f64,
    #[serde(flatten)]
    gpu: Option<GpuSeconds>,
}

/// The parts of the best frame, and the shader's compilation, which `build` leaves out.
#[derive(Serialize)]
struct GpuSeconds {
    compile: f64,
    gpu: Option<f64>,
    read_back: f64,
}

pub fn run(args: &Args) -> CommandResult {
    let presets = if args.files.is_empty() && args.presets.is_empty() { Preset::ALL } else { &args.presets };
    let files = args.files.iter().map(|path| (path.display().to_string(), Source::File(path.clone())));
    let sources: Vec<_> =
        files.chain(presets.iter().map(|preset| (preset.name.into(), Source::Preset(*preset)))).collect();
    if args.viewer {
        return super::bench_viewer::run(sources, &args.changes, &args.device, args.json);
    }
    let column = sources.iter().map(|(name, _)| name.chars().count()).fold("scene".len(), usize::max);
    let print_row = |[name, size, samples, build, best, median, speed]: [&str; 7]| {
        console::print(format_args!(
            "{name:column$} {size:>11} {samples:>8} {build:>9} {best:>9} {median:>10} {speed:>8}"
        ))
    };

    // Only warm frames are timed, so the GPU's slow start does not count against it.
    let (mut renderer, start_up) = timed(|| Renderer::interactive(&args.device.options()))?;
    let mut scenes = Vec::new();
    for (name, source) in sources {
        let timing = measure(name, &args.changes.open(&source)?, &mut renderer, args.repeat)?;
        if !args.json {
            if scenes.is_empty() {
                console::print(console::describe(&renderer))?;
                print_row(["scene", "size", "samples", "build ms", "best ms", "median ms", "Mrays/s"])?;
            }
            print_row(timing.cells().each_ref().map(String::as_str))?;
        }
        scenes.push(timing);
    }
    let report = BenchReport { backend: renderer.backend().to_string(), device: renderer.device(), start_up, scenes };
    if args.json { console::print_json(&report) } else { Ok(()) }
}

fn measure(name: String, opened: &Opened, renderer: &mut Renderer, repeat: u16) -> CommandResult<Timing> {
    let settings = &opened.scene.render;
    let packed = PackedScene::new(&opened.scene, &opened.assets)?;
    let compiled_before = renderer.compile_time();
    let ((), preparing) = timed(|| renderer.prepare(&packed))?;
    let compile = (renderer.compile_time() - compiled_before).as_secs_f64();
    let mut frame =
        || renderer.stream(&packed, 0..settings.samples, &mut |_| ControlFlow::Continue(()), &mut |_| Ok(()));
    let first = frame()?;
    let mut frames = (0..repeat).map(|_| frame()).collect::<Result<Vec<_>, _>>()?;
    frames.sort_unstable_by_key(|frame| frame.time);
    let seconds = Seconds {
        build: packed.geometry_time().as_secs_f64() + preparing - compile,
        first: first.time.as_secs_f64(),
        best: frames[0].time.as_secs_f64(),
        median: frames[frames.len() / 2].time.as_secs_f64(),
        gpu: frames[0].gpu.map(|times| GpuSeconds {
            compile,
            gpu: times.tracing.map(|time| time.as_secs_f64()),
            read_back: times.read_back.as_secs_f64(),
        }),
    };
    let rays = first.rays;
    Ok(Timing { name, width: settings.width, height: settings.height, samples: settings.samples, seconds, rays })
}

impl Timing {
    fn cells(&self) -> [String; 7] {
        let Seconds { build, best, median, .. } = self.seconds;
        let speed =
            self.rays.as_ref().map_or("-".to_owned(), |rays| format!("{:.0}", rays.total() as f64 / best / 1e6));
        let [build, best, median] = [build, best, median].map(|seconds| format!("{:.1}", seconds * 1e3));
        [
            self.name.clone(),
            format!("{}x{}", self.width, self.height),
            self.samples.to_string(),
            build,
            best,
            median,
            speed,
        ]
    }
}
