//! Hands a command that needs libtorch to the program that is linked with it.

use std::env;
use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Context, Result};
use dotzero_network::{explain_no_libtorch, loaded_libtorch};

const PROGRAM: &str = "dotzero-libtorch";
const WHY_NOT_INSTALLED: &str = if cfg!(feature = "libtorch") {
    "the program that has it is missing; keep dotzero-libtorch beside dotzero, as installing does"
} else {
    "this dotzero was built without it; run `scripts/setup && scripts/install` in a checkout of dotzero, or \
     install it with `--features libtorch`"
};

/// Returns only if there is no need or no way. Otherwise that program takes this process over, with its arguments,
/// its unread input and its id.
pub fn load_libtorch() -> Result<()> {
    explain_no_libtorch(WHY_NOT_INSTALLED);
    if loaded_libtorch().is_some() || !cfg!(feature = "libtorch") {
        return Ok(());
    }

    let own_path = env::current_exe()
        .and_then(|path| path.canonicalize())
        .context("cannot find dotzero's own folder")?;
    let program = own_path.with_file_name(PROGRAM);

    let mut arguments = env::args_os();
    let name = arguments.next().unwrap_or("dotzero".into());
    let error = Command::new(&program).arg0(name).args(arguments).exec();

    // Much works without it, and the rest names what is missing.
    if error.kind() == ErrorKind::NotFound {
        return Ok(());
    }
    Err(error).with_context(|| format!("cannot run {}", program.display()))
}
