//! Tells a damaged file from one that merely cannot be read just now, and saves what can be saved of it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Error, Result};
use dotzero_core::stop::Stopped;
use dotzero_core::version::OtherVersion;
use dotzero_core::words::counted;
use dotzero_engine::host::Progress;
use dotzero_network::{Checkpoint, Model};
use serde::de::DeserializeOwned;

use super::RunFolder;
use super::stored::read_log;
use crate::base::files;
use crate::network::{load_checkpoint, load_model};
use crate::training::Settings;

const DAMAGED: &str = "damaged";

/// Returns an error in reading a file if it proves the content bad, and fails with any other.
pub fn as_damage(error: Error) -> Result<Error> {
    let may_be_good = files::is_systems_fault(&error) || error.is::<Stopped>() || error.is::<OtherVersion>();
    if may_be_good { Err(error) } else { Ok(error) }
}

/// Whether `config` is missing, or is only the beginning of these settings' file.
pub fn is_missing_or_cut_short(config: &Path, settings: &Settings) -> Result<bool> {
    if !files::exists(config)? {
        return Ok(true);
    }
    let mut bytes = fs::read(config).with_context(|| format!("cannot read {}", config.display()))?;

    // A power cut may leave zeros where the rest should be.
    while bytes.last() == Some(&0) {
        bytes.pop();
    }

    let whole = settings.to_toml(true);
    Ok(bytes.len() < whole.trim_end().len() && whole.as_bytes().starts_with(&bytes))
}

impl RunFolder {
    /// Renames a damaged file, so that nothing is lost and nothing reads it again.
    pub fn set_aside(&self, path: &Path) -> Result<()> {
        if !files::exists(path)? {
            return Ok(());
        }

        let folder = self.file(DAMAGED);
        let name = path.file_name().unwrap_or_default().display();
        let mut places = (1..).map(|number| folder.join(format!("{number}-{name}")));
        let free = places.find(|place| !place.exists()).unwrap_or_default();

        let moved = fs::create_dir_all(&folder).and_then(|()| fs::rename(path, free));
        moved.with_context(|| format!("cannot set {} aside", path.display()))
    }

    /// The inner error is for a model that is missing or damaged, which the run can do without.
    pub fn read_model(&self, generation: u32) -> Result<Result<Model>> {
        match load_model(&self.model(generation)) {
            Ok(model) => Ok(Ok(model)),
            Err(error) => Ok(Err(as_damage(error)?)),
        }
    }

    /// The newest checkpoint that is whole, with its generation. Newer ones are set aside.
    pub fn newest_checkpoint(&self, progress: &dyn Progress) -> Result<Option<(u32, Checkpoint)>> {
        for generation in self.checkpoints()?.into_iter().rev() {
            let path = self.checkpoint(generation);
            let damage = match load_checkpoint(&path) {
                Ok(checkpoint) => return Ok(Some((generation, checkpoint))),
                Err(error) => as_damage(error)?,
            };

            self.set_aside(&path)?;
            progress.remark(format!(
                "A damaged checkpoint is set aside; falling back to the one before: {damage:#}"
            ));
        }
        Ok(None)
    }

    /// The rows of a log that can be read. If it has others, the file is set aside and written again.
    pub fn salvage_log<T: DeserializeOwned>(&self, name: &str, progress: &dyn Progress) -> Result<Vec<T>> {
        let path = self.file(name);
        let damage = match read_log(&path) {
            Ok(rows) => return Ok(rows),
            Err(error) => as_damage(error)?,
        };

        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let whole_rows: Vec<&[u8]> = bytes
            .split_inclusive(|&byte| byte == b'\n')
            .filter(|row| row.starts_with(b"{") && serde_json::from_slice::<T>(row).is_ok())
            .collect();

        self.set_aside(&path)?;
        files::write(&path, whole_rows.concat())?;
        let kept = counted(whole_rows.len(), "row");
        progress.remark(format!("A damaged log is set aside, and {kept} of it kept: {damage:#}"));
        read_log(&path)
    }
}
