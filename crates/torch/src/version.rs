//! The version of a libtorch on disk. build.rs uses this too.

use std::fs;
use std::path::Path;

/// The one that tch is written for. With another, a program may build and then crash, or compute something else.
pub const NEEDED: &str = "2.11.0";

pub fn mismatch(folder: &Path, found: &str) -> String {
    format!(
        "the libtorch in {} is {found}, and dotzero needs {NEEDED}; run `pip install torch=={NEEDED}`, or \
         `scripts/setup` in a checkout of dotzero",
        folder.display()
    )
}

/// tch has no call for this, so it comes from the header beside the library.
pub fn version_in(folder: &Path) -> Option<String> {
    // Older versions have it in the second place.
    let headers = ["torch/headeronly/version.h", "torch/csrc/api/include/torch/version.h"];
    let header =
        headers.iter().find_map(|name| fs::read_to_string(folder.join("../include").join(name)).ok())?;

    let part =
        |name| header.lines().find_map(|row| row.strip_prefix(&format!("#define TORCH_VERSION_{name} ")));
    let version: Option<Vec<&str>> = ["MAJOR", "MINOR", "PATCH"].into_iter().map(part).collect();
    Some(version?.join("."))
}
