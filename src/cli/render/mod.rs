//! `raylume render`.

mod report;
mod stop;

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::error::ErrorKind;
use report::{Failure, Report};

use super::args::{self, DeviceArgs, SceneArgs};
use super::console::{self, EventPrinter};
use super::{CommandResult, wording};
use crate::error::Error;
use crate::job::{FrameRange, RenderJob};
use crate::render::Aov;
use crate::scene::limits::TURNTABLE_FRAMES;

const OUTPUT_HEADING: &str = "Output options";
const SEQUENCE_HEADING: &str = "Sequence options";
const AOVS: [(&str, Aov); 4] = [named(Aov::Depth), named(Aov::Normal), named(Aov::Id), named(Aov::Albedo)];

#[derive(clap::Args)]
#[command(group = SceneArgs::required())]
pub struct Args {
    /// What to write: .png, .exr, .jpg, .webp or .tif, where #### takes a frame's number; or a video, .mp4 or .webm; - is a PNG on stdout
    #[arg(short, long, value_name = "OUT", allow_hyphen_values = true)]
    #[arg(value_parser = PathBufValueParser::new().map(dash_as_stdout))]
    output: PathBuf,
    #[command(flatten)]
    scene: SceneArgs,
    /// Also write STEM.base.EXT, and STEM.light-N.EXT for each light
    #[arg(long, help_heading = OUTPUT_HEADING)]
    layers: bool,
    /// Also write STEM.NAME.EXT for each of these, separated by commas
    #[arg(long = "aov", value_name = "NAMES", value_delimiter = ',', value_parser = args::choice(&AOVS))]
    #[arg(help_heading = OUTPUT_HEADING)]
    aovs: Vec<Aov>,
    /// Leave the scene's settings out of a PNG
    #[arg(long, help_heading = OUTPUT_HEADING)]
    no_metadata: bool,
    /// Write times, ray counts, warnings and any error as JSON; - for stdout
    #[arg(long, value_name = "FILE", help_heading = OUTPUT_HEADING)]
    stats: Option<PathBuf>,
    /// Fail if the whole command takes longer than this
    #[arg(long, value_name = "SECONDS", value_parser = duration, help_heading = OUTPUT_HEADING)]
    time_limit: Option<Duration>,
    /// Render these frames, counted from 0 and without B
    #[arg(long, value_name = "all|A..B[:STEP]", help_heading = SEQUENCE_HEADING)]
    frames: Option<FrameRange>,
    /// Circle the scene once in N frames
    #[arg(long, value_name = "N", value_parser = turntable, help_heading = SEQUENCE_HEADING)]
    turntable: Option<NonZeroU32>,
    /// Leave out the pictures that exist already
    #[arg(long, help_heading = SEQUENCE_HEADING)]
    skip_existing: bool,
    /// Frames a second in a video
    #[arg(long, value_name = "N", default_value = "30", value_parser = fps, help_heading = SEQUENCE_HEADING)]
    fps: f64,
    #[command(flatten)]
    device: DeviceArgs,
}

const fn named(aov: Aov) -> (&'static str, Aov) {
    (aov.name(), aov)
}

fn dash_as_stdout(path: PathBuf) -> PathBuf {
    if cfg!(unix) && path == *"-" { "/dev/stdout".into() } else { path }
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("write a number of seconds above 0, as in 90 or 0.5")
}

fn fps(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|fps| RenderJob::FPS.contains(fps)).ok_or("write a number from 0.01 to 1000")
}

fn turntable(text: &str) -> Result<NonZeroU32, String> {
    let frames = text.parse().ok().filter(|frames: &NonZeroU32| frames.get() <= TURNTABLE_FRAMES);
    frames.ok_or_else(|| format!("write a whole number from 1 to {TURNTABLE_FRAMES}"))
}

impl Args {
    /// The file of statistics, unless they go to stdout.
    fn stats_file(&self) -> Option<&Path> {
        self.stats.as_deref().filter(|path| *path != Path::new("-"))
    }

    fn job(&self) -> RenderJob {
        let mut job = RenderJob::new(&self.output);
        job.layers = self.layers;
        job.aovs.clone_from(&self.aovs);
        job.metadata = !self.no_metadata;
        job.frames = self.frames;
        job.turntable = self.turntable;
        job.skip_existing = self.skip_existing;
        job.fps = self.fps;
        job.renderer = self.device.options();
        job.protected.extend(self.stats_file().map(Path::to_owned));
        job
    }
}

pub fn run(args: &Args, threads: Option<u16>) -> CommandResult {
    let job = args.job();
    job.validate().map_err(|error| clap::Error::raw(ErrorKind::ArgumentConflict, wording::of_error(&error) + "\n"))?;
    // This comes first, so that /dev/fd/N can name no file that the command has opened itself.
    let writable = job.check_output();
    let report = Report::new(args, job.monitor())?;
    let work = || -> CommandResult {
        let watching = stop::watch(&report, args.time_limit);
        watching.map_err(|error| format!("cannot start the threads: {error}; allow more memory"))?;
        super::start_threads(threads)?;
        writable?;
        Ok(render(job, args, &report)?)
    };
    let outcome = work();
    let written = report.finish(outcome.as_ref().err().map(|error| Failure::of(&**error)));
    outcome.and(written)
}

fn render(job: RenderJob, args: &Args, report: &Report) -> Result<(), Error> {
    let start = Instant::now();
    let is_sequence = job.is_sequence();
    let mut size = String::new();
    let open = || {
        let opened = args.scene.open()?;
        report.protect(&opened.inputs())?;
        size = format!("{}x{}", opened.scene.render.width, opened.scene.render.height);
        Ok(opened)
    };
    let mut printer = EventPrinter::default();
    let stats = job.run(open, move |event| printer.print(event))?;

    let path = args.output.display();
    let Some((backend, device)) = stats.backend.zip(stats.device) else {
        console::note(format_args!("skipped {path}, which exists already"));
        return Ok(());
    };
    let frames = match stats.rendered_frames {
        _ if !is_sequence => String::new(),
        1 => "1 frame, ".to_owned(),
        count => format!("{count} frames, "),
    };
    let seconds = start.elapsed().as_secs_f64();
    console::note(format_args!("wrote {path} ({frames}{size}) in {seconds:.2} s on {backend}: {device}"));
    Ok(())
}
