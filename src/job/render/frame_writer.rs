//! Renders frames, and writes each one's files.

use std::ops::ControlFlow;
use std::time::Duration;

use glam::Vec4;

use super::monitor::{Monitor, Reporter};
use super::names::OutputNames;
use super::resume::CHECKSUM_KEYWORD;
use super::{RenderJob, timed};
use crate::error::Error;
use crate::export::{BackgroundWriter, ImageFile, VideoFile};
use crate::film::{Band, Film, Sink};
use crate::io::{AtomicFile, has_extension};
use crate::job::Event;
use crate::job::sequence::SequenceFrame;
use crate::math::Color;
use crate::pack::{Layer, PackedScene};
use crate::render::{AovCoding, Renderer};
use crate::scene::{RenderSettings, Scene};

/// What the reading thread hands over.
pub(super) struct LoadedFrame {
    pub frame: SequenceFrame,
    /// Of the frame's particles, if the picture is to carry it.
    pub checksum: Option<String>,
}

/// Turns each packed frame of a job into its picture, AOVs and light layers, or into a frame of its video.
pub(super) struct FrameWriter<'a, 'r> {
    job: &'a RenderJob,
    names: &'a OutputNames<'a>,
    tracer: MonitoredRenderer<'r>,
    video: Option<VideoFile>,
    committer: Committer,
    frame_count: usize,
}

impl<'a, 'r> FrameWriter<'a, 'r> {
    pub fn new(
        job: &'a RenderJob,
        names: &'a OutputNames<'a>,
        renderer: Renderer,
        reporter: Reporter<'r>,
        frame_count: usize,
    ) -> Result<Self, Error> {
        let tracer =
            MonitoredRenderer { renderer, reporter, share_done: 0.0, share_a_picture: 0.0, time: Duration::ZERO };
        Ok(Self { job, names, tracer, video: None, committer: Committer::start(job.monitor())?, frame_count })
    }

    pub fn render(&mut self, number: u32, loaded: &LoadedFrame) -> Result<(), Error> {
        let frame = &loaded.frame;
        self.job.monitor.fail_if_cancelled()?;
        frame.warnings.iter().for_each(|warning| self.tracer.reporter.warn(warning));
        self.prepare(frame)?;
        // With layers, there are the whole picture and the base besides the lights.
        let pictures = if self.job.layers { frame.packed.lights().len() + 2 } else { 1 };
        self.tracer.share_a_picture = 1.0 / (self.frame_count * pictures) as f64;
        let ((), seconds) = timed(|| {
            if self.job.is_video() { self.write_video_frame(frame) } else { self.write_pictures(number, loaded) }?;
            self.committer.end_frame()
        })?;
        let tracing = std::mem::take(&mut self.tracer.time).as_secs_f64();
        let mut stats = self.job.monitor.lock_stats();
        stats.render_seconds += tracing;
        stats.write_seconds += seconds - tracing;
        Ok(())
    }

    /// Waits until every file is in place.
    pub fn finish(mut self) -> Result<(), Error> {
        let ((), seconds) = timed(|| {
            self.committer.finish()?;
            self.video.map_or(Ok(()), VideoFile::finish)
        })?;
        self.job.monitor.lock_stats().write_seconds += seconds;
        Ok(())
    }

    /// Hands the geometry to the back end, and records what reading and packing the frame took.
    fn prepare(&mut self, frame: &SequenceFrame) -> Result<(), Error> {
        let prepared = timed(|| self.tracer.renderer.prepare(&frame.packed)).map(|((), seconds)| seconds);
        self.tracer.record_backend();
        let geometry_time = frame.packed.geometry_time();
        let mut stats = self.job.monitor.lock_stats();
        stats.load_seconds += frame.load_time.as_secs_f64();
        stats.build_seconds += geometry_time.as_secs_f64();
        stats.render_seconds += frame.pack_time.saturating_sub(geometry_time).as_secs_f64();
        stats.build_seconds += prepared?;
        Ok(())
    }

    fn write_video_frame(&mut self, frame: &SequenceFrame) -> Result<(), Error> {
        let video = match &mut self.video {
            Some(video) => video,
            none => none.insert(VideoFile::create(&self.job.output, &frame.scene, self.job.fps)?),
        };
        self.tracer.stream(&frame.packed, &mut |band| video.write(band))
    }

    fn write_pictures(&mut self, number: u32, loaded: &LoadedFrame) -> Result<(), Error> {
        let LoadedFrame { frame, checksum } = loaded;
        let SequenceFrame { scene, packed, .. } = frame;
        // A caught shadow belongs to no one light. The base layer is then the picture minus the lights' layers.
        let [width, height] = packed.size();
        let remainder = (self.job.layers && packed.catches_shadows()).then(|| Film::try_new(width, height));
        let blame = |source| Error::Write { path: self.names.layer(number, Layer::Base), source };
        let mut remainder = remainder.transpose().map_err(blame)?;
        let mut image = self.names.create(&self.names.picture(number))?;
        if self.job.metadata {
            image = image.carrying(scene);
        }
        if let Some(checksum) = checksum {
            image = image.with_text(CHECKSUM_KEYWORD, checksum.clone());
        }
        self.committer.write(image, scene, |sink| {
            self.tracer.stream(packed, &mut |band| {
                remainder.iter_mut().for_each(|film| film.paste(band));
                sink(band)
            })
        })?;
        self.write_aovs(number, packed)?;
        if self.job.layers { self.write_layers(number, frame, remainder) } else { Ok(()) }
    }

