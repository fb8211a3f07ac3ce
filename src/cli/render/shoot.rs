//! Renders frames, and writes each one's files.

use std::io;
use std::time::Duration;

use glam::Vec4;

use super::names::Names;
use super::report::Report;
use super::{Args, timed};
use crate::cli::Outcome;
use crate::cli::console::{self, Progress};
use crate::error::Error;
use crate::export::{BackgroundWriter, ImageFile, VideoFile};
use crate::film::{Band, Film, Sink};
use crate::io::{AtomicFile, has_extension};
use crate::job::sequence::SequenceFrame;
use crate::math::Color;
use crate::pack::{Layer, PackedScene};
use crate::render::{AovCoding, RayCounts, Renderer};
use crate::scene::{RenderSettings, Scene};

pub struct Shoot<'a> {
    args: &'a Args,
    names: &'a Names<'a>,
    report: &'a Report,
    tracer: Tracer,
    video: Option<VideoFile>,
    shelf: Shelf,
    frames: usize,
}

/// A renderer, with the progress and the costs of all its pictures.
struct Tracer {
    renderer: Renderer,
    report: Report,
    /// It names the back end, which the first frame decides.
    progress: Option<Progress>,
    /// The share of the work that is done, and that of one picture.
    done: f64,
    step: f64,
    time: Duration,
    rays: Option<RayCounts>,
}

/// Puts each picture on the disk while the next is traced.
struct Shelf(BackgroundWriter<Shelved, Error>);

enum Shelved {
    Picture(AtomicFile),
    /// Follows a frame's last picture.
    FrameEnd,
}

impl Shelf {
    fn new(report: Report) -> io::Result<Self> {
        let shelve = move |item| {
            match item {
                Shelved::Picture(file) => file.commit()?,
                Shelved::FrameEnd => report.add(|stats| stats.frames.rendered += 1),
            }
            Ok(())
        };
        BackgroundWriter::start(1, shelve).map(Self)
    }

    fn write(
        &mut self,
        image: ImageFile,
        scene: &Scene,
        render: impl FnOnce(&mut Sink<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let ((), file) = image.draft([scene.render.width, scene.render.height], scene, render)?;
        self.0.send(Shelved::Picture(file))
    }
}

impl Tracer {
    fn stream(&mut self, packed: &PackedScene, sink: &mut Sink<'_>) -> Result<(), Error> {
        let bar = self.progress.get_or_insert_with(|| Progress::new(&self.renderer));
        let mut progress = |share: f32| bar.report((self.done + self.step * f64::from(share)) as f32);
        let stats = self.renderer.stream(packed, 0..packed.samples(), &mut progress, &mut packed.annotating(sink));
        self.note_backend();
        let stats = stats?;
        self.rays = self.rays.into_iter().chain(stats.rays).reduce(|all, these| all + these);
        (self.done, self.time) = (self.done + self.step, self.time + stats.time);
        Ok(())
    }

    /// The CPU may take over while a frame is prepared, or while it is traced.
    fn note_backend(&self) {
        self.report.add(|stats| {
            stats.backend = Some(self.renderer.backend().to_string());
            stats.device = Some(self.renderer.device().to_owned());
        });
        if let Some(reason) = self.renderer.fallback() {
            console::warn(format_args!("rendering on the CPU, because {}", reason.cause()));
        }
    }
}

impl<'a> Shoot<'a> {
    pub fn new(
        args: &'a Args,
        names: &'a Names<'a>,
        report: &'a Report,
        renderer: Renderer,
        frames: usize,
    ) -> io::Result<Self> {
        let tracer = Tracer {
            renderer,
            report: report.clone(),
            progress: None,
            done: 0.0,
            step: 0.0,
            time: Duration::ZERO,
            rays: None,
        };
        Ok(Self { args, names, report, tracer, video: None, shelf: Shelf::new(report.clone())?, frames })
    }

