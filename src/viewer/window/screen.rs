//! The window's surface and device, and the one render pass that fills it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use egui::emath::GuiRounding;
use wgpu::CurrentSurfaceTexture;
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::present::Presenter;
use crate::error::Error;
use crate::gpu::{Context, Wanted, best_for_surface, first_candidate};
use crate::viewer::Picture;
use crate::viewer::ui::theme;

/// What one pass of the interface asks to have drawn.
pub struct Drawing<'a> {
    pub picture: Option<(&'a Arc<Picture>, egui::Rect)>,
    pub primitives: &'a [egui::ClippedPrimitive],
    pub pixels_per_point: f32,
}

/// How a try at drawing went.
pub enum Drawn {
    /// It is shown, or the window cannot be seen.
    Done,
    /// The surface was not ready.
    Later,
    /// This screen is of no more use.
    Lost,
}

/// The tracer shares the device, and keeps its submissions short so that the interface's frames fit between them.
pub struct Screen {
    window: Arc<Window>,
    /// `None` only while the screen is dropped.
    surface: Option<wgpu::Surface<'static>>,
    context: Arc<Context>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    has_failed: Arc<AtomicBool>,
    presenter: Presenter,
    interface: egui_wgpu::Renderer,
}

impl Screen {
    /// It takes the adapter that is wanted for tracing, if that can draw to the window.
    pub fn new(
        window: Arc<Window>,
        display: OwnedDisplayHandle,
        tracing_adapter: Option<Wanted<'_>>,
    ) -> Result<Self, Error> {
        // OpenGL is slow to start, so it is asked last.
        let open = |backends| Self::find_adapter(&window, display.clone(), backends, tracing_adapter);
        let (surface, adapter) = open(wgpu::Backends::PRIMARY).or_else(|_| open(wgpu::Backends::SECONDARY))?;
        let context = Arc::new(Context::on_adapter(&adapter).map_err(no_adapter)?);
        let device = &context.device;

        // By default wgpu panics on an error, which would take unsaved edits with it.
        let has_failed = Arc::new(AtomicBool::new(false));
        let on_error = Arc::clone(&has_failed);
        let on_loss = Arc::clone(&has_failed);
        device.on_uncaptured_error(Arc::new(move |_| on_error.store(true, Ordering::Relaxed)));
        device.set_device_lost_callback(move |_, _| on_loss.store(true, Ordering::Relaxed));

        let config = surface.get_default_config(&adapter, 1, 1);
        let mut config = config.ok_or_else(|| no_adapter("the one found does not suit this window"))?;
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let formats = surface.get_capabilities(&adapter).formats;
        config.format = formats.into_iter().find(|format| plain.contains(format)).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;

        let presenter = Presenter::new(device, config.format);
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let interface = egui_wgpu::Renderer::new(device, config.format, options);
        Ok(Self {
            window,
            surface: Some(surface),
            context,
            config,
            is_configured: false,
            has_failed,
            presenter,
            interface,
        })
    }

    fn find_adapter(
        window: &Arc<Window>,
        display: OwnedDisplayHandle,
        backends: wgpu::Backends,
        tracing_adapter: Option<Wanted<'_>>,
    ) -> Result<(wgpu::Surface<'static>, wgpu::Adapter), Error> {
        let plain = wgpu::InstanceDescriptor::new_with_display_handle(Box::new(display));
        let mut descriptor = wgpu::InstanceDescriptor { flags: wgpu::InstanceFlags::empty(), ..plain }.with_env();
        descriptor.backends &= backends;
        let instance = wgpu::Instance::new(descriptor);
        let none = || no_adapter("none was found");
        let surface = instance.create_surface(Arc::clone(window)).map_err(|_| none())?;
        let any = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = match tracing_adapter {
            Some(wanted) => best_for_surface(&instance, &surface, wanted),
            None => pollster::block_on(instance.request_adapter(&any)).ok(),
        };
        Ok((surface, adapter.ok_or_else(none)?))
    }

    /// Whether no other adapter than this screen's would trace.
    pub fn suits(&self, tracing_adapter: Option<Wanted<'_>>) -> bool {
        tracing_adapter.and_then(first_candidate).is_none_or(|info| info == self.context.device.adapter_info())
    }

