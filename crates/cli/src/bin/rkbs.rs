//! The `rkbs` program.

fn main() -> std::process::ExitCode {
    rkbs_cli::main(std::env::args_os())
}
