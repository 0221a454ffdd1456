//! The `dotzero` command, linked with libtorch. `dotzero` hands it the commands that need that.

fn main() -> std::process::ExitCode {
    dotzero::unstable::provide_libtorch(&dotzero_torch::Libtorch);
    dotzero::command_line()
}
