fn main() -> std::process::ExitCode {
    codeanalyze::run()
}
