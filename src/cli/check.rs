//! `raylume check`.

use super::CommandResult;
use super::args::{HardwareArgs, SceneArgs};
use super::console::{self, EventPrinter};
use crate::film::Difference;
use crate::job::Event;
use crate::render::BackendChoice;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    hardware: HardwareArgs,
}

pub fn run(args: &Args) -> CommandResult {
    let opened = args.scene.open()?;
    let mut printer = EventPrinter::default();
    let mut printed = Ok(());
    let difference = opened.compare_backends(&args.hardware.options(BackendChoice::Auto), |event| {
        printer.print(event);
        if let (Event::Started { backend, device }, Ok(())) = (event, &printed) {
            printed = console::print(format_args!("{backend}: {device}"));
        }
    })?;
    drop(printer);
    printed?;
    judge(difference)
}

fn judge(difference: Difference) -> CommandResult {
    if difference.agrees() {
        return console::print(format_args!("agree: {difference}"));
    }
    console::print(format_args!("disagree: {difference}"))?;
    let percent = Difference::LEAST_CLOSE_SHARE * 100.0;
    let close = Difference::CLOSE;
    let mean = Difference::MEAN_LIMIT;
    let rule = match difference.bias {
        Some(_) => format!("the bias must be below {}%", Difference::BIAS_LIMIT * 100.0),
        None => format!("at least {percent}% of pixels must be within {close}/255, and the mean below {mean}/255"),
    };
    Err(format!("the back ends disagree: {rule}; render with `--backend cpu` and `--backend gpu` to see how").into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::Source;
    use crate::render::{Renderer, RendererOptions};
    use crate::scene::{Preset, Scene};

    #[test]
    fn a_wrong_picture_fails() {
        let mut renderer =
            Renderer::new(&RendererOptions { backend: BackendChoice::Cpu, ..RendererOptions::default() }).unwrap();
        let mut render = |fault: &str| {
            let settings =
                ["render.width=96", "render.height=54", "render.samples=2", fault].map(|text| text.parse().unwrap());
            let scene = Source::Preset(Preset::default()).open(&settings).unwrap().scene;
            renderer.render(&scene).unwrap().to_rgba8(&Scene::default())
        };
        let right = render("version=1");
        assert!(judge(Difference::between(&right, &render("version=1"))).is_ok());
        for fault in
            ["render.max_depth=1", "render.soft_shadows=false", "lights.0.intensity=0.01", "spheres.0.radius=0.01"]
        {
            assert!(judge(Difference::between(&right, &render(fault))).is_err(), "{fault}");
        }
    }
}
