//! AlphaZero's loss, and fitting by autograd.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use dotzero_core::stop::ShouldStop;
use dotzero_network::optimiser_terms::StepSettings;
use dotzero_network::planes::PlaneBatch;
use dotzero_network::{
    AutogradCheckpoint, Backend, Checkpoint, DIVERGED, Example, Examples, FitSettings, Learner, MeanLosses,
    Model, ModelWeights, NamedTensors, NetworkShape, TrainingRecord,
};
use tch::{Kind, Tensor};

use super::loaded::{Build, Loaded, caught, copy_into};
use super::optimiser::Moments;
use crate::libtorch::prepare_thread;
use crate::tensors::to_array;

/// The rows of a batch that is only measured.
const MEASURED_AT_ONCE: usize = 256;

/// `-π · log p` and `(z - v)²`, each summed over the examples. The loss is their sum, and the optimiser adds `c |θ|²`.
fn loss_terms(network: &Loaded, examples: &[Example], train: bool) -> Tensor {
    let mut sums = Tensor::zeros([2], (Kind::Float, network.device));

    for PlaneBatch { planes, policy, value } in PlaneBatch::of(examples) {
        let (logits, v) = network.predict(&planes, train);
        let pi = Tensor::from_slice(&policy).view_as(&logits).to(network.device);
        let z = Tensor::from_slice(&value).to(network.device);

        let policy_loss = -(pi * logits.log_softmax(1, Kind::Float)).sum(Kind::Float);
        let value_loss = (z - v).square().sum(Kind::Float);
        sums += Tensor::stack(&[policy_loss, value_loss], 0);
    }
    sums
}

pub struct AutogradLearner {
    shape: NetworkShape,
    training: TrainingRecord,
    steps: u64,
    latest: Loaded,
    average: Loaded,
    /// By the name of each weight.
    moments: BTreeMap<String, Moments>,
}

impl AutogradLearner {
    pub fn new(
        build: Build,
        AutogradCheckpoint { model, state, steps }: AutogradCheckpoint,
        backend: Backend,
    ) -> Result<AutogradLearner> {
        let average = Loaded::of(build, &model, backend)?;
        let mut latest = Loaded::of(build, &model, backend)?;
        let mut moments = BTreeMap::new();

        for (name, weight) in &mut latest.weights {
            let mut own = Moments { momentum: weight.f_zeros_like()?, variance: weight.f_zeros_like()? };
            if !state.is_empty() {
                copy_into(weight, &format!("latest.{name}"), &state)?;
                copy_into(&mut own.momentum, &format!("momentum.{name}"), &state)?;
                copy_into(&mut own.variance, &format!("variance.{name}"), &state)?;
            }
            moments.insert(name.clone(), own);
        }
        Ok(AutogradLearner { shape: model.shape, training: model.training, steps, latest, average, moments })
    }

    /// Returns the batch's terms of the loss.
    fn step(&mut self, examples: &[Example], settings: &FitSettings) -> Result<Tensor> {
        let terms = loss_terms(&self.latest, examples, true);
        (terms.sum(Kind::Float) / examples.len() as f64).backward();

        self.steps += 1;
        self.training.rows_fitted += examples.len() as u64;
        let step = StepSettings::new(self.steps, self.training.rows_fitted, settings);

        let _no_gradients = tch::no_grad_guard();
        let weights = self.latest.weights.values_mut().zip(self.average.weights.values_mut());
        for ((weight, average), moments) in weights.zip(self.moments.values_mut()) {
            if weight.requires_grad() {
                moments.step(weight, settings.optimiser, step)?;
            }
            _ = average.lerp_(weight, step.averaging);
        }
        Ok(terms.detach())
    }
}

impl Learner for AutogradLearner {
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
            weights: ModelWeights::Named(self.average.tensors()?),
        })
    }

    fn checkpoint(&self) -> Result<Checkpoint> {
        let mut state = NamedTensors::new();
        for ((name, latest), Moments { momentum, variance }) in
            self.latest.weights.iter().zip(self.moments.values())
        {
            for (part, tensor) in [("latest", latest), ("momentum", momentum), ("variance", variance)] {
                state.insert(format!("{part}.{name}"), (&to_array(tensor)?).into());
            }
        }
        Ok(AutogradCheckpoint { model: self.model()?, state, steps: self.steps }.into())
    }

    fn fit(
        &mut self,
        examples: &dyn Examples,
        batches: &mut dyn Iterator<Item = Vec<usize>>,
        settings: &FitSettings,
        threads: usize,
        stop: &dyn ShouldStop,
    ) -> Result<MeanLosses> {
        let rows_before = self.training.rows_fitted;
        let mut sums = Tensor::f_zeros([2], (Kind::Float, self.latest.device))?;

        prepare_thread();
        tch::set_num_threads(threads as i32);
        let fitted = batches.take_while(|_| !stop.should_stop()).try_for_each(|rows| {
            sums += caught(|| self.step(&examples.chosen(&rows), settings))??;
            anyhow::Ok(())
        });
        tch::set_num_threads(1);
        fitted?;

        for numbers in self.average.weights.values().chain([&sums]) {
            ensure!(to_array(numbers)?.is_finite(), DIVERGED);
        }
        means(&sums, (self.training.rows_fitted - rows_before) as usize)
    }

    fn losses(&self, examples: &dyn Examples, stop: &dyn ShouldStop) -> Result<MeanLosses> {
        let mut sums = Tensor::f_zeros([2], (Kind::Float, self.average.device))?;

        for rows in Vec::from_iter(0..examples.count()).chunks(MEASURED_AT_ONCE) {
            stop.check()?;
            sums += caught(|| tch::no_grad(|| loss_terms(&self.average, &examples.chosen(rows), false)))?;
        }
        means(&sums, examples.count())
    }
}

fn means(sums: &Tensor, rows: usize) -> Result<MeanLosses> {
    let sums = to_array(sums)?.values;
    let [policy, margin] = [0, 1].map(|term| f64::from(sums[term]) / rows.max(1) as f64);
    Ok(MeanLosses { policy, margin })
}
