//! Refuses work that would not fit in memory, before it allocates.
//!
//! A failed allocation aborts the process, and under a container's limit the system kills it with no failure at all.

use std::fmt::Display;

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::error::OutOfMemory;

/// Asking the system takes longer than filling less than this does.
const UNCHECKED_BYTES: usize = 16 << 20;

/// Fails unless `bytes` more can be had now. `what` is a noun, such as "the bonds". Nothing is reserved.
pub(crate) fn claim(bytes: usize, what: impl Display) -> Result<(), OutOfMemory> {
    let needed = bytes as u64;
    match (bytes >= UNCHECKED_BYTES).then(free_bytes).flatten() {
        Some(free) if needed > free => Err(OutOfMemory { what: what.to_string(), needed, free }),
        _ => Ok(()),
    }
}

/// [`Vec::reserve`], after a [`claim`] on what the vector grows by.
#[inline]
pub(crate) fn reserve<T>(items: &mut Vec<T>, more: usize, what: &str) -> Result<(), OutOfMemory> {
    if items.capacity() - items.len() < more {
        claim(more.max(items.capacity()).saturating_mul(size_of::<T>()), what)?;
        items.reserve(more);
    }
    Ok(())
}

/// The least of what the machine, the control group and the process's own limits leave. None where that is unknown.
fn free_bytes() -> Option<u64> {
    let mut system = System::new().ok()?;
    let pid = sysinfo::get_current_pid().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::everything());
    let details = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, details);
    let process = system.process(pid)?;

    // macOS compresses memory and adds swap as it goes, so its free memory says little.
    let in_machine = if cfg!(target_os = "macos") { system.total_memory() } else { system.available_memory() };
    let in_machine = (in_machine > 0).then(|| in_machine + system.free_swap());
    // A group's own figure of free memory counts cached files as used, though they give way.
    let in_group = process.cgroup_limits().map(|group| group.total_memory.saturating_sub(group.rss) + group.free_swap);
    [in_machine, in_group, under_own_limits(process)].into_iter().flatten().min()
}

/// What `ulimit -v` and `ulimit -d` leave.
#[cfg(target_os = "linux")]
fn under_own_limits(process: &sysinfo::Process) -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    let left = |resource, used: u64| Some(getrlimit(resource).current?.saturating_sub(used));
    [left(Resource::As, process.virtual_memory()), left(Resource::Data, process.memory())].into_iter().flatten().min()
}

#[cfg(not(target_os = "linux"))]
fn under_own_limits(_: &sysinfo::Process) -> Option<u64> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_no_machine_has_is_refused() {
        assert_eq!(claim(2 * UNCHECKED_BYTES, "a little"), Ok(()));
        let message = claim(1 << 60, "the bonds").unwrap_err().to_string();
        assert!(message.starts_with("not enough memory for the bonds: it needs 1099511627776 MiB"), "{message}");
    }
}
