//! The version of a libtorch on disk. build.rs uses this too.

use std::path::Path;

/// tch has no call for this, so it comes from the header beside the library.
pub fn version_in(folder: &Path) -> String {
    let header = folder.join("../include/torch/headeronly/version.h");
    let header = std::fs::read_to_string(header).unwrap_or_default();
    let part =
        |name| header.lines().find_map(|row| row.strip_prefix(&format!("#define TORCH_VERSION_{name} ")));
    let version: Option<Vec<&str>> = ["MAJOR", "MINOR", "PATCH"].into_iter().map(part).collect();
    version.map_or("of unknown version".into(), |parts| parts.join("."))
}
