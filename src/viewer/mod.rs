//! The live viewer, where a scene is lit, edited, inspected and saved.
//!
//! [`run`] opens it in a window. [`Studio`] is all of it but the window, and works in any egui context.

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

pub use bench::{Measurement, measure};
pub use editor::{Document, Selection};
pub use studio::{Launch, Studio};
pub use tracer::{Picture, Stage};
pub use window::{WindowError, run};
