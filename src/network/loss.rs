//! How far the network is from its targets.

use tch::{Device, Kind, Reduction, TchError, Tensor};

use super::backward::backward;
use super::batch::Graph;
use super::forward::{Outputs, forward};
use super::sums::Sums;
use super::{Batch, Shape};
use crate::dataset::Example;
use crate::search::{MARGIN_BINS, margin_bin, possible_bins};

/// Boxes to one unit of a line's margin output.
pub const MARGIN_UNIT: f32 = 4.0;
/// The weights of the policy's loss, the margin's, and that of the lines' margins.
const WEIGHTS: [f64; 3] = [1.0, 0.6, 4.0];
/// Added to a logit to rule it out.
const MASKED: f32 = -1e4;

/// Cross-entropies in nats, as means over rows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Losses {
    pub policy: f64,
    pub margin: f64,
}

/// The gradient of each tensor, and the [`Lesson::losses`].
pub type Gradients = (Vec<Tensor>, Tensor);

/// A batch with its targets.
pub struct Lesson {
    batch: Batch,
    targets: Vec<f32>,
    /// The most free lines of any position.
    widest: i64,
}

impl Lesson {
    pub fn new(shape: Shape, examples: &[Example]) -> Lesson {
        let mut targets = Vec::new();
        let batch = Batch::new(examples.iter().map(|example| &example.position), shape.features);
        let widest = examples.iter().map(|example| example.policy.len()).max().unwrap_or(0);
        // Four numbers a line: its column when positions are rows, its share, its margin, that margin's weight.
        for example in examples {
            for (column, &share) in example.policy.iter().enumerate() {
                let known = example.line_margins.as_ref().map(|margins| margins[column] as f32 / MARGIN_UNIT);
                let weight = f32::from(known.is_some()) / example.policy.len() as f32;
                targets.extend([column as f32, share, known.unwrap_or(0.0), weight]);
            }
        }
        // Then for each position its margin's bin, and a mask of the bins.
        for example in examples {
            let mut mask = [MASKED; MARGIN_BINS];
            possible_bins(&example.position).for_each(|(bin, _)| mask[bin] = 0.0);
            targets.push(margin_bin(example.margin) as f32);
            targets.extend(mask);
        }
        Lesson { batch, targets, widest: widest as i64 }
    }

    /// `[2]`: the policy's and the margin's loss, summed over the rows.
    pub fn losses(&self, weights: &[Tensor], device: Device) -> Result<Tensor, TchError> {
        let (graph, targets) = self.batch.graph.to_device(&self.targets, device, Kind::Float)?;
        Ok(self.judge(&forward(weights, &graph, |_| ())?, &graph, &targets)?.1)
    }

    /// This lesson's part in the gradient of the mean loss over a batch of `rows` rows, by autograd.
    pub fn gradients(&self, weights: &[Tensor], device: Device, rows: usize) -> Result<Gradients, TchError> {
        let (graph, targets) = self.batch.graph.to_device(&self.targets, device, Kind::Float)?;
        let (total, losses) = self.judge(&forward(weights, &graph, |_| ())?, &graph, &targets)?;
        Ok((Tensor::f_run_backward(&[total.f_div_scalar(rows as f64)?], weights, false, false)?, losses))
    }

    /// The same, and faster on a CPU. Autograd only goes back as far as the network's outputs.
    pub fn gradients_on_cpu(&self, weights: &[Tensor], rows: usize) -> Result<Gradients, TchError> {
        let (graph, targets) = self.batch.graph.to_device(&self.targets, Device::Cpu, Kind::Float)?;
        let (transposed, _) = self.batch.graph.transposed().to_device(&[], Device::Cpu, Kind::Float)?;
        let mut kept = Vec::new();
        let keep = |tensors: &[&Tensor]| kept.extend(tensors.iter().map(|tensor| tensor.shallow_clone()));
        let Outputs { lines, margins } = tch::no_grad(|| forward(weights, &graph, keep))?;
        let outputs =
            Outputs { lines: lines.set_requires_grad(true), margins: margins.set_requires_grad(true) };
        let (total, losses) = self.judge(&outputs, &graph, &targets)?;
        let mean = total.f_div_scalar(rows as f64)?;
        let mut found = Tensor::f_run_backward(&[mean], &[outputs.lines, outputs.margins], false, false)?;
        let outputs = Outputs { lines: found.remove(0), margins: found.remove(0) };
        Ok((tch::no_grad(|| backward(weights, &transposed, kept, &outputs))?, losses))
    }

    /// The total to minimise, and the [`Lesson::losses`].
    fn judge(
        &self,
        outputs: &Outputs,
        graph: &Graph<Sums>,
        targets: &Tensor,
    ) -> Result<(Tensor, Tensor), TchError> {
        let (lines, positions) = (self.batch.lines as i64, self.batch.positions as i64);
        let of_lines = targets.f_narrow(0, 0, 4 * lines)?.f_view([-1, 4])?;
        let of_positions = targets.f_slice(0, 4 * lines, None, 1)?.f_view([positions, -1])?;
        let column = |index| of_lines.f_select(1, index);

        // A softmax needs each position's lines in a row of their own. Row 0 is the outside's.
        let rows = graph.line_owners.rows.f_to_kind(Kind::Int64)?;
        let places = rows.f_mul_scalar(self.widest)?.f_add(&column(0)?.f_to_kind(Kind::Int64)?)?;
        let table = Tensor::f_full(
            [(1 + positions) * self.widest],
            f64::from(MASKED),
            (Kind::Float, targets.device()),
        )?;
        let table = table.f_scatter(0, &places, &outputs.lines.f_select(1, 0)?)?.f_view([-1, self.widest])?;
        let log_priors = table.f_log_softmax(1, Kind::Float)?.f_view([-1])?.f_gather(0, &places, false)?;
        let policy = log_priors.f_dot(&column(1)?)?.f_neg()?;

        let bins = of_positions.f_narrow(1, 0, 1)?.f_to_kind(Kind::Int64)?;
        let masked = outputs.margins.f_add(&of_positions.f_slice(1, 1, None, 1)?)?;
        let margin =
            masked.f_log_softmax(1, Kind::Float)?.f_gather(1, &bins, false)?.f_sum(Kind::Float)?.f_neg()?;

        let misses = outputs.lines.f_select(1, 1)?.f_smooth_l1_loss(&column(2)?, Reduction::None, 0.5)?;
        let line_margins = misses.f_dot(&column(3)?)?;

        let shown = Tensor::f_stack(&[&policy, &margin], 0)?.f_detach()?;
        let total = policy.f_mul_scalar(WEIGHTS[0])?.f_add(&margin.f_mul_scalar(WEIGHTS[1])?)?;
        Ok((total.f_add(&line_margins.f_mul_scalar(WEIGHTS[2])?)?, shown))
    }
}
