//! The window: winit's events in, a [`Studio`] drawn out. It sleeps until something asks for a redraw.

mod passes;
mod present;
mod screen;

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::ViewportId;
use screen::{Drawing, Drawn, Screen};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use super::tracer::PictureDestination;
use super::{Launch, Studio};
use crate::error::Error;

const FIRST_SIZE: [f64; 2] = [1440.0, 800.0];
/// Every panel and dialog fits a window of this size.
const LEAST_SIZE: LogicalSize<f64> = LogicalSize::new(640.0, 400.0);
/// The wait before another try at a surface that failed.
const RETRY: Duration = Duration::from_millis(200);

/// There is no display server, or it refused.
fn no_display(error: impl std::error::Error) -> Error {
    // winit starts its messages with a place in its own source.
    let text = error.to_string();
    let cause = text.strip_prefix("os error at ").and_then(|rest| rest.split_once(": ")).map(|(_, cause)| cause);
    let cause = cause.unwrap_or(&text).trim_end_matches('.');
    Error::Window(format!(
        "no display answers ({cause}); set DISPLAY or WAYLAND_DISPLAY, or use `raylume render`, which needs no display"
    ))
}

impl Launch {
    /// Opens the viewer and returns when it is closed. Call it from the main thread, and only once.
    pub fn run(self) -> Result<(), Error> {
        let mut builder = EventLoop::with_user_event();
        // The default menu's Quit would end the process without asking about unsaved edits.
        #[cfg(target_os = "macos")]
        winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
        let events = builder.build().map_err(no_display)?;
        let context = egui::Context::default();
        let proxy = events.create_proxy();
        context.set_request_repaint_callback(move |request| {
            if let Some(time) = Instant::now().checked_add(request.delay) {
                let _ = proxy.send_event(time);
            }
        });
        // The scene is packed while the window and its device open.
        let studio = Studio::with_destination(&context, self, PictureDestination::AwaitedWindow);
        let mut app = App { context, studio, shell: None, redraw_at: None, failure: None };
        events.run_app(&mut app).map_err(no_display)?;
        app.failure.map_or(Ok(()), Err)
    }
}

struct App {
    context: egui::Context,
    studio: Studio,
    shell: Option<Shell>,
    redraw_at: Option<Instant>,
    failure: Option<Error>,
}

struct Shell {
    /// None from when it is lost until another can be made.
    screen: Option<Screen>,
    /// Whether the last try was with the tracing adapter and has drawn nothing. The next then takes any adapter, so
    /// that edits can still be saved.
    doubts_tracing_adapter: bool,
    input: egui_winit::State,
    window: Arc<Window>,
    title: String,
}

impl App {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<Shell, Error> {
        let monitor = events.primary_monitor().or_else(|| events.available_monitors().next());
        let room = monitor.map(|monitor| <[f64; 2]>::from(monitor.size().to_logical::<f64>(monitor.scale_factor())));
        let room = room.filter(|room| room[0] > 0.0).unwrap_or(FIRST_SIZE);
        let size = LogicalSize::new(FIRST_SIZE[0].min(room[0]), FIRST_SIZE[1].min(room[1]));
        let title = self.studio.title();
        let attributes =
            Window::default_attributes().with_title(&title).with_inner_size(size).with_min_inner_size(LEAST_SIZE);
        let window = Arc::new(events.create_window(attributes).map_err(no_display)?);
        let tracing_adapter = self.studio.renderer_options().wanted_adapter();
        let screen = Screen::new(Arc::clone(&window), events.owned_display_handle(), tracing_adapter)?;
        self.studio.use_device(screen.context());
        let scale = window.scale_factor() as f32;
        let side = screen.max_texture_side() as usize;
        let input =
            egui_winit::State::new(self.context.clone(), ViewportId::ROOT, &window, Some(scale), None, Some(side));
        Ok(Shell { screen: Some(screen), doubts_tracing_adapter: true, input, window, title })
    }

    fn redraw(&mut self, events: &ActiveEventLoop) {
        let Some(shell) = &mut self.shell else { return };
        if self.studio.awaits_device() {
            let tracing_adapter = self.studio.renderer_options().wanted_adapter();
            // A window can have only one surface, so one that does not suit goes first.
            shell.screen.take_if(|screen| !screen.suits(tracing_adapter));
            if let Some(screen) = &shell.screen {
                self.studio.use_device(screen.context());
            }
        }
        if shell.screen.is_none() {
            let wanted = self.studio.renderer_options().wanted_adapter();
            let tracing_adapter = wanted.filter(|_| !shell.doubts_tracing_adapter);
            shell.doubts_tracing_adapter = tracing_adapter.is_some();
            shell.screen = Screen::new(Arc::clone(&shell.window), events.owned_display_handle(), tracing_adapter).ok();
            if let Some(screen) = &shell.screen {
                self.studio.use_device(screen.context());
            }
            self.studio.reload_textures();
        }
        let mut output = egui::FullOutput::default();
        for input in passes::split(shell.input.take_egui_input(&shell.window)) {
            output.append(self.context.run_ui(input, |ui| self.studio.ui(ui)));
        }
        shell.input.handle_platform_output(&shell.window, output.platform_output);
        if self.studio.has_quit() {
            events.exit();
        }
        if shell.title != self.studio.title() {
            shell.title = self.studio.title();
            shell.window.set_title(&shell.title);
        }

        let pixels_per_point = output.pixels_per_point;
        let primitives = &self.context.tessellate(output.shapes, pixels_per_point);
        let drawing = Drawing { picture: self.studio.picture(), primitives, pixels_per_point };
        let drawn = shell.screen.as_mut().map(|screen| screen.draw(&drawing, &mut output.textures_delta));
        output.textures_delta.clear();
        match drawn {
            Some(Drawn::Done) => {
                shell.doubts_tracing_adapter = false;
                return;
            }
            Some(Drawn::Later) => {}
            Some(Drawn::Lost) | None => shell.screen = None,
        }
        self.user_event(events, Instant::now() + RETRY);
    }
}

/// A user event is the time at which a redraw is wanted.
impl ApplicationHandler<Instant> for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.shell.is_some() {
            return;
        }
        match self.open(events) {
            Ok(shell) => self.shell = Some(shell),
            Err(error) => {
                self.failure = Some(error);
                events.exit();
            }
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, time: Instant) {
        self.redraw_at = Some(self.redraw_at.map_or(time, |earlier| earlier.min(time)));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(shell) = &mut self.shell else { return };
        match event {
            WindowEvent::RedrawRequested => self.redraw(events),
            // Something has taken the window away unasked. Unsaved edits get another.
            WindowEvent::Destroyed if self.studio.document().is_edited() => {
                self.shell = None;
                self.studio.reload_textures();
                self.resumed(events);
            }
            WindowEvent::Destroyed => events.exit(),
            WindowEvent::CloseRequested => {
                // A hidden window gets no redraws, and the question about unsaved edits must be seen.
                if self.studio.request_close() {
                    return events.exit();
                }
                shell.window.set_minimized(false);
                shell.window.request_redraw();
            }
            _ if shell.input.on_window_event(&shell.window, &event).repaint => shell.window.request_redraw(),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if let Some(shell) = &self.shell
            && self.redraw_at.take_if(|time| *time <= Instant::now()).is_some()
        {
            shell.window.request_redraw();
        }
        events.set_control_flow(self.redraw_at.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface and the clipboard must go before their display does.
        self.shell = None;
    }
}
