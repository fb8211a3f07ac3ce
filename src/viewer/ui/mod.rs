//! The frame around the panels and the picture, and the controls that they are made of.

pub mod banners;
pub mod bar;
pub mod fonts;
pub mod help;
pub mod status;
pub mod theme;
pub mod widgets;
mod wording;
