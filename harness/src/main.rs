fn main() -> std::process::ExitCode {
    wls_harness::cli::main()
}
