//! How far the network is from its targets.

use tch::{Device, Kind, Reduction, TchError, Tensor};

use super::backward::backward;
use super::batch::Graph;
use super::forward::{Outputs, Tape, Weights, forward, take_last};
use super::sums::Sums;
use super::targets::targets;
use super::{Batch, Shape};
use crate::dataset::Example;
use crate::search::{MARGIN_BINS, margin_bin, possible_bins, worth};

/// Boxes to one unit of an option's margin output.
const MARGIN_UNIT: f32 = 4.0;
/// The weights of the losses: the policy, its mistakes, the margin, the value, and the options' wins and margins.
const WEIGHTS: [f64; 6] = [1.0, 2.0, 0.6, 1.0, 6.0, 4.0];
/// The numbers that are kept for each option.
const COLUMNS: i64 = 6;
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
    /// The most options of any position.
    widest: i64,
}

impl Lesson {
    pub fn new(shape: Shape, examples: &[Example]) -> Lesson {
        let batch = Batch::new(examples.iter().map(|example| &example.position), shape.features);
        let (mut numbers, mut lines, mut widest) = (Vec::new(), batch.lines.iter(), 0);
        // For each option: its column when positions are rows, its prior, a mask if it is wrong, whether it wins,
        // its margin, and the weight of those two.
        for example in examples {
            let options: Vec<usize> =
                lines.by_ref().take(example.position.free_count()).map(|line| line.0).collect();
            let targets = targets(example, &options);
            widest = widest.max(targets.len());
            for (column, target) in targets.iter().enumerate() {
                let margin = target.margin.unwrap_or(0);
                numbers.extend([
                    column as f32,
                    target.prior,
                    if target.is_wrong() { MASKED } else { 0.0 },
                    0.5 + 0.5 * (example.position.lead() + margin).signum() as f32,
                    margin as f32 / MARGIN_UNIT,
                    f32::from(target.margin.is_some()) / targets.len() as f32,
                ]);
            }
        }
        // Then for each position its margin's bin, its value, a mask of the bins, and their worth.
        for &Example { position, margin, value, .. } in examples {
            let (mut mask, mut worths) = ([MASKED; MARGIN_BINS], [0.0; MARGIN_BINS]);
            for (bin, margin) in possible_bins(&position) {
                (mask[bin], worths[bin]) = (0.0, worth(position.lead() + margin));
            }
            numbers.extend([margin_bin(margin) as f32, value.unwrap_or(worths[margin_bin(margin)])]);
            numbers.extend(mask.into_iter().chain(worths));
        }
        Lesson { batch, targets: numbers, widest: widest as i64 }
    }

    /// `[2]`: the policy's and the margin's loss, summed over the rows.
    pub fn losses(&self, weights: &[Tensor], device: Device) -> Result<Tensor, TchError> {
        Ok(self.run(weights, device)?.1)
    }

    /// This lesson's part in the gradient of the mean loss over a batch of `rows` rows, by autograd.
    pub fn gradients(&self, weights: &[Tensor], device: Device, rows: usize) -> Result<Gradients, TchError> {
        let (total, losses) = self.run(weights, device)?;
        Ok((Tensor::f_run_backward(&[total.f_div_scalar(rows as f64)?], weights, false, false)?, losses))
    }

    /// The same, and faster on a CPU. Autograd only goes back as far as the network's outputs.
    ///
    /// The network runs in the precision of `weights`. The loss and the gradients are in f32.
    pub fn gradients_on_cpu(mut self, weights: &[Tensor], rows: usize) -> Result<Gradients, TchError> {
        let kind = weights[0].f_kind()?;
        self.batch = self.batch.padded_for(kind);
        let (graph, targets) = self.batch.graph.to_device(&self.targets, Device::Cpu, kind)?;
        let (transposed, _) = self.batch.graph.transposed().to_device(&[], Device::Cpu, kind)?;
        let (weights, mut tape) = (Weights::new(weights)?, Tape(Some(Vec::new())));
        let Outputs { options, margins } = forward(&weights, &graph, &mut tape)?;
        let outputs =
            Outputs { options: options.set_requires_grad(true), margins: margins.set_requires_grad(true) };
        let (total, losses) = self.judge(&outputs, &graph, &targets)?;
        let mean = total.f_div_scalar(rows as f64)?;
        let mut found = Tensor::f_run_backward(&[mean], &[outputs.options, outputs.margins], false, false)?;
        let outputs = Outputs { options: found.remove(0), margins: found.remove(0) };
        let gradients = backward(&weights, &transposed, tape.0.unwrap_or_default(), &outputs)?;
        let gradients = gradients.iter().map(|gradient| gradient.f_to_kind(Kind::Float));
        Ok((gradients.collect::<Result<_, _>>()?, losses))
    }

