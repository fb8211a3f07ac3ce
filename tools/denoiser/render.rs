//! Renders the pictures that the denoiser is trained on: `denoiser_inputs SAMPLES,SAMPLES,... SCENE.toml...`.
//!
//! For each number of samples it writes `SCENE.SAMPLES.f32`, with a seed of its own. That holds twelve floats for each
//! pixel: colour, alpha, albedo, depth, normal, and the mean square of the samples' brightness.

use std::error::Error;
use std::path::PathBuf;

use raylume::PackedScene;
use raylume::scene::{Opened, Source};

fn main() -> Result<(), Box<dyn Error>> {
    let mut args = std::env::args().skip(1);
    let counts = args.next().unwrap_or_default().split(',').map(str::parse).collect::<Result<Vec<u32>, _>>()?;
    for file in args.map(PathBuf::from) {
        let Opened { mut scene, assets, .. } = Source::File(file.clone()).open(&[])?;
        let mut packed = PackedScene::new(&scene, &assets)?;
        scene.render.denoise = Some(true);
        for &samples in &counts {
            scene.render.samples = samples;
            scene.render.seed += 1;
            packed.update(&scene, &assets)?;
            let inputs = packed.denoiser_inputs()?;
            std::fs::write(file.with_extension(format!("{samples}.f32")), bytemuck::cast_slice(&inputs))?;
        }
    }
    Ok(())
}
