//! Fitting with libtorch: on a GPU, in bf16, and as the reference for the learner in `dotzero_network::cpu`.

use anyhow::{Result, ensure};
use dotzero_core::stop::ShouldStop;
use dotzero_network::encoding::{Encoding, FeatureVersion};
use dotzero_network::optimiser_terms::StepSettings;
use dotzero_network::{
    Array, Backend, Checkpoint, DIVERGED, Examples, FitSettings, Learner, MeanLosses, Model, NetworkShape,
    TrainingBatch, TrainingRecord, Weights,
};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tch::{Device, Kind, TchError, Tensor};

use crate::TchResult;
use crate::device::{device_of, kind_of};
use crate::gradients::{Gradients, batch_loss};
use crate::libtorch::{explain, prepare_thread};
use crate::optimiser::Parameter;
use crate::targets::PackedBatch;
use crate::tensors::{NetworkTensors, to_array, to_tensor};

/// A thread with fewer rows than this spends more on calls than on numbers.
const ROWS_A_THREAD: usize = 32;
/// The rows of a batch that is only measured.
const MEASURED_AT_ONCE: usize = 128;
/// What to lower if memory runs out.
const SETTING: &str = "fit.batch";

pub struct TorchLearner {
    shape: NetworkShape,
    training: TrainingRecord,
    feature_version: FeatureVersion,
    parameters: Weights<Parameter>,
    steps: u64,
    device: Device,
    /// The precision of the products. Weights and their updates are always in f32.
    kind: Kind,
}

impl TorchLearner {
    pub fn new(checkpoint: Checkpoint, backend: Backend) -> Result<TorchLearner> {
        let Checkpoint { model, latest, momentum, variance, steps } = checkpoint;
        let tensor = |array| to_tensor(&array, device_of(backend), Kind::Float);

        prepare_thread();
        let arrays = model.tensors().zip(latest.zip(model.weights)).zip(momentum.zip(variance));
        let parameters = arrays.try_map(|((spec, (latest, average)), (momentum, variance))| {
            Ok(Parameter {
                is_hidden: spec.is_hidden,
                weights: tensor(latest)?.set_requires_grad(true),
                average: tensor(average)?,
                momentum: tensor(momentum)?,
                variance: tensor(variance)?,
            })
        });

        Ok(TorchLearner {
            shape: model.shape,
            training: model.training,
            feature_version: model.feature_version,
            parameters: parameters.map_err(|error| explain(&error, "network.width"))?,
            steps,
            device: device_of(backend),
            kind: if backend.is_cpu() { kind_of(backend.for_fitting()) } else { Kind::Float },
        })
    }
}

impl Learner for TorchLearner {
    fn training(&self) -> &TrainingRecord {
        &self.training
    }

    fn training_mut(&mut self) -> &mut TrainingRecord {
        &mut self.training
    }

    fn model(&self) -> Result<Model> {
        Ok(Model {
            shape: self.shape,
            feature_version: self.feature_version,
            training: self.training.clone(),
            weights: self.arrays(|parameter| &parameter.average)?,
        })
    }

    fn checkpoint(&self) -> Result<Checkpoint> {
        Ok(Checkpoint {
            model: self.model()?,
            latest: self.arrays(|parameter| &parameter.weights)?,
            momentum: self.arrays(|parameter| &parameter.momentum)?,
            variance: self.arrays(|parameter| &parameter.variance)?,
            steps: self.steps,
        })
    }

    fn fit(
        &mut self,
        examples: &dyn Examples,
        batches: &mut dyn Iterator<Item = Vec<usize>>,
        settings: &FitSettings,
        threads: usize,
        stop: &dyn ShouldStop,
    ) -> Result<MeanLosses> {
        let pool =
            ThreadPoolBuilder::new().num_threads(threads).start_handler(|_| prepare_thread()).build()?;
        let batches = batches.take_while(|_| !stop.should_stop());
        let rows_before = self.training.rows_fitted;

        let sums = match self.device {
            Device::Cpu => self.fit_data_parallel(examples, batches, settings, &pool),
            _ => self.fit_prefetching(examples, batches, settings, &pool),
        };
        let sums = sums.and_then(|sums| to_array(&sums)).map_err(|error| explain(&error, SETTING))?;

        ensure!(sums.is_finite() && self.model()?.weights.iter().all(Array::is_finite), DIVERGED);
        Ok(means(&sums, (self.training.rows_fitted - rows_before) as usize))
    }

    fn losses(&self, examples: &dyn Examples, stop: &dyn ShouldStop) -> Result<MeanLosses> {
        let network = NetworkTensors::new(self.tensors(|parameter| &parameter.average))?;
        let mut sums = Tensor::f_zeros([2], (Kind::Double, self.device))?;

        for rows in Vec::from_iter(0..examples.count()).chunks(MEASURED_AT_ONCE) {
            stop.check()?;
            let batch = prepare(examples, rows, self.encoding(), Kind::Float);
            sums += batch_loss(&network, &batch).map_err(|error| explain(&error, SETTING))?.reported;
        }
        Ok(means(&to_array(&sums)?, examples.count()))
    }
}

