//! Training: self-play, fitting and measuring, generation after generation. Start reading at `trainer`.

mod fit_files;
mod idle;
mod job;
mod metrics;
mod overrides;
mod run_folder;
mod selfplay;
mod settings;
mod shard;
mod shard_file;
mod trainer;
mod validation;
mod value_targets;

#[cfg(test)]
mod tests;

pub use fit_files::Fitting;
pub use idle::{idle_in_fit, idle_in_training};
pub use job::ShardJob;
pub use metrics::Metrics;
pub use overrides::Overrides;
pub use run_folder::{Limits, RunFolder};
pub use selfplay::{GamePlan, SelfPlay, Start};
pub use settings::Settings;
pub use shard::ShardPlayers;

#[cfg(test)]
pub use shard::play_shard;
pub use trainer::Trainer;

/// What training tells whoever shows its progress.
pub enum Event<'a> {
    /// A phase of a generation begins. It has `steps` steps, which are counted in `unit`.
    Phase {
        generation: u32,
        name: &'static str,
        steps: usize,
        unit: &'static str,
    },
    Steps(usize),
    Generation(&'a Metrics),
    /// A shard that another process is to play.
    Pending(&'a ShardJob),
    Remark(String),
}

pub type Report<'a> = &'a (dyn Fn(Event) + Sync);
