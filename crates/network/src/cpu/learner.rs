//! Fitting on a CPU. The threads share each batch, and then the updates.

use anyhow::{Result, ensure};
use dotzero_core::stop::ShouldStop;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use super::backward::{Gradients, TrainingNetwork};
use super::fitted_matrix::FittedMatrix;
use super::forward::{Activations, forward};
use super::loss_gradient::LossGradient;
use super::matrix::{Matrix, Padding};
use super::network::Layers;
use super::optimiser::{OptimiserState, multiply};
use super::scatter_add::add_up_rows;
use super::simd::Kernel;
use crate::optimiser_terms::StepSettings;
use crate::{
    Array, Checkpoint, DIVERGED, Example, Examples, FitSettings, GraphCheckpoint, GraphModel, Learner,
    MeanLosses, Model, Precision, TensorSpec, TrainingBatch, TrainingRecord, Weights,
};

/// A thread with fewer rows than this spends more on the weights than on them.
const ROWS_A_THREAD: usize = 16;
/// The rows of a batch that is only measured.
const MEASURED_AT_ONCE: usize = 32;

pub struct CpuLearner {
    specs: Weights<TensorSpec>,
    /// With the weights after the last step.
    latest: TrainingNetwork,
    states: Weights<Vec<OptimiserState>>,
    training: TrainingRecord,
    steps: u64,
}

/// One matrix of a tensor, for a thread to update.
struct Update<'a> {
    spec: &'a TensorSpec,
    weights: Updated<'a>,
    state: &'a mut OptimiserState,
    /// From each share of the batch.
    gradients: Vec<Matrix>,
}

enum Updated<'a> {
    Table(&'a mut Matrix),
    Matrix(&'a mut FittedMatrix),
}

impl CpuLearner {
    pub fn graph_model(&self) -> Result<GraphModel> {
        Ok(GraphModel {
            shape: self.latest.network.shape,
            feature_version: self.latest.encoding.version,
            training: self.training.clone(),
            weights: self.arrays(|state| &state.average),
        })
    }

    pub fn graph_checkpoint(&self) -> Result<GraphCheckpoint> {
        let latest = self.specs.each_ref().zip(self.latest.network.tensors());

        Ok(GraphCheckpoint {
            model: self.graph_model()?,
            latest: latest.map(|(spec, layers)| to_array(spec, layers)),
            momentum: self.arrays(|state| &state.momentum),
            variance: self.arrays(|state| &state.variance),
            steps: self.steps,
        })
    }

    /// `precision` is that of the matrix products. The weights and the optimiser are always in f32.
    pub fn new(checkpoint: GraphCheckpoint, kernel: Kernel, precision: Precision) -> CpuLearner {
        let GraphCheckpoint { model, latest, momentum, variance, steps } = checkpoint;
        let specs = model.tensors();

        let arrays = specs.each_ref().zip(model.weights.each_ref()).zip(momentum.zip(variance));
        let states = arrays.map(|((spec, average), (momentum, variance))| {
            let padding = Padding::of(spec);
            let layers = padding.pad(average).zip(padding.pad(&momentum).zip(padding.pad(&variance)));
            layers
                .map(|(average, (momentum, variance))| OptimiserState { average, momentum, variance })
                .collect()
        });

        let model = GraphModel { weights: latest, ..model };
        CpuLearner {
            specs,
            latest: TrainingNetwork::new(&model, kernel, precision),
            states,
            training: model.training,
            steps,
        }
    }

    /// Of the summed loss of `examples`, at the latest weights.
    pub fn gradients(&self, examples: &[Example]) -> Weights<Array> {
        let gradients = self.latest.gradients(examples).weights;
        self.specs.each_ref().zip(gradients).map(|(spec, layers)| to_array(spec, layers.iter()))
    }

    /// Runs in a pool of threads, and adds the batch's losses to `sums`.
    fn step(
        &mut self,
        examples: &dyn Examples,
        batch: &[usize],
        settings: &FitSettings,
        sums: &mut MeanLosses,
    ) {
        let shares = batch.par_chunks(batch.len().div_ceil(rayon::current_num_threads()).max(ROWS_A_THREAD));
        let shares: Vec<Gradients> =
            shares.map(|rows| self.latest.gradients(&examples.chosen(rows))).collect();

        self.steps += 1;
        self.training.rows_fitted += batch.len() as u64;
        let step = StepSettings::new(self.steps, self.training.rows_fitted, settings);
        let kernel = self.latest.kernel;

        let mut updates = self.updates();
        for share in shares {
            sums.policy += f64::from(share.policy_loss);
            sums.margin += f64::from(share.margin_loss);
            for (update, gradient) in updates.iter_mut().zip(share.weights.into_vec().into_iter().flatten()) {
                update.gradients.push(gradient);
            }
        }
        updates.into_par_iter().with_max_len(1).for_each(|update| update.apply(kernel, batch.len(), step));
    }

    fn updates(&mut self) -> Vec<Update<'_>> {
        let Layers { tables, matrices, .. } = &mut self.latest.network;
        let tensors =
            self.specs.each_ref().zip(self.states.each_mut()).zip(tables.each_mut().zip(matrices.each_mut()));
        let mut updates = Vec::new();

        for ((spec, states), (tables, matrices)) in tensors.into_vec() {
            let layers =
                tables.iter_mut().map(Updated::Table).chain(matrices.iter_mut().map(Updated::Matrix));
            for (weights, state) in layers.zip(states) {
                updates.push(Update { spec, weights, state, gradients: Vec::new() });
            }
        }
        updates
    }

    fn arrays(&self, part: fn(&OptimiserState) -> &Matrix) -> Weights<Array> {
        let tensors = self.specs.each_ref().zip(self.states.each_ref());
        tensors.map(|(spec, layers)| to_array(spec, layers.iter().map(part)))
    }
}

