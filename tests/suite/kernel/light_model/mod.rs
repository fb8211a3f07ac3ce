//! The equations of `docs/light-model.md`, on both back ends.

mod area_lights;
mod ghosts;
mod glass;
mod lighting;
mod media;
mod shadows;
