//! The `raylume` command.

use std::env;

#[global_allocator]
static ALLOCATOR: raylume::cli::Allocator = raylume::cli::Allocator;

fn main() -> std::process::ExitCode {
    // Mesa's device-select layer looks for a desktop, and prints an "error" on a server that has none.
    if cfg!(target_os = "linux")
        && ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"].iter().all(|name| env::var_os(name).is_none())
    {
        // SAFETY: no other thread has started yet.
        #[expect(unsafe_code, reason = "the environment is the only way to turn the layer off")]
        unsafe {
            env::set_var("NODEVICE_SELECT", "1");
        }
    }
    raylume::cli::main()
}
