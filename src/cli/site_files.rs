//! `dotzero site-files`: what `scripts/site` takes from the program.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use dotzero_network::cpu::to_int8_file;

use crate::network::built_in_model;
use crate::server::page_files;

/// Writes the page's files, and the built-in model in int8
#[derive(clap::Args)]
pub struct Args {
    /// A new folder
    out: PathBuf,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut files = page_files()?;
        files.push(("model.int8".into(), to_int8_file(&built_in_model()?.graph()?)?.into()));
        fs::create_dir(&self.out)?;

        for (name, content) in files {
            let path = self.out.join(name);
            fs::create_dir_all(path.parent().unwrap_or(&self.out))?;
            fs::write(path, content)?;
        }
        Ok(())
    }
}
