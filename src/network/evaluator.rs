//! The network as the search's evaluator.

use anyhow::Result;
use tch::{Kind, TchError, Tensor};

use super::device::{explain, prepare_thread};
use super::forward::{Tape, Weights, forward, to_numbers, to_tensors};
use super::{Backend, Batch, Model, Shape};
use crate::game::Position;
use crate::search::{Evaluation, Evaluator, MARGIN_BINS, possible_bins};

const SETTING: &str = "selfplay.parallel or --threads";
/// On a CPU, larger batches no longer fit its cache, and are slower.
const CPU_BOXES: usize = 1536;
const CPU_BOXES_IN_BF16: usize = 6144;
/// In nodes times the width squared. On a CPU each product in bf16 has a setup, which less work does not repay.
const LEAST_WORK_FOR_BF16: usize = 1 << 20;

/// One thread's copy of a model, on a device.
pub struct NetworkEvaluator {
    shape: Shape,
    weights: Weights,
    /// On a CPU in bf16: the weights in f32, for small batches.
    plain_weights: Option<Weights>,
    backend: Backend,
}

impl NetworkEvaluator {
    pub fn new(model: &Model, backend: Backend) -> Result<NetworkEvaluator> {
        prepare_thread();
        let weights = |kind| {
            let tensors = to_tensors(model.shape, &model.weights, backend.device, kind);
            tensors.and_then(|tensors| Weights::new(&tensors)).map_err(|error| explain(&error, SETTING))
        };
        let needs_both = backend.is_cpu() && backend.kind() != Kind::Float;
        Ok(NetworkEvaluator {
            shape: model.shape,
            weights: weights(backend.kind())?,
            plain_weights: needs_both.then(|| weights(Kind::Float)).transpose()?,
            backend,
        })
    }

    pub fn batch(&self, positions: &[Position]) -> Batch {
        let batch = Batch::new(positions, self.shape.features);
        let (_, kind) = self.weights_for(&batch);
        batch.padded_for(kind)
    }

    fn weights_for(&self, batch: &Batch) -> (&Weights, Kind) {
        let is_small = batch.graph.nodes.len() * self.shape.width.pow(2) < LEAST_WORK_FOR_BF16;
        match &self.plain_weights {
            Some(weights) if is_small => (weights, Kind::Float),
            _ => (&self.weights, self.backend.kind()),
        }
    }

    /// The bare network: every free line's logit, and then every position's margin logits.
    pub fn run(&self, batch: &Batch) -> Result<Vec<f32>> {
        let run = || -> Result<_, TchError> {
            let (weights, kind) = self.weights_for(batch);
            let (graph, _) = batch.graph.to_device(&[], self.backend.device, kind)?;
            let outputs = forward(weights, &graph, &mut Tape(None))?;
            let logits = outputs.options.f_select(1, 0)?.f_narrow(0, 0, batch.options as i64)?;
            let margins = outputs.margins.f_narrow(0, 0, batch.positions as i64)?.f_view([-1])?;
            to_numbers(&Tensor::f_cat(&[logits, margins], 0)?)
        };
        let numbers = run().map_err(|error| explain(&error, SETTING))?;
        // The lines of an option share its chance.
        let share = |lines: u16| if lines > 1 { f32::from(lines).ln() } else { 0.0 };
        let lines = batch.lines.iter().map(|&(option, lines)| numbers[option] - share(lines));
        Ok(lines.chain(numbers[batch.options..].iter().copied()).collect())
    }

    fn evaluate_batch(&self, positions: &[Position], evaluations: &mut Vec<Evaluation>) -> Result<()> {
        let numbers = self.run(&self.batch(positions))?;
        let (lines, margins) = numbers.split_at(numbers.len() - positions.len() * MARGIN_BINS);
        let mut lines = lines.iter().copied();
        for (position, logits) in positions.iter().zip(margins.chunks(MARGIN_BINS)) {
            let bins = possible_bins(position);
            let most = bins.clone().map(|(bin, _)| logits[bin]).fold(f32::MIN, f32::max);
            let weights = bins.map(|(bin, margin)| (margin, (logits[bin] - most).exp()));
            evaluations.push(Evaluation::new(position, |_| lines.next().unwrap_or(0.0), weights));
        }
        Ok(())
    }
}

impl Evaluator for NetworkEvaluator {
    fn evaluate(&mut self, positions: &[Position]) -> Result<Vec<Evaluation>> {
        let boxes: usize = positions.iter().map(Position::open_boxes).sum();
        let enough = if self.backend.kind() == Kind::Float { CPU_BOXES } else { CPU_BOXES_IN_BF16 };
        let batches = if self.backend.is_cpu() { (boxes / enough).max(1) } else { 1 };
        let mut evaluations = Vec::with_capacity(positions.len());
        for batch in positions.chunks(positions.len().div_ceil(batches).max(1)) {
            self.evaluate_batch(batch, &mut evaluations)?;
        }
        Ok(evaluations)
    }
}
