//! The live viewer, where a scene is lit, edited, inspected and saved.
//!
//! [`Launch::run`] opens it in a window.

mod bench;
mod command;
mod editor;
mod files;
mod panels;
mod studio;
mod task;
mod tracer;
mod ui;
mod viewport;
mod window;

pub use studio::Launch;
// The tests drive the viewer without its window, through these.
#[doc(hidden)]
pub use {
    bench::{Measurement, measure},
    editor::{Document, Selection},
    studio::Studio,
    tracer::{Picture, Stage},
};
