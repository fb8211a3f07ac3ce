//! How many tiles go into one submission, and which. It never changes a pixel.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

use super::passes::PassKind;
use crate::gpu::device::tuning::Tuning;

/// Far below the two seconds at which drivers reset, and short enough for a desktop to stay alive.
pub const SUBMISSION_TIME: Duration = Duration::from_millis(50);
/// The aim where a window's frames wait in the same queue: two such submissions fit a frame at 60 Hz.
pub const INTERACTIVE_SUBMISSION_TIME: Duration = Duration::from_millis(8);
/// A submission may take this long if a smaller one would leave most of the device idle.
const LONGEST_TIME: Duration = Duration::from_millis(250);
/// A submission may have missed a small, heavy part of the band, so the next is not much larger.
const MOST_GROWTH: f64 = 4.0;

/// A pace for each band and kind of pass, since the time of one does not predict another's: a band may be all sky.
pub type Paces = HashMap<(Range<u32>, PassKind), Pace>;

#[derive(Clone, Copy, Debug)]
pub struct Pace {
    tiles: u64,
    /// Fewer would leave most of the device idle.
    busy_tiles: u64,
    /// Even a small device runs this many at once, so fewer would take no less time.
    fewest_tiles: u64,
}

impl Pace {
    /// Starts with what the slowest device of its kind traces in time.
    pub fn new(tuning: &Tuning, rays_per_pixel: u32) -> Self {
        let (rays, busy_pixels) = if tuning.software { (64 << 10, 512) } else { (2 << 20, 8_192) };
        let tiles = rays / u64::from(tuning.tile_pixels()) / u64::from(rays_per_pixel);
        let busy_tiles = busy_pixels / u64::from(tuning.tile_pixels());
        let fewest_tiles = busy_tiles.div_ceil(4);
        Self { tiles: tiles.max(fewest_tiles), busy_tiles, fewest_tiles }
    }

    pub fn tiles(&self) -> u64 {
        self.tiles
    }

    /// Learns from a submission of `tiles` that took `time`, so that the next takes about `aim`.
    pub fn took(&mut self, tiles: u64, time: Duration, aim: Duration) {
        let fitting = |limit: Duration| (tiles as f64 * limit.div_duration_f64(time).min(MOST_GROWTH)) as u64;
        let paced = fitting(aim).max(fitting(LONGEST_TIME).clamp(self.fewest_tiles, self.busy_tiles));
        // The small remainder of a band is mostly overhead, so being quick never lowers the pace.
        self.tiles = if time > aim { paced } else { paced.max(self.tiles) };
    }
}

/// A step through `count` tiles, wrapping around, whose every run is spread evenly over them.
///
/// It is near the golden section of the count and shares no factor with it, so it visits every tile.
pub fn scattering_stride(count: u32) -> u32 {
    let near = (f64::from(count) * 0.618_034) as u32;
    (near..count).find(|&stride| greatest_common_divisor(stride, count) == 1).unwrap_or(1)
}

fn greatest_common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

#[cfg(test)]
mod tests {
    use std::collections::{HashSet, VecDeque};

    use glam::UVec2;

    use super::*;
    use crate::gpu::hash;

    #[test]
    fn it_converges_to_the_submission_time() {
        for microseconds_per_tile in [1, 100] {
            let mut pace = Pace::new(&Tuning::default(), 5);
            for _ in 0..4 {
                pace.took(pace.tiles(), Duration::from_micros(pace.tiles() * microseconds_per_tile), SUBMISSION_TIME);
            }
            assert!((49_000..=50_000).contains(&(pace.tiles() * microseconds_per_tile)), "{pace:?}");
        }
    }

    #[test]
    fn it_starves_the_device_only_to_stay_clear_of_a_reset() {
        let mut pace = Pace::new(&Tuning::default(), 5);
        let start = pace.tiles();
        pace.took(1, Duration::from_millis(1), SUBMISSION_TIME);
        assert_eq!(pace.tiles(), start);
        pace.took(128, Duration::from_millis(200), SUBMISSION_TIME);
        assert_eq!(pace.tiles(), 128);
        pace.took(128, Duration::from_millis(500), SUBMISSION_TIME);
        assert_eq!(pace.tiles(), 64);
        pace.took(64, Duration::from_secs(100), SUBMISSION_TIME);
        assert_eq!(pace.tiles(), 32);
    }

    #[test]
    fn the_stride_visits_every_tile() {
        for count in 1..500 {
            let visited: HashSet<_> = (0..count).map(|index| index * scattering_stride(count) % count).collect();
            assert_eq!(visited.len() as u32, count, "{count}");
        }
    }

    /// The longest submission of two passes, with two in flight, where a tile takes `microseconds`.
    fn longest_submission(grid: UVec2, microseconds: impl Fn(UVec2) -> u64) -> Duration {
        let count = grid.element_product();
        let stride = scattering_stride(count);
        // Rows are shifted as in the shader.
        let shifts: Vec<_> = (0..grid.y).map(|row| hash(row) as u32 % grid.x).collect();
        let place = |tile: u32| UVec2::new((tile + shifts[(tile / grid.x) as usize]) % grid.x, tile / grid.x);
        let mut tiles = (0..2 * count).map(|index| index % count * stride % count).peekable();
        let mut pace = Pace::new(&Tuning::default(), 6 * 129);
        let mut in_flight = VecDeque::new();
        let mut longest = Duration::ZERO;
        while tiles.peek().is_some() {
            let part = tiles.by_ref().take(pace.tiles() as usize);
            let time = Duration::from_micros(part.map(|at| microseconds(place(at))).sum());
            longest = longest.max(time);
            in_flight.push_back((pace.tiles(), time));
            if in_flight.len() == 2 {
                let (tiles, time) = in_flight.pop_front().unwrap();
                pace.took(tiles, time, SUBMISSION_TIME);
            }
        }
        longest
    }

    #[test]
    fn no_heavy_patch_in_an_empty_sky_comes_near_a_reset() {
        let mut random = fastrand::Rng::with_seed(11);
        for _ in 0..200 {
            let grid = UVec2::new(random.u32(40..500), random.u32(1..64));
            let start = UVec2::new(random.u32(..grid.x), random.u32(..grid.y));
            let end = start + UVec2::new(grid.x >> random.u32(..6), grid.y >> random.u32(..5));
            let is_heavy = |tile: UVec2| tile.cmpge(start).all() && tile.cmplt(end).all();
            let longest = longest_submission(grid, |tile| if is_heavy(tile) { 5_000 } else { 1 });
            assert!(longest < Duration::from_millis(600), "{longest:?} for {start} to {end} in {grid}");
        }
    }
}
