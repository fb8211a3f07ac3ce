//! `--stats`: what a render took, and why it failed if it did.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;

use super::Args;
use super::names::refuse_to_replace;
use crate::cli::{Outcome, console, exhaustion};
use crate::error::{Error, OutOfMemory};
use crate::io::{AtomicFile, has_extension};
use crate::job::Source;
use crate::render::RayCounts;

#[derive(Default, Serialize)]
pub struct Stats {
    pub backend: Option<String>,
    pub device: Option<String>,
    pub seconds: Seconds,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rays: Option<Rays>,
    pub frames: FrameCounts,
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Failure>,
}

#[derive(Default, Serialize)]
pub struct Seconds {
    pub load: f64,
    pub build: f64,
    pub render: f64,
    pub write: f64,
}

#[derive(Default, Serialize)]
pub struct FrameCounts {
    pub rendered: usize,
    pub skipped: usize,
}

/// Rays by kind, as JSON shows them.
#[derive(Serialize)]
pub struct Rays {
    camera: u64,
    reflection: u64,
    refraction: u64,
    shadow: u64,
    ao: u64,
}

impl From<RayCounts> for Rays {
    fn from(RayCounts { camera, reflection, refraction, shadow, ao }: RayCounts) -> Self {
        Self { camera, reflection, refraction, shadow, ao }
    }
}

impl Rays {
    pub fn total(&self) -> u64 {
        self.camera + self.reflection + self.refraction + self.shadow + self.ao
    }
}

#[derive(Serialize)]
pub struct Failure {
    pub kind: Kind,
    pub message: String,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// The same command fails on any machine.
    Input,
    /// Another machine, or another try, may do.
    Machine,
    TimeLimit,
    #[cfg(unix)]
    Interrupted,
}

impl Failure {
    pub fn of(error: &(dyn std::error::Error + 'static)) -> Self {
        use ErrorKind::{InvalidData, InvalidFilename, InvalidInput, IsADirectory, NotADirectory, NotFound};
        let mut causes = std::iter::successors(Some(error), |error| error.source());
        let kind = match error.downcast_ref() {
            _ if causes.any(|cause| cause.is::<OutOfMemory>()) => Kind::Machine,
            Some(Error::Read { source, .. } | Error::Write { source, .. }) => match source.kind() {
                InvalidData | InvalidFilename | InvalidInput | IsADirectory | NotADirectory | NotFound => Kind::Input,
                _ => Kind::Machine,
            },
            Some(Error::Gpu(_) | Error::Memory(_) | Error::Threads(_)) | None => Kind::Machine,
            Some(_) => Kind::Input,
        };
        Self { kind, message: error.to_string() }
    }
}

/// The statistics so far. Clones share them, so that whichever thread ends the command can write them.
#[derive(Clone)]
pub struct Report(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    stats: Stats,
    to_stdout: bool,
    file: Option<(PathBuf, AtomicFile)>,
    /// Whether the file is known to be none of the inputs, which a broken scene cannot tell.
    is_clear: bool,
    is_finished: bool,
}

impl Report {
    pub fn new(args: &Args) -> Result<Self, Error> {
        let mut state = State { to_stdout: args.stats.as_ref().is_some_and(|path| *path == *"-"), ..State::default() };
        if let Some(path) = args.stats.as_ref().filter(|_| !state.to_stdout) {
            let input = if let Source::File(input) = args.scene.source() { Some(input) } else { None };
            refuse_to_replace(path, &Vec::from_iter(input.into_iter().chain([args.output.clone()])))?;
            let file = AtomicFile::create(path)?;
            state.is_clear = file.is_device() || !path.is_file() || has_extension(path, "json");
            state.file = Some((path.clone(), file));
        }
        Ok(Self(Arc::new(Mutex::new(state))))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Fails if the file is one of `inputs`, and else returns it.
    pub fn clear_of(&self, inputs: &[PathBuf]) -> Result<Option<PathBuf>, Error> {
        let mut state = self.state();
        let path = state.file.as_ref().map(|(path, _)| path.clone());
        let checked = path.iter().try_for_each(|path| refuse_to_replace(path, inputs));
        state.is_clear = checked.is_ok();
        checked.map(|()| path)
    }

    pub fn add(&self, change: impl FnOnce(&mut Stats)) {
        change(&mut self.state().stats);
    }

    pub fn finish(&self, failure: Option<Failure>) -> Outcome {
        self.state().finish(failure)
    }

    /// Has a failed allocation end the command with its statistics.
    pub fn watch_memory(&self) -> std::io::Result<()> {
        let report = self.clone();
        exhaustion::watch(move |message| {
            let exit = || AtomicFile::between_commits(|| signal_hook::low_level::exit(1));
            report.abort(Failure { kind: Kind::Machine, message }, exit);
        })
    }

    /// Unless the command has finished: writes the statistics, and runs `end` before it can.
    pub fn abort(&self, failure: Failure, end: impl FnOnce()) {
        let mut state = self.state();
        if !state.is_finished {
            console::error(&failure.message);
            state.finish(Some(failure)).unwrap_or_else(console::error);
            end();
        }
    }
}

impl State {
    fn finish(&mut self, failure: Option<Failure>) -> Outcome {
        (self.is_finished, self.stats.error, self.stats.warnings) = (true, failure, console::warnings());
        match self.file.take().filter(|_| self.is_clear) {
            Some((_, file)) => Ok(file.commit_bytes((serde_json::to_string_pretty(&self.stats)? + "\n").as_bytes())?),
            None if self.to_stdout => console::print_json(&self.stats),
            None => Ok(()),
        }
    }
}
