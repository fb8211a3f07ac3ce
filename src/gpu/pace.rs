//! How many tiles go into one submission. It never changes a pixel.

use std::time::Duration;

use super::tuning::Tuning;

/// Far below the two seconds at which drivers reset, and short enough for a desktop to stay alive.
const SUBMISSION_TIME: Duration = Duration::from_millis(50);
const MOST_GROWTH: f64 = 8.0;

#[derive(Debug)]
pub struct Pace {
    tiles: u64,
    /// Fewer would leave most of the device idle, and take no less time.
    fewest_tiles: u64,
}

impl Pace {
    /// Starts with what the slowest device of its kind traces in time.
    pub fn new(tuning: &Tuning, rays_per_hit: u32) -> Self {
        let (rays, fewest_pixels) = if tuning.software { (64 << 10, 512) } else { (2 << 20, 8_192) };
        let tiles = rays / u64::from(tuning.tile_pixels() * (1 + rays_per_hit));
        let fewest_tiles = fewest_pixels / u64::from(tuning.tile_pixels());
        Self { tiles: tiles.max(fewest_tiles), fewest_tiles }
    }

    pub fn tiles(&self) -> u64 {
        self.tiles
    }

    pub fn took(&mut self, tiles: u64, time: Duration) {
        let fitting = (tiles as f64 * SUBMISSION_TIME.div_duration_f64(time).min(MOST_GROWTH)) as u64;
        // The small remainder of a band is mostly overhead, so being quick never lowers the pace.
        self.tiles = fitting.max(if time > SUBMISSION_TIME { self.fewest_tiles } else { self.tiles });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_settles_on_the_submission_time() {
        for microseconds_per_tile in [1, 100] {
            let mut pace = Pace::new(&Tuning::default(), 4);
            for _ in 0..4 {
                pace.took(pace.tiles(), Duration::from_micros(pace.tiles() * microseconds_per_tile));
            }
            assert!((49_000..=50_000).contains(&(pace.tiles() * microseconds_per_tile)), "{pace:?}");
        }
    }

    #[test]
    fn it_never_starves_the_device() {
        let mut pace = Pace::new(&Tuning::default(), 4);
        let start = pace.tiles();
        pace.took(1, Duration::from_millis(1));
        assert_eq!(pace.tiles(), start);
        pace.took(start, Duration::from_secs(100));
        assert_eq!(pace.tiles(), 128);
    }
}
