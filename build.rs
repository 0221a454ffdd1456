//! Links `dotzero-libtorch` so that it finds libtorch, and CUDA with it, with no variable set.

use std::env;

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    let Ok(version) = env::var("DEP_DOTZERO_TORCH_VERSION") else { return };
    println!("cargo:rustc-env=DOTZERO_LIBTORCH_VERSION={version}");

    // Cargo does not pass a dependency's linker arguments on, so `dotzero-torch` sends them this way.
    // The search path loads nothing by itself, and the library's tests need it too.
    for argument in env::var("DEP_DOTZERO_TORCH_SEARCH_ARGUMENTS").unwrap_or_default().split_terminator('\t')
    {
        println!("cargo:rustc-link-arg={argument}");
    }
    for argument in env::var("DEP_DOTZERO_TORCH_LOAD_ARGUMENTS").unwrap_or_default().split_terminator('\t') {
        println!("cargo:rustc-link-arg-bin=dotzero-libtorch={argument}");
    }
}
