//! Whole jobs: all that the command does, for any caller.

mod compare;
mod event;
mod init;
mod open;
mod render;
pub(crate) mod sequence;
mod summary;

pub use compare::compare_backends;
pub use event::Event;
pub use init::InitJob;
pub use open::{Opened, Source};
pub use render::{FrameCounts, FrameRange, JobStats, Monitor, RenderJob, StageSeconds};
#[cfg(feature = "cli")]
pub(crate) use render::{refuse_to_replace, timed};
pub use summary::{
    CellSummary, ColumnContents, LabelCount, ModelSummary, NamedColumn, ParticleSummary, SpeciesSummary, Summary,
};
