//! What the process has from the system: files, pipes and memory.

pub(crate) mod memory;
