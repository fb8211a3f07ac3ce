//! Pipes frames to the `ffmpeg` on the PATH.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command, Stdio};

use super::{BackgroundWriter, VideoFormat};
use crate::film::{Band, Developer};
use crate::io::refusal;
use crate::scene::Scene;

/// Players need even sides.
const SCALE: &str = "scale=ceil(iw/2)*2:ceil(ih/2)*2:out_color_matrix=bt709:flags=bicubic+accurate_rnd";
/// Players guess the colours wrongly unless they are told. The tags go on the frames, because newer versions of ffmpeg
/// let those override the encoder's options.
const TAGS: &str = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv";
const MP4: &str = "-c:v libx264 -crf 17 -f mp4";
const WEBM: &str = "-c:v libvpx-vp9 -crf 24 -b:v 0 -cpu-used 4 -row-mt 1 -f webm";
/// ffmpeg's stdout is the nameless draft, so it never sees the user's file name. If it opens that as a file, it can seek
/// in it, and so put the index in front.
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

/// A running ffmpeg, which is ended when dropped.
#[derive(Debug)]
pub(super) struct Ffmpeg {
    process: Child,
    developer: Developer,
    input: BackgroundWriter<Vec<[u8; 4]>, io::Error>,
    log: File,
}

impl Ffmpeg {
    /// Starts to encode frames of `scene` into `draft`.
    pub fn start(format: VideoFormat, scene: &Scene, fps: f64, draft: File) -> io::Result<Self> {
        let developer = Developer::new(scene);
        let codec = match format {
            VideoFormat::Mp4 if developer.is_opaque() => MP4,
            VideoFormat::Mp4 => return Err(refusal("MP4 has no alpha; write a transparent video as .webm")),
            VideoFormat::WebM => WEBM,
        };
        let pixel_format = if developer.is_opaque() { "yuv420p" } else { "yuva420p" };
        let size = format!("{}x{}", scene.render.width, scene.render.height);
        let input = format!("-f rawvideo -pix_fmt rgba -video_size {size} -framerate {fps} -i pipe:0");
        let output = format!("-vf {SCALE},format={pixel_format},{TAGS} {codec} {DESTINATION}");
        let log = tempfile::tempfile()?;
        let mut command = Command::new("ffmpeg");
        command.args(format!("-loglevel error -xerror -y {input} {output}").split_whitespace());
        // ffmpeg obeys Ctrl-C even where we ignore it. In a group of its own, it ends only when its input does.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut process =
            command.stdin(Stdio::piped()).stdout(draft).stderr(log.try_clone()?).spawn().map_err(|error| {
                let cure = "install it and put it on the PATH, or write numbered pictures, as in frame-####.png";
                io::Error::other(format!("a video needs ffmpeg, which cannot be started ({}); {cure}", error.kind()))
            })?;
        let mut pipe = process.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let input =
            BackgroundWriter::start(WAITING_PIECES, move |piece: Vec<[u8; 4]>| pipe.write_all(piece.as_flattened()))?;
        Ok(Self { process, developer, input, log })
    }

    pub fn write(&mut self, band: Band<'_>) -> io::Result<()> {
        band.pixels.chunks(PIECE_PIXELS).try_for_each(|piece| {
            let mut developed = vec![[0; 4]; piece.len()];
            self.developer.develop(piece, &mut developed);
            // A broken pipe only tells that ffmpeg has ended, and its log tells why.
            self.input.send(developed).or_else(|error| self.finish().and(Err(error)))
        })
    }

    /// Closes the input, and waits until the draft is whole.
    pub fn finish(&mut self) -> io::Result<()> {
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

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        // It has usually ended already.
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
