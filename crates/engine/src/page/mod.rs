//! What the page asks of the engine. The page holds no rules, and each request names its whole game.

mod board_view;
mod explorer;
mod game_address;
mod game_file;
mod lessons;
mod levels;
mod many_games;
mod opponent;
mod practice;
mod replay;
mod requests;
mod routes;
mod tree_view;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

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
pub use self::game_file::{GameFile, ReadRequest, as_label};
use self::levels::LEVELS;
pub use self::many_games::{FactsRequest, SummariesRequest};
use self::opponent::OpponentsProofs;
pub use self::opponent::TurnRequest;
use self::practice::PracticeSet;
pub use self::replay::{Replay, ReplayRequest};
pub use self::requests::{
    ExplainRequest, GameReviewRequest, HintRequest, LiveRequest, PuzzleName, VerdictRequest, ViewRequest,
};
pub use self::routes::{LARGEST_FILE, LONGEST_WORK, ProgressRow, Report, Setup, cause_of, last_row};
pub use self::tree_view::{DotRequest, TreeRequest};
use crate::host::{Host, KeptAnalysis};
use crate::player::{Book, Player, PlayerSpec};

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
    /// Those whose generations can be played against. Requests name them by number, so no path ever comes from a page.
    pub runs: Vec<PathBuf>,
    pub kept_tables: Option<Arc<KeptTables>>,
    pub kept_analysis: Option<KeptAnalysis>,
    pub book: Option<Arc<Book>>,
    /// Those that the server was started with, and their puzzles.
    files: Vec<GameFile>,
    puzzles_of_files: Vec<PracticeSet>,
    /// They are read when they are first needed.
    built_in_puzzles: OnceLock<Vec<PracticeSet>>,
    network: Network,
    model_checksum: u32,
    memory: ByteSize,
    table: Arc<TranspositionTable>,
    proofs: OpponentsProofs,
}

impl PageEngine {
    /// With no files, runs or book, and nothing kept.
    ///
    /// `memory` is for the solver of one request, whose reach it sets. A search's tree may take half as much again.
    pub fn new(network: Network, memory: ByteSize) -> Result<PageEngine> {
        Ok(PageEngine {
            runs: Vec::new(),
            kept_tables: None,
            kept_analysis: None,
            book: None,
            files: Vec::new(),
            puzzles_of_files: Vec::new(),
            built_in_puzzles: OnceLock::new(),
            model_checksum: network.model.checksum(),
            network,
            memory,
            table: TranspositionTable::new(ByteSize(memory.as_u64() / 8))?,
            proofs: OpponentsProofs::default(),
        })
    }

    pub fn add_file(&mut self, mut file: GameFile) {
        let rows = std::mem::take(&mut file.rows);
        self.puzzles_of_files.extend(PracticeSet::new(&file.name, "From your file", rows));
        self.files.push(file);
    }

    fn practice_sets(&self) -> Result<impl Iterator<Item = &PracticeSet>> {
        if self.built_in_puzzles.get().is_none() {
            _ = self.built_in_puzzles.set(PracticeSet::built_in()?);
        }
        Ok(self.built_in_puzzles.get().into_iter().flatten().chain(&self.puzzles_of_files))
    }

    fn player(&self, spec: &str) -> Result<Player> {
        let spec = spec.parse::<PlayerSpec>()?.for_a_person();
        let mut player = Player::with_network(spec, self.network.clone(), self.table.clone());
        player.reach.memory = self.memory;
        Ok(player.with_kept(self.kept_tables.clone()))
    }

    /// An opponent is none, so that each level stays as strong as it was rated.
    fn analyst(&self, spec: &str) -> Result<Player> {
        Ok(self.player(spec)?.studying_with(self.kept_analysis.clone(), Some(self.model_checksum)))
    }

    fn judge(&self, board: Board) -> Result<Player> {
        let sims = JUDGES_SIMS * USUAL_LINES.pow(2) / board.line_count().max(USUAL_LINES).pow(2);
        self.analyst(&format!("mcts:sims={}", sims.max(FEWEST_SIMS)))
    }
}
