//! One picture in the making, which its caller advances in steps that never block.

mod state;

use std::borrow::BorrowMut;
use std::ops::Range;
use std::time::Duration;

use super::{Backend, RenderStats, Renderer};
use crate::error::Error;
use crate::film::{Aov, AovBuffers, Band, Developer, Film};
use crate::pack::PackedScene;
use state::SessionState;

/// How a [`Session`] hands its picture out.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Output {
    /// As [`Session::band`], from the top down and with all the samples, so that a poster takes little memory.
    ///
    /// The bands have no legends or outlines; [`PackedScene::annotating`] adds them.
    #[default]
    Bands,
    /// As [`Session::film`]: the whole picture with its annotations, at first with one sample and then with ever more.
    Film,
    /// As [`Output::Film`], but developed into a texture at each [`Status::Updated`]. The renderer must have been made
    /// [with its device](Renderer::with_device). The GPU back end's pixels never leave that device.
    Texture {
        /// It has the picture's size, and the usage `RENDER_ATTACHMENT`. It gets straight alpha, and the sRGB curve
        /// unless its format is one of floats.
        texture: wgpu::Texture,
        /// The exposure, tone map and background.
        developer: Developer,
    },
}

/// What a [`Session`] renders.
#[derive(Clone, Debug, Default)]
pub struct SessionOptions {
    /// Band by band, or progressively.
    pub output: Output,
    /// The samples to average; by default all of the scene's. With an empty range no colour is traced.
    pub samples: Option<Range<u32>>,
    /// The channels wanted beside colour. The CPU casts one ray a pixel for them, whatever the back end.
    pub aovs: Vec<Aov>,
}

/// Why [`Session::step`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The budget is spent, and there is more for the CPU to do.
    Working,
    /// The GPU or the shader compiler is busy. Step again later, or [wait](Session::wait).
    Waiting,
    /// There is a new band, or a picture with more samples.
    Updated,
    /// Everything has been handed out.
    Finished,
}

/// Renders one picture in steps that never wait for the GPU or a shader compiler, as an event loop needs.
///
/// It owns its [`Renderer`] or borrows it. To cancel it, drop it or [restart](Session::restart) it. Dropping a
/// session that owns its renderer waits for a compile or an upload that is running.
///
/// ```
/// use std::time::Duration;
///
/// use raylume::render::{Aov, Output, SessionOptions, Status};
/// use raylume::{Assets, Material, PackedScene, Renderer, Scene, Session, Shape};
///
/// let mut scene = Scene::default();
/// scene.render.width = 64;
/// scene.render.height = 36;
/// scene.add(Shape::sphere([0.0; 3], 1.0), Material::gold());
/// let packed = PackedScene::new(&scene, &Assets::default())?;
///
/// let options = SessionOptions { output: Output::Film, aovs: vec![Aov::Id], ..Default::default() };
/// let mut session = Session::new(Renderer::new(&Default::default())?, &packed, options)?;
/// while !session.is_finished() {
///     match session.step(Duration::from_millis(10))? {
///         Status::Updated => println!("{} samples", session.samples_done()),
///         Status::Waiting => session.wait(),
///         Status::Working | Status::Finished => {}
///     }
/// }
/// let ids = session.film().and_then(|film| film.aovs().id());
/// assert_eq!(ids.map(|ids| ids[18 * 64 + 32]), Some(1));
/// # Ok::<(), raylume::Error>(())
/// ```
#[derive(Debug)]
pub struct Session<R: BorrowMut<Renderer> = Renderer> {
    renderer: R,
    state: SessionState,
}

impl<R: BorrowMut<Renderer>> Session<R> {
    /// Nothing is traced until the first [step](Session::step). The first session for a format of texture compiles
    /// the small shaders of the display transform, and the first that denoises there those of the denoiser.
    pub fn new(mut renderer: R, scene: &PackedScene, options: SessionOptions) -> Result<Self, Error> {
        let state = SessionState::new(renderer.borrow_mut(), scene, options)?;
        Ok(Self { renderer, state })
    }

    /// Abandons the picture and starts another, as after a move of the camera.
    ///
    /// While a camera keeps moving, restart only once [`samples_done`](Session::samples_done) is above 0. A texture
    /// changes only when a sample is whole, so restarting sooner each time would freeze it.
    pub fn restart(&mut self, scene: &PackedScene, options: SessionOptions) -> Result<(), Error> {
        let state = SessionState::new(self.renderer.borrow_mut(), scene, options)?;
        self.release_buffers();
        self.state = state;
        Ok(())
    }

    /// Works until there is something new to hand out, the GPU must be waited for, or `budget` is spent.
    ///
    /// The CPU's first step on new geometry builds its wide BVHs, which [`stats`](Session::stats) does not count. It
    /// then traces at least 16 rows at a time. Either can overrun the budget in a heavy scene, and so can
    /// denoising a GPU's band for [`Output::Bands`].
    ///
    /// Uploading a scene and compiling its shader happen on another thread. During a compile, the CPU traces a
    /// progressive picture's first sample, and the GPU then starts afresh. If the GPU fails before any band is out,
    /// [`BackendChoice::Auto`](super::BackendChoice::Auto) starts again on the CPU.
    pub fn step(&mut self, budget: Duration) -> Result<Status, Error> {
        self.state.step(self.renderer.borrow_mut(), budget)
    }

    /// After [`Status::Waiting`], blocks until the next step has something to do. That step reports any failure.
    pub fn wait(&mut self) {
        self.state.wait(self.renderer.borrow_mut());
    }

    /// Whether the last band, or the picture with all its samples, has been handed out.
    pub fn is_finished(&self) -> bool {
        self.state.is_finished()
    }

    /// The share of the work that is done.
    pub fn progress(&self) -> f32 {
        self.state.progress()
    }

    /// The samples that every pixel has so far.
    pub fn samples_done(&self) -> u32 {
        self.state.samples_done()
    }

    /// With [`Output::Bands`], the band that the last step finished, if it did.
    pub fn band(&self) -> Option<Band<'_>> {
        self.state.band(self.renderer.borrow())
    }

    /// With [`Output::Film`], the picture so far, from the first [`Status::Updated`] on.
    pub fn film(&self) -> Option<&Film> {
        self.state.film()
    }

    /// After [`Status::Updated`], the other channels of the band, or of the whole of a progressive picture.
    pub fn aovs(&self) -> &AovBuffers {
        self.state.aovs()
    }

    /// Whether the CPU is tracing only because the GPU's shader is still being compiled.
    pub fn is_standing_in(&self) -> bool {
        self.state.is_standing_in()
    }

    /// The back end that is tracing. Unlike [`Renderer::backend`], it is the CPU while that stands in for the GPU.
    pub fn backend(&self) -> Backend {
        if self.is_standing_in() { Backend::Cpu } else { self.renderer().backend() }
    }

    /// The name of that back end's device.
    pub fn device(&self) -> &str {
        self.renderer().device_of(self.backend())
    }

    /// What the picture has taken since its back end started on it. The time is by the wall clock.
    pub fn stats(&self) -> RenderStats {
        self.state.stats()
    }

    /// The renderer, which knows why the GPU is not in use, if it is not.
    pub fn renderer(&self) -> &Renderer {
        self.renderer.borrow()
    }

    /// The renderer keeps the last band's buffer for its next picture. If that fails, the next picture says why.
    fn release_buffers(&mut self) {
        let _ = self.state.end_sweep(self.renderer.borrow_mut());
    }
}

impl<R: BorrowMut<Renderer>> Drop for Session<R> {
    fn drop(&mut self) {
        self.release_buffers();
    }
}
