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
//! | describe | [`Scene`] | camera, lights, materials, shapes and the names of data files; made in code, or [opened](scene::Source::open) |
//! | load | [`Assets`] | the data files, read |
//! | pack | [`PackedScene`] | flat arrays and trees; it also [casts](PackedScene::cast) single rays |
//! | render | [`Renderer`] | a back end, on its own device or [on yours](Renderer::with_device) |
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
//! // No shape has moved, so no tree is built again.
//! scene.camera.fov = 10.0;
//! packed.update(&scene, &assets)?;
//! assert_ne!(renderer.film(&packed)?, wide);
//! # Ok::<(), raylume::Error>(())
//! ```
//!
//! [`sequence`] makes the frames of a film, and [`PackedScene::layer`] the share of one light. Bad input gives an
//! [`Error`] that names the place and the cure; [`scene::limits`] has the largest values.
//!
//! # Features
//!
//! `viewer`, on by default, adds the window. Turn default features off for a server or a library.
//!
//! The CPU back end is very slow without optimisation: set `opt-level = 3` under `[profile.dev.package.raylume]`.
//! It also works on the calling thread, which needs 512 KiB of stack; Rust's threads have 2 MiB.

#[doc(hidden)]
pub mod cli;
mod cpu;
mod error;
mod gpu;
pub mod import;
mod io;
pub mod output;
mod overlay;
pub mod pack;
mod pipeline;
pub mod probe;
pub mod render;
pub mod scene;
pub mod sequence;
#[cfg(feature = "viewer")]
pub mod viewer;

pub use error::Error;
pub use glam;
pub use import::Assets;
pub use io::memory::OutOfMemory;
pub use output::Film;
pub use pack::PackedScene;
pub use render::{Renderer, RendererOptions};
pub use scene::{Camera, Color, Light, Material, Scene, Shape};
pub use wgpu;
