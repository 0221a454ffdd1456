//! Requests, as a front end makes them.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::Result;
use bytesize::ByteSize;
use dotzero_core::game::{Game, Position};
use dotzero_core::message::{BadRequest, Message};
use dotzero_core::rng::Rng;
use dotzero_core::search::{Evaluation, Evaluator, EvaluatorFactory};
use dotzero_core::testing::{BruteForce, board};
use serde_json::json;

use crate::analysis::analyse::AnalyseRequest;
use crate::analysis::solve::SolveRequest;
use crate::host::{Clock, Stop};
use crate::matches::ArenaRequest;
use crate::player::{ModelSource, PlayerKind, PlayerSpec};
use crate::testing::{host, stop};
use crate::typed;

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

    let players = [1.0, -1.0].map(|sign| PlayerSpec {
        model: Some(ModelSource::Evaluators(Arc::new(Oracle { truth: truth.clone(), sign }))),
        ..PlayerSpec::new(PlayerKind::Net)
    });
    let request = ArenaRequest {
        players: players.into(),
        board: board.into(),
        games: Some(20),
        opening: 2,
        ..Default::default()
    };

    assert_eq!(request.run(host(&stop())).unwrap().matches[0].wins, 20);
}

#[test]
fn a_request_has_its_own_defaults_and_takes_values_as_they_are_typed() {
    let arena: ArenaRequest =
        typed::request(json!({"players": ["easy", "hard"], "board": [4, 3], "sprt": "0,5"})).unwrap();
    assert_eq!((arena.board.to_string().as_str(), arena.opening, arena.games()), ("4x3", 4, 100_000));

    let solve: SolveRequest = typed::request(json!({"time": 1.5, "memory": "20MB"})).unwrap();
    assert_eq!((solve.time, solve.memory), (Duration::from_millis(1500), ByteSize::mb(20)));
}

#[test]
fn a_wrong_request_names_its_field_in_the_front_ends_words() {
    let request: ArenaRequest = typed::request(json!({"players": ["easy", "hard"], "games": 0})).unwrap();
    let error = request.run(host(&stop())).err().unwrap();

    assert!(error.is::<BadRequest>());
    let spelled = Message::of_error(&error).spelled(|field| field.name.to_uppercase());
    assert_eq!(spelled, "GAMES must be from 1 to 1000000000, not 0");
}

#[test]
fn time_passes_by_the_hosts_clock_alone() {
    // Each look at it takes an hour, so a day is over before the search has got anywhere.
    static HOURS: AtomicU64 = AtomicU64::new(0);
    let stop = Stop::new(Clock(|| Duration::from_hours(HOURS.fetch_add(1, Ordering::Relaxed))));

    let request: AnalyseRequest = typed::request(json!({"player": "mcts:time=24h"})).unwrap();
    let analysis = request.run(&Game::new(board("5x5")), host(&stop)).unwrap().analysis;
    assert!(analysis.sims < 1000 && analysis.seconds >= 3600.0, "{} in {}", analysis.sims, analysis.seconds);
}
