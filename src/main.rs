fn main() -> std::process::ExitCode {
    codeanalyze::cli::run()
}
