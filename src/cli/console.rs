//! Results go to stdout; messages and progress go to stderr.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use indexmap::IndexSet;
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use serde::Serialize;

use super::{CommandResult, wording};
use crate::job::Event;
use crate::render::{Backend, Renderer};

/// Work that ends sooner than this shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(500);
const STEPS: u64 = 1000;

static WARNINGS: LazyLock<Mutex<IndexSet<String>>> = LazyLock::new(Mutex::default);

/// Prints a line of results. A reader that has gone, as `head` does, is no failure.
pub fn print(line: impl Display) -> CommandResult {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write to stdout: {error}").into())
        }
        _ => Ok(()),
    }
}

pub fn print_json(value: &impl Serialize) -> CommandResult {
    print(serde_json::to_string_pretty(value)?)
}

/// Prints a message. If stderr is closed, there is nobody left to tell.
pub fn note(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub fn error(message: impl Display) {
    note(format_args!("error: {message}"));
}

/// Prints an error in the command's words.
pub fn fail(cause: &(dyn std::error::Error + 'static)) {
    error(wording::of_error(cause));
}

/// Prints a warning once, however many frames give it.
pub fn warn(message: impl Display) {
    let message = wording::of_text(&message.to_string());
    if WARNINGS.lock().unwrap_or_else(PoisonError::into_inner).insert(message.clone()) {
        note(format_args!("warning: {message}"));
    }
}

/// The warnings so far.
pub fn warnings() -> Vec<String> {
    WARNINGS.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
}

/// The back end with its device.
pub fn describe(renderer: &Renderer) -> String {
    format!("{}: {}", renderer.backend(), renderer.device())
}

/// Shows a job's warnings and progress.
#[derive(Default)]
pub struct EventPrinter {
    progress: Option<Progress>,
}

impl EventPrinter {
    pub fn print(&mut self, event: Event<'_>) {
        match event {
            Event::Warning(warning) => warn(warning),
            Event::Started { backend, .. } => self.progress = Some(Progress::new(backend)),
            Event::Progress(share) => self.progress.iter_mut().for_each(|progress| progress.report(share)),
        }
    }
}

/// A bar that appears on a terminal once work proves long, and clears itself when dropped.
struct Progress {
    label: String,
    start: Instant,
    bar: Option<ProgressBar>,
}

impl Progress {
    fn new(backend: Backend) -> Self {
        Self { label: format!("rendering on {backend}"), start: Instant::now(), bar: None }
    }

    fn report(&mut self, share: f32) {
        let elapsed = self.start.elapsed();
        if elapsed > BAR_DELAY && share > 0.0 {
            let bar = self.bar.get_or_insert_with(|| {
                let style = ProgressStyle::with_template("{prefix} {wide_bar} {percent:>3}%, {msg} left");
                let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
                ProgressBar::new(STEPS).with_style(style).with_prefix(self.label.clone())
            });
            // The bar's own estimate would miss the work done before it appeared.
            let left = (elapsed.as_secs_f32() * (1.0 - share) / share).ceil() as u32;
            bar.set_message(format!("{:#}", HumanDuration(Duration::from_secs(left.into()))));
            bar.set_position((share * STEPS as f32) as u64);
        }
    }
}
