//! The use case `selfplay`: self-play for its rows, outside any run.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use dotzero_core::game::StartingBoard;
use dotzero_core::message::{BadRequest, Message};
use dotzero_core::rng::Rng;
use dotzero_core::search::SearchCost;
use dotzero_core::stop::Stopped;
use dotzero_core::words::counted;
use serde::{Deserialize, Serialize};

use super::{SelfPlayGame, SelfPlaySetup, Start, Targets};
use crate::host::{Host, JobOptions, Progress, RowFile};
use crate::in_order::InOrder;
use crate::matches::fingerprint;
use crate::output::{Output, Work};
use crate::player::{
    Heuristic, ModelSource, Player, PlayerKind, PlayerSpec, Task, inputs_of, load_players, play_all,
    remark_on_board, start_job,
};
use crate::self_play::MovesLeft;
use crate::typed;
use crate::typed::check_count;

/// The solver writes rows only within its reach. Up to here, that follows the range that is asked for.
const QUICK_TO_SOLVE: usize = 42;

/// What `mcts` has here unless its spec says otherwise, as it has in training.
pub const NOISE: f32 = 0.15;
pub const TEMPERATURE: f32 = 0.3;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SelfPlayRequest {
    /// Its decisions give the rows.
    pub player: PlayerSpec,
    pub games: usize,
    #[serde(deserialize_with = "typed::board")]
    pub board: StartingBoard,
    /// The lines that are left when the player takes over.
    pub moves_left: MovesLeft,
    /// Plays both sides until then.
    pub opener: PlayerSpec,
    /// A file for the rows. With one, the same request carries on after a kill.
    pub out: Option<PathBuf>,
    /// For the players that name none.
    pub model: Option<ModelSource>,
    pub seed: Option<u64>,
}

impl Default for SelfPlayRequest {
    fn default() -> SelfPlayRequest {
        SelfPlayRequest {
            player: PlayerSpec::new(PlayerKind::Mcts),
            games: 1,
            board: StartingBoard::default(),
            moves_left: MovesLeft::All,
            opener: PlayerSpec::new(PlayerKind::Heuristic(Heuristic::Hard)),
            out: None,
            model: None,
            seed: None,
        }
    }
}

impl SelfPlayRequest {
    fn check(&self) -> Result<(), BadRequest> {
        let board = self.board;
        let lines = board.position().free_count();

        if matches!(self.moves_left, MovesLeft::Between(_, most) if most > lines) {
            let limit = format!(" must be within 1..{lines}, since {board} has {lines} lines");
            return Err(BadRequest(Message::about("moves_left").then(limit)));
        }
        check_count("games", self.games)
    }

    /// The games that were finished are worth keeping. So if it is stopped after some, it succeeds, and its summary has
    /// fewer games than were asked for.
    pub fn run(&self, host: Host) -> Result<SelfPlaySummary> {
        self.check()?;
        if self.moves_left == MovesLeft::All && self.opener.label != SelfPlayRequest::default().opener.label {
            host.progress.remark(
                Message::about("opener").then(" has no effect without ").field("moves_left").then("."),
            );
        }

        let model = self.model.as_ref();
        let specs = [self.completed_player(), self.opener.clone()];
        let players = &load_players(&specs, model, host)?;
        remark_on_board(players, model, self.board, host.progress);

        // The same games are played whatever `out` and `model` are called.
        let request = &SelfPlayRequest { out: None, model: None, ..self.clone() };
        let work = Work { request, players, board: self.board, seed: self.seed };
        let mut output = Output::open(self.out.as_deref(), &inputs_of(&specs, model), work, host)?;

        let job = start_job(players, output.seed(self.seed), host);
        let summary = self.play(&players[0], &players[1], &mut output, host.progress, job)?;
        output.finish(summary.games == self.games, host.progress)?;

        if summary.rows == 0 {
            host.progress.remark("No position had a choice to learn from, or was within the solver's reach.");
        }
        Ok(summary)
    }

    /// Fills in what the player's spec leaves open, so that its games are varied and give rows.
    fn completed_player(&self) -> PlayerSpec {
        let mut spec = self.player.clone();

        if spec.kind == PlayerKind::Mcts && spec.search.gumbel == 0 {
            spec.search.noise = spec.search.noise.or(Some(NOISE));
            spec.search.temperature = spec.search.temperature.or(Some(TEMPERATURE));
        }
        if spec.kind == PlayerKind::Solver
            && let MovesLeft::Between(_, most @ 33..=QUICK_TO_SOLVE) = self.moves_left
        {
            spec.solve = spec.solve.or(Some(most));
        }
        spec
    }

