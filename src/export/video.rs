//! MP4 and WebM videos, in files or in any writer.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;

use super::ffmpeg::Ffmpeg;
use crate::error::Error;
use crate::film::Band;
use crate::io::{AtomicFile, has_extension, refusal};
use crate::scene::Scene;

/// The format of a video.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum VideoFormat {
    /// H.264, with no alpha.
    Mp4,
    /// VP9, with alpha if the scene is transparent.
    WebM,
}

impl VideoFormat {
    /// The format that a file's extension names, in any letter case.
    pub fn of_path(path: impl AsRef<Path>) -> Option<Self> {
        let extensions = [("mp4", Self::Mp4), ("webm", Self::WebM)];
        let named = extensions.into_iter().find(|(extension, _)| has_extension(path.as_ref(), extension));
        named.map(|(_, format)| format)
    }
}

/// Encodes a video for any writer. It needs `ffmpeg` on the PATH.
///
/// ffmpeg goes back to complete the header and the index, so the video waits in a temporary file until it is whole.
#[derive(Debug)]
pub struct VideoEncoder {
    ffmpeg: Ffmpeg,
    draft: File,
}

impl VideoEncoder {
    /// Starts an H.264 video of `fps` frames a second, with the size, exposure and background of `scene`.
    pub fn mp4(scene: &Scene, fps: f64) -> Result<Self, Error> {
        Self::new(VideoFormat::Mp4, scene, fps)
    }

    /// Like [`VideoEncoder::mp4`], but in VP9, which keeps the alpha of a transparent scene.
    pub fn webm(scene: &Scene, fps: f64) -> Result<Self, Error> {
        Self::new(VideoFormat::WebM, scene, fps)
    }

    fn new(format: VideoFormat, scene: &Scene, fps: f64) -> Result<Self, Error> {
        let start = || {
            let draft = tempfile::tempfile()?;
            Ok(Self { ffmpeg: Ffmpeg::start(format, scene, fps, draft.try_clone()?)?, draft })
        };
        start().map_err(Error::Encode)
    }

    /// Takes each frame's bands from the top down, frame after frame.
    pub fn write(&mut self, band: Band<'_>) -> Result<(), Error> {
        self.ffmpeg.write(band).map_err(Error::Encode)
    }

    /// Waits for the encoder, writes the whole video and flushes the writer.
    pub fn finish(mut self, mut writer: impl Write) -> Result<(), Error> {
        let mut copy = || {
            self.ffmpeg.finish()?;
            self.draft.rewind()?;
            io::copy(&mut self.draft, &mut writer)?;
            writer.flush()
        };
        copy().map_err(Error::Encode)
    }
}

/// A video that takes its name only on [`VideoFile::finish`]. It needs `ffmpeg` on the PATH.
#[derive(Debug)]
pub(crate) struct VideoFile {
    file: AtomicFile,
    ffmpeg: Ffmpeg,
}

impl VideoFile {
    /// Whether the name ends in `.mp4` or `.webm`.
    pub fn takes(path: &Path) -> bool {
        VideoFormat::of_path(path).is_some()
    }

    /// Starts a video of `fps` frames a second, with the size, exposure and background of `scene`.
    pub fn create(path: impl AsRef<Path>, scene: &Scene, fps: f64) -> Result<Self, Error> {
        let file = AtomicFile::create(path)?;
        let format =
            VideoFormat::of_path(file.path()).ok_or_else(|| refusal("a video's name must end in .mp4 or .webm"));
        let started = format.and_then(|format| Ffmpeg::start(format, scene, fps, file.draft()?));
        let ffmpeg = started.map_err(|source| file.error(source))?;
        Ok(Self { file, ffmpeg })
    }

    /// Takes each frame's bands from the top down, frame after frame.
    pub fn write(&mut self, band: Band<'_>) -> Result<(), Error> {
        self.ffmpeg.write(band).map_err(|source| self.file.error(source))
    }

    /// Waits for the encoder, and puts the video in place.
    pub fn finish(mut self) -> Result<(), Error> {
        self.ffmpeg.finish().map_err(|source| self.file.error(source))?;
        self.file.commit()
    }
}
