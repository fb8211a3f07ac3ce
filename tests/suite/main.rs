//! The integration tests, in one binary because linking is slow.

mod cli;
mod corpus;
mod figures;
mod kernel;
mod layout;
mod library;
mod mesh;
mod models;
mod output;
mod particles;
mod probe;
#[cfg(target_os = "linux")]
mod production;
mod proteins;
mod random_scene;
mod scene;
mod session;
mod sky_map;
#[cfg(feature = "viewer")]
mod viewer;
mod volumes;
