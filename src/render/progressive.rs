//! Progressive refinement: each iteration sweeps the picture with more samples, which join the mean of those before.

use std::ops::Range;
use std::time::Duration;

use super::annotations::AnnotationLayer;
use crate::error::{Error, GpuError, Invalid};
use crate::film::{Band, Developer, Film};
use crate::gpu::{DeviceFilm, Display, Sweep};
use crate::pack::PackedScene;

/// The picture improves about this often.
const ITERATION_TIME: Duration = Duration::from_millis(200);

/// How many samples the next iteration takes, when the first `done` took `time`.
pub fn iteration_samples(done: u32, time: Duration) -> u32 {
    ((f64::from(done) * ITERATION_TIME.div_duration_f64(time)) as u32).min(done.saturating_mul(3)).max(1)
}

/// The running mean of a picture's samples, under its annotations.
///
/// Compositing is affine, so annotating each band before it joins the mean gives the annotated mean.
#[derive(Debug)]
pub struct Accumulator {
    pub annotations: AnnotationLayer,
    size: [u32; 2],
    /// The mean while the bands come to the host.
    host_film: Option<Film>,
    annotated_band: Vec<[f32; 4]>,
    /// For a picture that goes to a texture.
    device_film: Option<DeviceFilm>,
}

impl Accumulator {
    pub fn for_host(scene: &PackedScene) -> Result<Self, Error> {
        let [width, height] = scene.size();
        crate::io::memory::claim(width as usize * height as usize * size_of::<[f32; 4]>(), "the picture")?;
        Ok(Self::new(scene, None))
    }

    fn new(scene: &PackedScene, device_film: Option<DeviceFilm>) -> Self {
        Self {
            annotations: AnnotationLayer::default(),
            size: scene.size(),
            host_film: None,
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
        Ok(Self::new(scene, Some(DeviceFilm::new(display, texture, developer)?)))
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

    /// `weight` is the band's share of all the samples so far. Its twin is `shaders/display/accumulate.wgsl`.
    pub fn add(&mut self, band: Band<'_>, weight: f32) {
        let film = self.host_film.get_or_insert_with(|| Film::new(self.size[0], self.size[1]));
        if self.annotations.patches.is_empty() {
            return film.accumulate(band, weight);
        }
        band.pixels.clone_into(&mut self.annotated_band);
        self.annotations.composite(band.top, band.width, &mut self.annotated_band);
        film.accumulate(Band { pixels: &self.annotated_band, ..band }, weight);
    }

    /// As [`Accumulator::add`], for the band that `sweep` has left on the device.
    pub fn add_on_device(&mut self, sweep: &Sweep, rows: Range<u32>, weight: f32) -> Result<(), GpuError> {
        self.host_film = None;
        self.device_film.as_mut().map_or(Ok(()), |film| film.add(sweep, rows, weight, &self.annotations.patches))
    }

    /// Updates the texture, if there is one, after an iteration's last band.
    pub fn end_iteration(&mut self) -> Result<(), GpuError> {
        match (&mut self.device_film, &self.host_film) {
            (Some(device_film), Some(host_film)) => device_film.show_host_film(host_film),
            (Some(device_film), None) => device_film.show_iteration(),
            (None, _) => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn iterations_grow_while_they_are_quick() {
        assert_eq!(iteration_samples(0, Duration::ZERO), 1);
        assert_eq!(iteration_samples(4, Duration::from_millis(8)), 12);
        assert_eq!(iteration_samples(4, Duration::from_secs(8)), 1);
    }
}
