//! The network as the search's evaluator: encoding, a back end's forward pass, and priors and values from that.

use anyhow::Result;
use dotzero_core::game::{MARGIN_BINS, Position, bin_margin, possible_bins};
use dotzero_core::search::{Evaluation, Evaluator, exponentiate};

use crate::encoding::{Batch, BatchSizes, Encoding};

/// What a back end provides: one thread's copy of a model, ready to run.
pub trait ForwardPass: Send {
    fn encoding(&self) -> Encoding;

    /// The open boxes at which a batch is large enough, and a larger one is slower.
    fn best_batch_boxes(&self) -> usize;

    fn run(&mut self, batch: &Batch) -> Result<Logits>;
}

/// What the network says about a batch.
#[derive(Default)]
pub struct Logits {
    /// Of each option's prior.
    pub options: Vec<f32>,
    /// `[positions, MARGIN_BINS]`, also of the margins that cannot happen.
    pub margins: Vec<f32>,
}

impl Logits {
    /// For each free line of each position. The lines of an option share its chance.
    pub fn of_lines(&self, batch: &Batch) -> impl Iterator<Item = f32> {
        batch.lines.iter().map(|line| match line.equals {
            1 => self.options[line.option as usize],
            equals => self.options[line.option as usize] - libm::logf(equals.into()),
        })
    }

    /// Of the `positions` that `batch` was made from.
    pub fn evaluations(&self, batch: &Batch, positions: &[Position]) -> impl Iterator<Item = Evaluation> {
        let mut lines = self.of_lines(batch);

        positions.iter().zip(self.margins.chunks(MARGIN_BINS)).map(move |(position, margins)| {
            let bins = possible_bins(position);
            let mut weights = [f32::MIN; MARGIN_BINS];
            for bin in bins.clone() {
                weights[bin] = margins[bin];
            }
            exponentiate(&mut weights);

            let weights = bins.map(|bin| (bin_margin(bin), weights[bin]));
            Evaluation::new(position, |_| lines.next().unwrap_or(0.0), weights)
        })
    }

    /// Those of one batch among several that were joined, where the rows `before` it are the others'.
    pub fn part(&self, before: BatchSizes, own: BatchSizes) -> Logits {
        Logits {
            options: self.options[before.option..][..own.option].to_vec(),
            margins: self.margins[before.position * MARGIN_BINS..][..own.position * MARGIN_BINS].to_vec(),
        }
    }
}

pub struct NetworkEvaluator(pub Box<dyn ForwardPass>);

impl Evaluator for NetworkEvaluator {
    fn evaluate(&mut self, positions: &[Position]) -> Result<Vec<Evaluation>> {
        let boxes: usize = positions.iter().map(Position::open_boxes).sum();
        let batches = (boxes / self.0.best_batch_boxes()).max(1);
        let mut evaluations = Vec::with_capacity(positions.len());

        for positions in positions.chunks(positions.len().div_ceil(batches).max(1)) {
            let batch = Batch::new(positions, self.0.encoding());
            evaluations.extend(self.0.run(&batch)?.evaluations(&batch, positions));
        }
        Ok(evaluations)
    }
}
