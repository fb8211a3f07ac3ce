//! Measures the viewer itself, with no window: a real [`Studio`] is given real pointer events.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use egui::{Event, Modifiers, PointerButton, Pos2, Rect, vec2};
use serde::Serialize;

use super::studio::SIDE_PANEL_WIDTH;
use super::tracer::PictureDestination;
use super::{Launch, Studio};
use crate::gpu::Context;
use crate::scene::{LightKind, Material, Scene};

/// The camera goes once round the scene in this many frames.
const STEPS: u32 = 120;
/// The window is this much taller than the picture, for the bars.
const BARS: f32 = 120.0;
/// How long a finished picture is watched for signs of work.
const WATCH: Duration = Duration::from_millis(400);

/// How the viewer does on one scene, at the scene's own size. Times are in seconds.
#[derive(Clone, Debug, Serialize)]
pub struct Measurement {
    /// The back end and its device.
    pub device: String,
    /// From the start of reading the scene to the first picture of it.
    pub first_picture: f64,
    /// The median time to pack, trace and develop a frame while the camera orbits.
    pub moving_median: f64,
    /// The longest such time.
    pub moving_worst: f64,
    /// The median width and height of those frames.
    pub moving_size: [u32; 2],
    /// The longest pass of the interface meanwhile: how long input can wait.
    pub input_worst: f64,
    /// From the camera's stop to the whole picture.
    pub converged: f64,
    /// How many of three edits, to a light, a material and the camera, built a BVH anew.
    pub rebuilds: u32,
    /// The longest time from one of those edits to its first picture.
    pub edit_worst: f64,
    /// From a click in the picture's middle until all that it shows is there, such as an atom's columns.
    pub pick: f64,
    /// Redraws that were asked for once the picture was whole.
    pub idle_redraws: u32,
}

struct Driver {
    context: egui::Context,
    studio: Studio,
    window: Rect,
    start: Instant,
    redraws: Receiver<()>,
    longest_pass: Duration,
}

/// `start` is when the reading of the scene began. The error is the one that the viewer would show.
pub fn measure(launch: Launch, start: Instant) -> Result<Measurement, String> {
    let context = egui::Context::default();
    let (sender, redraws) = mpsc::channel();
    let size = &launch.opened.scene.render;
    let window = Rect::from_min_size(Pos2::ZERO, vec2(size.width as f32 + SIDE_PANEL_WIDTH, size.height as f32 + BARS));
    context.set_request_repaint_callback(move |_| _ = sender.send(()));
    // On a GPU the pictures stay on its device, as they would in a window.
    let device = launch.options.wanted_adapter().and_then(|wanted| Context::open(wanted).ok());
    let destination = device.map_or(PictureDestination::Host, |device| PictureDestination::Window(Arc::new(device)));
    let studio = Studio::with_destination(&context, launch, destination);
    let mut driver = Driver { context, studio, window, start, redraws, longest_pass: Duration::ZERO };
    driver.run_until(Studio::is_current)?;
    let first_picture = start.elapsed().as_secs_f64();

    driver.longest_pass = Duration::ZERO;
    let (mut times, mut sizes) = driver.orbit()?;
    let input_worst = driver.longest_pass.as_secs_f64();
    let stop = Instant::now();
    times.sort_by(f64::total_cmp);
    sizes.sort_unstable();
    driver.run_until(Studio::is_at_rest)?;
    let converged = stop.elapsed().as_secs_f64();
    let idle_redraws = driver.count_idle_redraws();
    let pick = driver.pick()?.as_secs_f64();
    let (rebuilds, edit_worst) = driver.edit()?;
    let device = driver.studio.picture().map(|(picture, _)| format!("{}: {}", picture.backend, picture.device));
    Ok(Measurement {
        device: device.unwrap_or_default(),
        first_picture,
        moving_median: times[times.len() / 2],
        moving_worst: times[times.len() - 1],
        moving_size: sizes[sizes.len() / 2],
        input_worst,
        converged,
        rebuilds,
        edit_worst: edit_worst.as_secs_f64(),
        pick,
        idle_redraws,
    })
}

