//! Why this process has no libtorch, and what mends that.

use std::sync::OnceLock;

use anyhow::{Context, Result};
use dotzero_network::{TensorLibrary, loaded_libtorch};

const WHY_NOT_INSTALLED: &str = if cfg!(feature = "libtorch") {
    "the program that has it is missing; keep dotzero-libtorch beside dotzero, as installing does"
} else {
    "this dotzero was built without it; run `scripts/setup && scripts/install` in a checkout of dotzero, or \
     install it with `--features libtorch`"
};

static WHY_NO_LIBTORCH: OnceLock<String> = OnceLock::new();

/// For a program that is installed in another way than by cargo.
pub fn explain_no_libtorch(reason: impl Into<String>) {
    _ = WHY_NO_LIBTORCH.set(reason.into());
}

pub fn why_no_libtorch() -> &'static str {
    WHY_NO_LIBTORCH.get().map_or(WHY_NOT_INSTALLED, String::as_str)
}

pub fn libtorch_for_a_gpu() -> Result<&'static dyn TensorLibrary> {
    loaded_libtorch().with_context(|| format!("a GPU needs libtorch, but {}", why_no_libtorch()))
}
