//! The libtorch that this process has loaded: where it is, how it is set up, and what its errors mean.

use std::path::{Path, PathBuf};

use anyhow::{Error, anyhow};
use dotzero_network::device::OutOfMemory;
use tch::TchError;

/// The path of a library that this process has loaded, where the system tells.
pub fn loaded(library: &str) -> Option<String> {
    let maps = std::fs::read_to_string("/proc/self/maps").ok()?;
    maps.lines().filter(|row| row.ends_with(library)).find_map(|row| Some(row[row.find('/')?..].to_owned()))
}

pub fn libtorch_folder() -> PathBuf {
    let in_use = loaded("/libtorch_cpu.so").and_then(|path| Some(Path::new(&path).parent()?.to_owned()));
    in_use.unwrap_or(option_env!("DOTZERO_LIBTORCH").unwrap_or("unknown").into())
}

/// Call this on a thread before it runs the network.
pub fn prepare_thread() {
    thread_local! {
        // Each of our threads has its own batches, and libtorch's threads would only compete with them.
        static PREPARED: () = tch::set_num_threads(1);
    }
    PREPARED.with(|()| ());
    keep_freed_memory();
}

/// By default glibc hands large blocks back to the system, and every tensor then starts with page faults.
fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        static ONCE: std::sync::Once = std::sync::Once::new();
        // SAFETY: these only set thresholds of the allocator.
        ONCE.call_once(|| unsafe {
            libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
            libc::mallopt(libc::M_TRIM_THRESHOLD, 256 << 20);
            // libtorch mixes tiny blocks with large ones, and each large one would sweep up the "fast" bins.
            libc::mallopt(libc::M_MXFAST, 0);
        });
    }
}

/// Shortens libtorch's error, which comes with a C++ backtrace. `advice` is for when memory ran out.
pub fn explain(error: &TchError, advice: &'static str) -> Error {
    // tch keeps nothing of a C++ exception but its text.
    let message = error.to_string();
    if message.contains("out of memory") || message.contains("can't allocate memory") {
        return OutOfMemory { advice }.into();
    }
    anyhow!("libtorch failed: {}", message.lines().next().unwrap_or_default())
}
