//! Compiles this crate's C++, links its tests with libtorch, and tells the crates that depend on it how to do the same.

#[path = "src/version.rs"]
mod version;

use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    let Some(folder) = env::var_os("DEP_TCH_LIBTORCH_LIB").map(PathBuf::from) else { return };

    // Resolve links, so that an installed binary outlives the checkout.
    let folder = fs::canonicalize(&folder).unwrap_or(folder);
    println!("cargo:rustc-env=DOTZERO_LIBTORCH={}", folder.display());

    // tch checks the version only of a PyTorch that it finds by itself.
    let found = version::version_in(&folder).unwrap_or("of unknown version".into());
    if found != version::NEEDED {
        return println!("cargo::error={}", version::mismatch(&folder, &found));
    }
    println!("cargo:version={found}");
    println!("cargo:rerun-if-changed={}", folder.join("../include/torch/headeronly/version.h").display());

    compile_cpp(&folder.join("../include"));

    let mut search_arguments = vec![format!("-Wl,-rpath,{}", folder.display())];
    let mut load_arguments = Vec::new();
    if env::var("CARGO_CFG_TARGET_OS").as_deref() == Ok("linux") {
        // A runpath, unlike an rpath, gives way to LD_LIBRARY_PATH on another machine.
        search_arguments.push("-Wl,--enable-new-dtags".into());
        // No symbol of libtorch.so is used, so the linker would drop it, and CUDA with it.
        load_arguments.extend(["-Wl,--no-as-needed".into(), "-ltorch".into()]);
    }

    for argument in search_arguments.iter().chain(&load_arguments) {
        println!("cargo:rustc-link-arg={argument}");
    }
    println!("cargo:search_arguments={}", search_arguments.join("\t"));
    println!("cargo:load_arguments={}", load_arguments.join("\t"));
}

fn compile_cpp(headers: &Path) {
    const SOURCE: &str = "src/beyond_tch.cpp";
    println!("cargo:rerun-if-changed={SOURCE}");

    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").opt_level(0).define("GLOG_USE_GLOG_EXPORT", None);
    build.flag("-isystem").flag(headers).file(SOURCE).compile("beyond_tch");
}
