//! `dotzero fit`: a model from files of rows.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use dotzero_core::words::{counted, duration};

use super::on_interrupt;
use super::options::{MachineOptions, SettingOptions, count};
use super::output::{say, say_json};
use super::progress::ProgressDisplay;
use crate::network::needs_libtorch;
use crate::requests::FitRequest;
use crate::training::FitSummary;

/// Trains a model on files of position rows
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero fit exact.jsonl.zst --out exact.safetensors
  dotzero fit runs/long/datasets/* --out wide.safetensors --time 10m --set network.width=96")]
pub struct Args {
    /// Rows with `margins`, or with `policy` and `margin`
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The model file to write. After a kill, the same command carries on
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// Starts from this model, with the settings that it was last fitted with
    #[arg(long, value_name = "MODEL")]
    from: Option<PathBuf>,
    /// Stops fitting after this long
    #[arg(long, value_name = "T", value_parser = duration)]
    time: Option<Duration>,
    /// Passes over the rows [default: 4, if --time is not given]
    #[arg(long, value_name = "N", value_parser = count)]
    epochs: Option<usize>,
    #[command(flatten)]
    settings: SettingOptions,
    /// Prints the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: MachineOptions,
}

impl Args {
    pub fn wants_libtorch(&self) -> bool {
        self.machine.device.may_mean_a_card()
            || self.settings.may_ask_for_resnet()
            || self.from.as_deref().is_some_and(needs_libtorch)
    }

    pub fn run(self) -> Result<()> {
        let request = FitRequest {
            files: self.files.clone(),
            out: self.out.clone(),
            from: self.from.clone(),
            time: self.time,
            epochs: self.epochs,
            config: self.settings.config.clone(),
            set: self.settings.set.clone(),
            seed: self.machine.seed.seed,
            ..FitRequest::default()
        };
        self.machine.device.warn_of_unused_gpu(false)?;

        let stop = on_interrupt();
        let summary = request.run(self.machine.host(&ProgressDisplay::idle(), &stop)?)?;
        self.print(&summary)
    }

    fn print(&self, summary: &FitSummary) -> Result<()> {
        if self.json {
            return say_json(summary);
        }

        let rows = counted(summary.rows, "row");
        let passes = summary.rows_fitted as f64 / summary.rows as f64;
        let seconds = summary.seconds;
        say(format!("Fitted {rows} {passes:.1} times in {seconds:.1} s, and wrote {}.", self.out.display()))?;

        if summary.skipped > 0 {
            let skipped = counted(summary.skipped, "row");
            say(format!("Skipped {skipped} with neither `margins`, nor `policy` and `margin`."))?;
        }

        let other = if summary.value_loss.is_some() { "value" } else { "margin" };
        let Some((policy, loss)) = summary.policy_loss.zip(summary.margin_loss.or(summary.value_loss)) else {
            return say("There are too few games to hold any out, so there is no held-out loss.");
        };
        let held_out = counted(summary.held_out_rows, "row");
        say(format!("On {held_out} of held-out games: policy loss {policy:.3}, {other} loss {loss:.3}."))
    }
}
