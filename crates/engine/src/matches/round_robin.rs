//! A match between every two players, which can carry on from a journal after a kill.

use anyhow::Result;
use dotzero_core::game::Side;
use dotzero_core::words::counted;
use serde_json::Value;

use super::one_match::{Match, MatchGame, MatchResult};
use super::saved_game::SavedGame;
use super::sprt::Sprt;
use crate::host::{JobOptions, Progress, RowFile};
use crate::in_order::InOrder;
use crate::matches::{ArenaRequest, Standings};
use crate::output::Output;
use crate::player::Player;
use crate::rows::Row;

/// Its games are indexed through all matches: first those of the first pair, and so on.
pub struct RoundRobin<'a> {
    pub request: &'a ArenaRequest,
    /// Those of the request.
    pub players: &'a [Player],
}

/// Two players by their indices, and their match so far.
pub struct Pairing {
    pub players: [usize; 2],
    pub result: MatchResult,
    pub sprt: Option<Sprt>,
}

impl RoundRobin<'_> {
    /// Plays the games that the journal lacks, adds them to it, and writes all games to the file in order.
    pub fn play(
        &self,
        Output { file, journal, .. }: &mut Output,
        progress: &dyn Progress,
        job: JobOptions,
    ) -> Result<Standings> {
        let games = self.request.games();
        let mut recorder = Recorder::new(self, file);
        let all_games = recorder.pairings.len() * games;

        if let Some(journal) = journal {
            journal.replay(|(index, saved): (usize, SavedGame)| {
                recorder.add(index, saved.restore(self.request.board)?)
            })?;
        }
        let played_before = recorder.in_order.count();
        if played_before > 0 {
            progress.remark(format!("Carrying on after {}.", counted(played_before, "game")));
        }

        let stop = &job.stop.child();
        let job = JobOptions { stop, ..job };
        if recorder.has_verdict() {
            stop.request();
        }

        progress.begin("arena", all_games.saturating_sub(played_before), "games");
        for round in recorder.in_order.missing(all_games).take_while(|_| !stop.is_due()) {
            for indices in round.chunk_by(|first, second| first / games == second / games) {
                let pair = recorder.pairings[indices[0] / games].players;

                self.play_match(pair, indices, progress, job, |index, played| {
                    if let Some(journal) = journal {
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
        let ArenaRequest { board, opening, .. } = *self.request;
        let games = self.request.games();
        let pair_match = Match { players, boards: &[board], games, opening };

        let first_index = indices[0] - indices[0] % games;
        let indices_in_match: Vec<usize> = indices.iter().map(|index| index - first_index).collect();

        pair_match.play_some(&indices_in_match, job, progress, |index_in_match, played| {
            let index = first_index + index_in_match;
            progress.advance(1);

            if let Some((loser, cause)) = &played.forfeit {
                progress.remark(format!(
                    "Game {}: {} forfeits: {cause}",
                    index + 1,
                    self.labels(pair)[*loser]
                ));
            }
            done(index, played)
        })
    }

    pub fn labels(&self, pair: [usize; 2]) -> [&str; 2] {
        pair.map(|index| self.players[index].spec.label.as_str())
    }
}

/// Takes games as they end, and counts and writes them in the order of their indices.
struct Recorder<'a> {
    round_robin: &'a RoundRobin<'a>,
    out: &'a mut Option<Box<dyn RowFile>>,
    pairings: Vec<Pairing>,
    in_order: InOrder<MatchGame>,
    recorded: usize,
}

impl<'a> Recorder<'a> {
    fn new(round_robin: &'a RoundRobin<'a>, out: &'a mut Option<Box<dyn RowFile>>) -> Recorder<'a> {
        let count = round_robin.players.len();
        let mut pairings = Vec::new();

        for first in 0..count {
            for second in first + 1..count {
                pairings.push(Pairing {
                    players: [first, second],
                    result: MatchResult::default(),
                    sprt: round_robin.request.sprt.map(Sprt::new),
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

            let pairing = &mut self.pairings[self.recorded / self.round_robin.request.games()];
            pairing.result.add(&due);
            if let Some(sprt) = &mut pairing.sprt {
                sprt.add(due.outcome());
            }
            self.recorded += 1;

            if let Some(out) = self.out {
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
