//! Whether two renders are the same picture.

use std::fmt;

/// How far two 8-bit RGBA pictures are apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    /// The share of pixels whose channels are all within [`Difference::CLOSE`] levels.
    pub close_share: f64,
    /// The mean difference of a colour channel, in levels of 255.
    pub mean: f64,
    /// The largest difference in any channel.
    pub largest: u8,
}

impl Difference {
    /// The levels by which a pixel may differ and still be close.
    pub const CLOSE: u8 = 2;
    /// The share of pixels that must be close. The rest allows for rays that graze an edge.
    pub const LEAST_CLOSE_SHARE: f64 = 0.995;
    /// The mean difference must be below this.
    pub const MEAN_LIMIT: f64 = 0.25;

    /// Compares two pictures. If their sizes differ, they are as far apart as can be.
    pub fn between(first: &[u8], second: &[u8]) -> Self {
        if first.len() != second.len() {
            return Self { close_share: 0.0, mean: 255.0, largest: 255 };
        }
        let mut far = 0u64;
        let mut sum = 0u64;
        let mut largest = 0;
        for (first, second) in first.as_chunks::<4>().0.iter().zip(second.as_chunks::<4>().0) {
            let [r, g, b, a] = std::array::from_fn(|channel| first[channel].abs_diff(second[channel]));
            let worst = r.max(g).max(b).max(a);
            far += u64::from(worst > Self::CLOSE);
            sum += u64::from(r) + u64::from(g) + u64::from(b);
            largest = largest.max(worst);
        }
        let pixels = (first.len() / 4).max(1) as f64;
        Self { close_share: 1.0 - far as f64 / pixels, mean: sum as f64 / (3.0 * pixels), largest }
    }

    /// Whether the pictures count as the same.
    pub fn agrees(&self) -> bool {
        self.close_share >= Self::LEAST_CLOSE_SHARE && self.mean < Self::MEAN_LIMIT
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let close = Self::CLOSE;
        let percent = self.close_share * 100.0;
        write!(
            out,
            "{percent:.3}% of pixels within {close}/255, mean {:.4}/255, largest {}/255",
            self.mean, self.largest
        )
    }
}
