//! Particle files: reading, frames, styling, analysis and annotations.

mod analysis;
mod annotations;
mod bonds;
mod crystals;
mod dialects;
mod distances;
mod faults;
mod formats;
mod frames;
mod long;
mod memory;
mod molecules;
mod mutation;
mod samples;
mod species;
mod styling;
mod trajectories;

use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use raylume::assets::LoadedModel;
use raylume::assets::ModelShapes;
use raylume::assets::{ColumnSummary, ParticleModel};
use raylume::glam::DVec3;
use raylume::scene::{Opened, Override, Source};
use raylume::{Color, Error};
use tempfile::TempDir;

/// A data file, opened bare.
pub struct Figure {
    pub opened: Opened,
    folder: Option<TempDir>,
}

impl Figure {
    pub fn of_path(path: &Path, keys: &[&str]) -> Result<Self, Error> {
        Ok(Self { opened: Source::File(path.to_owned()).open(&overrides(keys))?, folder: None })
    }

    /// A file in `tests/data/particles`.
    #[track_caller]
    fn of_case(name: &str, keys: &[&str]) -> Self {
        Self::of_path(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/particles").join(name), keys).unwrap()
    }

    pub fn try_new(name: &str, contents: impl AsRef<[u8]>, keys: &[&str]) -> Result<Self, Error> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), contents).unwrap();
        let mut figure = Self::of_path(&folder.path().join(name), keys)?;
        figure.folder = Some(folder);
        Ok(figure)
    }

    #[track_caller]
    fn new(name: &str, contents: impl AsRef<[u8]>, keys: &[&str]) -> Self {
        Self::try_new(name, contents, keys).unwrap()
    }

    pub fn model(&self) -> &LoadedModel {
        &self.opened.assets.models()[0]
    }

    pub fn particles(&self) -> &ParticleModel {
        self.model().particles().unwrap()
    }

    pub fn shapes(&self) -> &ModelShapes {
        &self.model().shapes
    }

    fn update(&mut self) {
        self.opened.assets.update(&self.opened.scene).unwrap();
    }

    pub fn centers(&self) -> Vec<DVec3> {
        self.shapes().spheres.iter().map(|sphere| self.shapes().origin + sphere.truncate().as_dvec3()).collect()
    }

    fn radii(&self) -> Vec<f32> {
        self.shapes().spheres.iter().map(|sphere| sphere.w).collect()
    }

    fn colors(&self) -> Vec<Color> {
        self.shapes().sphere_swatches.iter().map(|&swatch| self.model().swatches[swatch as usize].color).collect()
    }

    /// Each sphere's value in a column, with spaces between.
    fn values(&self, column: &str) -> String {
        let value = |sphere| {
            let values = self.particles().values(self.particles().row_of(sphere).unwrap()).unwrap();
            values.into_iter().find(|(name, _)| name == column).unwrap().1.to_string()
        };
        (0..self.shapes().spheres.len()).map(value).collect::<Vec<_>>().join(" ")
    }

    pub fn contents(&self, column: &str) -> ColumnSummary {
        self.particles().columns().unwrap().into_iter().find(|(name, _)| name == column).unwrap().1
    }

    /// How many particles have each label of a column.
    pub fn counts(&self, column: &str) -> Vec<usize> {
        let ColumnSummary::Labels(labels) = self.contents(column) else { panic!("{column} holds numbers") };
        labels.into_iter().map(|(_, count)| count).collect()
    }

    /// Each label of a column with its count, as in "H 2, O 1".
    pub fn census(&self, column: &str) -> String {
        let ColumnSummary::Labels(labels) = self.contents(column) else { panic!("{column} holds numbers") };
        Vec::from_iter(labels.iter().map(|(label, count)| format!("{label} {count}"))).join(", ")
    }

    #[track_caller]
    fn assert_centers(&self, expected: &[[f64; 3]]) {
        let centers = self.centers();
        let is_near = |(found, expected): (&DVec3, &[f64; 3])| found.distance((*expected).into()) < 1e-5;
        assert!(centers.len() == expected.len() && centers.iter().zip(expected).all(is_near), "{centers:?}");
    }
}

/// Each of `keys` is `KEY=VALUE` for the model, or for the scene if it starts with a dot.
fn overrides(keys: &[&str]) -> Vec<Override> {
    let full = |key: &&str| key.strip_prefix('.').map_or_else(|| format!("models.0.{key}"), String::from);
    keys.iter().map(|key| full(key).parse().unwrap()).collect()
}

#[track_caller]
fn assert_refused(name: &str, contents: impl AsRef<[u8]>, keys: &[&str], expected: &str) {
    let Err(error) = Figure::try_new(name, contents, keys) else { panic!("{name} was taken; expected {expected}") };
    assert!(error.to_string().contains(expected), "{error}\nlacks: {expected}");
}

fn gzip(contents: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(contents.as_ref()).unwrap();
    encoder.finish().unwrap()
}
