//! Submission: a picture split into dispatches that are short enough for any driver, and the proof that they ran.

pub mod band;
pub mod clock;
pub mod ledger;
pub mod pace;
pub mod passes;
pub mod sweep;
