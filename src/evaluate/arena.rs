//! A match between two players. Each random opening is played from both sides.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use dotzero_core::game::{Board, Game, Line, Margin, Outcome, Side};
use dotzero_core::rng::Rng;
use dotzero_core::stop::Stopped;

use super::score::Score;
use crate::base::in_order::InOrder;
use crate::base::progress::{Progress, Silent};
use crate::base::threads::JobOptions;
use crate::player::{Forfeit, Player, Task, Turn, opening, play_all};
use crate::stats::Summary;

/// The random safe lines that a game begins with, unless the user says otherwise.
pub const OPENING: usize = 4;

/// One game of a match. Pairs are for the match's first player and its second.
pub struct MatchGame {
    pub game: Game,
    /// The side of the match's first player.
    pub side: Side,
    /// Who forfeited, and why.
    pub forfeit: Option<(usize, String)>,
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
        (!self.game.position().is_over() && self.forfeit.is_none()).then(|| self.mover())
    }

    fn decided(&mut self, Turn { decision, .. }: Turn) -> Result<()> {
        let mover = self.mover();
        self.moves[mover] += 1;
        self.time[mover] += decision.time;
        self.game.play(decision.line).map(drop)
    }

    fn forfeited(&mut self, cause: Forfeit) -> Result<()> {
        self.forfeit = Some((self.mover(), cause.to_string()));
        Ok(())
    }
}

/// What a match came to, from its first player's view.
#[derive(Default)]
pub struct MatchResult {
    pub score: Score,
    /// Losses, draws and wins as A, and as B.
    pub by_side: [[u32; 3]; 2],
    /// Of the games that were played to the end.
    pub margins: Summary,
    /// Games whose every line was as in an earlier game with the same sides.
    pub repeats: u32,
    pub forfeits: [u32; 2],
    moves: [u64; 2],
    time: [Duration; 2],
    seen: HashSet<u64>,
}

impl MatchResult {
    pub fn add(&mut self, bout: &MatchGame) {
        self.score.add(bout.outcome());
        self.by_side[bout.side as usize][bout.outcome() as usize] += 1;
        match bout.forfeit {
            Some((player, _)) => self.forfeits[player] += 1,
            None => self.margins.add(bout.margin().into()),
        }
        self.repeats += u32::from(!self.seen.insert(fingerprint(bout.side, bout.game.moves())));
        for player in 0..2 {
            self.moves[player] += u64::from(bout.moves[player]);
            self.time[player] += bout.time[player];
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
pub fn fingerprint(kind: impl std::hash::Hash, moves: &[Line]) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    BuildHasherDefault::<DefaultHasher>::default().hash_one((kind, moves))
}

pub struct Match<'a> {
    pub players: [&'a Player; 2],
    /// Openings take turns on these.
    pub boards: &'a [Board],
    pub games: usize,
    pub opening: usize,
}

impl Match<'_> {
    /// Plays every game, and shows each to `watch`, in order. If the job is stopped, the tally is of the
    /// games so far.
    pub fn play(
        &self,
        job: JobOptions,
        mut watch: impl FnMut(&MatchGame) -> Result<()> + Send,
    ) -> Result<MatchResult> {
        let mut tally = MatchResult::default();
        let mut in_order = InOrder::new();

        self.play_some(&in_order.missing(self.games), job, &Silent, |index, bout| {
            for bout in in_order.add(index, bout) {
                tally.add(&bout);
                watch(&bout)?;
            }
            Ok(())
        })?;
        Ok(tally)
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
        let bout = |index: usize, _: &mut Rng| {
            let (pair, side) = (index / 2, [Side::A, Side::B][index % 2]);
            let mut rng = Rng::for_part(job.seed, &[2, pair as u64]);
            let game = opening(self.boards[pair % self.boards.len()], self.opening, &mut rng);
            MatchGame { game, side, forfeit: None, moves: [0; 2], time: [Duration::ZERO; 2] }
        };
        match play_all(&self.players, indices, bout, done, progress, job) {
            Err(error) if !error.is::<Stopped>() => Err(error),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod slow_coverage {
    use super::*;
    use crate::base::stop::Stop;
    use crate::player::tests::player;
    use dotzero_core::testing::board;

    #[test]
    #[ignore = "slow"]
    fn medium_against_itself_has_a_half_in_its_interval_for_95_percent_of_seeds() {
        let (medium, stop) = (player("medium"), Stop::default());
        let contest = Match { players: [&medium; 2], boards: &[board("5x5")], games: 1000, opening: OPENING };
        let holds = |&seed: &u64| {
            let [low, high] = contest
                .play(JobOptions { seed, threads: 2, stop: &stop }, |_| Ok(()))
                .unwrap()
                .score
                .interval();
            (low..=high).contains(&0.5)
        };
        let count = (1..=500).filter(holds).count();
        println!("{count} of 500");
        // Three standard errors.
        assert!((460..=490).contains(&count));
    }
}
