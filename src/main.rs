//! The `dotzero` command.

fn main() -> std::process::ExitCode {
    dotzero::command_line()
}
