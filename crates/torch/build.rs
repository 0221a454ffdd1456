//! Links this crate's tests with libtorch, and tells the crates that depend on it how to do the same.

use std::path::PathBuf;
use std::{env, fs};

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    let Some(folder) = env::var_os("DEP_TCH_LIBTORCH_LIB").map(PathBuf::from) else { return };

    // Resolve links, so that an installed binary outlives the checkout.
    let folder = fs::canonicalize(&folder).unwrap_or(folder);
    println!("cargo:rustc-env=DOTZERO_LIBTORCH={}", folder.display());

    let mut arguments = vec![format!("-Wl,-rpath,{}", folder.display())];
    if env::var("CARGO_CFG_TARGET_OS").as_deref() == Ok("linux") {
        // A runpath, unlike an rpath, gives way to LD_LIBRARY_PATH on another machine.
        arguments.push("-Wl,--enable-new-dtags".into());
        // No symbol of libtorch.so is used, so the linker would drop it, and CUDA with it.
        arguments.extend(["-Wl,--no-as-needed".into(), "-ltorch".into()]);
    }

    for argument in &arguments {
        println!("cargo:rustc-link-arg={argument}");
    }
    println!("cargo:link_arguments={}", arguments.join("\t"));
}
