//! The opponent of the person at the page, and its turn.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};
use dotzero_core::game::{Game, Line};
use dotzero_core::rng::Rng;
use dotzero_network::Network;
use serde::Deserialize;
use ts_rs::TS;

use super::{GameAddress, LEVELS, PageEngine, PageRequest};
use crate::host::Host;
use crate::player::{Agent, Budget, GameMemory, Guarantee, Player};

/// A level's simulations would take far longer on a large board.
const LONGEST_THOUGHT: Duration = Duration::from_secs(3);
/// Those of a few hundred games.
const MOST_PROOFS: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(untagged)]
pub enum Opponent {
    /// From 1.
    Level { level: usize },
    /// The network alone, of one of the engine's runs.
    Generation { run: usize, generation: u32 },
}

/// Asks for the lines that the opponent draws until the move passes.
#[derive(Deserialize, TS)]
pub struct TurnRequest {
    game: GameAddress,
    opponent: Opponent,
    /// With one, the opponent repeats itself.
    #[ts(optional)]
    seed: Option<u64>,
}

/// The wins and draws that opponents have proven, oldest first. Each is found again by the position in which it was
/// proven, so it lasts through an undo, and games in several tabs do not get mixed up.
#[derive(Default)]
pub struct OpponentsProofs(Mutex<VecDeque<(Opponent, Guarantee)>>);

impl OpponentsProofs {
    fn lock(&self) -> MutexGuard<'_, VecDeque<(Opponent, Guarantee)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The latest that `opponent` has made in `game`.
    fn recall(&self, opponent: Opponent, game: &Game) -> Option<Guarantee> {
        let positions = Vec::from_iter(game.history().map(|(position, _)| position));
        let is_ours = |&&(prover, proof): &&(Opponent, Guarantee)| {
            prover == opponent && proof.applies_to(game.position()) && positions.contains(&proof.position)
        };
        self.lock().iter().rfind(is_ours).map(|&(_, proof)| proof)
    }

    fn keep(&self, opponent: Opponent, proof: Guarantee) {
        let mut proofs = self.lock();
        if proofs.len() == MOST_PROOFS {
            proofs.pop_front();
        }
        proofs.push_back((opponent, proof));
    }
}

impl Opponent {
    fn player(self, engine: &PageEngine, host: Host) -> Result<Player> {
        match self {
            Opponent::Level { level } => {
                let found = level.checked_sub(1).and_then(|index| LEVELS.get(index));
                let spec = found.with_context(|| format!("the levels are 1 to {}", LEVELS.len()))?.spec;
                Ok(engine.player(spec)?.with_book(engine.book.clone().filter(|_| level == LEVELS.len())))
            }
            Opponent::Generation { run, generation } => {
                let run = engine.runs.get(run).context("the server was not started with that run")?;
                let found =
                    host.storage.models_of_run(run)?.into_iter().find(|&(kept, _)| kept == generation);
                let (_, path) = found
                    .with_context(|| format!("{} has no model of generation {generation}", run.display()))?;

                let network = Network::new(host.storage.model(&path)?, host.backend)?;
                Ok(Player::with_network("net".parse()?, network, engine.table.clone()))
            }
        }
    }
}

impl PageRequest for TurnRequest {
    type Answer = Vec<Line>;

    fn run(self, engine: &PageEngine, host: Host) -> Result<Vec<Line>> {
        let mut game = self.game.game()?;
        let player = self.opponent.player(engine, host)?;
        let budget = Budget { has_opponent: true, ..Budget::of(&player.spec) };

        let mut rng = Rng::seeded(host.job(self.seed).seed);
        let mut agent = Agent::new(&player, host.threads, host.stop.clock, &mut rng)?;
        let mut memory = GameMemory::default();
        memory.guarantees.extend(engine.proofs.recall(self.opponent, &game));

        let side = game.position().mover();
        let mut lines = Vec::new();

        while !game.position().is_over() && game.position().mover() == side {
            let hurry = host.stop.within(LONGEST_THOUGHT);
            let line = agent.decide(&mut memory, &game, budget, &mut rng, &hurry, |_| ())?.line;
            host.stop.check()?;

            game.play(line)?;
            lines.push(line);
        }

        if let Some(&proof) = memory.guarantees.last() {
            engine.proofs.keep(self.opponent, proof);
        }
        Ok(lines)
    }
}

#[cfg(test)]
mod tests {
    use bytesize::ByteSize;
    use dotzero_core::game::Candidates;
    use dotzero_core::testing::board;
    use dotzero_solver::cost::PLAYERS_MEMORY;
    use dotzero_solver::{Solver, TranspositionTable};

    use super::*;
    use crate::player::Heuristic;
    use crate::testing::{host, stop};

    /// This level has no lapses, and its own search is too short to find every win with an untrained network.
    const STRONG: Opponent = Opponent::Level { level: 5 };

    #[test]
    fn an_opponent_keeps_what_it_has_proven_from_turn_to_turn() {
        let stop = stop();
        let host = host(&stop);
        let mut rng = Rng::seeded(1);
        let untrained = crate::testing::player("net").network().unwrap().clone();
        let engine = PageEngine::new(untrained, PLAYERS_MEMORY).unwrap();
        let mut referee = Solver::new(TranspositionTable::new(ByteSize::mib(64)).unwrap(), 1);
        let mut wins = 0;

        while wins < 8 {
            let mut game = Game::new(board("4x4"));
            while game.position().free_count() > 26 {
                game.play(Heuristic::Medium.line(game.position(), &mut rng).unwrap()).unwrap();
            }

            let position = *game.position();
            let (best, margin) = referee.best_line(&position, &mut rng, &stop).unwrap();
            let lead = position.lead() + margin;
            if lead <= 0 || Candidates::of(&position, true).len() == 1 {
                continue;
            }

            // As if an earlier turn had proven it.
            engine.proofs.keep(STRONG, Guarantee { position, lead, was_timed: false });
            game.play(best).unwrap();

            while !game.position().is_over() {
                let lines = if game.position().mover() == position.mover() {
                    let turn =
                        TurnRequest { game: GameAddress::of(&game).unwrap(), opponent: STRONG, seed: None };
                    turn.run(&engine, host).unwrap()
                } else {
                    vec![referee.best_line(game.position(), &mut rng, &stop).unwrap().0]
                };
                game.extend(lines);
            }

            assert_eq!(game.position().lead_of(position.mover()), lead);
            wins += 1;
        }
        assert!(engine.proofs.lock().len() > wins, "its own proofs are kept too");
    }
}
