//! What the search wants to know about a position, and who it asks.

use anyhow::{Result, ensure};

use super::softmax::exponentiate;
use super::{Forecast, SearchParams};
use crate::game::{Bounds, Candidates, Line, MARGIN_BINS, Margin, Position, bin_margin, margin_bin};
use crate::rng::Rng;

/// An evaluator's numbers are cut off here, so that their sums and differences stay finite.
const LARGEST_NUMBER: f32 = 1e30;

/// Judges positions for the search. The network is one; you can write your own.
pub trait Evaluator {
    /// One evaluation for each position, in order. None of the positions is over.
    fn evaluate(&mut self, positions: &[Position]) -> Result<Vec<Evaluation>>;

    /// The same in two steps. With a device, the caller can do other work in between.
    #[doc(hidden)]
    fn send_for_evaluation(&mut self, positions: &[Position]) -> Result<PendingEvaluations> {
        let evaluations = self.evaluate(positions)?;
        Ok(Box::new(|| Ok(evaluations)))
    }
}

/// A call waits until they are there.
pub type PendingEvaluations = Box<dyn FnOnce() -> Result<Vec<Evaluation>> + Send>;

/// How many positions an evaluator needs at a time to reach its full speed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BatchSize {
    /// As dotzero's own kernels do.
    Few,
    /// As a tensor library does on a CPU.
    Dozens,
    /// As a GPU does.
    Hundreds,
}

/// Gives each thread an [`Evaluator`] of its own. This is how every player reaches a network.
pub trait EvaluatorFactory: Send + Sync {
    /// `rng` seeds it, if it is random.
    fn new_evaluator(&self, rng: &mut Rng) -> Result<Box<dyn Evaluator + Send>>;

    fn batch_size(&self) -> BatchSize {
        BatchSize::Dozens
    }

    /// Whether its evaluators take turns, as Python's do. Then larger batches gain more than more threads.
    fn is_serial(&self) -> bool {
        false
    }

    /// Whether the same position may get another evaluation each time, so that none must be cached.
    fn is_random(&self) -> bool {
        false
    }
}

/// A judgement of a position: which lines look good, and how the open boxes are likely to be shared.
///
/// ```
/// # mod dotzero { pub use dotzero_core::{game::Position, search::Evaluation}; }
/// use dotzero::{Evaluation, Position};
///
/// let position: Position = "3x3".parse()?;
/// // No line stands out, and the mover is as likely to lose by three boxes as to win by one.
/// let evaluation = Evaluation::new(&position, |_line| 0.0, [(-3, 0.5), (1, 0.5)]);
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug)]
pub struct Evaluation {
    /// The policy before it is normalised: by line number, with the largest at 1.
    weights: Box<[f32]>,
    outlook: Outlook,
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "nearly all are margins, and a box would slow them down")]
enum Outlook {
    /// The distribution over the margin.
    Margins([f32; MARGIN_BINS]),
    /// The mover's, with the score counted in.
    Value(f32),
}

impl Evaluation {
    /// `logit` is asked about each free line, lowest first. `margins` pairs margins, which are the mover's
    /// boxes minus the other's over the open boxes, with weights. With no weight the position counts as level.
    pub fn new(
        position: &Position,
        logit: impl FnMut(Line) -> f32,
        margins: impl IntoIterator<Item = (i32, f32)>,
    ) -> Evaluation {
        let outlook = Outlook::Margins(margin_distribution(margins));
        Evaluation { weights: policy_weights(position, logit), outlook }
    }
}

/// A softmax without its division.
fn policy_weights(position: &Position, mut logit: impl FnMut(Line) -> f32) -> Box<[f32]> {
    let mut weights = vec![f32::MIN; position.board().line_count()].into_boxed_slice();
    for line in position.free_lines() {
        weights[line.index()] = finite(logit(line), -LARGEST_NUMBER);
    }

    exponentiate(&mut weights);
    weights
}

fn margin_distribution(margins: impl IntoIterator<Item = (Margin, f32)>) -> [f32; MARGIN_BINS] {
    let mut chances = [0.0; MARGIN_BINS];
    let mut sum: f32 = 0.0;

    for (margin, weight) in margins {
        let weight = finite(weight, 0.0);
        chances[margin_bin(margin)] += weight;
        sum += weight;
    }

    if sum.is_normal() {
        for chance in &mut chances {
            *chance /= sum;
        }
    } else {
        chances[margin_bin(0)] = 1.0;
    }
    chances
}

