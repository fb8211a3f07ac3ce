//! Checks that the new frames of a resumed sequence will belong with those that exist.

use std::path::Path;

use flate2::Crc;
use indexmap::IndexSet;

use super::names::OutputNames;
use crate::assets::{Assets, ParticleModel};
use crate::data::particles::{ColumnValues, Labels};
use crate::error::{Error, JobError};
use crate::io::{SharedStorage, pattern};
use crate::job::sequence::Sequence;
use crate::scene::{ModelSource, PngTexts, Scene};

/// The name of the PNG text chunk that holds a [`data_checksum`].
pub(super) const CHECKSUM_KEYWORD: &str = "raylume:data";
/// Two machines may fit the same frames differently by this share, which no picture shows.
const TOLERANCE: f64 = 1e-5;

/// The CRC-32 of the particles that are loaded, if there is a model of particles.
///
/// It tells a frame from that of another run, and is the same however the data was stored.
pub(super) fn data_checksum(assets: &Assets) -> Option<String> {
    let mut models = assets.models.iter().filter_map(|model| model.particles()).peekable();
    models.peek()?;
    let mut crc = Crc::new();
    models.for_each(|model| add_particles(&mut crc, model));
    Some(format!("{:08x}", crc.sum()))
}

/// Adds the positions, types and colours, and the columns that the model's keys name. Others may or may not be loaded.
fn add_particles(crc: &mut Crc, model: &ParticleModel) {
    let particles = model.styled.particles();
    crc.update(bytemuck::cast_slice(particles.positions()));
    add_labels(crc, &model.styled.frame.types);
    crc.update(particles.colors.as_deref().unwrap_or_default().as_flattened());
    particles.grids.iter().for_each(|grid| crc.update(bytemuck::cast_slice(grid.values())));
    let filtered = model.styled.options.filters.iter().map(|filter| &filter.column);
    let options = model.representations.iter().map(|representation| &representation.styled.options);
    let names = options.flat_map(|options| options.color_by.iter().chain(&options.radius_by)).chain(filtered);
    for column in names.filter_map(|name| particles.column(name)) {
        match &column.values {
            ColumnValues::Numbers(numbers) => crc.update(bytemuck::cast_slice(numbers)),
            ColumnValues::Labels(labels) => add_labels(crc, labels),
        }
    }
}

fn add_labels(crc: &mut Crc, labels: &Labels) {
    crc.update(labels.names.join("\n").as_bytes());
    crc.update(bytemuck::cast_slice(&labels.codes));
}

/// Fails if the first or the last frame that exists has another fit, or other data, than it would have now.
///
/// `asked` holds the frames of this run. Other runs may have made others.
pub(super) fn require_same_run(sequence: &mut Sequence, names: &OutputNames<'_>, asked: &[u32]) -> Result<(), Error> {
    let disk = SharedStorage::DISK;
    let surveyed = sequence.surveyed_sources()?;
    let first = (0..sequence.frame_count()).find(|&number| names.exist(number));
    let last = asked.iter().copied().rfind(|&number| names.exist(number));
    for number in IndexSet::<_>::from_iter(first.into_iter().chain(last)) {
        let picture = names.picture(number);
        let texts = PngTexts::read(&disk, &picture).ok();
        let carried = texts.as_ref().and_then(|texts| texts.scene(&[], &[]).ok());
        require_same_fit(sequence, number, &picture, carried, &surveyed)?;
        // Other formats carry no checksum, and nor does a PNG without metadata.
        if let Some(earlier) = texts.and_then(|texts| texts.get(CHECKSUM_KEYWORD).ok()?) {
            sequence.load(number)?;
            if data_checksum(sequence.assets()) != Some(earlier) {
                return Err(JobError::DataChanged { picture }.into());
            }
        }
    }
    Ok(())
}

/// The fit depends on all the frames of the `surveyed` trajectories, so it may change as they grow.
fn require_same_fit(
    sequence: &mut Sequence,
    number: u32,
    picture: &Path,
    carried: Option<Scene>,
    surveyed: &[ModelSource],
) -> Result<(), Error> {
    let Some(trajectory) = surveyed.first() else { return Ok(()) };
    let mismatch = match carried {
        Some(earlier) if is_same_fit(&earlier, &sequence.scene(number)?) => return Ok(()),
        Some(_) => JobError::FitChanged { picture: picture.to_owned(), trajectory: trajectory.to_string() },
        // A picture that carries no scene can only be judged by its age.
        None => match surveyed.iter().filter_map(ModelSource::path).find(|file| is_newer(file, picture)) {
            Some(file) => JobError::TrajectoryChanged { picture: picture.to_owned(), trajectory: file.to_owned() },
            None => return Ok(()),
        },
    };
    Err(mismatch.into())
}

fn is_newer(file: &Path, picture: &Path) -> bool {
    // On the disk, a stamp's version is the time of the last change.
    let modified = |path| SharedStorage::DISK.stamp(path).ok().map(|stamp| stamp.version);
    pattern::expand(&SharedStorage::DISK, file).iter().any(|file| modified(file) > modified(picture))
}

/// Whether two scenes agree in all that a sequence fits to its frames.
fn is_same_fit(earlier: &Scene, now: &Scene) -> bool {
    let eye = |scene: &Scene| scene.camera.position.unwrap_or_default();
    let target = |scene: &Scene| scene.camera.target.unwrap_or_default();
    let slack = TOLERANCE * eye(earlier).distance(target(earlier));
    let is_same_view = eye(earlier).distance(eye(now)) <= slack && target(earlier).distance(target(now)) <= slack;
    let mut options = earlier.models.iter().zip(&now.models).flat_map(|(earlier, now)| {
        let of_entry = |entry| (earlier.particles.of_representation(entry), now.particles.of_representation(entry));
        now.particles.representations().map(of_entry)
    });
    is_same_view
        && options.all(|(earlier, now)| {
            earlier.color_range == now.color_range
                && earlier.radius_range == now.radius_range
                && earlier.radius == now.radius
                && (earlier.color_labels.is_empty() || earlier.color_labels == now.color_labels)
        })
}
