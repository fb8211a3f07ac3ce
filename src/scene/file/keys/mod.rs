//! The keys of each table of a scene file.
//!
//! A table lists its keys once, in its `Record::keys`. Reading, writing, the JSON Schema and error messages all follow
//! that list, so a new key needs its field, one line there, and a check in the type's `validate`.

pub(super) mod light;
pub(super) mod material;
mod model;
pub(super) mod object;
mod particles;
pub(super) mod root;
mod settings;
