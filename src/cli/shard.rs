//! `dotzero shard`: plays a job that `train --external` printed.

use std::path::PathBuf;

use anyhow::Result;

use super::on_interrupt;
use super::options::DeviceOption;
use super::output::remark;
use super::progress::ProgressDisplay;
use crate::host::out_file::{self, ROWS};
use crate::network::{load_model, needs_libtorch};
use crate::training::ShardJob;

/// Plays one shard of a run, on any machine
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero shard job.json --model 000004.safetensors --out 000005-002.jsonl.zst
  scripts/cluster.py --run runs/big --time 2h")]
pub struct Args {
    /// A row that `train --external` printed: itself, a file that holds it, or - for standard input
    job: String,
    /// A copy of the job's `model`
    #[arg(long, value_name = "MODEL")]
    model: PathBuf,
    /// The file to write. The trainer waits for it at the job's `out`
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    device: DeviceOption,
}

impl Args {
    pub fn wants_libtorch(&self) -> bool {
        self.device.may_be_gpu() || needs_libtorch(&self.model)
    }

    pub fn run(self) -> Result<()> {
        let job = ShardJob::read(&self.job)?;
        let model = load_model(&self.model)?;
        let progress = ProgressDisplay::idle();
        out_file::prepare(&self.out, &[self.model, self.job.into()], ROWS, &progress)?;

        let backend = self.device.backend()?.with_precision(job.settings.precision);
        progress.beside_bar(|| {
            remark(format!("device {backend}, generation {}, shard {}", job.generation, job.shard))
        });

        job.play(model, backend, &self.out, &progress, &on_interrupt())
    }
}
