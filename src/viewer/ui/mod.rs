//! The menu bar, status line and overlays around the picture, and the controls that panels are made of.

pub mod banners;
pub mod bar;
pub mod fonts;
pub mod help;
pub mod status;
pub mod theme;
pub mod widgets;
mod wording;
