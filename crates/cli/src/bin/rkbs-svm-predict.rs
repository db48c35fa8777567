//! The replacement for LIBSVM's `svm-predict`.

fn main() -> std::process::ExitCode {
    rkbs_cli::libsvm::predict::main()
}
