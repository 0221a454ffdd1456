//! Training: self-play, fitting and measuring, generation after generation. Start reading at `training_loop`.
//!
//! Fitting can also be had alone, outside any run: see `fit_files`. The games themselves are the engine's `self_play`.

mod curriculum;
mod fit_data;
mod fit_files;
mod fitted_rows;
mod ladder;
mod metrics;
mod migrations;
mod rating_matches;
mod ratings;
mod run_folder;
mod run_plan;
mod settings;
mod shard;
mod shard_file;
mod shard_job;
mod tensorboard;
mod training_loop;
mod validation;

#[cfg(test)]
mod tests;

pub use self::fit_data::FitData;
pub use self::fit_files::{FitOptions, FitSummary, fit_to_file};
pub use self::metrics::Metrics;
pub use self::migrations::rows_fitted;
pub use self::ratings::{RunHistory, rate};
pub use self::run_folder::{RunFolder, RunLimits};
pub use self::run_plan::{RunPlan, StoredRun, load_model_to_train};
pub use self::settings::{Change, GpuMachine, Overrides, Preset, Settings, defaults_for, no_effect_in_fit};
pub use self::shard::{ShardId, ShardPlayers, play_shard, shard_threads};
pub use self::shard_job::ShardJob;
pub use self::training_loop::{SendJob, Trainer, TrainingResources};