    pub fn frame(&mut self, number: u32, frame: &SequenceFrame) -> Result<(), Error> {
        frame.warnings.iter().for_each(console::warn);
        let prepared = timed(|| self.tracer.renderer.prepare(&frame.packed));
        self.tracer.note_backend();
        self.report.add(|stats| {
            stats.seconds.load += frame.load_time.as_secs_f64();
            stats.seconds.build +=
                frame.packed.geometry_time().as_secs_f64() + prepared.as_ref().map_or(0.0, |it| it.1);
            stats.seconds.render += frame.pack_time.saturating_sub(frame.packed.geometry_time()).as_secs_f64();
        });
        prepared?;
        let pictures = if self.args.layers { frame.packed.lights().len() + 2 } else { 1 };
        self.tracer.step = 1.0 / (self.frames * pictures) as f64;
        let ((), seconds) = timed(|| self.write(number, frame).and_then(|()| self.shelf.0.send(Shelved::FrameEnd)))?;
        let tracing = std::mem::take(&mut self.tracer.time).as_secs_f64();
        self.report.add(|stats| {
            stats.seconds.render += tracing;
            stats.seconds.write += seconds - tracing;
            stats.rays = self.tracer.rays.map(Into::into);
        });
        Ok(())
    }

    /// Returns the back end and its device.
    pub fn finish(mut self) -> Outcome<String> {
        let ((), seconds) =
            timed(|| self.shelf.0.finish().and_then(|()| self.video.map_or(Ok(()), VideoFile::finish)))?;
        self.report.add(|stats| stats.seconds.write += seconds);
        Ok(console::describe(&self.tracer.renderer))
    }

    fn write(&mut self, number: u32, frame: &SequenceFrame) -> Result<(), Error> {
        let SequenceFrame { scene, packed, .. } = frame;
        if self.args.is_film() {
            let start = || VideoFile::create(&self.args.output, scene, self.args.fps);
            let video = self.video.take().map_or_else(start, Ok)?;
            let video = self.video.insert(video);
            return self.tracer.stream(packed, &mut |band| video.write(band));
        }
        // A caught shadow belongs to no one light, so there the base is whatever the lights leave of the picture.
        let [width, height] = packed.size();
        let remainder = (self.args.layers && packed.catches_shadows()).then(|| Film::try_new(width, height));
        let blame = |source| Error::Write { path: self.names.layer(number, Layer::Base), source };
        let mut remainder = remainder.transpose().map_err(blame)?;
        let mut image = self.names.create(&self.names.picture(number))?;
        if !self.args.no_metadata {
            image = image.carrying(scene);
        }
        self.shelf.write(image, scene, |sink| {
            self.tracer.stream(packed, &mut |band| {
                remainder.iter_mut().for_each(|film| film.paste(band));
                sink(band)
            })
        })?;
        self.write_aovs(number, packed)?;
        if self.args.layers { self.write_layers(number, frame, remainder) } else { Ok(()) }
    }

    fn write_aovs(&mut self, number: u32, packed: &PackedScene) -> Result<(), Error> {
        let [width, height] = packed.size();
        let render = RenderSettings { width, height, transparent: true, ..RenderSettings::default() };
        let undeveloped = Scene { render, ..Scene::default() };
        self.args.aovs.iter().try_for_each(|&aov| {
            let path = self.names.aov(number, aov);
            let coding = if has_extension(&path, "exr") { AovCoding::Exact } else { AovCoding::Shown };
            self.shelf.write(self.names.create(&path)?, &undeveloped, |sink| aov.stream(packed, coding, sink))
        })
    }

    fn write_layers(&mut self, number: u32, frame: &SequenceFrame, mut remainder: Option<Film>) -> Result<(), Error> {
        let SequenceFrame { scene, packed, .. } = frame;
        let mut on_black = Scene { render: scene.render.clone(), ..Scene::default() };
        on_black.sky.background = Some(Color::BLACK);
        for layer in (0..packed.lights().len()).map(Layer::Light) {
            self.shelf.write(self.names.create(&self.names.layer(number, layer))?, &on_black, |sink| {
                self.tracer.stream(&packed.layer(layer), &mut |band| {
                    remainder.iter_mut().for_each(|film| subtract(film, band));
                    sink(band)
                })
            })?;
        }
        self.shelf.write(self.names.create(&self.names.layer(number, Layer::Base))?, scene, |sink| match remainder {
            Some(film) => sink(Band { top: 0, width: film.width(), pixels: film.pixels() }),
            None => self.tracer.stream(&packed.layer(Layer::Base), sink),
        })
    }
}

/// Takes a band's colours off a film, and leaves its alpha.
fn subtract(film: &mut Film, band: Band<'_>) {
    for (pixel, light) in film.under(band).iter_mut().zip(band.pixels) {
        *pixel = (Vec4::from(*pixel) - Vec4::from(*light).with_w(0.0)).to_array();
    }
}
