//! The equations of `docs/light-model.md`, on both back ends.

mod ghosts;
mod glass;
mod lighting;
mod media;
mod shadows;
