//! How large a preview may be, learnt from how long the last ones took.

use std::time::Duration;

use crate::scene::RenderSettings;

/// What a preview aims at: far enough below 33 ms that a costlier view, or a busy core, still fits.
const PREVIEW_TIME: Duration = Duration::from_millis(16);
/// The most that a preview may take while a trajectory plays slowly.
const LONGEST_PREVIEW_TIME: Duration = Duration::from_millis(100);
/// Pixels in the first preview of a scene, and in the smallest. A coarser picture shows too little to steer by.
const LEAST_PIXELS: f64 = 160.0 * 90.0;

/// The number of pixels that a preview can afford.
pub struct PreviewBudget {
    pixels: f64,
}

impl Default for PreviewBudget {
    fn default() -> Self {
        Self { pixels: LEAST_PIXELS }
    }
}

impl PreviewBudget {
    /// The settings of a preview: one sample, few rays at each hit, and as many pixels as there is time for.
    pub fn settings(&self, whole: &RenderSettings) -> RenderSettings {
        let scale = (self.pixels / (f64::from(whole.width) * f64::from(whole.height))).sqrt().min(1.0);
        let [width, height] = [whole.width, whole.height].map(|side| ((f64::from(side) * scale).round() as u32).max(1));
        let shadow_samples = whole.shadow_samples.min(4);
        let ao_samples = whole.ao_samples.min(2);
        RenderSettings { width, height, samples: 1, shadow_samples, ao_samples, ..whole.clone() }
    }

    /// It backs off at once and grows by steps, since one slow frame is felt and a coarse one hardly is.
    pub fn took(&mut self, [width, height]: [u32; 2], time: Duration, cadence: Option<Duration>) {
        let aim = cadence.map_or(PREVIEW_TIME, |cadence| (cadence / 2).clamp(PREVIEW_TIME, LONGEST_PREVIEW_TIME));
        let affordable = f64::from(width) * f64::from(height) * aim.div_duration_f64(time);
        self.pixels = affordable.min((self.pixels * affordable).sqrt()).clamp(LEAST_PIXELS, 1e9);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The time of the tenth preview, when a pixel costs so much.
    fn settle(nanoseconds: u64) -> (RenderSettings, Duration) {
        let mut budget = PreviewBudget::default();
        let whole = RenderSettings::default();
        let step = |_| {
            let preview = budget.settings(&whole);
            let time = Duration::from_nanos(u64::from(preview.width * preview.height) * nanoseconds);
            budget.took([preview.width, preview.height], time, None);
            (preview, time)
        };
        (0..10).map(step).collect::<Vec<_>>().pop().unwrap()
    }

    #[test]
    fn a_cheap_scene_is_previewed_at_full_size() {
        let (preview, _) = settle(5);
        assert_eq!([preview.width, preview.height, preview.samples], [1280, 720, 1]);
    }

    #[test]
    fn a_costly_scene_is_previewed_within_the_time() {
        for nanoseconds in [50, 400, 1000] {
            assert!((15..=17).contains(&settle(nanoseconds).1.as_millis()), "{nanoseconds} ns a pixel");
        }
    }
}
