//! A user's `torch.nn.Module` as a network that dotzero plays with and fits. `dotzero/torch/_trainee.py` is the other half.

use std::sync::Arc;

use anyhow::{Result, ensure};
use dotzero_core::game::Position;
use dotzero_core::rng::Rng;
use dotzero_core::search::{Evaluation, Evaluator, EvaluatorFactory, Worth};
use dotzero_core::stop::ShouldStop;
use dotzero_network::encoding::{Batch, Encoding};
use dotzero_network::optimiser_terms::StepSettings;
use dotzero_network::{
    AutogradCheckpoint, AutogradNetwork, Backend, Checkpoint, DIVERGED, Examples, FitSettings, Learner,
    Logits, MeanLosses, Model, ModelWeights, NamedTensors, NetworkShape, TrainingRecord, planes,
};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::encoded::{Encoded, encoding_of};
use crate::job::{Awaited, Caller};
use crate::tensors::Tensors;

/// The rows of a batch that is only measured.
const MEASURED_AT_ONCE: usize = 256;

/// A Python object whose methods run on the caller's thread.
#[derive(Clone)]
pub struct Remote {
    object: Arc<Py<PyAny>>,
    caller: Caller,
    /// `None` for planes.
    encoding: Option<Encoding>,
}

impl Remote {
    pub fn new(trainee: &Bound<PyAny>, caller: Caller) -> Result<Remote> {
        let encoding = encoding_of(trainee.getattr("encoding")?.extract()?)?;
        Ok(Remote { object: Arc::new(trainee.clone().unbind()), caller, encoding })
    }

    fn ask<T: Send + 'static>(
        &self,
        call: impl FnOnce(&Bound<PyAny>) -> PyResult<T> + Send + 'static,
    ) -> Awaited<T> {
        let object = self.object.clone();
        self.caller.ask(move |py| call(object.bind(py)))
    }

    fn tensors(&self, method: &'static str) -> Result<NamedTensors> {
        Ok(self.ask(move |trainee| trainee.call_method0(method)?.extract::<Tensors>()).wait()?.0)
    }
}

impl AutogradNetwork for Remote {
    fn identity(&self) -> Result<String> {
        Ok(self.ask(|trainee| trainee.getattr("identity")?.extract()).wait()?)
    }

    /// They are those that the module came with.
    fn first_weights(&self, _: NetworkShape, _: u64) -> Result<NamedTensors> {
        self.tensors("first_weights")
    }

    fn evaluators(&self, model: &Model, _: Backend) -> Result<Arc<dyn EvaluatorFactory>> {
        let weights = Tensors(model.tensors());
        let player = self.ask(|trainee| Ok(trainee.call_method1("player", (weights,))?.unbind())).wait()?;
        Ok(Arc::new(ModulePlayer(Remote { object: Arc::new(player), ..self.clone() })))
    }

    fn learner(
        &self,
        AutogradCheckpoint { model, state, steps }: AutogradCheckpoint,
        _: Backend,
    ) -> Result<Box<dyn Learner>> {
        let saved = (Tensors(model.tensors()), Tensors(state));
        self.ask(|trainee| trainee.call_method1("resume", saved).map(drop)).wait()?;
        Ok(Box::new(ModuleLearner {
            trainee: self.clone(),
            shape: model.shape,
            training: model.training,
            steps,
        }))
    }
}

#[derive(Clone)]
struct ModulePlayer(Remote);

impl EvaluatorFactory for ModulePlayer {
    fn new_evaluator(&self, _: &mut Rng) -> Result<Box<dyn Evaluator + Send>> {
        Ok(Box::new(self.clone()))
    }

    fn is_serial(&self) -> bool {
        true
    }
}

