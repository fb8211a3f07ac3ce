//! What `raylume info` says of a particle file.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::analysis::Species;
use crate::assets::{ColumnSummary, ParticleModel, ParticleValue};
use crate::error::Error;

/// Labels that are listed for one column.
const MOST_LISTED: usize = 24;

/// The frame that a model shows.
#[derive(Serialize)]
pub struct ParticleInfo {
    format: &'static str,
    types: Vec<Count>,
    species: Conclusion,
    columns: Vec<Column>,
    cell: Option<Cell>,
    attributes: BTreeMap<String, String>,
}

#[derive(Serialize)]
struct Conclusion {
    are: &'static str,
    reason: String,
    converted_from: Option<&'static str>,
}

#[derive(Clone, Serialize)]
struct Count {
    name: String,
    count: usize,
}

#[derive(Serialize)]
struct Column {
    name: String,
    #[serde(flatten)]
    values: Values,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Values {
    Numbers { min: Option<f64>, max: Option<f64> },
    Labels { labels: Vec<Count> },
}

#[derive(Serialize)]
struct Cell {
    origin: [f64; 3],
    edges: [[f64; 3]; 3],
    periodic: [bool; 3],
}

impl ParticleInfo {
    pub fn new(particles: &ParticleModel) -> Result<Self, Error> {
        let mut types = Vec::new();
        let column = |(name, contents): (String, ColumnSummary)| {
            let values = match contents {
                ColumnSummary::Range(range) => {
                    Values::Numbers { min: range.map(|it| it[0]), max: range.map(|it| it[1]) }
                }
                ColumnSummary::Labels(labels) => {
                    let labels: Vec<_> = labels.into_iter().map(|(name, count)| Count { name, count }).collect();
                    if name == "type" {
                        types.clone_from(&labels);
                    }
                    Values::Labels { labels }
                }
            };
            Column { name, values }
        };
        let columns = particles.columns()?.into_iter().map(column).collect();
        let cell = particles.cell().map(|cell| Cell {
            origin: cell.origin.to_array(),
            edges: cell.edges.to_cols_array_2d(),
            periodic: cell.periodic,
        });
        let conclusion = particles.conclusion();
        let are = match conclusion.species {
            Species::Atoms => "atoms",
            Species::Beads => "beads",
            Species::Plain => "plain types",
        };
        let species = Conclusion { are, reason: conclusion.reason.clone(), converted_from: conclusion.converted_from };
        let attributes = particles.attributes().clone();
        Ok(Self {
            format: particles.format().map_or("memory", |format| format.name()),
            types,
            species,
            columns,
            cell,
            attributes,
        })
    }

    /// Each is a label and a value.
    pub fn rows(&self) -> Vec<(String, String)> {
        let mut rows = vec![("format", self.format.to_owned()), ("types", listed(&self.types))];
        rows.push(("species", format!("{}: {}", self.species.are, self.species.reason)));
        rows.extend(self.species.converted_from.map(|unit| ("unit", format!("ångström, converted from {unit}"))));
        if let Some(Cell { origin, edges, periodic }) = &self.cell {
            let short = |vector: &[f64; 3]| format!("{:?}", vector.map(|value| value as f32 + 0.0));
            rows.push(("cell", format!("{} from {}", edges.each_ref().map(short).join(" "), short(origin))));
            rows.push(("periodic", format!("{periodic:?}")));
        }
        let columns = || self.columns.iter().filter(|column| column.name != "type");
        let width = columns().map(|column| column.name.chars().count()).max().unwrap_or(0).min(40);
        for (index, Column { name, values }) in columns().enumerate() {
            let values = match values {
                Values::Numbers { min: Some(min), max: Some(max) } => format!("{} to {}", short(*min), short(*max)),
                Values::Numbers { .. } => "no values".to_owned(),
                Values::Labels { labels } => listed(labels),
            };
            rows.push((if index == 0 { "columns" } else { "" }, format!("{:width$}  {values}", printable(name))));
        }
        let is_short = |(key, value): &(&String, &String)| *key != "comment" && value.len() <= 24;
        let facts = self.attributes.iter().filter(is_short).map(|(key, value)| printable(&format!("{key} = {value}")));
        rows.extend(Some(("facts", facts.collect::<Vec<_>>().join(", "))).filter(|(_, facts)| !facts.is_empty()));
        rows.into_iter().map(|(label, value)| (label.to_owned(), value)).collect()
    }
}

/// Seven digits, or all of a whole number's.
fn short(number: f64) -> ParticleValue {
    ParticleValue::Number(if number.fract() == 0.0 {
        number
    } else {
        format!("{number:.6e}").parse().unwrap_or(number)
    })
}

fn listed(labels: &[Count]) -> String {
    let entry = |Count { name, count }: &Count| {
        format!("{} ({count})", if name.is_empty() { "none".into() } else { printable(name) })
    };
    let more = (labels.len() > MOST_LISTED).then(|| format!("and {} more", labels.len() - MOST_LISTED));
    labels.iter().take(MOST_LISTED).map(entry).chain(more).collect::<Vec<_>>().join(", ")
}

/// A file's words must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
