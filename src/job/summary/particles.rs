//! What a frame of particles holds.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::analysis::Species;
use crate::assets::{ColumnSummary, ParticleModel};
use crate::error::Error;

/// The frame of particles that a model shows.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ParticleSummary {
    /// The name of the file's format; none for data in memory.
    pub format: Option<&'static str>,
    /// The particles' types.
    pub types: Vec<LabelCount>,
    /// What the types were taken to be.
    pub species: SpeciesSummary,
    /// Every column, the types too.
    pub columns: Vec<NamedColumn>,
    /// The simulation cell, if there is one.
    pub cell: Option<CellSummary>,
    /// What the frame says of itself, such as its time step.
    pub attributes: BTreeMap<String, String>,
}

/// What a model's particle types were taken to be, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SpeciesSummary {
    /// `atoms`, `beads` or `plain types`.
    pub are: &'static str,
    /// The evidence.
    pub reason: String,
    /// The unit that lengths were converted from to ångström, if they were.
    pub converted_from: Option<&'static str>,
}

/// How many particles have a label.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LabelCount {
    /// The label.
    pub name: String,
    /// The number of particles.
    pub count: usize,
}

/// One column of a frame.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NamedColumn {
    /// Its name.
    pub name: String,
    /// What it holds.
    #[serde(flatten)]
    pub values: ColumnContents,
}

/// What a column holds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum ColumnContents {
    /// Numbers. If no particle has a value, there is no range.
    Numbers {
        /// The least.
        min: Option<f64>,
        /// The greatest.
        max: Option<f64>,
    },
    /// Text.
    Labels {
        /// Each distinct label.
        labels: Vec<LabelCount>,
    },
}

/// A simulation cell.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CellSummary {
    /// The corner that the edges leave.
    pub origin: [f64; 3],
    /// The three edge vectors.
    pub edges: [[f64; 3]; 3],
    /// Along which edges it repeats.
    pub periodic: [bool; 3],
}

impl ParticleSummary {
    pub(super) fn of(particles: &ParticleModel) -> Result<Self, Error> {
        let mut types = Vec::new();
        let column = |(name, contents): (String, ColumnSummary)| {
            let values = match contents {
                ColumnSummary::Range(range) => {
                    ColumnContents::Numbers { min: range.map(|it| it[0]), max: range.map(|it| it[1]) }
                }
                ColumnSummary::Labels(labels) => {
                    let labels: Vec<_> = labels.into_iter().map(|(name, count)| LabelCount { name, count }).collect();
                    if name == "type" {
                        types.clone_from(&labels);
                    }
                    ColumnContents::Labels { labels }
                }
            };
            NamedColumn { name, values }
        };
        let columns = particles.columns()?.into_iter().map(column).collect();
        let cell = particles.cell().map(|cell| CellSummary {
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
        let species =
            SpeciesSummary { are, reason: conclusion.reason.clone(), converted_from: conclusion.converted_from };
        let attributes = particles.attributes().clone();
        Ok(Self { format: particles.format().map(|format| format.name()), types, species, columns, cell, attributes })
    }
}
