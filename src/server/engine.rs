//! The players behind the page, and how much each of their tasks may cost.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use bytesize::ByteSize;
use dotzero_core::game::{Board, Game, Line};
use dotzero_core::rng::Rng;
use dotzero_solver::TranspositionTable;
use serde::Deserialize;

use super::levels::LEVELS;
use super::sources::Sources;
use crate::base::threads::JobOptions;
use crate::network::{Backend, Network, load_model};
use crate::player::{Agent, Budget, GameMemory, Player};

const TABLE: ByteSize = ByteSize::mib(64);
/// A level's simulations would take far longer on a large board.
const LONGEST_THOUGHT: Duration = Duration::from_secs(3);

/// For a hint, a verdict or a move of a review, on a board with so many lines. A larger one gets fewer.
const JUDGES_SIMS: usize = 1500;
const USUAL_LINES: usize = 60;
const FEWEST_SIMS: usize = 16;

pub struct Engine {
    network: Network,
    table: Arc<TranspositionTable>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged)]
pub enum Opponent {
    /// From 1.
    Level { level: usize },
    /// The network alone, of one of the runs that the server was started with.
    Generation { run: usize, generation: u32 },
}

impl Engine {
    pub fn load(model: Option<&Path>) -> Result<Engine> {
        let network = match model {
            Some(path) => Network::new(load_model(path)?, Backend::CPU)?,
            None => Network::built_in(Backend::CPU)?,
        };
        Ok(Engine { network, table: TranspositionTable::new(TABLE)? })
    }

    pub fn player(&self, spec: &str) -> Result<Player> {
        Ok(Player::with_network(spec.parse()?, self.network.clone(), self.table.clone()))
    }

    pub fn judge(&self, board: Board) -> Result<Player> {
        let sims = JUDGES_SIMS * USUAL_LINES.pow(2) / board.line_count().max(USUAL_LINES).pow(2);
        self.player(&format!("mcts:sims={}", sims.max(FEWEST_SIMS)))
    }

    pub fn opponent(&self, opponent: Opponent, sources: &Sources) -> Result<Player> {
        match opponent {
            Opponent::Level { level } => {
                let found = level.checked_sub(1).and_then(|index| LEVELS.get(index));
                self.player(found.with_context(|| format!("the levels are 1 to {}", LEVELS.len()))?.spec)
            }
            Opponent::Generation { run, generation } => {
                let network = Network::new(load_model(&sources.model(run, generation)?)?, Backend::CPU)?;
                Ok(Player::with_network("net".parse()?, network, self.table.clone()))
            }
        }
    }
}

/// The lines that `player` draws until the move passes.
pub fn play_turn(mut game: Game, player: &Player, job: JobOptions) -> Result<Vec<Line>> {
    let mut rng = Rng::seeded(job.seed);
    let mut agent = Agent::new(player, job.threads, &mut rng)?;
    let mut memory = GameMemory::default();
    let budget = Budget { has_opponent: true, ..Budget::of(&player.spec) };

    let side = game.position().mover();
    let mut lines = Vec::new();

    while !game.position().is_over() && game.position().mover() == side {
        let hurry = job.stop.within(LONGEST_THOUGHT);
        let line = agent.decide(&mut memory, &game, budget, &mut rng, &hurry, |_| ())?.line;
        job.stop.check()?;

        game.play(line)?;
        lines.push(line);
    }
    Ok(lines)
}
