//! Fitting on a GPU. Other threads prepare the next batches while it works.

use anyhow::{Result, ensure};
use dotzero_core::stop::ShouldStop;
use dotzero_network::device::CardAtWork;
use dotzero_network::encoding::{Encoding, FeatureVersion};
use dotzero_network::optimiser_terms::StepSettings;
use dotzero_network::{
    Array, Backend, Checkpoint, DIVERGED, Examples, FitSettings, GraphCheckpoint, GraphModel, Learner,
    MeanLosses, Model, NetworkShape, Precision, TrainingRecord,
};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tch::{Device, Kind, Tensor};

use crate::TchResult;
use crate::beyond_tch::allow_tf32;
use crate::device::device_of;
use crate::flat_weights::FlatWeights;
use crate::gradients::PackedBatch;
use crate::libtorch::{explain, prepare_thread};
use crate::optimiser::Optimiser;
use crate::tensors::{NetworkTensors, to_array};
use crate::transfer::HostBuffer;

/// So many keep up with a GPU. Each holds two batches in pinned memory.
const MOST_PREPARING_THREADS: usize = 8;
/// The rows of a batch that is only measured.
const MEASURED_AT_ONCE: usize = 1024;
const IF_MEMORY_RUNS_OUT: &str = "lower fit.batch with --set; a run carries on from where it was";

pub struct TorchLearner {
    shape: NetworkShape,
    training: TrainingRecord,
    feature_version: FeatureVersion,
    steps: u64,
    device: Device,
    optimiser: Optimiser,
    gradients: FlatWeights,
    /// Views of the latest weights, and of their gradients.
    network: NetworkTensors,
    network_gradients: NetworkTensors,
    /// Pinning memory is slow, so it is used again.
    spare_buffers: Vec<HostBuffer>,
}

impl TorchLearner {
    pub fn graph_model(&self) -> Result<GraphModel> {
        Ok(GraphModel {
            shape: self.shape,
            feature_version: self.feature_version,
            training: self.training.clone(),
            weights: self.optimiser.average.to_arrays()?,
        })
    }

    pub fn graph_checkpoint(&self) -> Result<GraphCheckpoint> {
        Ok(GraphCheckpoint {
            model: self.graph_model()?,
            latest: self.optimiser.latest.to_arrays()?,
            momentum: self.optimiser.momentum.to_arrays()?,
            variance: self.optimiser.variance.to_arrays()?,
            steps: self.steps,
        })
    }

    pub fn new(checkpoint: GraphCheckpoint, backend: Backend) -> Result<TorchLearner> {
        prepare_thread();
        if device_of(backend).is_cuda() {
            // The GPUs that have bf16 are those that have TF32, and whoever asks for f32 gets neither.
            allow_tf32(backend.precision() == Precision::Bf16);
        }

        TorchLearner::load(checkpoint, device_of(backend))
            .map_err(|error| explain(&error, "lower network.width"))
    }

    fn load(checkpoint: GraphCheckpoint, device: Device) -> TchResult<TorchLearner> {
        let optimiser = Optimiser::new(&checkpoint, device)?;
        let GraphCheckpoint { model, steps, .. } = checkpoint;
        let gradients = FlatWeights::zeros(&model.tensors(), device)?;

        Ok(TorchLearner {
            shape: model.shape,
            training: model.training,
            feature_version: model.feature_version,
            steps,
            device,
            network: NetworkTensors::new(optimiser.latest.views())?,
            network_gradients: NetworkTensors::new(gradients.views())?,
            optimiser,
            gradients,
            spare_buffers: Vec::new(),
        })
    }