    fn run(&self, weights: &[Tensor], device: Device) -> Result<(Tensor, Tensor), TchError> {
        let (graph, targets) = self.batch.graph.to_device(&self.targets, device, Kind::Float)?;
        self.judge(&forward(&Weights::new(weights)?, &graph, &mut Tape(None))?, &graph, &targets)
    }

    /// The total to minimise, and the [`Lesson::losses`].
    fn judge(
        &self,
        outputs: &Outputs,
        graph: &Graph<Sums>,
        targets: &Tensor,
    ) -> Result<(Tensor, Tensor), TchError> {
        let (options, positions) = (self.batch.options as i64, self.batch.positions as i64);
        let of_options = targets.f_narrow(0, 0, COLUMNS * options)?.f_view([-1, COLUMNS])?;
        let of_positions = targets.f_slice(0, COLUMNS * options, None, 1)?.f_view([positions, -1])?;
        let without_idle = |output: &Tensor, rows| output.f_narrow(0, 0, rows)?.f_to_kind(Kind::Float);
        let (options, margins) =
            (without_idle(&outputs.options, options)?, without_idle(&outputs.margins, positions)?);
        let (column, output) = (|index| of_options.f_select(1, index), |index| options.f_select(1, index));

        // A softmax needs each position's options in a row of their own.
        let rows = graph.option_owners.rows.f_to_kind(Kind::Int64)?;
        let places = rows.f_mul_scalar(self.widest)?.f_add(&column(0)?.f_to_kind(Kind::Int64)?)?;
        let table =
            Tensor::f_full([positions * self.widest], f64::from(MASKED), (Kind::Float, targets.device()))?;
        let in_rows = |numbers: Tensor| table.f_scatter(0, &places, &numbers)?.f_view([-1, self.widest]);
        let log_priors = in_rows(output(0)?)?.f_log_softmax(1, Kind::Float)?;
        let policy = log_priors.f_view([-1])?.f_gather(0, &places, false)?.f_dot(&column(1)?)?.f_neg()?;
        // Playing needs only one good option, so this loss is content with any of them.
        let log_right = log_priors.f_add(&in_rows(column(2)?)?)?.f_logsumexp(1, false)?;
        let mistakes = log_right.f_sum(Kind::Float)?.f_neg()?;

        let (logits, weights) = (output(1)?, column(5)?);
        let wins =
            logits.f_binary_cross_entropy_with_logits(&column(3)?, Some(&weights), None, Reduction::Sum)?;
        let misses = output(2)?.f_smooth_l1_loss(&column(4)?, Reduction::None, 0.5)?.f_dot(&weights)?;

        let [bin, value, mask, worths] = take_last(
            &mut of_positions.f_split_with_sizes([1, 1, MARGIN_BINS as i64, MARGIN_BINS as i64], 1)?,
        )?;
        let log_chances = margins.f_add(&mask)?.f_log_softmax(1, Kind::Float)?;
        let margin =
            log_chances.f_gather(1, &bin.f_to_kind(Kind::Int64)?, false)?.f_sum(Kind::Float)?.f_neg()?;
        let expected = log_chances.f_exp()?.f_mul(&worths)?.f_sum_dim_intlist(1, true, Kind::Float)?;
        let value = expected.f_mse_loss(&value, Reduction::Sum)?;

        let shown = Tensor::f_stack(&[&policy, &margin], 0)?.f_detach()?;
        let mut parts = [policy, mistakes, margin, value, wins, misses].into_iter().zip(WEIGHTS);
        let total = parts
            .try_fold(Tensor::f_zeros([0; 0], (Kind::Float, targets.device()))?, |total, (part, weight)| {
                total.f_add(&part.f_mul_scalar(weight)?)
            });
        Ok((total?, shown))
    }
}
