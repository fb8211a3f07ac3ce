//! Ends a render from outside, at whatever stage it is: on a signal, or when its time is up.

use std::time::Duration;
use std::{io, thread};

use signal_hook::low_level;

use super::report::{Failure, Kind, Report};
use crate::output::AtomicFile;

pub fn watch(report: &Report, time_limit: Option<Duration>) -> io::Result<()> {
    #[cfg(unix)]
    watch_signals(report.clone())?;
    let Some(limit) = time_limit else { return Ok(()) };
    let report = report.clone();
    let watchdog = move || {
        thread::sleep(limit);
        let cure = "raise --time-limit, or lower the size or the samples";
        let message = format!("the time limit of {} s has passed; {cure}", limit.as_secs_f64());
        // Exit handlers would tear a graphics driver down under the threads that still use it.
        report.abort(Failure { kind: Kind::TimeLimit, message }, || AtomicFile::between_commits(|| low_level::exit(1)));
    };
    thread::Builder::new().spawn(watchdog).map(drop)
}

#[cfg(unix)]
fn watch_signals(report: Report) -> io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
    // With SIGXFSZ caught, a write past `ulimit -f` fails as one to a full disk does.
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGXFSZ])?;
    let listener = move || {
        let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) else { return };
        // Dying of the signal lets a shell's loop stop too.
        let die = || AtomicFile::between_commits(|| drop(low_level::emulate_default_handler(signal)));
        let message = format!("stopped by {}", low_level::signal_name(signal).unwrap_or("a signal"));
        report.abort(Failure { kind: Kind::Interrupted, message }, die);
        die();
    };
    thread::Builder::new().spawn(listener).map(drop)
}
