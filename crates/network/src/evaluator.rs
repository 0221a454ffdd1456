//! The network as the search's evaluator: encoding, a back end's forward pass, and priors and values from that.

use anyhow::Result;
use dotzero_core::game::{MARGIN_BINS, Position, bin_margin, possible_bins};
use dotzero_core::search::{Evaluation, Evaluator};

use crate::encoding::{Batch, Encoding};

/// What a back end provides: one thread's copy of a model, ready to run.
pub trait ForwardPass: Send {
    fn encoding(&self) -> Encoding;

    /// The open boxes at which a batch is large enough, and a larger one is slower.
    fn best_batch_boxes(&self) -> usize;

    /// It may pad the batch.
    fn run(&mut self, batch: &mut Batch) -> Result<Logits>;
}

/// What the network says about a batch.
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
            1 => self.options[line.option],
            equals => self.options[line.option] - libm::logf(equals.into()),
        })
    }
}

pub struct NetworkEvaluator(pub Box<dyn ForwardPass>);

impl Evaluator for NetworkEvaluator {
    fn evaluate(&mut self, positions: &[Position]) -> Result<Vec<Evaluation>> {
        let boxes: usize = positions.iter().map(Position::open_boxes).sum();
        let batches = (boxes / self.0.best_batch_boxes()).max(1);
        let mut evaluations = Vec::with_capacity(positions.len());

        for positions in positions.chunks(positions.len().div_ceil(batches).max(1)) {
            let mut batch = Batch::new(positions, self.0.encoding());
            let logits = self.0.run(&mut batch)?;
            let mut lines = logits.of_lines(&batch);

            for (position, margins) in positions.iter().zip(logits.margins.chunks(MARGIN_BINS)) {
                let bins = possible_bins(position);
                let most = bins.clone().map(|bin| margins[bin]).fold(f32::MIN, f32::max);
                let weights = bins.map(|bin| (bin_margin(bin), libm::expf(margins[bin] - most)));
                evaluations.push(Evaluation::new(position, |_| lines.next().unwrap_or(0.0), weights));
            }
        }
        Ok(evaluations)
    }
}