    pub fn context(&self) -> Arc<Context> {
        Arc::clone(&self.context)
    }

    pub fn max_texture_side(&self) -> u32 {
        self.context.device.limits().max_texture_dimension_2d
    }

    pub fn draw(&mut self, drawing: &Drawing<'_>, textures: &mut egui::TexturesDelta) -> Drawn {
        for (id, deltas) in textures.set.drain() {
            deltas
                .iter()
                .for_each(|delta| self.interface.update_texture(&self.context.device, &self.context.queue, id, delta));
        }
        let drawn = self.acquire().map_or_else(|drawn| drawn, |target| self.fill(target, drawing));
        textures.free.drain().for_each(|id| self.interface.free_texture(&id));
        if self.has_failed.load(Ordering::Relaxed) { Drawn::Lost } else { drawn }
    }

    fn acquire(&mut self) -> Result<wgpu::SurfaceTexture, Drawn> {
        let size = <[u32; 2]>::from(self.window.inner_size());
        if size.iter().any(|side| !(1..=self.max_texture_side()).contains(side)) {
            return Err(Drawn::Done);
        }
        let surface = self.surface.as_ref().ok_or(Drawn::Lost)?;
        if !self.is_configured || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            let _lock = self.context.lock_queue();
            surface.configure(&self.context.device, &self.config);
            self.is_configured = true;
        }
        if self.has_failed.load(Ordering::Relaxed) {
            return Err(Drawn::Lost);
        }
        match surface.get_current_texture() {
            CurrentSurfaceTexture::Success(target) | CurrentSurfaceTexture::Suboptimal(target) => Ok(target),
            CurrentSurfaceTexture::Occluded => Err(Drawn::Done),
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Outdated => {
                self.is_configured = false;
                Err(Drawn::Later)
            }
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => Err(Drawn::Lost),
        }
    }

    fn fill(&mut self, target: wgpu::SurfaceTexture, drawing: &Drawing<'_>) -> Drawn {
        let Drawing { picture, primitives, pixels_per_point } = *drawing;
        let size_in_pixels = [self.config.width, self.config.height];
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point };
        let mut encoder =
            self.context.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("window") });
        let uploads =
            self.interface.update_buffers(&self.context.device, &self.context.queue, &mut encoder, primitives, &screen);

        let view = target.texture.create_view(&Default::default());
        let attachment = wgpu::RenderPassColorAttachment {
            view: &view,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(self.backdrop()), store: wgpu::StoreOp::Store },
        };
        let attachments = [Some(attachment)];
        let descriptor =
            wgpu::RenderPassDescriptor { label: Some("window"), color_attachments: &attachments, ..Default::default() };
        let mut pass = encoder.begin_render_pass(&descriptor).forget_lifetime();
        if let Some((picture, place)) = picture
            && let Some(texture) = picture.texture_on(&self.context)
        {
            let whole = egui::Rect::from_min_size(egui::Pos2::ZERO, size_in_pixels.map(|side| side as f32).into());
            let place_px = (place * pixels_per_point).round_to_pixels(1.0).intersect(whole);
            self.presenter.draw(&self.context.device, &mut pass, texture, place_px);
        }
        self.interface.render(&mut pass, primitives, &screen);
        drop(pass);

        self.context.queue.submit(uploads.into_iter().chain([encoder.finish()]));
        self.window.pre_present_notify();
        self.context.queue.present(target);
        Drawn::Done
    }

    fn backdrop(&self) -> wgpu::Color {
        let linear = egui::Rgba::from(theme::BACKDROP).to_array();
        let channels = if self.config.format.is_srgb() { linear } else { theme::BACKDROP.to_normalized_gamma_f32() };
        let [r, g, b, a] = channels.map(f64::from);
        wgpu::Color { r, g, b, a }
    }
}

impl Drop for Screen {
    /// Freeing a surface waits for the device to be idle, and no thread may submit meanwhile.
    fn drop(&mut self) {
        let _lock = self.context.lock_queue();
        self.surface = None;
    }
}

fn no_adapter(cause: impl std::fmt::Display) -> Error {
    Error::Window(format!(
        "no graphics adapter can draw it ({cause}); install a graphics driver (a software one, such as Mesa's, will \
         do), or use `raylume render`, which needs none"
    ))
}
