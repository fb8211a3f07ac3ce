//! The `raylume` command.
fn main() {}
