//! MP4 and WebM, through the `ffmpeg` on the PATH.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::BackgroundWriter;
use crate::error::Error;
use crate::film::{Band, Developer};
use crate::io::{AtomicFile, refusal};
use crate::scene::Scene;

/// Players need even sides.
const SCALE: &str = "scale=ceil(iw/2)*2:ceil(ih/2)*2:out_color_matrix=bt709:flags=bicubic+accurate_rnd";
/// Players guess the colours wrongly unless they are told. The tags go on the frames, because newer versions of ffmpeg
/// let those override the encoder's options.
const TAGS: &str = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv";
const MP4: &str = "-c:v libx264 -crf 17 -f mp4";
const WEBM: &str = "-c:v libvpx-vp9 -crf 24 -b:v 0 -cpu-used 4 -row-mt 1 -f webm";
/// ffmpeg's stdout is the nameless draft, so it never sees the user's file name. Opened as a file, it can be sought
/// in, which puts the index in front.
const DESTINATION: &str = match (cfg!(target_os = "linux"), cfg!(unix)) {
    (true, _) => "-movflags +faststart file:/dev/stdout",
    (_, true) => "file:/dev/stdout",
    _ => "-movflags +frag_keyframe+empty_moov pipe:1",
};
/// Lines of ffmpeg's log that an error shows.
const LOG_LINES: usize = 4;
/// ffmpeg reads nothing while it works on a frame, so about a frame may wait for it, in pieces of at most this size.
const PIECE_PIXELS: usize = 1 << 17;
const WAITING_PIECES: usize = 32;

/// A film that takes its name only on [`VideoFile::finish`]. It needs `ffmpeg` on the PATH.
#[derive(Debug)]
pub struct VideoFile {
    file: AtomicFile,
    encoder: Encoder,
    developer: Developer,
}

/// A running ffmpeg, which is ended when dropped.
#[derive(Debug)]
struct Encoder {
    process: Child,
    input: BackgroundWriter<Vec<[u8; 4]>, io::Error>,
    log: File,
}

impl VideoFile {
    /// Whether the name ends in `.mp4` or `.webm`.
    pub fn takes(path: &Path) -> bool {
        codec(path).is_some()
    }

    /// Starts a film of `fps` frames a second, with the size, exposure and background of `scene`.
    pub fn create(path: impl AsRef<Path>, scene: &Scene, fps: f64) -> Result<Self, Error> {
        let (file, developer) = (AtomicFile::create(path)?, Developer::new(scene));
        let pixels = match (codec(file.path()), developer.is_opaque()) {
            (None, _) => Err(refusal("a film's name must end in .mp4 or .webm")),
            (Some(MP4), false) => Err(refusal("MP4 has no alpha; write a transparent film as .webm")),
            (Some(codec), true) => Ok(format!("-vf {SCALE},format=yuv420p,{TAGS} {codec}")),
            (Some(codec), false) => Ok(format!("-vf {SCALE},format=yuva420p,{TAGS} {codec}")),
        };
        let (width, height) = (scene.render.width, scene.render.height);
        let input = format!("-f rawvideo -pix_fmt rgba -video_size {width}x{height} -framerate {fps} -i pipe:0");
        let started = pixels.and_then(|pixels| Encoder::start(&format!("{input} {pixels}"), file.draft()?));
        let encoder = started.map_err(|source| file.error(source))?;
        Ok(Self { file, encoder, developer })
    }

    /// Takes each frame's bands from the top down, frame after frame.
    pub fn write(&mut self, band: Band<'_>) -> Result<(), Error> {
        band.pixels.chunks(PIECE_PIXELS).try_for_each(|piece| {
            let mut developed = vec![[0; 4]; piece.len()];
            self.developer.develop(piece, &mut developed);
            self.encoder.write(developed).map_err(|source| self.file.error(source))
        })
    }

    /// Waits for the encoder, and puts the film in place.
    pub fn finish(mut self) -> Result<(), Error> {
        self.encoder.finish().map_err(|source| self.file.error(source))?;
        self.file.commit()
    }
}

fn codec(path: &Path) -> Option<&'static str> {
    let extension = path.extension()?;
    [("mp4", MP4), ("webm", WEBM)].into_iter().find(|(name, _)| extension.eq_ignore_ascii_case(name)).map(|it| it.1)
}

impl Encoder {
    fn start(options: &str, draft: File) -> io::Result<Self> {
        let log = tempfile::tempfile()?;
        let mut command = Command::new("ffmpeg");
        command.args(format!("-loglevel error -xerror -y {options} {DESTINATION}").split_whitespace());
        // ffmpeg obeys Ctrl-C even where we ignore it. In a group of its own, it ends only when its input does.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut process =
            command.stdin(Stdio::piped()).stdout(draft).stderr(log.try_clone()?).spawn().map_err(|error| {
                let cure = "install it and put it on the PATH, or write numbered pictures, as in frame-####.png";
                io::Error::other(format!("a film needs ffmpeg, which cannot be started ({}); {cure}", error.kind()))
            })?;
        let mut pipe = process.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let input =
            BackgroundWriter::start(WAITING_PIECES, move |band: Vec<[u8; 4]>| pipe.write_all(band.as_flattened()))?;
        Ok(Self { process, input, log })
    }

    fn write(&mut self, band: Vec<[u8; 4]>) -> io::Result<()> {
        // A broken pipe only tells that ffmpeg has ended, and its log tells why.
        self.input.send(band).or_else(|error| self.finish().and(Err(error)))
    }

    fn finish(&mut self) -> io::Result<()> {
        let written = self.input.finish();
        let status = self.process.wait()?;
        if status.success() {
            return written;
        }
        let mut log = Vec::new();
        self.log.rewind()?;
        self.log.read_to_end(&mut log)?;
        let log = String::from_utf8_lossy(&log);
        let lines: String = log.lines().take(LOG_LINES).flat_map(|line| ["\n  ", line]).collect();
        Err(io::Error::other(format!("ffmpeg failed ({status}){lines}")))
    }
}

impl Drop for Encoder {
    fn drop(&mut self) {
        // It has usually ended already.
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
