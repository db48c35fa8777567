//! The `rkbs` program.

fn main() -> std::process::ExitCode {
    rkbs_cli::main()
}