fn button(pos: Pos2, pressed: bool) -> Event {
    Event::PointerButton { pos, pressed, button: PointerButton::Primary, modifiers: Modifiers::NONE }
}

impl Driver {
    fn pass(&mut self, events: Vec<Event>) {
        let start = Instant::now();
        let time = Some(self.start.elapsed().as_secs_f64());
        let screen_rect = Some(self.window);
        let max_texture_side = Some(16_384);
        let input = egui::RawInput { events, screen_rect, time, max_texture_side, ..Default::default() };
        let mut output = self.context.run_ui(input, |ui| self.studio.ui(ui));
        output.textures_delta.clear();
        self.context.tessellate(output.shapes, output.pixels_per_point);
        self.longest_pass = self.longest_pass.max(start.elapsed());
    }

    fn run_until(&mut self, is_done: fn(&Studio) -> bool) -> Result<(), String> {
        loop {
            self.pass(Vec::new());
            if let Some(error) = self.studio.tracer.error() {
                return Err(error);
            }
            if is_done(&self.studio) {
                return Ok(());
            }
            let _ = self.redraws.recv_timeout(WATCH);
        }
    }

    /// The time and size of each frame of a drag.
    fn orbit(&mut self) -> Result<(Vec<f64>, Vec<[u32; 2]>), String> {
        let picture = self.studio.picture().map_or(self.window, |(_, place)| place);
        let mut pointer = picture.center();
        let mut times = Vec::new();
        let mut sizes = Vec::new();
        self.pass(vec![Event::PointerMoved(pointer), button(pointer, true)]);
        for _ in 0..STEPS {
            pointer.x += picture.height() * 2.0 / STEPS as f32;
            self.pass(vec![Event::PointerMoved(pointer)]);
            self.run_until(Studio::is_current)?;
            times.extend(self.studio.picture().map(|(picture, _)| picture.time.as_secs_f64()));
            sizes.extend(self.studio.picture().map(|(picture, _)| picture.size));
        }
        self.pass(vec![button(pointer, false), Event::PointerGone]);
        Ok((times, sizes))
    }

    fn count_idle_redraws(&mut self) -> u32 {
        // The pass that showed the last picture may have asked for another.
        self.pass(Vec::new());
        self.redraws.try_iter().for_each(drop);
        self.pass(Vec::new());
        std::thread::sleep(WATCH);
        self.redraws.try_iter().count() as u32
    }

    fn pick(&mut self) -> Result<Duration, String> {
        let middle = self.studio.picture().map_or(self.window, |(_, place)| place).center();
        let start = Instant::now();
        self.pass(vec![Event::PointerMoved(middle), button(middle, true)]);
        self.pass(vec![button(middle, false)]);
        self.run_until(Studio::is_at_rest).map(|()| start.elapsed())
    }

    /// The BVHs that the edits built, and the longest wait for one's picture.
    fn edit(&mut self) -> Result<(u32, Duration), String> {
        let edits: [fn(&mut Scene); 3] = [
            |scene| {
                _ = crate::scene::Light::new(LightKind::Ambient, crate::math::Color::WARM, 0.1)
                    .map(|it| scene.lights.add(it))
            },
            |scene| {
                let objects = scene.objects.iter_mut().map(|object| &mut object.material);
                let slots = objects.chain(scene.models.iter_mut().map(|model| &mut model.material));
                slots.for_each(|slot| *slot = Some(Material::gold().into()));
            },
            |scene| scene.camera.fov *= 0.9,
        ];
        let mut rebuilds = 0;
        let mut longest = Duration::ZERO;
        for edit in edits {
            let before = self.studio.editor.stage.clone();
            let mut scene = self.studio.document().scene().clone();
            edit(&mut scene);
            let start = Instant::now();
            self.studio.editor.commit(scene);
            self.run_until(Studio::is_current)?;
            longest = longest.max(start.elapsed());
            let stages = before.as_ref().zip(self.studio.editor.stage.as_ref());
            rebuilds +=
                u32::from(!stages.is_some_and(|(before, after)| before.packed.shares_geometry_with(&after.packed)));
        }
        Ok((rebuilds, longest))
    }
}
