//! The render job: a still, numbered files or a video, with light layers and AOVs.

mod frame_range;
mod frame_writer;
mod monitor;
mod names;
mod resume;

use std::num::NonZeroU32;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

pub use frame_range::FrameRange;
use frame_writer::{FrameWriter, LoadedFrame};
use monitor::Reporter;
pub use monitor::{JobStats, Monitor};
use names::OutputNames;
#[cfg(feature = "cli")]
pub(crate) use names::refuse_to_replace;

use super::sequence::{Motion, Sequence, SequenceFrame};
use super::{Event, Opened};
use crate::assets::Assets;
use crate::error::check::{require, within};
use crate::error::{Error, JobError, hint};
use crate::export::{ImageFile, ImageFormat, VideoFile};
use crate::io::AtomicFile;
use crate::pack::PackedScene;
use crate::render::{Aov, Renderer, RendererOptions};
use crate::scene::limits::TURNTABLE_FRAMES;

/// Renders a scene to files: a still, numbered pictures or a video, with light layers and AOVs if they are asked for.
///
/// Each file appears whole or not at all, and none replaces an input. The next frame is read, and the last one is
/// saved, while this one is traced.
///
/// A picture with one layer for each light:
///
/// ```
/// use raylume::job::RenderJob;
/// use raylume::scene::{Preset, Source};
///
/// # let temporary = tempfile::tempdir()?;
/// # let folder = temporary.path();
/// let small = ["render.width=32".parse()?, "render.height=18".parse()?];
/// let mut job = RenderJob::new(folder.join("shot.exr"));
/// job.layers = true;
/// job.run(|| Source::Preset(Preset::default()).open(&small), |_| {})?;
/// assert!(folder.join("shot.base.exr").exists() && folder.join("shot.light-1.exr").exists());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Numbered files of a turn around the scene, with progress and warnings:
///
/// ```
/// use raylume::job::{Event, RenderJob};
/// use raylume::scene::{Preset, Source};
///
/// # let temporary = tempfile::tempdir()?;
/// # let folder = temporary.path();
/// # let small = ["render.width=32".parse()?, "render.height=18".parse()?];
/// let mut job = RenderJob::new(folder.join("turn-##.png"));
/// job.turntable = Some(3.try_into()?);
/// job.skip_existing = true;
/// let stats = job.run(
///     || Source::Preset(Preset::default()).open(&small),
///     |event| match event {
///         Event::Progress(share) => eprint!("\r{:3.0}%", share * 100.0),
///         Event::Warning(warning) => eprintln!("{warning}"),
///         _ => {}
///     },
/// )?;
/// assert_eq!(stats.rendered_frames, 3);
/// assert!(folder.join("turn-02.png").exists());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct RenderJob {
    /// A `.png`, `.exr`, `.jpg`, `.webp` or `.tif` picture, or an `.mp4` or `.webm` video.
    ///
    /// In a sequence of pictures, the longest run of `#` in the file's name takes the frame's number.
    pub output: PathBuf,
    /// Whether to write `STEM.base.EXT` too, and `STEM.light-N.EXT` for each light. In EXR they add up to the picture.
    pub layers: bool,
    /// Each is written as `STEM.depth.EXT` and so on. Beside a JPEG they are PNG.
    pub aovs: Vec<Aov>,
    /// Whether a PNG carries its scene's settings and a checksum of its particles, as it does by default.
    pub metadata: bool,
    /// The frames of the scene's trajectories to render. With no trajectory, it picks among those of the turntable.
    pub frames: Option<FrameRange>,
    /// The camera circles its target once in this many frames.
    pub turntable: Option<NonZeroU32>,
    /// Whether to leave out each frame whose files exist.
    ///
    /// The job then fails if the first or the last of those shows another fit or other particles than it would now. That
    /// is read from a PNG's metadata. Other pictures are judged by their age, if the fit depends on a whole file.
    pub skip_existing: bool,
    /// A video's frames a second; 30 by default.
    pub fps: f64,
    /// What to render on.
    pub renderer: RendererOptions,
    /// Files that no output may replace, besides the scene's inputs.
    pub protected: Vec<PathBuf>,
    /// An earlier packing of the scene. A still takes its BVHs where they still fit.
    pub reuse: Option<PackedScene>,
    monitor: Monitor,
}

/// The result of opening the back end while the scene was read, if that was tried.
type EarlyRenderer = Option<Result<Renderer, Error>>;

