//! The replacement for LIBSVM's `svm-scale`.

fn main() -> std::process::ExitCode {
    rkbs_cli::libsvm::scale::main()
}
