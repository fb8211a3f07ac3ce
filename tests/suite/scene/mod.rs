//! Scene files: reading, overriding and saving.

mod file;
mod overrides;
mod save;
