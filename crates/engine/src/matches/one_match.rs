//! A match between two players. Each random opening is played from both sides.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::time::Duration;

use anyhow::Result;
use dotzero_core::game::{Game, Line, Margin, Outcome, Side, StartingBoard};
use dotzero_core::rng::Rng;
use dotzero_core::stop::Stopped;

use super::score::MatchPoints;
use crate::host::{Forfeit, JobOptions, Progress, Silent};
use crate::in_order::InOrder;
use crate::player::{DecidedMove, Player, Task, opening, play_all};
use crate::summary::Summary;

/// The random safe lines that a game begins with, unless the user says otherwise.
pub const OPENING: usize = 4;

/// The part of the job's seed that the openings draw from.
const OPENINGS: u64 = 2;

/// One game of a match. Player 0 is the match's first player, whichever side it has.
pub struct MatchGame {
    pub game: Game,
    /// The side of the match's first player.
    pub side: Side,
    /// Who forfeited, and why.
    pub forfeit: Option<(usize, String)>,
    /// By player, as is `time`.
    pub moves: [u32; 2],
    pub time: [Duration; 2],
}

impl MatchGame {
    /// The first player's boxes minus the second's.
    pub fn margin(&self) -> Margin {
        self.game.position().lead_of(self.side)
    }

    /// For the first player.
    pub fn outcome(&self) -> Outcome {
        match self.forfeit {
            Some((0, _)) => Outcome::Loss,
            Some(_) => Outcome::Win,
            None => Outcome::of(self.margin()),
        }
    }

    fn mover(&self) -> usize {
        usize::from(self.game.position().mover() != self.side)
    }
}

impl Task for MatchGame {
    const IS_CONTEST: bool = true;

    fn game(&self) -> &Game {
        &self.game
    }

    fn player(&self) -> Option<usize> {
        let has_ended = self.game.position().is_over() || self.forfeit.is_some();
        if has_ended { None } else { Some(self.mover()) }
    }

    fn decided(&mut self, DecidedMove { decision, .. }: DecidedMove) -> Result<()> {
        let mover = self.mover();
        self.moves[mover] += 1;
        self.time[mover] += decision.time;

        self.game.play(decision.line)?;
        Ok(())
    }

    fn forfeited(&mut self, cause: Forfeit) -> Result<()> {
        self.forfeit = Some((self.mover(), cause.to_string()));
        Ok(())
    }
}

/// What a match came to, from its first player's view.
#[derive(Default)]
pub struct MatchResult {
    pub score: MatchPoints,
    /// Losses, draws and wins as A, and as B.
    pub by_side: [[u32; 3]; 2],
    /// Of the games that were played to the end.
    pub margins: Summary,
    /// Games whose every line was as in an earlier game with the same sides.
    pub repeats: u32,
    /// By player, as are `moves` and `time`.
    pub forfeits: [u32; 2],
    moves: [u64; 2],
    time: [Duration; 2],
    fingerprints: HashSet<u64>,
}

impl MatchResult {
    pub fn add(&mut self, played: &MatchGame) {
        let outcome = played.outcome();
        self.score.add(outcome);
        self.by_side[played.side as usize][outcome as usize] += 1;

        match played.forfeit {
            Some((player, _)) => self.forfeits[player] += 1,
            None => self.margins.add(played.margin().into()),
        }

        let is_new = self.fingerprints.insert(fingerprint(played.side, played.game.moves()));
        if !is_new {
            self.repeats += 1;
        }

        for player in 0..2 {
            self.moves[player] += u64::from(played.moves[player]);
            self.time[player] += played.time[player];
        }
    }

    pub fn count(&self, outcome: Outcome) -> u32 {
        self.by_side.iter().map(|counts| counts[outcome as usize]).sum()
    }

    pub fn seconds_a_move(&self) -> [f64; 2] {
        [0, 1].map(|player| self.time[player].as_secs_f64() / self.moves[player].max(1) as f64)
    }
}

/// Tells games apart without keeping them.
pub fn fingerprint(kind: impl Hash, moves: &[Line]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one((kind, moves))
}

pub struct Match<'a> {
    pub players: [&'a Player; 2],
    /// Openings take turns on these.
    pub boards: &'a [StartingBoard],
    pub games: usize,
    /// The random safe lines that each game begins with.
    pub opening: usize,
}

impl Match<'_> {
    /// Plays every game, and shows each to `watch`, in order. If the job is stopped, the result is of the
    /// games so far.
    pub fn play(
        &self,
        job: JobOptions,
        mut watch: impl FnMut(&MatchGame) -> Result<()> + Send,
    ) -> Result<MatchResult> {
        let mut result = MatchResult::default();
        let mut in_order = InOrder::new();

        for round in in_order.missing(self.games).take_while(|_| !job.stop.is_due()) {
            self.play_some(&round, job, &Silent, |index, played| {
                for due in in_order.add(index, played) {
                    result.add(&due);
                    watch(&due)?;
                }
                Ok(())
            })?;
        }
        Ok(result)
    }

    /// Plays the games with these indices until the job is stopped, and gives each to `done` as it ends.
    /// `progress` is told of each line.
    pub fn play_some(
        &self,
        indices: &[usize],
        job: JobOptions,
        progress: &dyn Progress,
        done: impl FnMut(usize, MatchGame) -> Result<()> + Send,
    ) -> Result<()> {
        let new_game = |index: usize, _: &mut Rng| self.new_game(index, job.seed);

        match play_all(&self.players, indices, new_game, done, progress, job) {
            Err(error) if error.is::<Stopped>() => Ok(()),
            result => result,
        }
    }

    /// Two games in a row share an opening, and the players change sides between them.
    fn new_game(&self, index: usize, seed: u64) -> MatchGame {
        let pair = index / 2;
        let side = if index.is_multiple_of(2) { Side::A } else { Side::B };

        let mut rng = Rng::for_part(seed, &[OPENINGS, pair as u64]);
        let game = opening(self.boards[pair % self.boards.len()], self.opening, &mut rng);

        MatchGame { game, side, forfeit: None, moves: [0; 2], time: [Duration::ZERO; 2] }
    }
}

#[cfg(test)]
mod slow_coverage {
    use dotzero_core::testing::board;

    use super::*;
    use crate::testing::{player, stop};

    #[test]
    #[ignore = "slow"]
    fn medium_against_itself_has_a_half_in_its_interval_for_95_percent_of_seeds() {
        let medium = player("medium");
        let stop = stop();
        let even_match =
            Match { players: [&medium; 2], boards: &[board("5x5").into()], games: 1000, opening: OPENING };

        let mut covered = 0;
        for seed in 1..=500 {
            let result = even_match.play(JobOptions { seed, threads: 2, stop: &stop }, |_| Ok(())).unwrap();
            let [low, high] = result.score.interval();
            if (low..=high).contains(&0.5) {
                covered += 1;
            }
        }

        println!("{covered} of 500");
        // Three standard errors.
        assert!((460..=490).contains(&covered));
    }
}