/// Whatever an evaluator says, the search must get finite priors and values.
#[inline]
fn finite(number: f32, least: f32) -> f32 {
    if number.is_nan() { least } else { number.clamp(least, LARGEST_NUMBER) }
}

// For dotzero's own crates, and no part of what it exports.
#[doc(hidden)]
impl Evaluation {
    /// For an evaluator that has only the mover's value, from -1 to 1, with the score counted in.
    pub fn with_value(position: &Position, logit: impl FnMut(Line) -> f32, value: f32) -> Evaluation {
        let outlook = Outlook::Value(finite(value, -1.0).min(1.0));
        Evaluation { weights: policy_weights(position, logit), outlook }
    }

    /// The prior of each line, by its number. A drawn line has none.
    pub fn line_priors(&self, position: &Position) -> impl Iterator<Item = f32> {
        let sum: f32 = position.free_lines().map(|line| self.weights[line.index()]).sum();
        let prior =
            move |line: Line| if position.is_free(line) { self.weights[line.index()] / sum } else { 0.0 };

        position.board().lines().map(prior)
    }

    /// Each candidate's prior: the sum over its equal lines, normalised over the candidates.
    pub fn priors(&self, candidates: &Candidates) -> impl Iterator<Item = f32> {
        let weight = |line: &Line| self.weights.get(line.index()).copied().unwrap_or(1.0);
        let scale = 1.0 / candidates.all_lines().iter().map(weight).sum::<f32>();

        candidates.groups().map(move |group| {
            let mut sum = weight(&group[0]);
            for line in &group[1..] {
                sum += weight(line);
            }
            scale * sum
        })
    }

    /// The mover's value, from -1 to 1. This is where the score comes in.
    pub fn value(&self, lead: Margin) -> f32 {
        self.value_by(Worth::default(), lead)
    }

    pub(super) fn value_by(&self, worth: Worth, lead: Margin) -> f32 {
        let chances = match &self.outlook {
            Outlook::Margins(chances) => chances,
            Outlook::Value(value) => return *value,
        };

        // In two passes, so that the first has no branch and vectorises.
        let terms: [f32; MARGIN_BINS] =
            std::array::from_fn(|bin| chances[bin] * worth.of(lead + bin_margin(bin)));
        terms.iter().sum()
    }

    /// For a mover with this lead.
    pub fn forecast(&self, lead: Margin) -> Forecast {
        let chances = match &self.outlook {
            Outlook::Margins(chances) => chances,
            Outlook::Value(value) => return Forecast { chance: (1.0 + value) / 2.0, final_lead: f32::NAN },
        };

        let mut forecast = Forecast::default();
        for (bin, chance) in chances.iter().enumerate() {
            let ending = Forecast::proven(Bounds::exactly(lead + bin_margin(bin)));
            forecast.chance += chance * ending.chance;
            forecast.final_lead += chance * ending.final_lead;
        }
        forecast
    }
}

/// Evaluates a batch, and fails unless each position got an answer.
pub fn evaluate_checked(evaluator: &mut dyn Evaluator, positions: &[Position]) -> Result<Vec<Evaluation>> {
    one_for_each(evaluator.evaluate(positions)?, positions)
}

pub fn one_for_each(answers: Vec<Evaluation>, positions: &[Position]) -> Result<Vec<Evaluation>> {
    ensure!(
        answers.len() == positions.len(),
        "the evaluator answered {} of {} positions",
        answers.len(),
        positions.len()
    );
    Ok(answers)
}

/// How the end of a game is valued.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Worth {
    /// The part that goes by the margin, so that decided games are still played well.
    pub margin_share: f32,
    /// The lead that earns half of that part.
    pub halfway_lead: f32,
}

impl Default for Worth {
    #[inline]
    fn default() -> Worth {
        SearchParams::USUAL.worth()
    }
}

impl Worth {
    /// The value, from -1 to 1, of a game that ends with this lead.
    #[inline]
    pub fn of(self, lead: Margin) -> f32 {
        let for_outcome = (1.0 - self.margin_share) * lead.signum() as f32;
        let for_margin = self.margin_share * lead as f32 / (lead.abs() as f32 + self.halfway_lead);
        for_outcome + for_margin
    }
}

/// The same with the usual parameters.
#[inline]
pub fn worth(lead: Margin) -> f32 {
    Worth::default().of(lead)
}
