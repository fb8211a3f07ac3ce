//! `--frames` and `--turntable`.

use std::num::NonZeroU32;
use std::str::FromStr;

use crate::cli::console;
use crate::error::Error;
use crate::scene::limits::TURNTABLE_FRAMES;

/// Every `step`th frame from `start` up to `end`, which is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frames {
    pub start: u32,
    /// None for the sequence's own.
    pub end: Option<u32>,
    step: NonZeroU32,
}

impl Frames {
    pub const ALL: Self = Self { start: 0, end: None, step: NonZeroU32::MIN };

    /// Those of a sequence of `count` frames. The last job of an array may well ask for more than there are.
    pub fn among(self, count: u32) -> Result<Vec<u32>, Error> {
        let there_are = format!("frames count from 0 to {}", count - 1);
        if self.start >= count {
            let reason = format!("there is no frame {}: {there_are}", self.start);
            return Err(Error::Option { option: "--frames".to_owned(), reason });
        }
        if self.end.is_some_and(|end| end > count) {
            console::warn(format_args!("--frames reaches past the end: {there_are}"));
        }
        Ok((self.start..self.end.unwrap_or(count).min(count)).step_by(self.step.get() as usize).collect())
    }

    fn parse(text: &str) -> Option<Self> {
        let (range, step) = text.split_once(':').unwrap_or((text, "1"));
        let bound = |text: &str| if text.trim().is_empty() { Some(None) } else { text.trim().parse().ok().map(Some) };
        let (start, end) = match range.split_once("..") {
            _ if range.trim().eq_ignore_ascii_case("all") => (None, None),
            Some((start, end)) => (bound(start)?, bound(end)?),
            None => return None,
        };
        Some(Self { start: start.unwrap_or(0), end, step: step.trim().parse().ok()? })
    }
}

impl FromStr for Frames {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let frames = Self::parse(text).ok_or("write `all`, or a range such as 0..100, 100.. or 0..100:5")?;
        let is_empty = frames.end.is_some_and(|end| end <= frames.start);
        if is_empty { Err("the range is empty; its end is left out, so frame 5 alone is 5..6") } else { Ok(frames) }
    }
}

pub fn turntable(text: &str) -> Result<NonZeroU32, String> {
    let frames = text.parse().ok().filter(|frames: &NonZeroU32| frames.get() <= TURNTABLE_FRAMES);
    frames.ok_or_else(|| format!("write a whole number from 1 to {TURNTABLE_FRAMES}"))
}
