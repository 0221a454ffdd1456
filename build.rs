//! Links libtorch so that the binary finds it, and CUDA with it, with no variable set.

use std::{env, fs, path::PathBuf};

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    let Some(folder) = env::var_os("DEP_TCH_LIBTORCH_LIB").map(PathBuf::from) else { return };
    // Resolve links, so that an installed binary outlives the checkout.
    let folder = fs::canonicalize(&folder).unwrap_or(folder);
    println!("cargo:rustc-env=DOTZERO_LIBTORCH={}", folder.display());
    println!("cargo:rustc-link-arg=-Wl,-rpath,{}", folder.display());
    if env::var("CARGO_CFG_TARGET_OS").as_deref() == Ok("linux") {
        // A runpath, unlike an rpath, gives way to LD_LIBRARY_PATH on another machine.
        println!("cargo:rustc-link-arg=-Wl,--enable-new-dtags");
        // No symbol of libtorch.so is used, so the linker would drop it, and CUDA with it.
        println!("cargo:rustc-link-arg=-Wl,--no-as-needed");
        println!("cargo:rustc-link-arg=-ltorch");
    }
}