impl Update<'_> {
    fn apply(self, kernel: Kernel, rows: usize, step: StepSettings) {
        // Always in the same order, so that a run repeats bit for bit.
        let mut shares = self.gradients.into_iter();
        let Some(mut gradient) = shares.next() else { return };
        for share in shares {
            add_up_rows(kernel, &share.vectors, &mut gradient.vectors);
        }
        multiply(&mut gradient, 1.0 / rows as f32);

        match self.weights {
            Updated::Table(table) => self.state.update(kernel, self.spec, table, gradient, step),
            Updated::Matrix(matrix) => {
                self.state.update(kernel, self.spec, &mut matrix.weights, gradient, step);
                matrix.refresh(kernel);
            }
        }
    }
}

impl Learner for CpuLearner {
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
        let pool = ThreadPoolBuilder::new().num_threads(threads).build()?;
        let mut sums = MeanLosses::default();
        let mut rows = 0;

        for batch in batches.take_while(|_| !stop.should_stop()) {
            pool.install(|| self.step(examples, &batch, settings, &mut sums));
            rows += batch.len();
        }

        ensure!(
            (sums.policy + sums.margin).is_finite()
                && self.graph_model()?.weights.iter().all(Array::is_finite),
            DIVERGED
        );
        Ok(means(sums, rows))
    }

    fn losses(&self, examples: &dyn Examples, stop: &dyn ShouldStop) -> Result<MeanLosses> {
        let network = Layers::in_f32(&self.graph_model()?);
        let mut activations = Activations::default();
        let mut sums = MeanLosses::default();

        for rows in Vec::from_iter(0..examples.count()).chunks(MEASURED_AT_ONCE) {
            stop.check()?;
            let batch = TrainingBatch::new(&examples.chosen(rows), self.latest.encoding);
            forward(self.latest.kernel, &network, &batch.input.graph, &mut activations, None);

            let loss = LossGradient::new(&activations, &batch.targets);
            sums.policy += f64::from(loss.policy_loss);
            sums.margin += f64::from(loss.margin_loss);
        }
        Ok(means(sums, examples.count()))
    }
}

fn to_array<'a>(spec: &TensorSpec, layers: impl Iterator<Item = &'a Matrix>) -> Array {
    Array { shape: spec.shape.clone(), values: Padding::of(spec).unpad(layers) }
}

fn means(sums: MeanLosses, rows: usize) -> MeanLosses {
    let rows = rows.max(1) as f64;
    MeanLosses { policy: sums.policy / rows, margin: sums.margin / rows }
}
