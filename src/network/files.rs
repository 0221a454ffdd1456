//! Models and checkpoints on disk.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dotzero_network::{Architecture, Checkpoint, Model};

use crate::base::files;

const LARGEST_FILE: u64 = 4 << 30;

pub fn built_in_model() -> Result<Model> {
    Model::from_bytes(include_bytes!("../../models/default.safetensors"))
}

/// The file that `path` stands for: itself, or the newest model of a run folder.
pub fn locate_model(path: &Path) -> Result<PathBuf> {
    let path = files::expand_home(path);
    if !files::exists(&path)? {
        let message = format!("there is no model at {}; name a model file or a run folder", path.display());
        return Err(io::Error::new(ErrorKind::NotFound, message).into());
    }
    if !path.is_dir() {
        return Ok(path);
    }

    let found = newest_in(&path.join("models"))?.or(newest_in(&path)?);
    found.with_context(|| format!("{} holds no model; name a model file or a run folder", path.display()))
}

/// Whether `path` is the word for the built-in model. A file of that name comes first.
fn names_built_in(path: &Path) -> bool {
    path == "builtin" && !path.exists()
}

/// Loads a model file, the newest model of a run folder, or `builtin`.
pub fn load_model(path: &Path) -> Result<Model> {
    if names_built_in(path) {
        return built_in_model();
    }
    let path = locate_model(path)?;
    let model = read(&path).and_then(|bytes| Model::from_bytes(&bytes));
    model.with_context(|| format!("cannot load the model {}", path.display()))
}

/// The models of a run folder, oldest first, each with its generation.
pub fn models_of_run(run: &Path) -> Result<Vec<(u32, PathBuf)>> {
    let folder = files::expand_home(run).join("models");
    let generations = if folder.is_dir() { files::numbered(&folder)? } else { Vec::new() };
    ensure!(
        !generations.is_empty(),
        "{} is not a run; name a folder that `dotzero train` made",
        run.display()
    );

    Ok(generations
        .into_iter()
        .map(|generation| (generation, files::numbered_path(&folder, generation)))
        .collect())
}

pub fn load_checkpoint(path: &Path) -> Result<Checkpoint> {
    let checkpoint = read(path).and_then(|bytes| Checkpoint::from_bytes(&bytes));
    checkpoint.with_context(|| format!("cannot load the checkpoint {}", path.display()))
}

fn newest_in(folder: &Path) -> Result<Option<PathBuf>> {
    Ok(files::numbered(folder)?.last().map(|&number| files::numbered_path(folder, number)))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let found = fs::metadata(path)?;
    ensure!(found.is_file() && found.len() <= LARGEST_FILE, "it is not a file of at most 4 GiB");
    Ok(fs::read(path)?)
}

/// Whether `path` names a model that only libtorch can run. If it names none, whoever loads it will say so.
pub fn needs_libtorch(path: &Path) -> bool {
    let is_resnet = |model: Model| model.shape.architecture == Architecture::Resnet;
    !names_built_in(path) && load_model(path).is_ok_and(is_resnet)
}
