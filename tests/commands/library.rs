//! The use cases, called as another program would, with an evaluator that is no network.

use std::sync::Arc;

use anyhow::Result;
use bytesize::ByteSize;
use dotzero::unstable::{JobOptions, Player, RoundRobin, Silent, Stop};
use dotzero::{Evaluation, Evaluator, Position};
use dotzero_core::rng::Rng;
use dotzero_core::search::EvaluatorFactory;
use dotzero_core::testing::{BruteForce, board};
use dotzero_solver::TranspositionTable;

/// Knows the margin of every line, and prefers either the best or the worst.
#[derive(Clone)]
struct Oracle {
    truth: Arc<BruteForce>,
    sign: f32,
}

impl Evaluator for Oracle {
    fn evaluate(&mut self, positions: &[Position]) -> Result<Vec<Evaluation>> {
        let evaluate = |position| {
            let logit = |line| 10.0 * self.sign * self.truth.line_margin(position, line) as f32;
            Evaluation::new(position, logit, [])
        };
        Ok(positions.iter().map(evaluate).collect())
    }
}

impl EvaluatorFactory for Oracle {
    fn new_evaluator(&self, _: &mut Rng) -> Result<Box<dyn Evaluator + Send>> {
        Ok(Box::new(self.clone()))
    }
}

#[test]
fn any_evaluator_can_play_a_match() {
    let board = board("3x2");
    let truth = Arc::new(BruteForce::new(board));

    let players = [1.0, -1.0].map(|sign| {
        let oracle = Arc::new(Oracle { truth: truth.clone(), sign });
        Player::with_evaluators("net".parse().unwrap(), oracle, TranspositionTable::new(ByteSize(0)).unwrap())
    });
    let job = JobOptions { seed: 1, threads: 2, stop: &Stop::default() };
    let round_robin =
        RoundRobin { players: &players, board: board.into(), games: 20, opening: 2, hypotheses: None };

    let standings = round_robin.play(None, None, &Silent, job).unwrap();
    assert_eq!(standings.matches[0].wins, 20);
}
