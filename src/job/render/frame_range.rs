//! Which frames of a sequence to render.

use std::num::NonZeroU32;
use std::ops::Range;
use std::str::FromStr;

/// Every `step`th frame from `start` up to `end`, which is left out. It parses from `all`, `100..` or `0..100:5`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameRange {
    /// The first frame, counted from 0.
    pub start: u32,
    /// None for the end of the sequence. An end past that gives a warning.
    pub end: Option<u32>,
    /// The distance between two frames.
    pub step: NonZeroU32,
}

impl FrameRange {
    /// Every frame.
    pub const ALL: Self = Self { start: 0, end: None, step: NonZeroU32::MIN };

    /// The numbers that lie within a sequence of `count` frames.
    pub(super) fn within(self, count: u32) -> Vec<u32> {
        let end = self.end.unwrap_or(count).min(count);
        (self.start..end).step_by(self.step.get() as usize).collect()
    }

    pub(super) fn is_empty(self) -> bool {
        self.end.is_some_and(|end| end <= self.start)
    }

    fn parse(text: &str) -> Option<Self> {
        let (range, step) = text.split_once(':').unwrap_or((text, "1"));
        let step = step.trim().parse().ok()?;
        if range.trim().eq_ignore_ascii_case("all") {
            return Some(Self { step, ..Self::ALL });
        }
        let bound = |text: &str| if text.trim().is_empty() { Some(None) } else { text.trim().parse().ok().map(Some) };
        let (start, end) = range.split_once("..")?;
        Some(Self { start: bound(start)?.unwrap_or(0), end: bound(end)?, step })
    }
}

impl From<Range<u32>> for FrameRange {
    fn from(range: Range<u32>) -> Self {
        Self { start: range.start, end: Some(range.end), ..Self::ALL }
    }
}

impl FromStr for FrameRange {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let range = Self::parse(text).ok_or("write `all`, or a range such as 0..100, 100.. or 0..100:5")?;
        if range.is_empty() {
            return Err("the range is empty; its end is left out, so frame 5 alone is 5..6");
        }
        Ok(range)
    }
}
