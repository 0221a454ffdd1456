//! libtorch, if this process has it. Loading it costs half a second and 440 MB, so the library never links it: a
//! program that does provides it here.

use std::sync::OnceLock;

use anyhow::{Context, Result};
use dotzero_network::TensorLibrary;

const WHY_NOT_INSTALLED: &str = if cfg!(feature = "libtorch") {
    "the program that has it is missing; keep dotzero-libtorch beside dotzero, as installing does"
} else {
    "this dotzero was built without it; run `scripts/setup && scripts/install` in a checkout of dotzero, or \
     install it with `--features libtorch`"
};

static LIBTORCH: OnceLock<&'static dyn TensorLibrary> = OnceLock::new();
static WHY_NO_LIBTORCH: OnceLock<String> = OnceLock::new();

/// For a program that is installed in another way than by cargo.
pub fn explain_no_libtorch(reason: impl Into<String>) {
    _ = WHY_NO_LIBTORCH.set(reason.into());
}

pub fn why_no_libtorch() -> &'static str {
    WHY_NO_LIBTORCH.get().map_or(WHY_NOT_INSTALLED, String::as_str)
}

pub fn provide_libtorch(libtorch: &'static dyn TensorLibrary) {
    _ = LIBTORCH.set(libtorch);
}

pub fn loaded_libtorch() -> Option<&'static dyn TensorLibrary> {
    #[cfg(all(test, feature = "libtorch"))]
    provide_libtorch(&dotzero_torch::Libtorch);

    LIBTORCH.get().copied()
}

/// `purpose` is what the error says needs it.
pub fn libtorch_for(purpose: &str) -> Result<&'static dyn TensorLibrary> {
    loaded_libtorch().with_context(|| format!("{purpose} needs libtorch, but {}", why_no_libtorch()))
}
