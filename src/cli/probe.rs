//! `raylume probe`.

use std::path::PathBuf;
use std::sync::Arc;

use glam::DVec3;
use indexmap::IndexMap;
use serde::Serialize;

use super::args::SceneArgs;
use super::{CommandResult, console};
use crate::export::ImageFile;
use crate::film::Band;
use crate::job::refuse_to_replace;
use crate::math::Color;
use crate::pack::Part;
use crate::probe::{Fan, FanRay, Section};
use crate::scene::{RenderSettings, Scene};

#[derive(clap::Args)]
#[command(group = SceneArgs::required())]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// The point that the rays leave
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    from: DVec3,
    /// How many rays, evenly spread
    #[arg(long, value_name = "N", default_value_t = Fan::DEFAULT_RAYS)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(Fan::MOST_RAYS)))]
    rays: u32,
    /// A hit beyond this distance is a miss [default: the scene's diagonal]
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    reach: Option<f64>,
    /// Print every ray as JSON
    #[arg(long)]
    json: bool,
    /// Draw the plan, at the scene's size
    #[arg(short, long, value_name = "OUT.png")]
    output: Option<PathBuf>,
    /// Colour the plan by distance: red is near and blue is far
    #[arg(long, requires = "output")]
    by_distance: bool,
}

#[derive(Serialize)]
struct FanReport<'a> {
    from: [f64; 3],
    reach: f64,
    rays: Vec<RayReport<'a>>,
}

#[derive(Serialize)]
struct RayReport<'a> {
    angle: f64,
    distance: Option<f64>,
    brightness: f64,
    object: Option<&'a str>,
}

pub fn run(args: &Args) -> CommandResult {
    let image = args.output.as_ref().map(ImageFile::create).transpose()?;
    let opened = args.scene.open()?;
    let section = Section::new(&opened.scene, &opened.assets, args.from)?;
    let fan = section.fan(args.from, args.rays, args.reach)?;
    if let (Some(image), Some(path)) = (image, &args.output) {
        refuse_to_replace(path, &opened.inputs())?;
        let size = [opened.scene.render.width, opened.scene.render.height];
        write(image, size, &Arc::new(section).draw(&fan, size, args.by_distance))?;
        console::note(format_args!("wrote {}", path.display()));
    }
    let names = Names::of(&opened.scene);
    let describe = |&FanRay { angle, hit }: &FanRay| RayReport {
        angle,
        distance: hit.map(|hit| hit.distance),
        brightness: hit.map_or(0.0, |hit| hit.brightness),
        object: hit.map(|hit| names.get(hit.part)),
    };
    let report = FanReport { from: fan.from.into(), reach: fan.reach, rays: fan.rays.iter().map(describe).collect() };
    match (args.json, &args.output) {
        (true, _) => console::print_json(&report),
        (false, None) => summarise(&report),
        (false, Some(_)) => Ok(()),
    }
}

fn write(image: ImageFile, [width, height]: [u32; 2], pixels: &[[u8; 4]]) -> Result<(), crate::error::Error> {
    let plain = Scene { render: RenderSettings { width, height, ..RenderSettings::default() }, ..Scene::default() };
    let linear = |&[r, g, b, _]: &[u8; 4]| glam::Vec3::from(Color::from_srgb8([r, g, b])).extend(1.0).to_array();
    image.write(&plain, |sink| {
        let mut rows = pixels.chunks(width as usize * 64).zip((0..).step_by(64));
        rows.try_for_each(|(rows, top)| sink(Band { top, width, pixels: &Vec::from_iter(rows.iter().map(linear)) }))
    })
}

/// One line for each object that is hit, nearest first.
fn summarise(report: &FanReport<'_>) -> CommandResult {
    let mut hits: Vec<_> = report.rays.iter().filter_map(|ray| Some((ray.object?, ray.distance?, ray))).collect();
    hits.sort_by(|a, b| a.1.total_cmp(&b.1));
    let reach = report.reach as f32;
    console::print(format_args!("{} of {} rays hit something within {reach}", hits.len(), report.rays.len()))?;
    let mut objects = IndexMap::new();
    hits.into_iter().for_each(|(name, distance, ray)| objects.entry(name).or_insert((0, distance, ray)).0 += 1);
    let Some(column) = objects.keys().map(|name| name.chars().count().max("object".len())).max() else { return Ok(()) };
    console::print(format_args!("{:column$}    rays     nearest   angle  brightness", "object"))?;
    objects.into_iter().try_for_each(|(name, (count, distance, RayReport { angle, brightness, .. }))| {
        console::print(format_args!("{name:column$} {count:7} {:11} {angle:7.1} {brightness:11.3}", distance as f32))
    })
}

/// What each object and model is called: its `name`, or else its key as `--set` spells it.
struct Names {
    objects: Vec<String>,
    models: Vec<String>,
}

impl Names {
    fn of(scene: &Scene) -> Self {
        let mut counts = IndexMap::new();
        let mut name = |given: &Option<String>, table: &'static str| {
            let index = counts.entry(table).and_modify(|index| *index += 1).or_insert(0);
            given.clone().unwrap_or_else(|| format!("{table}.{index}"))
        };
        let objects = scene.objects.iter().map(|object| name(&object.name, object.shape.table())).collect();
        Self { objects, models: scene.models.iter().map(|model| name(&model.name, "models")).collect() }
    }

    fn get(&self, part: Part) -> &str {
        match part {
            Part::Object(index) => &self.objects[index],
            Part::ModelSphere { model, .. } | Part::ModelRod { model, .. } | Part::ModelMesh { model, .. } => {
                &self.models[model]
            }
        }
    }
}

fn point(text: &str) -> Result<DVec3, &'static str> {
    let numbers = text.trim().trim_matches(['[', ']', '(', ')']).split(',').map(|word| word.trim().parse().ok());
    let point = numbers.collect::<Option<Vec<f64>>>().and_then(|numbers| <[f64; 3]>::try_from(numbers).ok());
    point.map(DVec3::from).ok_or("write three numbers with commas between them, as in 0,1,-2.5")
}
