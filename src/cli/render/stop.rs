//! Ends a render from outside, at whatever stage it is: on a signal, when its time is up, or when memory runs out.

use std::time::Duration;
use std::{io, thread};

use signal_hook::low_level;

use super::report::{Failure, FailureKind, Report};
use crate::cli::exhaustion;
use crate::io::AtomicFile;

pub fn watch(report: &Report, time_limit: Option<Duration>) -> io::Result<()> {
    let reporter = report.clone();
    exhaustion::watch(move |message| reporter.abort(Failure { kind: FailureKind::Machine, message }, exit_at_once))?;
    #[cfg(unix)]
    watch_signals(report.clone())?;
    time_limit.map_or(Ok(()), |limit| watch_time(report.clone(), limit))
}

/// This runs no exit handlers, which would tear a graphics driver down under the threads that still use it.
fn exit_at_once() {
    AtomicFile::between_commits(|| low_level::exit(1));
}

fn watch_time(report: Report, limit: Duration) -> io::Result<()> {
    let watchdog = move || {
        thread::sleep(limit);
        let cure = "raise --time-limit, or lower the size or the samples";
        let message = format!("the time limit of {} s has passed; {cure}", limit.as_secs_f64());
        report.abort(Failure { kind: FailureKind::TimeLimit, message }, exit_at_once);
    };
    thread::Builder::new().spawn(watchdog).map(drop)
}

#[cfg(unix)]
fn watch_signals(report: Report) -> io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
    // A shell starts its background jobs with SIGINT ignored, so that Ctrl-C spares them.
    let heeded = [SIGINT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal));
    // With SIGXFSZ caught, a write past `ulimit -f` fails as one to a full disk does.
    let mut signals = signal_hook::iterator::Signals::new(heeded.chain([SIGXFSZ]))?;
    let listener = move || {
        let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) else { return };
        let die = || AtomicFile::between_commits(|| die_of(signal));
        let message = format!("stopped by {}", low_level::signal_name(signal).unwrap_or("a signal"));
        report.abort(Failure { kind: FailureKind::Interrupted, message }, die);
        die();
    };
    thread::Builder::new().spawn(listener).map(drop)
}

/// Dying of the signal lets a shell's loop stop too.
#[cfg(unix)]
fn die_of(signal: libc::c_int) {
    // A container's first process is immune to its own signals, so it exits with the status that a shell would show.
    if std::process::id() != 1 {
        let _ = low_level::emulate_default_handler(signal);
    }
    low_level::exit(128 + signal);
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "neither the standard library nor signal-hook tells how a signal is handled")]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with a null new action the call only writes the current one to it.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}
