//! `--skip-existing`: keeps new frames from being fitted otherwise than those that exist.

use std::path::{Path, PathBuf};

use super::names::Names;
use crate::cli::Outcome;
use crate::error::Error;
use crate::job::sequence::Sequence;
use crate::scene::Scene;

/// Two machines may fit the same frames differently by this share, which no picture shows.
const TOLERANCE: f64 = 1e-5;

/// Fails if the first or the last frame that exists was fitted to another state of a trajectory.
///
/// `asked` holds the frames of this run. Other runs may have made others.
pub fn require_same_fit(sequence: &mut Sequence, names: &Names, asked: &[u32]) -> Outcome {
    let files = sequence.surveyed_files()?;
    let Some(file) = files.first() else { return Ok(()) };
    let first = (0..sequence.frame_count()).find(|&number| names.is_done(number));
    let last = asked.iter().copied().rfind(|&number| names.is_done(number));
    for number in first.into_iter().chain(last) {
        let picture = names.picture(number);
        let shown = picture.display();
        let reason = match Scene::from_png(&picture, &[], &[]) {
            Ok(earlier) if is_same_fit(&earlier, &sequence.scene(number)?) => continue,
            Ok(_) => format!(
                "{shown} has another view, range or legend than now fits {}, which has grown or changed, or had other \
                 options. Delete the frames, or keep their fit: `raylume init film.toml --from {shown}`, then render \
                 film.toml",
                file.display()
            ),
            // A picture that carries no scene can only be judged by its age.
            Err(_) => match newer_than(&picture, &files) {
                None => continue,
                Some(file) => format!(
                    "{} has changed since {shown} was made, and new frames would be fitted otherwise. Delete the \
                     frames; a scene from `raylume init film.toml --from {0}` keeps its fit as the file grows",
                    file.display()
                ),
            },
        };
        return Err(Error::Option { option: "--skip-existing".to_owned(), reason }.into());
    }
    Ok(())
}

fn newer_than<'a>(picture: &Path, files: &'a [PathBuf]) -> Option<&'a PathBuf> {
    let modified = |path: &Path| path.metadata().ok().filter(|found| found.is_file())?.modified().ok();
    files.iter().find(|file| modified(file) > modified(picture))
}

/// Whether two scenes agree in all that a sequence fits to its frames.
fn is_same_fit(a: &Scene, b: &Scene) -> bool {
    let [a_points, b_points] =
        [a, b].map(|scene| [scene.camera.position, scene.camera.target].map(Option::unwrap_or_default));
    let slack = TOLERANCE * a_points[0].distance(a_points[1]);
    let is_same_view = a_points.iter().zip(b_points).all(|(a, b)| a.distance(b) <= slack);
    let are_models_alike = a.models.iter().zip(&b.models).all(|(a, b)| {
        let [a, b] = [&a.particles, &b.particles];
        let is_same_legend = a.color_labels.is_empty() || a.color_labels == b.color_labels;
        (a.color_range, a.radius_range, a.radius) == (b.color_range, b.radius_range, b.radius) && is_same_legend
    });
    is_same_view && are_models_alike
}
