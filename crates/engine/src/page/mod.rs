//! What the page asks of the engine. The page holds no rules, and each request names its whole game.

mod board_view;
mod game_address;
mod levels;
mod opponent;
mod practice;
mod requests;
mod tree_view;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use bytesize::ByteSize;
use dotzero_core::game::Board;
use dotzero_network::Network;
use dotzero_solver::{KeptTables, TranspositionTable};
use serde::Serialize;
use serde::de::DeserializeOwned;
use ts_rs::TS;

pub use self::game_address::{GameAddress, Sketch};
pub use self::levels::{LEVELS, Level};
use self::opponent::OpponentsProofs;
pub use self::opponent::TurnRequest;
pub use self::practice::PracticeSet;
pub use self::requests::{
    ExplainRequest, GameReviewRequest, HintRequest, LiveRequest, PuzzleName, TreeRequest, VerdictRequest,
    ViewRequest,
};
use crate::host::Host;
use crate::player::{Player, PlayerSpec};

const TABLE: ByteSize = ByteSize::mib(64);

/// For a hint, a verdict or a move of a review, on a board with so many lines. A larger one gets fewer.
const JUDGES_SIMS: usize = 1500;
const USUAL_LINES: usize = 60;
const FEWEST_SIMS: usize = 16;

/// The page's types are generated from these.
pub trait PageRequest: DeserializeOwned + TS + Send + 'static {
    type Answer: Serialize + TS + Send + 'static;

    fn run(self, engine: &PageEngine, host: Host) -> Result<Self::Answer>;
}

/// What all the page's requests share.
pub struct PageEngine {
    pub practice_sets: Vec<PracticeSet>,
    /// Those whose generations can be played against. Requests name them by number, so no path ever comes from a page.
    pub runs: Vec<PathBuf>,
    pub kept_tables: Option<Arc<KeptTables>>,
    network: Network,
    table: Arc<TranspositionTable>,
    proofs: OpponentsProofs,
}

impl PageEngine {
    /// With no puzzles, runs or tables yet.
    pub fn new(network: Network) -> Result<PageEngine> {
        Ok(PageEngine {
            practice_sets: Vec::new(),
            runs: Vec::new(),
            kept_tables: None,
            network,
            table: TranspositionTable::new(TABLE)?,
            proofs: OpponentsProofs::default(),
        })
    }

    fn player(&self, spec: &str) -> Result<Player> {
        let spec = spec.parse::<PlayerSpec>()?.for_a_person();
        Ok(Player::with_network(spec, self.network.clone(), self.table.clone())
            .with_kept(self.kept_tables.clone()))
    }

    fn judge(&self, board: Board) -> Result<Player> {
        let sims = JUDGES_SIMS * USUAL_LINES.pow(2) / board.line_count().max(USUAL_LINES).pow(2);
        self.player(&format!("mcts:sims={}", sims.max(FEWEST_SIMS)))
    }
}
