//! The use case `fit`: a model from files of rows.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use dotzero_core::message::{BadRequest, Message};
use dotzero_engine::host::{Host, Journal};
use dotzero_engine::typed;
use dotzero_network::{Architectures, FitSettings, Precision};
use serde::Deserialize;

use super::{add_module, add_settings, bad_request};
use crate::base::files::NewFile;
use crate::base::journal::JournalFile;
use crate::host::out_file::{self, FileKind};
use crate::training::{
    FitData, FitOptions, FitSummary, Overrides, Settings, fit_to_file, load_model_to_train, no_effect_in_fit,
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FitRequest {
    pub files: Vec<PathBuf>,
    /// The model file to write. After a kill, the same request carries on.
    pub out: PathBuf,
    /// The model to start from.
    pub from: Option<PathBuf>,
    #[serde(deserialize_with = "typed::some_duration")]
    pub time: Option<Duration>,
    pub epochs: Option<usize>,
    pub config: Option<PathBuf>,
    /// Each as `KEY=VALUE`.
    pub set: Vec<String>,
    pub seed: Option<u64>,
    #[serde(skip)]
    pub architectures: Architectures,
}

impl FitRequest {
    /// If it is stopped, the model so far is written.
    pub fn run(&self, host: Host) -> Result<FitSummary> {
        ensure!(self.epochs != Some(0), BadRequest(Message::about("epochs").then(" must be 1 or more")));
        let mut overrides = Overrides::default();
        add_settings(&mut overrides, self.config.as_deref(), &self.set, self.seed)?;
        add_module(&mut overrides, &self.architectures)?;

        let from = self.from.as_deref().map(load_model_to_train).transpose()?;
        let settings = overrides.resolve(None, from.as_ref()).map_err(bad_request)?;
        self.architectures.check(settings.network)?;
        if let Some(text) = no_effect_in_fit(&overrides) {
            host.progress.remark(text);
        }

        let precision = if settings.network.is_graph() { settings.precision } else { Precision::F32 };
        // Of several GPUs, the first fits.
        let backend = host.backend.with_precision(precision).nth(0);

        let inputs: Vec<PathBuf> = self.files.iter().chain(&self.from).chain(&self.config).cloned().collect();
        out_file::prepare(&self.out, &inputs, FileKind("a model", &["safetensors"]), host.progress)?;
        let out = NewFile::create(&self.out)?;

        let data = FitData::read(&self.files, host.progress, host.stop)?;

        let start = from.as_ref().map(|model| (model.checksum(), &model.training));
        let module = self.architectures.module.as_ref().map(|module| module.identity()).transpose()?;
        let command = (
            "fit",
            data.rows.checksum(),
            start,
            module,
            settings.network,
            settings.search.worth(),
            settings.fit,
            self.epochs,
            self.time,
        );
        let given_seed = overrides.has("seed").then_some(settings.seed);
        let work = format!("{command:?} {given_seed:?}");
        let mut journal =
            JournalFile::open_and_tell_of_others(&self.out, &work, host.job(given_seed).seed, host.progress)?;
        let job = host.start_job(backend, journal.as_ref().map(|journal| journal.seed()).or(given_seed));

        // The model is to record no setting that had no effect.
        let inherited = Overrides::default().resolve(None, from.as_ref())?;
        let FitSettings { window, newest, reuse, warm_up, .. } = inherited.fit;
        let fit = FitSettings { window, newest, reuse, warm_up, ..settings.fit };
        let settings = Settings { network: settings.network, search: settings.search, fit, ..inherited };

        let options = FitOptions {
            architectures: self.architectures.clone(),
            from,
            settings,
            backend,
            epochs: self.epochs,
            time: self.time,
        };
        let fitted = fit_to_file(&data, options, out, journal.as_mut(), host.progress, job)?;

        let is_interrupted = host.stop.is_due();
        if let Some(journal) = journal {
            <dyn Journal>::close(Box::new(journal), !is_interrupted, host.progress);
        }
        if is_interrupted {
            host.progress.remark(format!("The model so far is in {}.", self.out.display()));
        }

        fitted.measure(host.progress, host.stop)
    }
}
