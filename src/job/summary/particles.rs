//! What a frame of particles holds.

use std::collections::BTreeMap;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::analysis::Species;
use crate::assets::{ColumnSummary, ParticleModel};
use crate::data::Grid;
use crate::error::Error;

/// The frame of particles that a model shows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct ParticleSummary {
    /// The name of the file's format; none for data in memory.
    pub format: Option<&'static str>,
    /// Each type, and how many particles have it.
    #[serde(serialize_with = "type_counts")]
    pub types: Vec<(String, usize)>,
    /// What the types were taken to be.
    pub species: SpeciesSummary,
    /// Every column, the types too.
    pub columns: Vec<NamedColumn>,
    /// The simulation cell, if there is one.
    pub cell: Option<CellSummary>,
    /// The first volume.
    pub grid: Option<GridSummary>,
    /// All the volumes.
    pub grids: Vec<GridSummary>,
    /// How many bonds the file or its topology lists.
    pub bonds: usize,
    /// The names of the biological assemblies that the file lists.
    pub assemblies: Vec<String>,
    /// What the frame says of itself, such as its time step.
    pub attributes: BTreeMap<String, String>,
}

/// What a model's particle types were taken to be, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(super) struct SpeciesSummary {
    /// `atoms`, `beads` or `plain types`.
    pub are: &'static str,
    /// The evidence.
    pub reason: String,
    /// The unit that lengths were converted from to ångström, if they were.
    pub converted_from: Option<&'static str>,
}

/// One column of a frame.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct NamedColumn {
    pub name: String,
    pub values: ColumnSummary,
}

impl Serialize for NamedColumn {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("name", &self.name)?;
        match &self.values {
            ColumnSummary::Range(range) => {
                map.serialize_entry("min", &range.map(|[min, _]| min))?;
                map.serialize_entry("max", &range.map(|[_, max]| max))?;
            }
            ColumnSummary::Labels(labels) => map.serialize_entry("labels", &label_counts(labels))?,
        }
        map.end()
    }
}

fn label_counts(labels: &[(String, usize)]) -> impl Serialize {
    #[derive(Serialize)]
    struct LabelCount<'a> {
        name: &'a str,
        count: usize,
    }
    Vec::from_iter(labels.iter().map(|(name, count)| LabelCount { name, count: *count }))
}

fn type_counts<S: Serializer>(types: &[(String, usize)], serializer: S) -> Result<S::Ok, S::Error> {
    label_counts(types).serialize(serializer)
}

/// A simulation cell.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct CellSummary {
    /// The corner that the edges leave.
    pub origin: [f64; 3],
    /// The three edge vectors.
    pub edges: [[f64; 3]; 3],
    /// Along which edges it repeats.
    pub periodic: [bool; 3],
}

/// A volume's grid, as it stands in the file.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct GridSummary {
    pub shape: [usize; 3],
    pub min: f32,
    pub max: f32,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
}

impl GridSummary {
    fn of(grid: &Grid) -> Self {
        let mut shape = grid.shape();
        if grid.is_listed_in_reverse {
            shape.reverse();
        }
        let [min, max] = grid.range();
        Self { shape, min, max, name: grid.name.clone() }
    }
}

impl ParticleSummary {
    pub(super) fn of(particles: &ParticleModel) -> Result<Self, Error> {
        let contents = particles.contents()?;
        let columns = Vec::from_iter(contents.columns.into_iter().map(|(name, values)| NamedColumn { name, values }));
        let types = match columns.iter().find(|column| column.name == "type") {
            Some(NamedColumn { values: ColumnSummary::Labels(labels), .. }) => labels.clone(),
            _ => Vec::new(),
        };
        let cell = particles.cell().map(|cell| CellSummary {
            origin: cell.origin.to_array(),
            edges: cell.edges.to_cols_array_2d(),
            periodic: cell.periodic,
        });
        let are = match particles.species() {
            Species::Atoms => "atoms",
            Species::Beads => "beads",
            Species::Plain => "plain types",
        };
        let species = SpeciesSummary {
            are,
            reason: particles.species_reason().to_owned(),
            converted_from: particles.converted_from(),
        };
        let assemblies = particles.styled.particles().assemblies.iter().map(|it| it.name.clone()).collect();
        let attributes = particles.attributes().clone();
        let grids = Vec::from_iter(particles.grids().iter().map(GridSummary::of));
        let grid = grids.first().cloned();
        Ok(Self {
            format: particles.format(),
            types,
            species,
            columns,
            cell,
            bonds: contents.bonds,
            grid,
            grids,
            assemblies,
            attributes,
        })
    }
}
