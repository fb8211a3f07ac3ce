//! `raylume info`.

use super::args::SceneArgs;
use super::{CommandResult, console};
use crate::assets::ParticleValue;
use crate::job::{CellSummary, ColumnContents, LabelCount, NamedColumn, ParticleSummary, Summary};

/// Labels that are listed for one column.
const MOST_LISTED: usize = 24;

#[derive(clap::Args)]
#[command(group = SceneArgs::required())]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> CommandResult {
    let summary = Summary::of(&args.scene.open()?)?;
    summary.warnings.iter().for_each(console::warn);
    if args.json { console::print_json(&summary) } else { print(&summary) }
}

fn print(summary: &Summary) -> CommandResult {
    let row = |label: &str, value: &dyn std::fmt::Display| console::print(format_args!("{label:10} {value}"));
    let counts = [
        ("spheres", summary.spheres),
        ("boxes", summary.boxes),
        ("cylinders", summary.cylinders),
        ("planes", summary.planes),
        ("triangles", summary.triangles),
        ("atoms", summary.atoms),
    ];
    counts.iter().filter(|(_, count)| *count > 0).try_for_each(|(label, count)| row(label, count))?;
    row("frames", &summary.frames)?;
    row("lights", &summary.lights)?;
    if summary.cameras > 0 {
        row("cameras", &summary.cameras)?;
    }
    if let Some(bounds) = summary.bounds {
        let [low, high] = [bounds.min, bounds.max].map(|corner| corner.as_vec3().to_array());
        row("bounds", &format_args!("{low:?} to {high:?}"))?;
    }
    for model in &summary.models {
        row("model", &model.source)?;
        model.particles.iter().flat_map(particle_rows).try_for_each(|(label, value)| row(label, &value))?;
    }
    Ok(())
}

/// Each row is a label and a value.
fn particle_rows(particles: &ParticleSummary) -> Vec<(&'static str, String)> {
    let mut rows = Vec::from_iter(particles.format.map(|format| ("format", format.to_owned())));
    rows.push(("types", listed(&particles.types)));
    rows.push(("species", format!("{}: {}", particles.species.are, particles.species.reason)));
    rows.extend(particles.species.converted_from.map(|unit| ("unit", format!("ångström, converted from {unit}"))));
    if let Some(CellSummary { origin, edges, periodic }) = &particles.cell {
        let short = |vector: &[f64; 3]| format!("{:?}", vector.map(|value| value as f32 + 0.0));
        rows.push(("cell", format!("{} from {}", edges.each_ref().map(short).join(" "), short(origin))));
        rows.push(("periodic", format!("{periodic:?}")));
    }
    let columns = || particles.columns.iter().filter(|column| column.name != "type");
    let width = columns().map(|column| column.name.chars().count()).max().unwrap_or(0).min(40);
    for (index, NamedColumn { name, values }) in columns().enumerate() {
        let values = match values {
            ColumnContents::Numbers { min: Some(min), max: Some(max) } => format!("{} to {}", short(*min), short(*max)),
            ColumnContents::Numbers { .. } => "no values".to_owned(),
            ColumnContents::Labels { labels } => listed(labels),
        };
        rows.push((if index == 0 { "columns" } else { "" }, format!("{:width$}  {values}", printable(name))));
    }
    let is_short = |(key, value): &(&String, &String)| *key != "comment" && value.len() <= 24;
    let facts = particles.attributes.iter().filter(is_short).map(|(key, value)| printable(&format!("{key} = {value}")));
    rows.extend(Some(("facts", facts.collect::<Vec<_>>().join(", "))).filter(|(_, facts)| !facts.is_empty()));
    rows
}

/// Seven digits, or all of a whole number's.
fn short(number: f64) -> ParticleValue {
    ParticleValue::Number(if number.fract() == 0.0 {
        number
    } else {
        format!("{number:.6e}").parse().unwrap_or(number)
    })
}

fn listed(labels: &[LabelCount]) -> String {
    let entry = |LabelCount { name, count }: &LabelCount| {
        format!("{} ({count})", if name.is_empty() { "none".into() } else { printable(name) })
    };
    let more = (labels.len() > MOST_LISTED).then(|| format!("and {} more", labels.len() - MOST_LISTED));
    labels.iter().take(MOST_LISTED).map(entry).chain(more).collect::<Vec<_>>().join(", ")
}

/// Replaces control characters, with which a file could steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