    /// Plays the games that the journal lacks, and writes the rows of all in order.
    fn play(
        &self,
        player: &Player,
        opener: &Player,
        Output { file, journal, .. }: &mut Output,
        progress: &dyn Progress,
        job: JobOptions,
    ) -> Result<SelfPlaySummary> {
        let mut writer = GameWriter::new(file);
        let mut seconds_before = 0.0;
        if let Some(journal) = journal {
            journal.replay(|(index, game): (usize, FinishedGame)| {
                seconds_before = game.seconds;
                writer.add(index, game)
            })?;
        }

        let mut unplayed = writer.in_order.missing(self.games);
        let played_before = writer.in_order.count();
        if played_before > 0 {
            progress.remark(format!("Carrying on after {}.", counted(played_before, "game")));
        }

        let began = job.stop.clock.stopwatch();
        let seconds = || seconds_before + began.elapsed().as_secs_f64();
        progress.begin("self-play", self.games.saturating_sub(played_before), "games");

        let start_game = |index, rng: &mut Rng| SelfPlayGame::new(self.plan_game(index, rng), player, rng);
        let mut save_game = |index, game: SelfPlayGame| {
            progress.advance(1);
            let game = FinishedGame::of(game, seconds())?;
            if let Some(journal) = journal {
                journal.append(&(index, &game))?;
            }
            writer.add(index, game)
        };

        let play = |round: Vec<usize>| {
            play_all(&[player, opener], &round, start_game, &mut save_game, progress, job)
        };
        if let Err(error) = unplayed.try_for_each(play)
            && (!error.is::<Stopped>() || writer.summary.games == 0)
        {
            return Err(error);
        }

        Ok(SelfPlaySummary { seconds: seconds(), ..writer.summary })
    }

    fn plan_game(&self, index: usize, rng: &mut Rng) -> SelfPlaySetup {
        SelfPlaySetup {
            board: self.board,
            number: index as i64 + 1,
            start: Start::LinesLeft(self.moves_left.draw(self.board, rng)),
            lines_by_rule: 0,
            // The visits of a Gumbel search only say which lines it sampled.
            targets: Targets { improves_policy: self.player.search.gumbel > 0, lambda: None },
            variations: None,
        }
    }
}

/// What was written.
#[derive(Clone, Debug, Default, Serialize)]
pub struct SelfPlaySummary {
    pub games: usize,
    /// The games that are the same as an earlier one.
    pub repeats: usize,
    pub rows: usize,
    pub sims: u64,
    pub evaluations: u64,
    pub seconds: f64,
    /// The rows as JSON Lines, if the request names no file.
    #[serde(skip)]
    pub text: String,
}

/// A game as it goes into the journal.
#[derive(Deserialize, Serialize)]
struct FinishedGame {
    /// As JSON Lines.
    rows: String,
    #[serde(rename = "work")]
    cost: SearchCost,
    fingerprint: u64,
    /// The job's time so far.
    seconds: f64,
}

impl FinishedGame {
    fn of(game: SelfPlayGame, seconds: f64) -> Result<FinishedGame> {
        let cost = game.cost;
        let fingerprint = fingerprint((), game.game().moves());

        let mut rows = String::new();
        for row in game.into_rows() {
            rows += &serde_json::to_string(&row)?;
            rows.push('\n');
        }
        Ok(FinishedGame { rows, cost, fingerprint, seconds })
    }
}

/// Takes games as they end, and writes and counts them in the order of their indices.
struct GameWriter<'a> {
    file: &'a mut Option<Box<dyn RowFile>>,
    in_order: InOrder<FinishedGame>,
    fingerprints: HashSet<u64>,
    summary: SelfPlaySummary,
}

impl<'a> GameWriter<'a> {
    fn new(file: &'a mut Option<Box<dyn RowFile>>) -> GameWriter<'a> {
        GameWriter {
            file,
            in_order: InOrder::new(),
            fingerprints: HashSet::new(),
            summary: Default::default(),
        }
    }

    fn add(&mut self, index: usize, game: FinishedGame) -> Result<()> {
        for game in self.in_order.add(index, game) {
            let is_new = self.fingerprints.insert(game.fingerprint);
            self.summary.games += 1;
            self.summary.repeats += usize::from(!is_new);
            self.summary.rows += game.rows.lines().count();
            self.summary.sims += game.cost.sims;
            self.summary.evaluations += game.cost.evaluations;

            match self.file {
                Some(file) => file.write_text(game.rows.as_bytes())?,
                None => self.summary.text += &game.rows,
            }
        }
        Ok(())
    }
}