    /// Returns the sums of the batches' log-likelihoods.
    fn take_steps(
        &mut self,
        examples: &dyn Examples,
        mut batches: impl Iterator<Item = Vec<usize>>,
        settings: &FitSettings,
        pool: &ThreadPool,
    ) -> TchResult<Array> {
        let encoding = self.encoding();
        let device = self.device;
        let pack = |(rows, buffer): (Vec<usize>, HostBuffer)| {
            PackedBatch::new(&examples.chosen(&rows), encoding, buffer)
        };

        let mut sums = Tensor::f_zeros([2], (Kind::Float, device))?;
        let mut ready = Ok(Vec::new());

        loop {
            let next = batches.by_ref().take(pool.current_num_threads());
            let next = Vec::from_iter(
                next.map(|rows| (rows, self.spare_buffers.pop().unwrap_or_else(|| HostBuffer::new(device)))),
            );
            let current: Vec<PackedBatch> = std::mem::replace(&mut ready, Ok(Vec::new()))?;
            if next.is_empty() && current.is_empty() {
                return to_array(&sums);
            }

            pool.in_place_scope(|scope| -> TchResult<()> {
                scope.spawn(|_| ready = next.into_par_iter().map(pack).collect());

                let _at_work = CardAtWork::begin();
                for batch in &current {
                    sums = sums.f_add_(&self.step(batch, settings)?)?;
                }
                // This waits for the device, which is then done with the buffers.
                to_array(&sums).map(drop)
            })?;
            self.spare_buffers.extend(current.into_iter().map(|batch| batch.buffer));
        }
    }

    /// Updates the weights, and returns the batch's log-likelihoods.
    pub(crate) fn step(&mut self, batch: &PackedBatch, settings: &FitSettings) -> TchResult<Tensor> {
        let log_likelihoods = batch.write_gradients(&self.network, &self.network_gradients)?;
        let _ = self.gradients.all.f_div_scalar_(batch.rows as f64)?;

        self.steps += 1;
        self.training.rows_fitted += batch.rows as u64;
        let step = StepSettings::new(self.steps, self.training.rows_fitted, settings);
        self.optimiser.step(&self.gradients, step)?;
        Ok(log_likelihoods)
    }

    fn encoding(&self) -> Encoding {
        Encoding { version: self.feature_version, has_features: self.shape.features }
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
        Ok(self.graph_model()?.into())
    }

    fn checkpoint(&self) -> Result<Checkpoint> {
        Ok(self.graph_checkpoint()?.into())
    }

    fn fit(
        &mut self,
        examples: &dyn Examples,
        batches: &mut dyn Iterator<Item = Vec<usize>>,
        settings: &FitSettings,
        threads: usize,
        stop: &dyn ShouldStop,
    ) -> Result<MeanLosses> {
        let pool = ThreadPoolBuilder::new().num_threads(threads.min(MOST_PREPARING_THREADS));
        let pool = pool.start_handler(|_| prepare_thread()).build()?;
        let rows_before = self.training.rows_fitted;

        let sums = self.take_steps(examples, batches.take_while(|_| !stop.should_stop()), settings, &pool);
        let sums = sums.map_err(|error| explain(&error, IF_MEMORY_RUNS_OUT))?;

        ensure!(sums.is_finite() && self.graph_model()?.weights.iter().all(Array::is_finite), DIVERGED);
        Ok(means(&sums, (self.training.rows_fitted - rows_before) as usize))
    }

    fn losses(&self, examples: &dyn Examples, stop: &dyn ShouldStop) -> Result<MeanLosses> {
        let network = NetworkTensors::new(self.optimiser.average.views())?;
        let mut sums = Tensor::f_zeros([2], (Kind::Float, self.device))?;

        for rows in Vec::from_iter(0..examples.count()).chunks(MEASURED_AT_ONCE) {
            stop.check()?;
            let batch =
                PackedBatch::new(&examples.chosen(rows), self.encoding(), HostBuffer::new(self.device));
            let found = batch.and_then(|batch| batch.log_likelihoods(&network));
            sums += found.map_err(|error| explain(&error, IF_MEMORY_RUNS_OUT))?;
        }
        Ok(means(&to_array(&sums)?, examples.count()))
    }
}

fn means(log_likelihoods: &Array, rows: usize) -> MeanLosses {
    let mean = |index: usize| f64::from(log_likelihoods.values[index]).abs() / rows.max(1) as f64;
    MeanLosses { policy: mean(0), margin: mean(1) }
}
