//! Renders a scene on both back ends, and compares the pictures.

use std::ops::ControlFlow;

use super::{Event, Opened};
use crate::error::Error;
use crate::film::{Band, Difference, Film};
use crate::pack::PackedScene;
use crate::render::{BackendChoice, Renderer, RendererOptions};
use crate::scene::{Integrator, RenderSettings, Scene};

impl Opened {
    /// Renders the scene on the CPU and then on the GPU, and tells how far the 8-bit pictures are apart.
    ///
    /// `options` choose the adapter and the instruction set; their `backend` is not used. Annotations are left out, since
    /// neither back end draws them. A path-traced picture is not denoised, and is compared
    /// [within its noise](Difference::within_noise). [`Difference::agrees`] gives the verdict.
    pub fn compare_backends(
        &self,
        options: &RendererOptions,
        mut on_event: impl FnMut(Event<'_>),
    ) -> Result<Difference, Error> {
        let open = |backend| Renderer::new(&RendererOptions { backend, ..options.clone() });
        // The GPU is opened first, since it is the one that may be missing.
        let gpu = open(BackendChoice::Gpu)?;
        let cpu = open(BackendChoice::Cpu)?;
        let has_noise = self.scene.render.integrator == Integrator::Path;
        let render = RenderSettings {
            denoise: if has_noise { Some(false) } else { self.scene.render.denoise },
            ..self.scene.render.clone()
        };
        let scene = &Scene { render, ..self.scene.clone() };
        let packed = PackedScene::new(scene, &self.assets)?;
        let mut render = |mut renderer: Renderer| -> Result<Vec<u8>, Error> {
            on_event(Event::started(&renderer));
            let mut film = Film::new(scene.render.width, scene.render.height);
            let mut progress = |share| {
                on_event(Event::Progress(share));
                ControlFlow::Continue(())
            };
            let mut paste = |band: Band<'_>| {
                film.paste(band);
                Ok(())
            };
            renderer.stream(&packed, 0..packed.samples(), &mut progress, &mut paste)?;
            Ok(film.to_rgba8(scene))
        };
        let [of_cpu, of_gpu] = [render(cpu)?, render(gpu)?];
        Ok(if has_noise {
            Difference::within_noise(&of_cpu, &of_gpu, scene.render.width)
        } else {
            Difference::between(&of_cpu, &of_gpu)
        })
    }
}
