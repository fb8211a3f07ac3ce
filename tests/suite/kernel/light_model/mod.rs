//! The equations of `docs/light-model.md`, on both back ends.

mod glass;
mod lighting;
mod shadows;