impl RenderJob {
    /// The frame rates that a video may have.
    pub const FPS: RangeInclusive<f64> = 0.01..=1000.0;

    /// A job that writes one picture to `output`.
    pub fn new(output: impl Into<PathBuf>) -> Self {
        Self {
            output: output.into(),
            layers: false,
            aovs: Vec::new(),
            metadata: true,
            frames: None,
            turntable: None,
            skip_existing: false,
            fps: 30.0,
            renderer: RendererOptions::default(),
            protected: Vec::new(),
            reuse: None,
            monitor: Monitor::default(),
        }
    }

    /// A handle with which any thread can follow the job, or cancel it.
    pub fn monitor(&self) -> Monitor {
        self.monitor.clone()
    }

    /// Whether the job renders a sequence, and not a still.
    pub fn is_sequence(&self) -> bool {
        self.frames.is_some() || self.turntable.is_some()
    }

    fn is_video(&self) -> bool {
        VideoFile::takes(&self.output)
    }

    /// Fails if the settings do not go together. It touches no file, and [`RenderJob::run`] begins with it.
    pub fn validate(&self) -> Result<(), Error> {
        within("fps", self.fps, Self::FPS)?;
        within("turntable", self.turntable.map_or(1, u32::from), 1..=TURNTABLE_FRAMES)?;
        require(!self.frames.is_some_and(FrameRange::is_empty), "frames", "must not be an empty range")?;
        let conflict = if self.is_video() && !self.is_sequence() {
            JobError::VideoWithoutMotion
        } else if self.is_video() && (self.layers || !self.aovs.is_empty()) {
            JobError::LayersInVideo
        } else if !self.is_video() && self.is_sequence() && names::numbered(&self.output, 0).is_none() {
            JobError::UnnumberedSequence
        } else {
            return Ok(());
        };
        Err(conflict.into())
    }

    /// Fails if the first output cannot be written. [`RenderJob::run`] checks this before it reads anything.
    pub fn check_output(&self) -> Result<(), Error> {
        let names = OutputNames::new(self);
        if self.skip_existing && names.exist(0) {
            Ok(())
        } else if self.is_video() {
            AtomicFile::create(&self.output).map(drop)
        } else {
            ImageFile::create(names.picture(self.frames.map_or(0, |frames| frames.start))).map(drop)
        }
    }

    /// Renders the scene that `open` returns, and writes the files.
    ///
    /// The scene comes from a closure so that a GPU, which is slow to start, can start while the scene is read. For a
    /// scene that was made in code, write `|| Opened::new(scene)`.
    pub fn run(
        self,
        open: impl FnOnce() -> Result<Opened, Error>,
        mut on_event: impl FnMut(Event<'_>),
    ) -> Result<JobStats, Error> {
        self.validate()?;
        self.check_output()?;
        let (opened, renderer) = self.open_with_renderer(open)?;
        self.render(opened, renderer, Reporter::new(&self.monitor, &mut on_event))?;
        Ok(self.monitor.stats())
    }

    /// Opens the back end meanwhile, unless every frame may exist already.
    fn open_with_renderer(
        &self,
        open: impl FnOnce() -> Result<Opened, Error>,
    ) -> Result<(Opened, EarlyRenderer), Error> {
        thread::scope(|scope| {
            let start = || thread::Builder::new().spawn_scoped(scope, || Renderer::new(&self.renderer));
            let opening = (!self.skip_existing).then(start).transpose().map_err(Error::Thread)?;
            let opened = self.loading(open)?;
            let renderer = opening.map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            Ok((opened, renderer))
        })
    }

    /// Runs `work`, and counts its time as loading.
    fn loading<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        self.monitor.fail_if_cancelled()?;
        let (value, seconds) = timed(work)?;
        self.monitor.lock_stats().load_seconds += seconds;
        Ok(value)
    }

