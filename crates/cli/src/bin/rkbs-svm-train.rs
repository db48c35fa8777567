//! The replacement for LIBSVM's `svm-train`.

fn main() -> std::process::ExitCode {
    rkbs_cli::libsvm::train::main()
}
