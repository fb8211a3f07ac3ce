//! A summary as rows of text for people.

use std::fmt;

use super::Summary;
use super::particles::{CellSummary, GridSummary, NamedColumn, ParticleSummary};
use crate::assets::{ColumnSummary, ParticleValue};

/// Labels that are listed for one column.
const MOST_LISTED: usize = 24;

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.rows().into_iter().map(|(label, value)| format!("{label:10} {value}"));
        out.write_str(&Vec::from_iter(rows).join("\n"))
    }
}

impl Summary {
    /// Each row is a label and a value.
    fn rows(&self) -> Vec<(&'static str, String)> {
        let counts = [
            ("spheres", self.spheres),
            ("boxes", self.boxes),
            ("cylinders", self.cylinders),
            ("planes", self.planes),
            ("triangles", self.triangles),
            ("atoms", self.atoms),
            ("frames", self.frames),
            ("lights", self.lights),
            ("cameras", self.cameras),
        ];
        let shown = counts.into_iter().filter(|&(label, count)| count > 0 || label == "lights");
        let mut rows = Vec::from_iter(shown.map(|(label, count)| (label, count.to_string())));
        if let Some(bounds) = self.bounds {
            let [low, high] = [bounds.min, bounds.max].map(|corner| corner.as_vec3().to_array());
            rows.push(("bounds", format!("{low:?} to {high:?}")));
        }
        if !self.variants.is_empty() {
            rows.push(("variants", printable(&self.variants.join(", "))));
        }
        for model in &self.models {
            rows.push(("model", model.source.clone()));
            rows.extend(model.particles.iter().flat_map(particle_rows));
        }
        rows
    }
}

fn particle_rows(particles: &ParticleSummary) -> Vec<(&'static str, String)> {
    let mut rows = Vec::from_iter(particles.format.map(|format| ("format", format.to_owned())));
    let is_bare_volume = particles.types.is_empty() && !particles.grids.is_empty();
    if !is_bare_volume {
        rows.push(("types", listed(&particles.types)));
        rows.push(("species", format!("{}: {}", particles.species.are, particles.species.reason)));
    }
    rows.extend(particles.species.converted_from.map(|unit| ("unit", format!("ångström, converted from {unit}"))));
    rows.extend((particles.bonds > 0).then(|| ("bonds", particles.bonds.to_string())));
    if let Some(CellSummary { origin, edges, periodic }) = &particles.cell {
        let short = |vector: &[f64; 3]| format!("{:?}", vector.map(|value| value as f32 + 0.0));
        rows.push(("cell", format!("{} from {}", edges.each_ref().map(short).join(" "), short(origin))));
        rows.push(("periodic", format!("{periodic:?}")));
    }
    for (index, GridSummary { shape: [a, b, c], min, max, name }) in particles.grids.iter().enumerate() {
        let name = if name.is_empty() { String::new() } else { format!(", {}", printable(name)) };
        let [min, max] = [min, max].map(|&end| short(end.into()));
        rows.push(("grid", format!("{index}: {a} × {b} × {c} values from {min} to {max}{name}")));
    }
    let columns = || particles.columns.iter().filter(|column| column.name != "type" && !is_bare_volume);
    let width = columns().map(|column| column.name.chars().count()).max().unwrap_or(0).min(40);
    for (index, NamedColumn { name, values }) in columns().enumerate() {
        let values = match values {
            ColumnSummary::Range(Some([min, max])) => format!("{} to {}", short(*min), short(*max)),
            ColumnSummary::Range(None) => "no values".to_owned(),
            ColumnSummary::Labels(labels) => listed(labels),
        };
        rows.push((if index == 0 { "columns" } else { "" }, format!("{:width$}  {values}", printable(name))));
    }
    rows.extend(
        Some(("assemblies", printable(&particles.assemblies.join(", ")))).filter(|(_, names)| !names.is_empty()),
    );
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

fn listed(labels: &[(String, usize)]) -> String {
    let entry = |(name, count): &(String, usize)| {
        format!("{} ({count})", if name.is_empty() { "none".into() } else { printable(name) })
    };
    let more = (labels.len() > MOST_LISTED).then(|| format!("and {} more", labels.len() - MOST_LISTED));
    labels.iter().take(MOST_LISTED).map(entry).chain(more).collect::<Vec<_>>().join(", ")
}

/// Replaces control characters, with which a file could steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
