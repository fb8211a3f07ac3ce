//! `raylume render`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Serialize;

use super::Outcome;
use super::args::{DeviceArgs, SceneArgs};
use super::console::{self, Progress};
use crate::output::{self, AtomicFile, ImageFile};
use crate::pack::PackedScene;
use crate::render::{RayCounts, Renderer};
use crate::scene::Opened;

#[derive(clap::Args)]
#[command(group = SceneArgs::required())]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// The picture to write: .png or .exr
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Write times and ray counts as JSON; - for stdout
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    #[command(flatten)]
    device: DeviceArgs,
}

#[derive(Serialize)]
struct Stats {
    backend: String,
    device: String,
    seconds: Seconds,
    #[serde(skip_serializing_if = "Option::is_none")]
    rays: Option<Rays>,
}

#[derive(Serialize)]
struct Seconds {
    load: f64,
    build: f64,
    render: f64,
    write: f64,
}

/// Rays by kind, as JSON shows them.
#[derive(Serialize)]
pub struct Rays {
    camera: u64,
    reflection: u64,
    refraction: u64,
    shadow: u64,
    ao: u64,
}

impl From<RayCounts> for Rays {
    fn from(RayCounts { camera, reflection, refraction, shadow, ao }: RayCounts) -> Self {
        Self { camera, reflection, refraction, shadow, ao }
    }
}

impl Rays {
    pub fn total(&self) -> u64 {
        self.camera + self.reflection + self.refraction + self.shadow + self.ao
    }
}

pub fn run(args: &Args) -> Outcome {
    let start = Instant::now();
    // Both places are tried before any work is spent.
    let image = ImageFile::create(&args.output)?;
    let stats_path = args.stats.as_deref().filter(|path| *path != "-");
    let stats_file = stats_path.map(AtomicFile::create).transpose()?;
    let (opened, load) = timed(|| args.scene.open())?;
    let mut taken = args.scene.source().inputs(&opened.scene);
    for output in [&*args.output].into_iter().chain(stats_path) {
        refuse_to_replace(output, &taken)?;
        taken.push(output.to_owned());
    }

    let mut renderer = args.device.renderer()?;
    let stats = render(&opened, load, &mut renderer, image)?;
    let (path, settings, seconds) = (args.output.display(), &opened.scene.render, start.elapsed().as_secs_f64());
    let (width, height, device) = (settings.width, settings.height, console::describe(&renderer));
    console::note(format_args!("wrote {path} ({width}x{height}) in {seconds:.2} s on {device}"));
    match stats_file {
        Some(file) => Ok(file.commit_bytes((serde_json::to_string_pretty(&stats)? + "\n").as_bytes())?),
        None if args.stats.is_some() => console::print_json(&stats),
        None => Ok(()),
    }
}

fn render(opened: &Opened, load: f64, renderer: &mut Renderer, image: ImageFile) -> Outcome<Stats> {
    let Opened { scene, assets, .. } = opened;
    let (packed, packing) = timed(|| PackedScene::new(scene, assets))?;
    let ((), preparing) = timed(|| renderer.prepare(&packed))?;
    if let Some(reason) = renderer.fallback() {
        console::note(format_args!("warning: rendering on the CPU, because {}", reason.cause()));
    }
    let mut progress = Progress::new(renderer);
    let (traced, streaming) = timed(|| {
        image.write(scene, |sink| {
            renderer.stream(
                &packed,
                0..scene.render.samples,
                &mut |share| progress.report(share),
                &mut packed.annotating(sink),
            )
        })
    })?;
    let (geometry, tracing) = (packed.geometry_time().as_secs_f64(), traced.time.as_secs_f64());
    Ok(Stats {
        backend: renderer.backend().to_string(),
        device: renderer.device().to_owned(),
        seconds: Seconds {
            load,
            build: geometry + preparing,
            render: packing - geometry + tracing,
            write: streaming - tracing,
        },
        rays: traced.rays.map(Rays::from),
    })
}

/// The result of `work`, with the seconds that it took.
pub fn timed<T, E>(work: impl FnOnce() -> Result<T, E>) -> Result<(T, f64), E> {
    let start = Instant::now();
    work().map(|value| (value, start.elapsed().as_secs_f64()))
}

/// Fails if `output` is one of the `taken` files, under any name.
pub fn refuse_to_replace(output: &Path, taken: &[PathBuf]) -> Outcome {
    let same = |other: &&PathBuf| match (output.is_file(), output.exists()) {
        (true, _) => other.is_file() && same_file::is_same_file(output, other).unwrap_or(false),
        (_, false) => output::located(output) == output::located(other),
        // A device takes any number of outputs.
        _ => false,
    };
    match taken.iter().find(same) {
        Some(other) => {
            let (output, other) = (output.display(), other.display());
            Err(format!("cannot write {output}: this command also uses it, as {other}; choose another name").into())
        }
        None => Ok(()),
    }
}
