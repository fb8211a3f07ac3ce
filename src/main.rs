//! The `raylume` command.

fn main() -> std::process::ExitCode {
    raylume::cli::main()
}
