//! Progressive refinement: each iteration sweeps the picture with more samples, which join the mean of those before.

use std::time::Duration;

use super::annotations::AnnotationLayer;
use crate::error::Error;
use crate::film::{Band, Film};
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
    pub film: Film,
    pub annotations: AnnotationLayer,
    annotated_band: Vec<[f32; 4]>,
}

impl Accumulator {
    pub fn new(scene: &PackedScene) -> Result<Self, Error> {
        let [width, height] = scene.size();
        Ok(Self { film: Film::new(width, height), annotations: AnnotationLayer::default(), annotated_band: Vec::new() })
    }

    /// `weight` is the band's share of all the samples so far.
    pub fn add(&mut self, band: Band<'_>, weight: f32) {
        if self.annotations.patches.is_empty() {
            return self.film.accumulate(band, weight);
        }
        band.pixels.clone_into(&mut self.annotated_band);
        self.annotations.composite(band.top, band.width, &mut self.annotated_band);
        self.film.accumulate(Band { pixels: &self.annotated_band, ..band }, weight);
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
