//! The `dotzero` command, linked with libtorch. `dotzero` hands it the commands that need that.

/// Self-play makes many small allocations, and glibc's allocator is set up for libtorch's large ones.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    if let Err(mismatch) = dotzero_torch::Libtorch::check_version() {
        eprintln!("error: {mismatch}");
        return std::process::ExitCode::FAILURE;
    }

    dotzero_network::provide_libtorch(&dotzero_torch::Libtorch);
    dotzero::cli::main()
}
