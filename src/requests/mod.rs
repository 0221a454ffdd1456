//! The use cases that need this machine's files throughout, and so are not the engine's.

mod fit;
mod train;

use std::path::Path;

use anyhow::Result;
use dotzero_core::message::{BadRequest, Message};
use dotzero_network::Architectures;

pub use self::fit::FitRequest;
pub use self::train::{TrainHooks, TrainRequest, TrainedRun};
use crate::training::Overrides;

/// Adds the file, then each assignment, then the seed.
pub(crate) fn add_settings(
    overrides: &mut Overrides,
    config: Option<&Path>,
    set: &[String],
    seed: Option<u64>,
) -> Result<()> {
    if let Some(path) = config {
        overrides.add_file(path)?;
    }
    for assignment in set {
        overrides.add_assignment(assignment).map_err(bad_request)?;
    }
    if let Some(seed) = seed {
        overrides.set("seed", seed as i64)?;
    }
    Ok(())
}

/// A user's module takes the place of whatever network the settings name.
fn add_module(overrides: &mut Overrides, architectures: &Architectures) -> Result<()> {
    if architectures.module.is_some() {
        overrides.set("network.architecture", "module")?;
    }
    Ok(())
}

fn bad_request(error: anyhow::Error) -> BadRequest {
    BadRequest(Message::of_error(&error))
}
