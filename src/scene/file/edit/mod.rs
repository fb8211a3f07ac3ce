//! Saves a scene by editing the text that it came from, so that comments, order and spellings survive.

mod align;
mod merge;
mod update;

pub(super) use update::update;
