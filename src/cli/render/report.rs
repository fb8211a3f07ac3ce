//! `--stats`: what a render took, and why it failed if it did.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;

use super::Args;
use crate::cli::{CommandResult, console, wording};
use crate::error::Error;
use crate::io::{AtomicFile, has_extension};
use crate::job::{JobStats, Monitor, Source, refuse_to_replace};

#[derive(Serialize)]
struct Json {
    #[serde(flatten)]
    stats: JobStats,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Failure>,
}

#[derive(Serialize)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FailureKind {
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
        let is_bad_input = error.downcast_ref().is_some_and(Error::is_bad_input);
        let kind = if is_bad_input { FailureKind::Input } else { FailureKind::Machine };
        Self { kind, message: wording::of_error(error) }
    }
}

/// Writes the statistics once. Clones share that duty, so that whichever thread ends the command can do it.
#[derive(Clone)]
pub struct Report {
    monitor: Monitor,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    to_stdout: bool,
    file: Option<AtomicFile>,
    /// Whether the file is known to be none of the inputs. If the scene is broken, its inputs are never known.
    is_safe_to_write: bool,
    is_finished: bool,
}

impl Report {
    pub fn new(args: &Args, monitor: Monitor) -> Result<Self, Error> {
        let mut state = State { to_stdout: args.stats.as_deref() == Some(Path::new("-")), ..State::default() };
        if let Some(path) = args.stats_file() {
            let input = if let Source::File(input) = args.scene.source() { Some(input) } else { None };
            refuse_to_replace(path, &Vec::from_iter(input.into_iter().chain([args.output.clone()])))?;
            let file = AtomicFile::create(path)?;
            state.is_safe_to_write = file.is_device() || !path.is_file() || has_extension(path, "json");
            state.file = Some(file);
        }
        Ok(Self { monitor, state: Arc::new(Mutex::new(state)) })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Fails if the file of statistics is one of `inputs`.
    pub fn protect(&self, inputs: &[PathBuf]) -> Result<(), Error> {
        let mut state = self.state();
        let checked = state.file.iter().try_for_each(|file| refuse_to_replace(file.path(), inputs));
        state.is_safe_to_write = checked.is_ok();
        checked
    }

    pub fn finish(&self, failure: Option<Failure>) -> CommandResult {
        let stats = self.monitor.stats();
        self.state().finish(stats, failure)
    }

    /// Writes the statistics and calls `exit`, unless the command has finished by itself.
    pub fn abort(&self, failure: Failure, exit: impl FnOnce()) {
        let mut state = self.state();
        if !state.is_finished {
            // Holding the lock keeps the job from finishing more frames than the statistics count.
            let stats = self.monitor.lock_stats();
            console::error(&failure.message);
            state.finish(stats.clone(), Some(failure)).unwrap_or_else(|error| console::fail(&*error));
            exit();
        }
    }
}

impl State {
    fn finish(&mut self, stats: JobStats, error: Option<Failure>) -> CommandResult {
        self.is_finished = true;
        // The command has warnings of its own, and its own words for the job's.
        let json = Json { stats: JobStats { warnings: console::warnings(), ..stats }, error };
        match self.file.take().filter(|_| self.is_safe_to_write) {
            Some(file) => Ok(file.commit_bytes((serde_json::to_string_pretty(&json)? + "\n").as_bytes())?),
            None if self.to_stdout => console::print_json(&json),
            None => Ok(()),
        }
    }
}
