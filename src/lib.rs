//! Raylume is a ray tracer for scenes, atoms and models, with a GPU and a SIMD CPU back end that give the same picture.
//! It needs no display, and no GPU unless you ask for one.
//!
//! # A first picture
//!
//! With no camera and no lights, a scene is framed and lit automatically.
//!
//! ```
//! use raylume::{Color, Material, Renderer, RendererOptions, Scene, Shape};
//!
//! let mut scene = Scene::default();
//! (scene.render.width, scene.render.height) = (160, 90);
//! scene.add(Shape::plane([0.0, 0.0, 0.0], [0.0, 1.0, 0.0]), Material::matte(Color::WHITE));
//! scene.add(Shape::sphere([0.0, 1.0, 0.0], 1.0), Material::gold());
//!
//! let film = Renderer::new(&RendererOptions::default())?.render(&scene)?;
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("ball.png");
//! film.save(path, &scene)?;
//! assert_eq!(film.to_rgba8(&scene).len(), 160 * 90 * 4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # The stages
//!
//! [`Renderer::render`] runs them all. Run them yourself to keep the work that does not change between pictures.
//!
//! | stage | type | what it holds |
//! |---|---|---|
//! | describe | [`Scene`] | camera, lights, materials, shapes and models, from files or [memory](data); made in code, or [opened](scene::Source::open) |
//! | load | [`Assets`] | the data files, read |
//! | pack | [`PackedScene`] | flat arrays and BVHs; it also [casts](PackedScene::cast) single rays |
//! | render | [`Renderer`] | a back end, on its own device or [on yours](Renderer::with_device); a [`Session`] drives it without blocking |
//! | write | [`Film`], [`output::ImageFile`] | linear pixels, whole or streamed to a file |
//!
//! ```
//! use raylume::scene::{Opened, Preset, Source};
//! use raylume::{PackedScene, Renderer, RendererOptions};
//!
//! let small = ["render.width=64".parse()?, "render.height=36".parse()?];
//! let Opened { mut scene, assets, .. } = Source::Preset(Preset::default()).open(&small)?;
//! let mut packed = PackedScene::new(&scene, &assets)?;
//! let mut renderer = Renderer::new(&RendererOptions::default())?;
//! let wide = renderer.film(&packed)?;
//!
//! // No shape has moved, so no BVH is built again.
//! scene.camera.fov = 10.0;
//! packed.update(&scene, &assets)?;
//! assert_ne!(renderer.film(&packed)?, wide);
//! # Ok::<(), raylume::Error>(())
//! ```
//!
//! [`job`] does all that the command does. [`sequence`] makes the frames of a video, and [`PackedScene::layer`] the
//! share of one light. Bad input gives an [`Error`] that names the place and the cure; [`scene::limits`] has the
//! largest values of the render settings and lights.
//!
//! # Features
//!
//! All are on by default, and a library needs none of them.
//!
//! | feature | adds |
//! |---|---|
//! | `cli` | the `raylume` command, with `gltf-codecs` |
//! | `gltf-codecs` | Draco, meshopt and Basis Universal in glTF files |
//! | `viewer` | the window |
//!
//! The CPU back end is very slow without optimisation: set `opt-level = 3` under `[profile.dev.package.raylume]`.
//! It also works on the calling thread, which needs 512 KiB of stack; Rust's threads have 2 MiB.

mod analysis;
mod annotate;
pub mod assets;
mod auto;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod cpu;
pub mod data;
pub mod error;
mod export;
mod film;
mod gpu;
mod import;
mod io;
pub mod job;
mod math;
pub mod pack;
pub mod probe;
pub mod render;
mod represent;
#[cfg(feature = "viewer")]
pub mod viewer;

/// What a user describes: camera, lights, materials, shapes and settings, in the file's own coordinates.
pub mod scene {
    // The layer itself lies below `job`, whose way to open a scene is presented beside it.
    #[path = "mod.rs"]
    mod layer;

    pub use layer::*;

    #[doc(no_inline)]
    pub use crate::Color;
    #[doc(no_inline)]
    pub use crate::error::Invalid;
    pub use crate::job::{Opened, Source};
}

/// Where a scene's files are read from: the disk, memory, or a program's own storage.
pub mod storage {
    pub use crate::io::{MemoryStorage, SharedStorage, Stamp, Storage, Stream};
}

/// From linear pixels to files.
pub mod output {
    pub use crate::export::{ImageEncoder, ImageFile, ImageFormat, VideoEncoder};
    pub use crate::film::{Band, Developer, Difference, Film};
}

/// Sequences: a trajectory's frames, a turn around the scene, or both.
pub mod sequence {
    pub use crate::job::sequence::*;
}

pub use assets::Assets;
pub use error::Error;
pub use glam;
pub use math::{Aabb, Color};
pub use output::Film;
pub use pack::PackedScene;
pub use render::{Renderer, RendererOptions, Session};
pub use scene::{Camera, Light, Material, Scene, Shape};
pub use wgpu;