impl ModulePlayer {
    /// The logits, and the values.
    fn predict(&self, input: Encoded) -> Result<(Vec<f32>, Vec<f32>)> {
        let predict = |player: &Bound<PyAny>| {
            let answer = player.call1((input,))?;
            let (logits, values): (PyReadonlyArray1<f32>, PyReadonlyArray1<f32>) = answer.extract()?;
            Ok((logits.as_array().to_vec(), values.as_array().to_vec()))
        };
        Ok(self.0.ask(predict).wait()?)
    }
}

impl Evaluator for ModulePlayer {
    fn evaluate(&mut self, positions: &[Position]) -> Result<Vec<Evaluation>> {
        let Some(encoding) = self.0.encoding else {
            return planes::evaluate(positions, |planes| self.predict(Encoded::planes(planes)));
        };

        let batch = Batch::new(positions, encoding);
        let (options, values) = self.predict(Encoded::graph(&batch, positions, Worth::default()))?;
        let logits = Logits { options, margins: Vec::new() };

        let mut lines = logits.of_lines(&batch);
        let evaluation =
            |(position, value)| Evaluation::with_value(position, |_| lines.next().unwrap_or(0.0), value);
        Ok(positions.iter().zip(values).map(evaluation).collect())
    }
}

struct ModuleLearner {
    trainee: Remote,
    shape: NetworkShape,
    training: TrainingRecord,
    steps: u64,
}

impl ModuleLearner {
    /// Over the batches since the last call.
    fn mean_losses(&self) -> Result<MeanLosses> {
        let (policy, margin, is_finite) =
            self.trainee.ask(|trainee| trainee.call_method0("take_losses")?.extract()).wait()?;
        let is_finite: bool = is_finite;
        ensure!(is_finite, DIVERGED);
        Ok(MeanLosses { policy, margin })
    }
}

impl Learner for ModuleLearner {
    fn training(&self) -> &TrainingRecord {
        &self.training
    }

    fn training_mut(&mut self) -> &mut TrainingRecord {
        &mut self.training
    }

    fn model(&self) -> Result<Model> {
        Ok(Model {
            shape: self.shape,
            training: self.training.clone(),
            weights: ModelWeights::Named(self.trainee.tensors("weights")?),
        })
    }

    fn checkpoint(&self) -> Result<Checkpoint> {
        Ok(AutogradCheckpoint {
            model: self.model()?,
            state: self.trainee.tensors("state")?,
            steps: self.steps,
        }
        .into())
    }

    fn fit(
        &mut self,
        examples: &dyn Examples,
        batches: &mut dyn Iterator<Item = Vec<usize>>,
        settings: &FitSettings,
        _: usize,
        stop: &dyn ShouldStop,
    ) -> Result<MeanLosses> {
        let optimiser = format!("{:?}", settings.optimiser).to_lowercase();
        let mut under_way: Option<Awaited<()>> = None;

        for rows in batches.take_while(|_| !stop.should_stop()) {
            // Each batch is encoded while PyTorch works on the one before.
            let parts = Encoded::examples(&examples.chosen(&rows), self.trainee.encoding);

            self.steps += 1;
            self.training.rows_fitted += rows.len() as u64;
            let StepSettings { rate, decay, averaging, .. } =
                StepSettings::new(self.steps, self.training.rows_fitted, settings);

            let arguments = (parts, optimiser.clone(), rate, decay, averaging);
            let next = self.trainee.ask(|trainee| trainee.call_method1("step", arguments).map(drop));
            under_way.replace(next).map(Awaited::wait).transpose()?;
        }
        self.mean_losses()
    }

    fn losses(&self, examples: &dyn Examples, stop: &dyn ShouldStop) -> Result<MeanLosses> {
        for rows in Vec::from_iter(0..examples.count()).chunks(MEASURED_AT_ONCE) {
            stop.check()?;
            let parts = Encoded::examples(&examples.chosen(rows), self.trainee.encoding);
            self.trainee.ask(|trainee| trainee.call_method1("measure", (parts,)).map(drop)).wait()?;
        }
        self.mean_losses()
    }
}
