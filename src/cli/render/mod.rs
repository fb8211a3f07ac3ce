//! `raylume render`.

mod frames;
mod names;
mod report;
mod resume;
mod shoot;
mod stop;

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::error::ErrorKind;
use frames::Frames;
use names::Names;
pub use names::refuse_to_replace;
pub use report::Rays;
use report::Report;
use shoot::Shoot;

use super::args::{self, DeviceArgs, SceneArgs};
use super::{Outcome, console};
use crate::export::{ImageFile, VideoFile};
use crate::io::AtomicFile;
use crate::job::Opened;
use crate::job::sequence::{Motion, Sequence, SequenceFrame};
use crate::pack::PackedScene;
use crate::render::{Aov, Renderer};

const OUTPUT_HEADING: &str = "Output options";
const SEQUENCE_HEADING: &str = "Sequence options";
const AOVS: [(&str, Aov); 3] = [("depth", Aov::Depth), ("normal", Aov::Normal), ("id", Aov::Id)];

/// What came of opening the back end beside the scene, if that was tried.
type EarlyRenderer = Option<Result<Renderer, crate::error::Error>>;

#[derive(clap::Args)]
#[command(group = SceneArgs::required())]
pub struct Args {
    /// What to write: .png, .exr, .jpg or .webp, where #### takes a frame's number; or a film, .mp4 or .webm; - is a PNG on stdout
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
    frames: Option<Frames>,
    /// Circle the scene once in N frames
    #[arg(long, value_name = "N", value_parser = frames::turntable, help_heading = SEQUENCE_HEADING)]
    turntable: Option<NonZeroU32>,
    /// Leave out the pictures that exist already
    #[arg(long, help_heading = SEQUENCE_HEADING)]
    skip_existing: bool,
    /// Frames a second in a film
    #[arg(long, value_name = "N", default_value = "30", value_parser = fps, help_heading = SEQUENCE_HEADING)]
    fps: f64,
    #[command(flatten)]
    device: DeviceArgs,
}

fn dash_as_stdout(path: PathBuf) -> PathBuf {
    if cfg!(unix) && path == *"-" { "/dev/stdout".into() } else { path }
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("write a number of seconds above 0, as in 90 or 0.5")
}

fn fps(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|fps| (0.01..=1000.0).contains(fps)).ok_or("write a number from 0.01 to 1000")
}

impl Args {
    fn is_sequence(&self) -> bool {
        self.frames.is_some() || self.turntable.is_some()
    }

    fn is_film(&self) -> bool {
        VideoFile::takes(&self.output)
    }

    fn check_usage(&self) -> Result<(), clap::Error> {
        let wrong = if self.is_film() && !self.is_sequence() {
            "a film needs `--frames all` or `--turntable N`"
        } else if self.is_film() && (self.layers || !self.aovs.is_empty()) {
            "--layers and --aov write pictures, not films; write numbered ones, as in frame-####.exr"
        } else if !self.is_film() && self.is_sequence() && names::numbered(&self.output, 0).is_none() {
            "a sequence needs #### in the output's name, as in frame-####.png, or a film's name, .mp4 or .webm"
        } else {
            return Ok(());
        };
        Err(clap::Error::raw(ErrorKind::ArgumentConflict, format!("{wrong}\n")))
    }
}

pub fn run(args: &Args, threads: Option<u16>) -> Outcome {
    args.check_usage()?;
    // This comes first, so that /dev/fd/N can name no file that the command has opened itself.
    let place = try_place(args);
    let report = Report::new(args)?;
    let start = || -> Outcome {
        let watching = report.watch_memory().and_then(|()| stop::watch(&report, args.time_limit));
        watching.map_err(|error| format!("cannot start the threads: {error}; allow more memory"))?;
        super::start_threads(threads)?;
        Ok(place?)
    };
    let outcome = start().and_then(|()| work(args, &report));
    let written = report.finish(outcome.as_ref().err().map(|error| report::Failure::of(&**error)));
    outcome.and(written)
}

/// Fails if the first output cannot be written, before any work is spent.
fn try_place(args: &Args) -> Result<(), crate::error::Error> {
    let names = Names::new(args);
    match args.is_film() {
        _ if args.skip_existing && names.is_done(0) => Ok(()),
        true => AtomicFile::create(&args.output).map(drop),
        false => ImageFile::create(names.picture(args.frames.map_or(0, |frames| frames.start))).map(drop),
    }
}

