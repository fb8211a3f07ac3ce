//! The integration tests, in one binary because linking is slow.

mod cli;
mod corpus;
mod corpus_meshes;
mod corpus_particles;
mod kernel;
mod library;
mod mesh;
mod models;
mod output;
mod particles;
mod probe;
#[cfg(target_os = "linux")]
mod production;
mod random_scene;
mod scene_file;
mod scene_overrides;
mod scene_save;
mod session;
mod sky_map;
#[cfg(feature = "viewer")]
mod viewer;
