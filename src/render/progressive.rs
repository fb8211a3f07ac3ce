//! Progressive refinement: each iteration sweeps the picture with more samples, which join the mean of those before.

use std::ops::Range;
use std::time::Duration;

use super::annotations::AnnotationLayer;
use super::cpu_backend::CpuBackend;
use crate::cpu::Denoiser;
use crate::error::{Error, GpuError, Invalid};
use crate::film::denoiser::Denoising;
use crate::film::{Band, Developer, Film, Guides, accumulate};
use crate::gpu::{DeviceFilm, Display, Sweep};
use crate::pack::PackedScene;

/// The picture improves about this often.
const ITERATION_TIME: Duration = Duration::from_millis(200);
/// Denoising on the host takes about as long as an iteration would, and more samples change its picture less.
const DENOISED_ITERATION_TIME: Duration = Duration::from_millis(1000);

/// How many samples an iteration can take in the time `aim`, when the first `done` took `time`.
fn iteration_samples(done: u32, time: Duration, aim: Duration) -> u32 {
    ((f64::from(done) * aim.div_duration_f64(time)) as u32).min(done.saturating_mul(3)).max(1)
}

/// The running mean of a picture's samples, under its annotations.
///
/// Compositing is affine, so annotating each band before it joins the mean gives the annotated mean. A picture
/// that is denoised keeps its mean apart, and is annotated after that.
#[derive(Debug)]
pub struct Accumulator {
    pub annotations: AnnotationLayer,
    size: [u32; 2],
    denoises: bool,
    /// The picture while the bands come to the host.
    host_film: Option<Film>,
    /// The means that it is denoised from. They are empty otherwise.
    noisy: Vec<[f32; 4]>,
    guides: Vec<Guides>,
    /// It is at work between an iteration's last band and its end.
    denoiser: Option<Denoiser>,
    annotated_band: Vec<[f32; 4]>,
    /// For a picture that goes to a texture.
    device_film: Option<DeviceFilm>,
}

impl Accumulator {
    pub fn for_host(scene: &PackedScene) -> Result<Self, Error> {
        let [width, height] = scene.size();
        let noisy_bytes = if scene.denoises { size_of::<[f32; 4]>() + size_of::<Guides>() } else { 0 };
        crate::io::memory::claim(
            width as usize * height as usize * (size_of::<[f32; 4]>() + noisy_bytes),
            "the picture",
        )?;
        Ok(Self::new(scene, None))
    }

    fn new(scene: &PackedScene, device_film: Option<DeviceFilm>) -> Self {
        Self {
            annotations: AnnotationLayer::default(),
            size: scene.size(),
            denoises: scene.denoises,
            host_film: None,
            noisy: Vec::new(),
            guides: Vec::new(),
            denoiser: None,
            annotated_band: Vec::new(),
            device_film,
        }
    }

