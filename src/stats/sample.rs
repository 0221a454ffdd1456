//! The use case `sample`: draws from a sampler of self-play, to see whether it follows theory.

use anyhow::Result;
use dotzero_core::game::StartingBoard;
use dotzero_core::rng::Rng;
use dotzero_core::search::{default_alpha, dirichlet};
use dotzero_engine::host::{Progress, Stop};
use dotzero_engine::self_play::TruncatedNormal;

use super::theory::{dirichlet_chance, normal_chance};
use super::{ColumnStatistics, Columns};

/// The column with the sum of each draw of Dirichlet noise, which should be 1.
pub const SUM_OF_SHARES: &str = "sum";
const DRAWS_BETWEEN_REPORTS: usize = 4096;

pub struct SampleOptions {
    pub sampler: Sampler,
    pub draws: usize,
    pub seed: u64,
}

pub fn sample(
    options: &SampleOptions,
    progress: &dyn Progress,
    stop: &Stop,
) -> Result<Vec<ColumnStatistics>> {
    let mut rng = Rng::seeded(options.seed);
    let mut columns = Columns::default();

    progress.begin("drawing", options.draws, "draws");
    for done in 1..=options.draws {
        options.sampler.draw_into(&mut columns, &mut rng);

        if done % DRAWS_BETWEEN_REPORTS == 0 {
            stop.check()?;
            progress.advance(DRAWS_BETWEEN_REPORTS);
        }
    }
    Ok(columns.statistics())
}

#[derive(Clone, Copy, Debug)]
pub enum Sampler {
    /// The noise at the root of a search.
    Dirichlet { lines: usize, alpha: f64 },
    /// The lines that are left when a game of `selfplay --moves-left normal` starts.
    MovesLeft(TruncatedNormal),
}

impl Sampler {
    /// By default, with the concentration that a search would take.
    pub fn dirichlet(lines: usize, alpha: Option<f32>) -> Sampler {
        Sampler::Dirichlet { lines, alpha: alpha.unwrap_or(default_alpha(lines)).into() }
    }

    /// What is not given is as self-play has it for `bins`, or else for `board`.
    pub fn moves_left(
        board: StartingBoard,
        bins: Option<usize>,
        mean: Option<f64>,
        deviation: Option<f64>,
    ) -> Result<Sampler> {
        let usual = match bins {
            Some(bins) => TruncatedNormal::for_bins(bins),
            None => TruncatedNormal::for_board(board),
        };
        let mean = mean.unwrap_or(usual.mean);
        let deviation = deviation.unwrap_or(usual.deviation);

        Ok(Sampler::MovesLeft(TruncatedNormal::new(mean, deviation, usual.bins)?))
    }

    /// The chance in theory that the first column is at least `from` and below `to`.
    pub fn chance(&self, from: f64, to: f64) -> f64 {
        match *self {
            Sampler::Dirichlet { lines, alpha } => dirichlet_chance(lines, alpha, from, to),
            Sampler::MovesLeft(normal) => normal_chance(normal, from, to),
        }
    }

    fn draw_into(&self, columns: &mut Columns, rng: &mut Rng) {
        match *self {
            Sampler::Dirichlet { lines, alpha } => {
                let shares = dirichlet(lines, alpha, rng);
                columns.add("share", shares[0]);
                columns.add("largest", shares.iter().copied().fold(0.0, f64::max));
                columns.add(SUM_OF_SHARES, shares.iter().sum());
            }
            Sampler::MovesLeft(normal) => columns.add("moves_left", normal.draw(rng) as f64),
        }
    }
}
