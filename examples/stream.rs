//! Streams any scene or data file to a picture of any size, with progress:
//! `cargo run --release --example stream OUT.png [FILE] [KEY=VALUE...]`.

use std::ops::ControlFlow;

use raylume::output::ImageFile;
use raylume::scene::{Opened, Preset, Source};
use raylume::{PackedScene, Renderer, RendererOptions};

fn main() -> Result<(), raylume::Error> {
    let mut args = std::env::args().skip(1);
    let image = ImageFile::create(args.next().unwrap_or("stream.png".into()))?;
    let source = args.next().map_or(Source::Preset(Preset::default()), |file| Source::File(file.into()));
    let overrides = args.map(|setting| setting.parse()).collect::<Result<Vec<_>, _>>()?;

    let Opened { scene, assets, .. } = source.open(&overrides)?;
    let packed = PackedScene::new(&scene, &assets)?;
    let mut renderer = Renderer::new(&RendererOptions::default())?;
    let mut progress = |share: f32| {
        eprint!("\r{:3.0}%", share * 100.0);
        ControlFlow::Continue(())
    };
    let stats = image.carrying(&scene).write(&scene, |sink| {
        renderer.stream(&packed, 0..packed.samples(), &mut progress, &mut packed.annotating(sink))
    })?;
    eprintln!("\rrendered in {:.2?} on {}", stats.time, renderer.device());
    Ok(())
}
