//! `dotzero fit`: a model from files of rows.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use dotzero_core::words::{counted, duration};
use dotzero_engine::host::{Journal, Progress};
use dotzero_network::FitSettings;

use super::options::{MachineOptions, SettingOptions, count};
use super::output::{remark, say, say_json};
use super::progress::ProgressDisplay;
use super::{on_interrupt, usage};
use crate::base::files::NewFile;
use crate::base::journal::JournalFile;
use crate::host::out_file::{self, FileKind};
use crate::training::{
    FitData, FitOptions, FitSummary, Overrides, Settings, fit_to_file, load_model_to_train, no_effect_in_fit,
};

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
    }

    pub fn run(self) -> Result<()> {
        let mut overrides = Overrides::default();
        self.settings.add_to(&mut overrides, &self.machine.seed)?;
        let from = self.from.as_deref().map(load_model_to_train).transpose()?;
        let settings = overrides.resolve(None, from.as_ref()).map_err(usage)?;
        if let Some(text) = no_effect_in_fit(&overrides) {
            remark(text);
        }

        let backend = self.machine.backend()?.with_precision(settings.precision).for_fitting();
        self.machine.device.warn_of_unused_gpu(false)?;
        let stop = on_interrupt();
        let progress = ProgressDisplay::idle();
        let host = self.machine.host(&progress, &stop)?;
        let out = self.create_out(&progress)?;

        let data = FitData::read(&self.files, &progress, &stop)?;

        let start = from.as_ref().map(|model| (model.checksum(), &model.training));
        let command =
            ("fit", data.rows.checksum(), start, settings.network, settings.fit, self.epochs, self.time);
        let given_seed = overrides.has("seed").then_some(settings.seed);
        let work = format!("{command:?} {given_seed:?}");
        let mut journal =
            JournalFile::open_and_tell_of_others(&self.out, &work, host.job(given_seed).seed, &progress)?;
        let job = host.start_job(backend, journal.as_ref().map(|journal| journal.seed()).or(given_seed));

        // The model is to record no setting that had no effect.
        let inherited = Overrides::default().resolve(None, from.as_ref())?;
        let FitSettings { window, reuse, warm_up, .. } = inherited.fit;
        let fit = FitSettings { window, reuse, warm_up, ..settings.fit };
        let settings = Settings { network: settings.network, fit, ..inherited };

        let options = FitOptions { from, settings, backend, epochs: self.epochs, time: self.time };
        let fitted = fit_to_file(&data, options, out, journal.as_mut(), &progress, job)?;

        let is_interrupted = stop.is_due();
        if let Some(journal) = journal {
            <dyn Journal>::close(Box::new(journal), !is_interrupted, &progress);
        }
        if is_interrupted {
            host.progress.remark(format!("The model so far is in {}.", self.out.display()));
        }

        let summary = fitted.measure(&progress, &stop)?;
        progress.finish();
        self.print(&summary)
    }

    fn create_out(&self, progress: &dyn Progress) -> Result<NewFile> {
        let inputs: Vec<PathBuf> =
            self.files.iter().chain(&self.from).chain(&self.settings.config).cloned().collect();
        out_file::prepare(&self.out, &inputs, FileKind("a model", &["safetensors"]), progress)?;
        NewFile::create(&self.out)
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

        let Some((policy, margin)) = summary.policy_loss.zip(summary.margin_loss) else {
            return say("There are too few games to hold any out, so there is no held-out loss.");
        };
        let held_out = counted(summary.held_out_rows, "row");
        say(format!("On {held_out} of held-out games: policy loss {policy:.3}, margin loss {margin:.3}."))
    }
}
