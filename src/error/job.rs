//! Why a job cannot be done as it was described.

use std::path::PathBuf;

/// A job's settings do not go together, or do not suit its files.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum JobError {
    /// The output is a video, but nothing moves.
    #[error("a video needs a range of frames or a turntable")]
    VideoWithoutMotion,
    /// The output is a video, and light layers or AOVs were asked for.
    #[error("light layers and AOVs are pictures, not videos; write numbered ones, as in frame-####.exr")]
    LayersInVideo,
    /// Every frame of a sequence would be written to the same file.
    #[error("a sequence needs #### in the output's name, as in frame-####.png, or a video's name, .mp4 or .webm")]
    UnnumberedSequence,
    /// The range of frames starts past the end of the sequence.
    #[error("there is no frame {frame}: frames count from 0 to {last}")]
    NoSuchFrame {
        /// The first frame of the range.
        frame: u32,
        /// The last frame of the sequence.
        last: u32,
    },
    /// An existing frame carries a scene with another fit than new frames would have.
    #[error(
        "{} has another view, range or legend than now fits {trajectory}, which has grown or changed, or had other \
         settings. Delete the frames, or keep their fit by rendering the scene that this picture carries",
        picture.display()
    )]
    FitChanged {
        /// The frame that exists.
        picture: PathBuf,
        /// The model that the fit depends on.
        trajectory: String,
    },
    /// An existing frame carries no scene, and is older than its trajectory.
    #[error(
        "{} has changed since {} was made, and that picture carries no scene to tell whether new frames would match \
         it. Delete the frames; a scene that was fitted beforehand keeps its fit as the file grows",
        trajectory.display(),
        picture.display()
    )]
    TrajectoryChanged {
        /// The frame that exists.
        picture: PathBuf,
        /// The file that the fit depends on.
        trajectory: PathBuf,
    },
    /// An existing frame was drawn from other particles than the data holds now.
    #[error(
        "{} was drawn from other particle positions, types or values than that frame has now, so new frames would not \
         belong with it. Delete the frames, or choose another name for the new ones",
        picture.display()
    )]
    DataChanged {
        /// The frame that exists.
        picture: PathBuf,
    },
    /// A scene file would replace a file, which was not allowed.
    #[error("{} exists already; choose another name, or allow it to be replaced", .0.display())]
    Exists(PathBuf),
}