fn work(args: &Args, report: &Report) -> Outcome {
    let (start, mut names) = (Instant::now(), Names::new(args));
    let (opened, load, renderer) = open(args)?;
    report.add(|stats| stats.seconds.load += load);
    let named = args.scene.source().inputs(&opened.scene);
    names.protect(named.into_iter().chain(opened.assets.paths().map(Into::into)).collect(), report)?;

    let Opened { scene, assets, .. } = opened;
    if args.frames.is_none() {
        for particles in assets.models.iter().filter_map(|model| model.particles()) {
            particles.frame_remark()?.into_iter().for_each(console::warn);
        }
    }
    let size = format!("{}x{}", scene.render.width, scene.render.height);
    let pending = |numbers: Vec<u32>| {
        let (done, pending): (Vec<_>, _) = numbers.into_iter().partition(|&at| args.skip_existing && names.is_done(at));
        report.add(|stats| stats.frames.skipped = done.len());
        pending
    };
    let (count, device) = if args.is_sequence() {
        let frames = args.frames.unwrap_or(Frames::ALL);
        let motion = Motion { trajectory: args.frames.is_some(), turntable: args.turntable };
        let (mut sequence, counting) = timed(|| Sequence::new(scene, assets, motion, frames.end.unwrap_or(u32::MAX)))?;
        report.add(|stats| stats.seconds.load += counting);
        let asked = frames.among(sequence.frame_count())?;
        let numbers = pending(asked.clone());
        if args.skip_existing && !numbers.is_empty() {
            let ((), fitting) = timed(|| resume::require_same_fit(&mut sequence, &names, &asked))?;
            report.add(|stats| stats.seconds.load += fitting);
        }
        (numbers.len(), shoot_all(args, &names, report, renderer, &numbers, |number| sequence.frame(number))?)
    } else {
        let still = |_| {
            let (packed, packing) = timed(|| PackedScene::new(&scene, &assets))?;
            let (load_time, pack_time) = (Duration::ZERO, Duration::from_secs_f64(packing));
            Ok(SequenceFrame { scene: scene.clone(), packed, warnings: Vec::new(), load_time, pack_time })
        };
        let numbers = pending(vec![0]);
        (numbers.len(), shoot_all(args, &names, report, renderer, &numbers, still)?)
    };

    let (path, seconds) = (args.output.display(), start.elapsed().as_secs_f64());
    let frames = if args.is_sequence() {
        format!("{count} frame{}, ", if count == 1 { "" } else { "s" })
    } else {
        String::new()
    };
    match device {
        Some(device) => console::note(format_args!("wrote {path} ({frames}{size}) in {seconds:.2} s on {device}")),
        None => console::note(format_args!("skipped {path}, which exists already")),
    }
    Ok(())
}

/// The scene and the seconds that it took. A GPU is slow to open, so that goes on meanwhile, unless it may not be needed.
fn open(args: &Args) -> Outcome<(Opened, f64, EarlyRenderer)> {
    std::thread::scope(|scope| {
        let early = || std::thread::Builder::new().spawn_scoped(scope, || args.device.renderer());
        let opening = (!args.skip_existing).then(early).transpose()?;
        let (opened, load) = timed(|| args.scene.open())?;
        let renderer = opening.map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        Ok((opened, load, renderer))
    })
}

/// Renders each frame while the next is read. Returns the device, unless there was nothing to do.
fn shoot_all(
    args: &Args,
    names: &Names,
    report: &Report,
    renderer: EarlyRenderer,
    numbers: &[u32],
    mut read: impl FnMut(u32) -> Result<SequenceFrame, crate::error::Error> + Send,
) -> Outcome<Option<String>> {
    if numbers.is_empty() {
        return Ok(None);
    }
    std::thread::scope(|scope| {
        // With no room in the channel, the reader is never more than one frame ahead.
        let (sender, frames) = mpsc::sync_channel(0);
        std::thread::Builder::new()
            .spawn_scoped(scope, move || numbers.iter().try_for_each(|&number| sender.send(read(number)).ok()))?;
        let renderer = renderer.unwrap_or_else(|| args.device.renderer())?;
        let mut shoot = Shoot::new(args, names, report, renderer, numbers.len())?;
        for (&number, frame) in numbers.iter().zip(frames) {
            shoot.frame(number, &frame?)?;
        }
        shoot.finish().map(Some)
    })
}

/// The result of `work`, with the seconds that it took.
pub fn timed<T, E>(work: impl FnOnce() -> Result<T, E>) -> Result<(T, f64), E> {
    let start = Instant::now();
    work().map(|value| (value, start.elapsed().as_secs_f64()))
}