    fn render(&self, opened: Opened, renderer: EarlyRenderer, mut reporter: Reporter<'_>) -> Result<(), Error> {
        opened.warnings().for_each(|warning| reporter.warn(warning));
        let names = OutputNames::protecting(self, opened.inputs())?;
        if self.frames.is_none() {
            for particles in opened.assets.models.iter().filter_map(|model| model.particles()) {
                particles.frame_remark()?.iter().for_each(|remark| reporter.warn(remark));
            }
        }
        if !self.is_sequence() {
            let numbers = self.missing(&names, &[0]);
            return self.render_frames(&names, &numbers, |_| self.pack_still(&opened), renderer, reporter);
        }

        let range = self.frames.unwrap_or(FrameRange::ALL);
        let motion = Motion { trajectory: self.frames.is_some(), turntable: self.turntable };
        let most = range.end.unwrap_or(u32::MAX);
        let mut sequence = self.loading(|| Sequence::new(opened.scene, opened.assets, motion, most))?;
        let asked = select_frames(range, sequence.frame_count(), &mut reporter)?;
        let numbers = self.missing(&names, &asked);
        if self.skip_existing && !numbers.is_empty() {
            self.loading(|| resume::require_same_run(&mut sequence, &names, &asked))?;
        }
        let read = |number| Ok(self.with_checksum(sequence.frame(number)?, sequence.assets()));
        self.render_frames(&names, &numbers, read, renderer, reporter)
    }

    /// Those of the `asked` frames that have to be rendered. The others are counted as skipped.
    fn missing(&self, names: &OutputNames<'_>, asked: &[u32]) -> Vec<u32> {
        let is_missing = |&number: &u32| !(self.skip_existing && names.exist(number));
        let missing = Vec::from_iter(asked.iter().copied().filter(is_missing));
        self.monitor.lock_stats().skipped_frames = asked.len() - missing.len();
        missing
    }

    fn pack_still(&self, opened: &Opened) -> Result<LoadedFrame, Error> {
        let start = Instant::now();
        let packed = match &self.reuse {
            Some(earlier) => earlier.with(&opened.scene, &opened.assets)?,
            None => PackedScene::new(&opened.scene, &opened.assets)?,
        };
        let pack_time = start.elapsed();
        let scene = opened.scene.clone();
        let frame = SequenceFrame { scene, packed, warnings: Vec::new(), load_time: Duration::ZERO, pack_time };
        Ok(self.with_checksum(frame, &opened.assets))
    }

    /// A still has the checksum too, so that it is the same file as that frame of a sequence.
    fn with_checksum(&self, frame: SequenceFrame, assets: &Assets) -> LoadedFrame {
        // A name that tells no format is a device's, which gets PNG.
        let is_png = !self.is_video() && matches!(ImageFormat::of_path(&self.output), Some(ImageFormat::Png) | None);
        let checksum = if self.metadata && is_png { resume::data_checksum(assets) } else { None };
        LoadedFrame { frame, checksum }
    }

    /// Renders each frame while another thread reads the next.
    fn render_frames(
        &self,
        names: &OutputNames<'_>,
        numbers: &[u32],
        mut read: impl FnMut(u32) -> Result<LoadedFrame, Error> + Send,
        renderer: EarlyRenderer,
        reporter: Reporter<'_>,
    ) -> Result<(), Error> {
        if numbers.is_empty() {
            return Ok(());
        }
        self.monitor.fail_if_cancelled()?;
        thread::scope(|scope| {
            // With no room in the channel, the reader is never more than one frame ahead.
            let (sender, frames) = mpsc::sync_channel(0);
            let read_ahead = move || numbers.iter().try_for_each(|&number| sender.send(read(number)).ok());
            thread::Builder::new().spawn_scoped(scope, read_ahead).map_err(Error::Thread)?;
            let renderer = renderer.unwrap_or_else(|| Renderer::new(&self.renderer))?;
            let mut writer = FrameWriter::new(self, names, renderer, reporter, numbers.len())?;
            for &number in numbers {
                // A reader that has panicked must not leave a short video in place of an earlier one.
                let frame = frames.recv().map_err(|_| Error::Cancelled)?;
                writer.render(number, &frame?)?;
            }
            writer.finish()
        })
    }
}

/// The frames of `range` in a sequence of `count` frames.
fn select_frames(range: FrameRange, count: u32, reporter: &mut Reporter<'_>) -> Result<Vec<u32>, Error> {
    let last = count - 1;
    if range.start > last {
        return Err(JobError::NoSuchFrame { frame: range.start, last }.into());
    }
    // This is no error, since the last task of a job array may well ask for more frames than there are.
    if range.end.is_some_and(|end| end > count) {
        reporter.warn(&format!("{}: frames count from 0 to {last}", hint::RANGE_PAST_END));
    }
    Ok(range.within(count))
}

/// The result of `work`, with the seconds that it took.
pub(crate) fn timed<T, E>(work: impl FnOnce() -> Result<T, E>) -> Result<(T, f64), E> {
    let start = Instant::now();
    work().map(|value| (value, start.elapsed().as_secs_f64()))
}
