//! `dotzero completions`: a script that completes commands and flags in a shell.

use anyhow::Result;
use clap_complete::{Shell, generate};

use super::output::put;

/// Prints a script that completes commands and flags in your shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(dotzero completions bash)
  dotzero completions fish > ~/.config/fish/completions/dotzero.fish")]
pub struct Args {
    shell: Shell,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut script = Vec::new();
        generate(self.shell, &mut super::command(), "dotzero", &mut script);
        put(String::from_utf8_lossy(&script))
    }
}
