//! `raylume check`.

use super::Outcome;
use super::args::{HardwareArgs, SceneArgs};
use super::console::{self, Progress};
use crate::film::{Difference, Film};
use crate::job::Opened;
use crate::pack::PackedScene;
use crate::render::{BackendChoice, Renderer};
use crate::scene::Scene;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    hardware: HardwareArgs,
}

pub fn run(args: &Args) -> Outcome {
    let Opened { scene, assets, .. } = args.scene.open()?;
    // The GPU comes first, since it is the one that may be missing.
    let [gpu, cpu] =
        [BackendChoice::Gpu, BackendChoice::Cpu].map(|backend| Renderer::new(&args.hardware.options(backend)));
    let (gpu, cpu) = (gpu?, cpu?);
    let packed = PackedScene::new(&scene, &assets)?;
    let film = |mut renderer: Renderer| -> Outcome<Film> {
        console::print(console::describe(&renderer))?;
        let mut film = Film::new(scene.render.width, scene.render.height);
        let mut progress = Progress::new(&renderer);
        renderer.prepare(&packed)?;
        renderer.stream(&packed, 0..scene.render.samples, &mut |share| progress.report(share), &mut |band| {
            film.paste(band);
            Ok(())
        })?;
        Ok(film)
    };
    judge(&scene, &film(cpu)?, &film(gpu)?)
}

fn judge(scene: &Scene, cpu: &Film, gpu: &Film) -> Outcome {
    let difference = Difference::between(&cpu.to_rgba8(scene), &gpu.to_rgba8(scene));
    if difference.agrees() {
        return console::print(format_args!("agree: {difference}"));
    }
    console::print(format_args!("disagree: {difference}"))?;
    let (percent, close, mean) = (Difference::LEAST_CLOSE_SHARE * 100.0, Difference::CLOSE, Difference::MEAN_LIMIT);
    Err(format!(
        "the back ends disagree: at least {percent}% of pixels must be within {close}/255, and the mean below {mean}/255; \
         render with `--backend cpu` and `--backend gpu` to see how"
    )
    .into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::Source;
    use crate::render::RendererOptions;
    use crate::scene::Preset;

    #[test]
    fn a_wrong_picture_fails() {
        let mut renderer =
            Renderer::new(&RendererOptions { backend: BackendChoice::Cpu, ..RendererOptions::default() }).unwrap();
        let mut render = |fault: &str| {
            let settings =
                ["render.width=96", "render.height=54", "render.samples=2", fault].map(|text| text.parse().unwrap());
            let scene = Source::Preset(Preset::default()).open(&settings).unwrap().scene;
            renderer.render(&scene).unwrap()
        };
        let right = render("version=1");
        assert!(judge(&Scene::default(), &right, &render("version=1")).is_ok());
        for fault in
            ["render.max_depth=1", "render.soft_shadows=false", "lights.0.intensity=0.01", "spheres.0.radius=0.01"]
        {
            assert!(judge(&Scene::default(), &right, &render(fault)).is_err(), "{fault}");
        }
    }
}
