//! The matches of a generation's network: against `hard`, an anchor of about its strength, and an earlier generation.

use std::sync::Arc;

use anyhow::Result;
use dotzero_engine::host::JobOptions;
use dotzero_engine::matches::{Match, MatchPoints, OPENING};
use dotzero_engine::player::Player;
use dotzero_solver::TranspositionTable;

use super::ladder::{Anchor, Contestant, RatedMatch};
use super::{Metrics, Settings};

pub struct RatingMatches<'a> {
    pub settings: &'a Settings,
    /// The generations before.
    pub history: &'a [Metrics],
    pub table: &'a Arc<TranspositionTable>,
    pub job: JobOptions<'a>,
}

impl RatingMatches<'_> {
    /// Records them in `metrics`. `earlier` is the network of its `earlier_generation`, unless that is lost.
    pub fn play(&self, network: &Player, earlier: Option<&Player>, metrics: &mut Metrics) -> Result<()> {
        let boards = self.settings.boards_rated_on();
        let newest = (Contestant::Generation(metrics.generation), network);

        let hard = Anchor::Hard.player(self.table.clone());
        let score = self.play_one(newest, (Contestant::Anchor(Anchor::Hard), &hard), metrics)?;
        metrics.share_against_hard = Some(score.share());
        metrics.interval_against_hard = Some(score.interval());

        if let Some(earlier) = earlier {
            let generation = metrics.earlier_generation;
            let score = self.play_one(newest, (Contestant::Generation(generation), earlier), metrics)?;
            metrics.share_against_earlier = Some(score.share());
            metrics.interval_against_earlier = Some(score.interval());
        }

        let anchor = Anchor::for_next_generation(self.history);
        let anchors_player = anchor.player(self.table.clone());
        let fixed = (Contestant::Anchor(anchor), &anchors_player);
        self.play_one(newest, fixed, metrics)?;

        if let Some(neighbour) = anchor.neighbour_to_meet(self.history, &boards) {
            self.play_one(
                fixed,
                (Contestant::Anchor(neighbour), &neighbour.player(self.table.clone())),
                metrics,
            )?;
        }

        metrics.rated_on = Some(boards);
        Ok(())
    }

    fn play_one(
        &self,
        (player, first): (Contestant, &Player),
        (opponent, second): (Contestant, &Player),
        metrics: &mut Metrics,
    ) -> Result<MatchPoints> {
        let Settings { boards, evaluate, .. } = self.settings;
        let games = Match { players: [first, second], boards, games: evaluate.games, opening: OPENING };

        let score = games.play(self.job, |_| Ok(()))?.score;
        self.job.stop.check()?;

        metrics.matches.push(RatedMatch { player, opponent, games: score.games(), points: score.points() });
        Ok(score)
    }
}
