//! What the page asks of the engine. The page holds no rules, and each request names its whole game.

mod board_view;
mod explorer;
mod game_address;
mod lessons;
mod levels;
mod many_games;
mod opponent;
mod practice;
mod replay;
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

pub use self::explorer::ExploreRequest;
pub use self::game_address::{GameAddress, Sketch};
pub use self::lessons::{LESSONS, Lesson};
pub use self::levels::{LEVELS, Level};
pub use self::many_games::{FactsRequest, SummariesRequest};
use self::opponent::OpponentsProofs;
pub use self::opponent::TurnRequest;
pub use self::practice::PracticeSet;
pub use self::replay::{Replay, ReplayRequest};
pub use self::requests::{
    ExplainRequest, GameReviewRequest, HintRequest, LiveRequest, PuzzleName, VerdictRequest, ViewRequest,
};
pub use self::tree_view::{DotRequest, TreeRequest};
use crate::host::{Host, KeptAnalysis};
use crate::player::{Book, Player, PlayerSpec};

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
    pub kept_analysis: Option<KeptAnalysis>,
    pub book: Option<Arc<Book>>,
    network: Network,
    table: Arc<TranspositionTable>,
    proofs: OpponentsProofs,
}

impl PageEngine {
    /// With no puzzles, runs or book, and nothing kept.
    pub fn new(network: Network) -> Result<PageEngine> {
        Ok(PageEngine {
            practice_sets: Vec::new(),
            runs: Vec::new(),
            kept_tables: None,
            kept_analysis: None,
            book: None,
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

    /// An opponent is none, so that each level stays as strong as it was rated.
    fn analyst(&self, spec: &str) -> Result<Player> {
        Ok(self.player(spec)?.studying(self.kept_analysis.clone()))
    }

    fn judge(&self, board: Board) -> Result<Player> {
        let sims = JUDGES_SIMS * USUAL_LINES.pow(2) / board.line_count().max(USUAL_LINES).pow(2);
        self.analyst(&format!("mcts:sims={}", sims.max(FEWEST_SIMS)))
    }
}
