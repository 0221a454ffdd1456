//! Notices a model that int8 does not do justice to.

use anyhow::Result;
use dotzero_core::game::{Board, Candidates, Line, Position};
use dotzero_core::rng::Rng;
use dotzero_core::search::Evaluator;
use rand::RngExt;

use super::CpuNetwork;
use crate::NetworkEvaluator;

/// Every command that loads a model waits for these.
const PROBES: usize = 12;
/// Some four times what trained models show.
const TOLERATED: QuantisationError = QuantisationError { priors: 0.08, value: 0.08 };

/// How far int8's answers are from f32's, as means over positions.
#[derive(Clone, Copy, Debug)]
pub struct QuantisationError {
    /// The share of the prior that goes to other candidates.
    pub priors: f32,
    pub value: f32,
}

impl QuantisationError {
    /// On a few positions of 5x5, always the same.
    pub fn probe(quantised: &CpuNetwork, exact: &CpuNetwork) -> Result<QuantisationError> {
        QuantisationError::measure(quantised, exact, &probes()?)
    }

    pub fn measure(
        quantised: &CpuNetwork,
        exact: &CpuNetwork,
        positions: &[Position],
    ) -> Result<QuantisationError> {
        let found = NetworkEvaluator(quantised.forward_pass()).evaluate(positions)?;
        let expected = NetworkEvaluator(exact.forward_pass()).evaluate(positions)?;
        let mut priors = 0.0;
        let mut value = 0.0;

        for (position, (found, expected)) in positions.iter().zip(found.iter().zip(&expected)) {
            let candidates = Candidates::of(position, true);
            for (found, expected) in found.priors(&candidates).zip(expected.priors(&candidates)) {
                priors += (found - expected).abs() / 2.0;
            }
            value += (found.value(position.lead()) - expected.value(position.lead())).abs();
        }

        let count = positions.len() as f32;
        Ok(QuantisationError { priors: priors / count, value: value / count })
    }

    pub fn is_tolerable(self) -> bool {
        self.priors <= TOLERATED.priors && self.value <= TOLERATED.value
    }
}

/// From the middle of a game to the first sacrifice, where a network has the most to say.
fn probes() -> Result<Vec<Position>> {
    let mut rng = Rng::seeded(0);
    let mut positions = Vec::new();

    for probe in 0..PROBES {
        let mut position = Position::new(Board::new(5, 5)?);
        for _ in 0..18 + probe {
            let safe: Vec<Line> = position.free_lines().filter(|&line| position.is_safe(line)).collect();
            if !safe.is_empty() {
                position.draw(safe[rng.random_range(0..safe.len())]);
            }
        }
        positions.push(position);
    }
    Ok(positions)
}
