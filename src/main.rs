//! The `dotzero` command.

fn main() -> std::process::ExitCode {
    dotzero::cli::main()
}
