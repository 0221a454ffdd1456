//! Links libtorch so that the binary finds it, and CUDA with it, with no variable set.

fn main() {
    println!("cargo:rerun-if-changed=build.rs");

    // Cargo does not pass a dependency's linker arguments on, so `dotzero-torch` sends them this way.
    let arguments = std::env::var("DEP_DOTZERO_TORCH_LINK_ARGUMENTS").unwrap_or_default();
    for argument in arguments.split_terminator('\t') {
        println!("cargo:rustc-link-arg={argument}");
    }
}
