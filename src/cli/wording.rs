//! Puts the library's messages into the command's words, which name the flag that fixes the problem.

use crate::error::{Error, JobError, hint};

const FLAGS: [(&str, &str); 6] = [
    (hint::USE_CPU, "use `--backend cpu`"),
    (hint::WIDEN_ASSET_ROOT, "name a folder that holds it with --asset-root"),
    (hint::NO_ASSET_ROOT, "`--asset-root none` allows none"),
    (hint::WITHOUT_METADATA, "was written with --no-metadata"),
    (hint::RANGE_PAST_END, "--frames reaches past the end"),
    (hint::JOB_USES_IT, "this command also uses it"),
];

/// A warning or any other text from the library.
pub fn of_text(message: &str) -> String {
    hint::reword(message, &FLAGS)
}

pub fn of_error(error: &(dyn std::error::Error + 'static)) -> String {
    match error.downcast_ref() {
        Some(Error::Job(error)) => of_job_error(error),
        _ => of_text(&error.to_string()),
    }
}

/// These are about the job's settings as a whole, so a swapped phrase would not do.
fn of_job_error(error: &JobError) -> String {
    match error {
        JobError::VideoWithoutMotion => "a video needs `--frames all` or `--turntable N`".to_owned(),
        JobError::LayersInVideo => {
            "--layers and --aov write pictures, not videos; write numbered ones, as in frame-####.exr".to_owned()
        }
        JobError::UnnumberedSequence => error.to_string(),
        JobError::NoSuchFrame { .. } => format!("--frames: {error}"),
        JobError::FitChanged { picture, trajectory } => format!(
            "--skip-existing: {0} has another view, range or legend than now fits {trajectory}, which has grown or \
             changed, or had other options. Delete the frames, or keep their fit: `raylume init film.toml --from {0}`, \
             then render film.toml",
            picture.display()
        ),
        JobError::TrajectoryChanged { picture, trajectory } => format!(
            "--skip-existing: {0} has changed since {1} was made, and that picture carries no scene to tell whether new \
             frames would match it. Delete the frames; a scene from `raylume init film.toml --from {0}` keeps its fit \
             as the file grows",
            trajectory.display(),
            picture.display()
        ),
        JobError::DataChanged { .. } => format!("--skip-existing: {error}"),
        JobError::Exists(path) => {
            format!("{} exists already; choose another name, or replace it with --force", path.display())
        }
    }
}
