//! Whole jobs: all that the command does, for any caller.

mod compare;
mod event;
mod init;
mod open;
mod render;
pub(crate) mod sequence;
mod summary;

pub use event::Event;
pub use init::InitJob;
#[cfg(feature = "viewer")]
pub(crate) use open::input_files;
pub use open::{Opened, Source};
pub use render::{FrameRange, JobStats, Monitor, RenderJob};
#[cfg(feature = "cli")]
pub(crate) use render::{refuse_to_replace, timed};
pub use summary::Summary;