    fn write_aovs(&mut self, number: u32, packed: &PackedScene) -> Result<(), Error> {
        let [width, height] = packed.size();
        // These settings apply no exposure, tone map or background to the values.
        let render = RenderSettings { width, height, transparent: true, ..RenderSettings::default() };
        let neutral = Scene { render, ..Scene::default() };
        for &aov in &self.job.aovs {
            let path = self.names.aov(number, aov);
            let coding = if has_extension(&path, "exr") { AovCoding::Exact } else { AovCoding::Shown };
            self.committer.write(self.names.create(&path)?, &neutral, |sink| {
                aov.stream(packed, coding, &mut |band| self.job.monitor.fail_if_cancelled().and_then(|()| sink(band)))
            })?;
        }
        Ok(())
    }

    fn write_layers(&mut self, number: u32, frame: &SequenceFrame, mut remainder: Option<Film>) -> Result<(), Error> {
        let SequenceFrame { scene, packed, .. } = frame;
        let mut on_black = Scene { render: scene.render.clone(), ..Scene::default() };
        on_black.sky.background = Some(Color::BLACK);
        for layer in (0..packed.lights().len()).map(Layer::Light) {
            let image = self.names.create(&self.names.layer(number, layer))?;
            self.committer.write(image, &on_black, |sink| {
                self.tracer.stream(&packed.layer(layer), &mut |band| {
                    remainder.iter_mut().for_each(|film| subtract(film, band));
                    sink(band)
                })
            })?;
        }
        let image = self.names.create(&self.names.layer(number, Layer::Base))?;
        self.committer.write(image, scene, |sink| match remainder {
            Some(film) => {
                self.tracer.end_picture();
                sink(film.as_band())
            }
            None => self.tracer.stream(&packed.layer(Layer::Base), sink),
        })
    }
}

/// Subtracts a band's colours from a film, and leaves its alpha.
fn subtract(film: &mut Film, band: Band<'_>) {
    for (pixel, light) in film.under(band).iter_mut().zip(band.pixels) {
        *pixel = (Vec4::from(*pixel) - Vec4::from(*light).with_w(0.0)).to_array();
    }
}

/// A renderer that reports the progress and the cost of all a job's pictures.
struct MonitoredRenderer<'r> {
    renderer: Renderer,
    reporter: Reporter<'r>,
    share_done: f64,
    share_a_picture: f64,
    /// Spent on tracing the current frame.
    time: Duration,
}

impl MonitoredRenderer<'_> {
    fn stream(&mut self, packed: &PackedScene, sink: &mut Sink<'_>) -> Result<(), Error> {
        // The first frame decides the back end, so it cannot be named earlier.
        if self.share_done == 0.0 {
            (self.reporter.on_event)(Event::started(&self.renderer));
        }
        let monitor = self.reporter.monitor;
        let mut progress = |share: f32| {
            self.reporter.set_progress((self.share_done + self.share_a_picture * f64::from(share)) as f32);
            if monitor.fail_if_cancelled().is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let traced = self.renderer.stream(packed, 0..packed.samples(), &mut progress, &mut packed.annotating(sink));
        self.record_backend();
        let traced = traced?;
        self.time += traced.time;
        self.end_picture();
        let mut stats = monitor.lock_stats();
        stats.rays = stats.rays.into_iter().chain(traced.rays).reduce(|earlier, these| earlier + these);
        Ok(())
    }

    fn end_picture(&mut self) {
        self.share_done += self.share_a_picture;
        self.reporter.set_progress(self.share_done as f32);
    }

    /// The CPU may take over while a frame is prepared, or while it is traced.
    fn record_backend(&mut self) {
        let device = self.renderer.device().to_owned();
        let mut stats = self.reporter.monitor.lock_stats();
        stats.backend = Some(self.renderer.backend());
        stats.device = Some(device);
        drop(stats);
        if let Some(reason) = self.renderer.fallback() {
            self.reporter.warn(&format!("rendering on the CPU, because {}", reason.cause()));
        }
    }
}

/// Syncs each picture to the disk and gives it its name, while the next is traced.
struct Committer(BackgroundWriter<Finished, Error>);

enum Finished {
    Picture(AtomicFile),
    /// This follows a frame's last picture.
    Frame,
}

impl Committer {
    fn start(monitor: Monitor) -> Result<Self, Error> {
        let commit = move |finished| {
            match finished {
                Finished::Picture(file) => file.commit()?,
                Finished::Frame => monitor.lock_stats().rendered_frames += 1,
            }
            Ok(())
        };
        BackgroundWriter::start(1, commit).map(Self).map_err(Error::Thread)
    }

    /// Encodes the picture that `render` streams, and leaves the rest to the background thread.
    fn write(
        &mut self,
        image: ImageFile,
        scene: &Scene,
        render: impl FnOnce(&mut Sink<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let ((), file) = image.draft([scene.render.width, scene.render.height], scene, render)?;
        self.0.send(Finished::Picture(file))
    }

    fn end_frame(&mut self) -> Result<(), Error> {
        self.0.send(Finished::Frame)
    }

    fn finish(&mut self) -> Result<(), Error> {
        self.0.finish()
    }
}