impl TorchLearner {
    /// On a CPU the threads share each batch. That scales better than libtorch's threads on small matrices.
    fn fit_data_parallel(
        &mut self,
        examples: &dyn Examples,
        batches: impl Iterator<Item = Vec<usize>>,
        settings: &FitSettings,
        pool: &ThreadPool,
    ) -> TchResult<Tensor> {
        let mut sums = Tensor::f_zeros([2], (Kind::Float, self.device))?;

        for batch in batches {
            sums += pool.install(|| {
                let shares = self.gradients_of_shares(examples, &batch)?;
                self.step(sum_in_order(shares)?, batch.len(), settings)
            })?;
        }
        Ok(sums)
    }

    /// One share for each thread of the pool that this runs in.
    fn gradients_of_shares(&self, examples: &dyn Examples, batch: &[usize]) -> TchResult<Vec<Gradients>> {
        let encoding = self.encoding();
        let kind = self.kind;
        let shares = batch.par_chunks(batch.len().div_ceil(rayon::current_num_threads()).max(ROWS_A_THREAD));

        // Threads cannot share a tensor's handle.
        let rounded = self.parameters.each_ref().try_map(|p| p.weights.f_detach()?.f_to_kind(kind))?;
        let handles: Vec<_> =
            (0..shares.len()).map(|_| rounded.each_ref().map(Tensor::shallow_clone)).collect();
        let gradients_of = |(rows, weights)| {
            Gradients::by_written_pass(weights, &prepare(examples, rows, encoding, kind), batch.len())
        };
        shares.zip(handles).map(gradients_of).collect()
    }

    /// On a GPU the threads prepare the next batches while it works, and nothing waits for a result.
    pub(crate) fn fit_prefetching(
        &mut self,
        examples: &dyn Examples,
        mut batches: impl Iterator<Item = Vec<usize>>,
        settings: &FitSettings,
        pool: &ThreadPool,
    ) -> TchResult<Tensor> {
        let encoding = self.encoding();
        let mut sums = Tensor::f_zeros([2], (Kind::Float, self.device))?;
        let mut ready: Vec<PackedBatch> = Vec::new();

        loop {
            let next: Vec<Vec<usize>> = batches.by_ref().take(pool.current_num_threads()).collect();
            let current = std::mem::take(&mut ready);
            if next.is_empty() && current.is_empty() {
                return Ok(sums);
            }

            pool.in_place_scope(|scope| -> TchResult<()> {
                scope.spawn(|_| {
                    ready =
                        next.par_iter().map(|rows| prepare(examples, rows, encoding, Kind::Float)).collect();
                });
                for batch in &current {
                    let weights = self.tensors(|parameter| &parameter.weights);
                    let gradients = Gradients::by_autograd(weights, batch, batch.rows())?;
                    sums = sums.f_add_(&self.step(gradients, batch.rows(), settings)?)?;
                }
                Ok(())
            })?;
        }
    }

    /// Updates the weights, and returns the batch's losses.
    fn step(&mut self, gradients: Gradients, rows: usize, settings: &FitSettings) -> TchResult<Tensor> {
        self.steps += 1;
        self.training.rows_fitted += rows as u64;

        let step = StepSettings::new(self.steps, settings);
        let kind = self.kind;
        let pairs = self.parameters.each_mut().zip(gradients.weights).into_vec();
        if rayon::current_thread_index().is_some() {
            pairs
                .into_par_iter()
                .try_for_each(|(parameter, gradient)| parameter.update(&gradient, step, kind))?;
        } else {
            for (parameter, gradient) in pairs {
                parameter.update(&gradient, step, kind)?;
            }
        }
        Ok(gradients.losses)
    }

    fn encoding(&self) -> Encoding {
        Encoding { version: self.feature_version, has_features: self.shape.features }
    }

    fn tensors(&self, part: fn(&Parameter) -> &Tensor) -> Weights<Tensor> {
        self.parameters.each_ref().map(|parameter| part(parameter).shallow_clone())
    }

    fn arrays(&self, part: fn(&Parameter) -> &Tensor) -> TchResult<Weights<Array>> {
        self.parameters.each_ref().try_map(|parameter| to_array(part(parameter)))
    }
}

fn prepare(examples: &dyn Examples, rows: &[usize], encoding: Encoding, kind: Kind) -> PackedBatch {
    PackedBatch::new(TrainingBatch::new(&examples.chosen(rows), encoding), kind)
}

/// Always in the same order, so that a run repeats bit for bit.
fn sum_in_order(shares: Vec<Gradients>) -> TchResult<Gradients> {
    let mut shares = shares.into_iter();
    let mut sum = shares.next().ok_or(TchError::Shape("an empty batch".into()))?;
    for share in shares {
        sum.add(&share)?;
    }
    Ok(sum)
}

fn means(sums: &Array, rows: usize) -> MeanLosses {
    let mean = |index: usize| f64::from(sums.values[index]) / rows.max(1) as f64;
    MeanLosses { policy: mean(0), margin: mean(1) }
}
