//! Ends the command in good order when an allocation fails.
//!
//! The library checks for room before its large allocations. This catches all the others, which would abort.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread::{self, Thread};
use std::time::Duration;
use std::{fmt, io};

use signal_hook::low_level;

use super::console;

/// Memory that is held back, so that the failure can be reported. It is never touched.
const RESERVE_BYTES: usize = 4 << 20;
/// How long the report may take. The thread whose allocation failed may hold a lock that the report needs.
const REPORT_TIME: Duration = Duration::from_secs(5);

static REPORTER: OnceLock<Thread> = OnceLock::new();
static REFUSED_BYTES: AtomicUsize = AtomicUsize::new(0);

/// The system's allocator, except that a failure ends the process with a message and status 1.
pub struct Allocator;

// SAFETY: every call goes to `System` unchanged, and what it returns is passed on. Nothing here unwinds or allocates.
#[expect(unsafe_code, reason = "stable Rust has no other hook for a failed allocation")]
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        or_exit(unsafe { System.realloc(block, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn or_exit(block: *mut u8, bytes: usize) -> *mut u8 {
    if block.is_null() { exit(bytes) } else { block }
}

#[cold]
fn exit(bytes: usize) -> ! {
    let is_first = REFUSED_BYTES.compare_exchange(0, bytes, Relaxed, Relaxed).is_ok();
    match REPORTER.get() {
        Some(reporter) => reporter.unpark(),
        None if is_first => {
            console::error(Message);
            low_level::exit(1);
        }
        None => {}
    }
    thread::sleep(REPORT_TIME);
    low_level::exit(1)
}

/// Has `report` tell of a failed allocation, on a thread of its own. It should end the process.
pub fn watch(report: impl FnOnce(String) + Send + 'static) -> io::Result<()> {
    static RESERVE: Mutex<Vec<u8>> = Mutex::new(Vec::new());
    let keep = |reserve| *RESERVE.lock().unwrap_or_else(PoisonError::into_inner) = reserve;
    let reporter = thread::Builder::new().spawn(move || {
        while REFUSED_BYTES.load(Relaxed) == 0 {
            thread::park();
        }
        keep(Vec::new());
        report(Message.to_string());
    })?;
    REPORTER.get_or_init(|| reporter.thread().clone());
    keep(Vec::with_capacity(RESERVE_BYTES));
    Ok(())
}

/// glibc sets 64 MiB of addresses aside for each thread's arena, which counts against `ulimit -v` though it is empty.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn limit_arenas() {
    const BYTES_PER_ARENA: u64 = 1 << 30;
    let Some(cap) = rustix::process::getrlimit(rustix::process::Resource::As).current else { return };
    // SAFETY: the call takes two integers, and no other thread has started yet.
    #[expect(unsafe_code, reason = "with its arenas, a job needs about three times the cap")]
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, (cap / BYTES_PER_ARENA).clamp(1, 1024) as libc::c_int);
    }
}

/// It prints without allocating.
struct Message;

impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let refused = REFUSED_BYTES.load(Relaxed).div_ceil(1 << 20);
        write!(out, "not enough memory: the system refused {refused} MiB more")
    }
}