    pub fn for_texture(
        scene: &PackedScene,
        display: Option<&mut Display>,
        texture: wgpu::Texture,
        developer: &Developer,
    ) -> Result<Self, Error> {
        let refuse = |reason: String| Err(Invalid::new("texture", reason).into());
        let Some(display) = display else {
            return refuse("needs a renderer on its device; make one with `Renderer::with_device`".into());
        };
        let [width, height] = scene.size();
        if texture.size() != (wgpu::Extent3d { width, height, depth_or_array_layers: 1 }) {
            return refuse(format!("must have the picture's size, {width}×{height}, and one layer"));
        }
        if !texture.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT) {
            return refuse("must have the usage RENDER_ATTACHMENT".into());
        }
        Ok(Self::new(scene, Some(DeviceFilm::new(display, texture, developer, scene.denoises)?)))
    }

    /// The picture, unless it goes to a texture.
    pub fn film(&self) -> Option<&Film> {
        self.host_film.as_ref().filter(|_| self.device_film.is_none())
    }

    pub fn film_mut(&mut self) -> Option<&mut Film> {
        self.host_film.as_mut().filter(|_| self.device_film.is_none())
    }

    /// Whether the GPU back end's bands can stay on its device.
    pub fn takes_device_bands(&self) -> bool {
        self.device_film.as_ref().is_some_and(DeviceFilm::takes_device_bands)
    }

    /// How many samples the next iteration takes, when the first `done` took `time`.
    pub fn iteration_samples(&self, done: u32, time: Duration) -> u32 {
        iteration_samples(done, time, if self.noisy.is_empty() { ITERATION_TIME } else { DENOISED_ITERATION_TIME })
    }

    /// `weight` is the band's share of all the samples so far. Its twin is `shaders/display/accumulate.wgsl`.
    pub fn add(&mut self, band: Band<'_>, guides: &[Guides], weight: f32) {
        if !self.denoises {
            return self.add_annotated(band, weight);
        }
        let count = self.size[0] as usize * self.size[1] as usize;
        let place = band.top as usize * band.width as usize;
        self.noisy.resize(count, [0.0; 4]);
        self.guides.resize(count, Guides::default());
        accumulate(&mut self.noisy[place..][..band.pixels.len()], band.pixels, weight);
        let guide_means = bytemuck::cast_slice_mut(&mut self.guides[place..][..guides.len()]);
        accumulate(guide_means, bytemuck::cast_slice(guides), weight);
    }

    fn add_annotated(&mut self, band: Band<'_>, weight: f32) {
        let film = self.host_film.get_or_insert_with(|| Film::new(self.size[0], self.size[1]));
        if self.annotations.patches.is_empty() {
            return accumulate(film.under(band), band.pixels, weight);
        }
        band.pixels.clone_into(&mut self.annotated_band);
        self.annotations.composite(band.top, band.width, &mut self.annotated_band);
        accumulate(film.under(band), &self.annotated_band, weight);
    }

    /// As [`Accumulator::add`], for the band that `sweep` has left on the device.
    pub fn add_on_device(&mut self, sweep: &Sweep, rows: Range<u32>, weight: f32) -> Result<(), GpuError> {
        self.host_film = None;
        self.noisy = Vec::new();
        self.guides = Vec::new();
        self.device_film.as_mut().map_or(Ok(()), |film| film.add(sweep, rows, weight, &self.annotations.patches))
    }

    /// Follows an iteration's last band. If the means are to be denoised on the host, strips of that come next.
    pub fn start_denoising(&mut self, cpu: &CpuBackend, scene: &PackedScene, samples: u32) -> Result<(), Error> {
        self.denoiser = (!self.noisy.is_empty()).then(|| cpu.denoiser(scene, samples)).transpose()?;
        Ok(())
    }

    pub fn is_denoising(&self) -> bool {
        self.denoiser.is_some()
    }

    pub fn denoise_strip(&mut self) {
        let Some(denoiser) = &mut self.denoiser else { return };
        let strip = denoiser.next_strip();
        let mut pixels = Vec::new();
        let rows = denoiser.push(&self.noisy[strip.clone()], &self.guides[strip], &mut pixels);
        self.add_annotated(Band { top: rows.start, width: self.size[0], pixels: &pixels }, 1.0);
        self.denoiser.take_if(|_| rows.end == self.size[1]);
    }

    /// Updates the texture, if there is one. `denoising` is for means that are on the device.
    pub fn end_iteration(&mut self, denoising: &Denoising) -> Result<(), GpuError> {
        match (&mut self.device_film, &self.host_film) {
            (Some(device_film), Some(host_film)) => device_film.show_host_film(host_film),
            (Some(device_film), None) => device_film.show_iteration(denoising),
            (None, _) => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn iterations_grow_while_they_are_quick() {
        assert_eq!(iteration_samples(0, Duration::ZERO, ITERATION_TIME), 1);
        assert_eq!(iteration_samples(4, Duration::from_millis(8), ITERATION_TIME), 12);
        assert_eq!(iteration_samples(4, Duration::from_secs(8), ITERATION_TIME), 1);
    }
}
