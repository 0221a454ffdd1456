//! The network as the search's evaluator.

use anyhow::Result;
use tch::{TchError, Tensor};

use super::device::{explain, prepare_thread};
use super::forward::{Tape, Weights, forward, to_numbers, to_tensors};
use super::{Backend, Batch, Model, Precision, Shape};
use crate::game::Position;
use crate::search::{Evaluation, Evaluator, MARGIN_BINS, possible_bins};

const SETTING: &str = "selfplay.parallel or --threads";
/// On a CPU, larger batches no longer fit its cache, and are slower.
const CPU_BOXES: usize = 1536;

/// One thread's copy of a model, on a device.
pub struct NetworkEvaluator {
    shape: Shape,
    weights: Weights,
    backend: Backend,
}

impl NetworkEvaluator {
    pub fn new(model: &Model, backend: Backend) -> Result<NetworkEvaluator> {
        prepare_thread();
        let weights = to_tensors(model.shape, &model.weights, backend.device, backend.kind());
        let weights = weights.and_then(|tensors| Weights::new(&tensors));
        Ok(NetworkEvaluator {
            shape: model.shape,
            weights: weights.map_err(|e| explain(&e, SETTING))?,
            backend,
        })
    }

    pub fn batch(&self, positions: &[Position]) -> Batch {
        let batch = Batch::new(positions, self.shape.features);
        if self.backend.precision() == Precision::Bf16 { batch.padded() } else { batch }
    }

    /// The bare network: every free line's logit, and then every position's margin logits.
    pub fn run(&self, batch: &Batch) -> Result<Vec<f32>> {
        let run = || -> Result<_, TchError> {
            let (graph, _) = batch.graph.to_device(&[], self.backend.device, self.backend.kind())?;
            let outputs = forward(&self.weights, &graph, &mut Tape(None))?;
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
        let batches = if self.backend.is_cpu() { (boxes / CPU_BOXES).max(1) } else { 1 };
        let mut evaluations = Vec::with_capacity(positions.len());
        for batch in positions.chunks(positions.len().div_ceil(batches).max(1)) {
            self.evaluate_batch(batch, &mut evaluations)?;
        }
        Ok(evaluations)
    }
}
