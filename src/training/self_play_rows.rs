//! Self-play for its rows, outside any run.

use std::collections::HashSet;
use std::time::Instant;

use anyhow::{Result, ensure};
use dotzero_core::game::StartingBoard;
use dotzero_core::rng::Rng;
use dotzero_core::search::SearchCost;
use dotzero_core::stop::Stopped;
use dotzero_core::words::counted;
use serde::{Deserialize, Serialize};

use super::Settings;
use super::self_play::{SelfPlayGame, SelfPlaySetup, Start};
use crate::base::in_order::InOrder;
use crate::base::journal::Journal;
use crate::base::progress::Progress;
use crate::base::threads::JobOptions;
use crate::evaluate::arena::fingerprint;
use crate::player::{Player, PlayerKind, PlayerSpec, Task, play_all};
use crate::stats::MovesLeft;

/// The solver writes rows only within its reach. Up to here, that follows the range that is asked for.
const QUICK_TO_SOLVE: usize = 42;

#[derive(Clone, Copy, Debug)]
pub struct SelfPlayOptions {
    pub board: StartingBoard,
    pub games: usize,
    /// The lines that are left when the player takes over from the opener.
    pub moves_left: MovesLeft,
}

impl SelfPlayOptions {
    pub fn check(&self) -> Result<()> {
        let board = self.board;
        let lines = board.position().free_count();

        ensure!(
            !matches!(self.moves_left, MovesLeft::Between(_, most) if most > lines),
            "--moves-left must be within 1..{lines}, since {board} has {lines} lines"
        );
        Ok(())
    }

    /// Fills in what `spec` leaves open, so that its games are varied and give rows.
    pub fn complete_spec(&self, mut spec: PlayerSpec) -> PlayerSpec {
        if spec.kind == PlayerKind::Mcts {
            let training = Settings::default().spec();
            spec.noise = spec.noise.or(training.noise);
            spec.temperature = spec.temperature.or(training.temperature);
        }
        if spec.kind == PlayerKind::Solver
            && let MovesLeft::Between(_, most @ 33..=QUICK_TO_SOLVE) = self.moves_left
        {
            spec.solve = spec.solve.or(Some(most));
        }
        spec
    }

    fn plan_game(&self, index: usize, rng: &mut Rng) -> SelfPlaySetup {
        SelfPlaySetup {
            board: self.board,
            number: index as i64 + 1,
            start: Start::LinesLeft(self.moves_left.draw(self.board, rng)),
            opens_by_rule: false,
            for_training: false,
            variations: None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct PlayerAndOpener<'a> {
    /// Its decisions give the rows.
    pub player: &'a Player,
    /// Plays both sides until the player takes over.
    pub opener: &'a Player,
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
}

/// Plays the games that `journal` does not hold yet, and gives the rows of all to `write`, in order, as JSON Lines.
///
/// The games that were finished are worth keeping. So a job that is stopped after some succeeds, and
/// its summary has fewer games than were asked for.
pub fn self_play_rows(
    options: SelfPlayOptions,
    PlayerAndOpener { player, opener }: PlayerAndOpener,
    mut write: impl FnMut(&str) -> Result<()> + Send,
    mut journal: Option<&mut Journal>,
    progress: &dyn Progress,
    job: JobOptions,
) -> Result<SelfPlaySummary> {
    let mut writer = GameWriter::new(&mut write);
    let mut seconds_before = 0.0;
    if let Some(journal) = &mut journal {
        journal.replay(|(index, game): (usize, FinishedGame)| {
            seconds_before = game.seconds;
            writer.add(index, game)
        })?;
    }

    let mut unplayed = writer.in_order.missing(options.games);
    let played_before = writer.in_order.count();
    if played_before > 0 {
        progress.remark(&format!("Carrying on after {}.", counted(played_before, "game")));
    }

    let began = Instant::now();
    let seconds = || seconds_before + began.elapsed().as_secs_f64();
    progress.begin("self-play", options.games.saturating_sub(played_before), "games");

    let start_game = |index, rng: &mut Rng| SelfPlayGame::new(options.plan_game(index, rng), player, rng);
    let mut save_game = |index, game: SelfPlayGame| {
        progress.advance(1);
        let game = FinishedGame::of(game, seconds())?;
        if let Some(journal) = &mut journal {
            journal.append(&(index, &game))?;
        }
        writer.add(index, game)
    };

    let play =
        |round: Vec<usize>| play_all(&[player, opener], &round, start_game, &mut save_game, progress, job);
    if let Err(error) = unplayed.try_for_each(play)
        && (!error.is::<Stopped>() || writer.summary.games == 0)
    {
        return Err(error);
    }

    Ok(SelfPlaySummary { seconds: seconds(), ..writer.summary })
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
    write: WriteRows<'a>,
    in_order: InOrder<FinishedGame>,
    fingerprints: HashSet<u64>,
    summary: SelfPlaySummary,
}

type WriteRows<'a> = &'a mut (dyn FnMut(&str) -> Result<()> + Send);

impl<'a> GameWriter<'a> {
    fn new(write: WriteRows<'a>) -> GameWriter<'a> {
        GameWriter {
            write,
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

            (self.write)(&game.rows)?;
        }
        Ok(())
    }
}
