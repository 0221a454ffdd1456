//! A match between every two players, which can carry on from a journal after a kill.

mod saved_game;
mod standings;

use anyhow::Result;
use dotzero_core::game::{Side, StartingBoard};
use dotzero_core::words::counted;
use serde_json::Value;

use self::saved_game::SavedGame;
pub use self::standings::{MatchRow, Standings, WinsDrawsLosses};
use super::arena::{Match, MatchGame, MatchResult};
use super::sprt::{Hypotheses, Sprt};
use crate::base::in_order::InOrder;
use crate::base::journal::Journal;
use crate::base::progress::Progress;
use crate::base::threads::JobOptions;
use crate::dataset::{Row, RowWriter};
use crate::player::Player;

/// Its games are indexed through all matches: first those of the first pair, and so on.
pub struct RoundRobin<'a> {
    pub players: &'a [Player],
    pub board: StartingBoard,
    /// For each pair.
    pub games: usize,
    /// The random safe lines that each game begins with.
    pub opening: usize,
    /// For two players only. Their match ends once one of these is accepted.
    pub hypotheses: Option<Hypotheses>,
}

/// Two players by their indices, and their match so far.
struct Pairing {
    players: [usize; 2],
    result: MatchResult,
    sprt: Option<Sprt>,
}

impl RoundRobin<'_> {
    /// For each pair, unless the user says otherwise. A test ends by itself long before that.
    pub fn default_games(hypotheses: Option<Hypotheses>) -> usize {
        if hypotheses.is_some() { 100_000 } else { 100 }
    }

    /// Plays the games that `journal` lacks, adds them to it, and writes all games to `out` in order. If the job
    /// is stopped, the standings are of the games so far.
    pub fn play(
        &self,
        mut journal: Option<&mut Journal>,
        out: Option<&mut RowWriter>,
        progress: &dyn Progress,
        job: JobOptions,
    ) -> Result<Standings> {
        let mut recorder = Recorder::new(self, out);
        let all_games = recorder.pairings.len() * self.games;

        if let Some(journal) = &mut journal {
            journal.replay(|(index, saved): (usize, SavedGame)| {
                recorder.add(index, saved.restore(self.board)?)
            })?;
        }
        let played_before = recorder.in_order.count();
        if played_before > 0 {
            progress.remark(&format!("Carrying on after {}.", counted(played_before, "game")));
        }

        let stop = &job.stop.child();
        let job = JobOptions { stop, ..job };
        if recorder.has_verdict() {
            stop.request();
        }

        progress.begin("arena", all_games.saturating_sub(played_before), "games");
        for round in recorder.in_order.missing(all_games).take_while(|_| !stop.is_due()) {
            for indices in round.chunk_by(|first, second| first / self.games == second / self.games) {
                let pair = recorder.pairings[indices[0] / self.games].players;

                self.play_match(pair, indices, progress, job, |index, played| {
                    if let Some(journal) = &mut journal {
                        journal.append(&(index, SavedGame::of(&played)))?;
                    }
                    recorder.add(index, played)?;

                    if recorder.has_verdict() {
                        stop.request();
                    }
                    Ok(())
                })?;
            }
        }

        let is_complete = recorder.recorded == all_games || recorder.has_verdict();
        Ok(Standings::new(self, recorder.pairings, is_complete))
    }

    /// Plays the games with these indices, which must all be `pair`'s, and gives each to `done` as it ends.
    fn play_match(
        &self,
        pair: [usize; 2],
        indices: &[usize],
        progress: &dyn Progress,
        job: JobOptions,
        mut done: impl FnMut(usize, MatchGame) -> Result<()> + Send,
    ) -> Result<()> {
        let players = pair.map(|index| &self.players[index]);
        let pair_match = Match { players, boards: &[self.board], games: self.games, opening: self.opening };

        let first_index = indices[0] - indices[0] % self.games;
        let indices_in_match: Vec<usize> = indices.iter().map(|index| index - first_index).collect();

        pair_match.play_some(&indices_in_match, job, progress, |index_in_match, played| {
            let index = first_index + index_in_match;
            progress.advance(1);

            if let Some((loser, cause)) = &played.forfeit {
                progress.remark(&format!(
                    "Game {}: {} forfeits: {cause}",
                    index + 1,
                    self.labels(pair)[*loser]
                ));
            }
            done(index, played)
        })
    }

    fn labels(&self, pair: [usize; 2]) -> [&str; 2] {
        pair.map(|index| self.players[index].spec.label.as_str())
    }
}

/// Takes games as they end, and counts and writes them in the order of their indices.
struct Recorder<'a> {
    round_robin: &'a RoundRobin<'a>,
    out: Option<&'a mut RowWriter>,
    pairings: Vec<Pairing>,
    in_order: InOrder<MatchGame>,
    recorded: usize,
}

impl<'a> Recorder<'a> {
    fn new(round_robin: &'a RoundRobin<'a>, out: Option<&'a mut RowWriter>) -> Recorder<'a> {
        let count = round_robin.players.len();
        let mut pairings = Vec::new();

        for first in 0..count {
            for second in first + 1..count {
                pairings.push(Pairing {
                    players: [first, second],
                    result: MatchResult::default(),
                    sprt: round_robin.hypotheses.map(Sprt::new),
                });
            }
        }
        Recorder { round_robin, out, pairings, in_order: InOrder::new(), recorded: 0 }
    }

    fn has_verdict(&self) -> bool {
        self.pairings[0].sprt.as_ref().is_some_and(|sprt| sprt.accepted.is_some())
    }

    fn add(&mut self, index: usize, played: MatchGame) -> Result<()> {
        for due in self.in_order.add(index, played) {
            // Which later games had ended by then depends on the threads.
            if self.has_verdict() {
                break;
            }

            let pairing = &mut self.pairings[self.recorded / self.round_robin.games];
            pairing.result.add(&due);
            if let Some(sprt) = &mut pairing.sprt {
                sprt.add(due.outcome());
            }
            self.recorded += 1;

            if let Some(out) = &mut self.out {
                out.write(&game_row(&due, self.recorded, self.round_robin.labels(pairing.players))?)?;
            }
        }
        Ok(())
    }
}

/// The finished game as a position row, with who played A and B and how it went for A.
fn game_row(played: &MatchGame, number: usize, labels: [&str; 2]) -> Result<Value> {
    let row = Row { game_number: Some(number as i64), ..Row::new(played.game.clone()) };
    let [first, second] = if played.side == Side::A { labels } else { [labels[1], labels[0]] };

    let mut fields = serde_json::to_value(row)?;
    fields["first"] = first.into();
    fields["second"] = second.into();
    fields["first_lead"] = played.game.position().lead_of(Side::A).into();

    if let Some((loser, cause)) = &played.forfeit {
        fields["forfeit"] = format!("{}: {cause}", labels[*loser]).into();
    }
    Ok(fields)
}
