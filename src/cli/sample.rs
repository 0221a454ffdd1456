//! `dotzero sample`: draws from the samplers of self-play.

use anyhow::Result;
use dotzero_core::game::{Board, StartingBoard};
use dotzero_core::search::ALPHAS;
use dotzero_core::words::number;

use super::options::{Seed, count, parsed};
use super::output::remark;
use super::progress::ProgressDisplay;
use super::stats::ColumnFormat;
use super::usage;
use crate::base::system::new_stop;
use crate::stats::{SUM_OF_SHARES, SampleOptions, Sampler, sample};

const EXAMPLES: &str = "Examples:
  dotzero sample dirichlet --lines 20 --alpha 0.1
  dotzero sample moves-left --mean 12 --deviation 3 --bins 24 --gnuplot | scripts/plot-sample starts.svg";

/// Draws from self-play's own samplers, and summarises the draws
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    sampler: SamplerArgs,
    /// How many draws
    #[arg(long, global = true, value_name = "N", default_value_t = 100_000, value_parser = count)]
    count: usize,
    #[command(flatten)]
    format: ColumnFormat,
    #[command(flatten)]
    seed: Seed,
}

#[derive(clap::Subcommand)]
enum SamplerArgs {
    /// The noise at the root: the first line's share, the largest share, and the sum of all
    #[command(after_help = EXAMPLES)]
    Dirichlet {
        /// The lines that share the noise
        #[arg(long, value_name = "N", default_value_t = 20, value_parser = parse_lines)]
        lines: usize,
        /// The concentration [default: 10 / lines]
        #[arg(long, value_parser = parse_alpha)]
        alpha: Option<f32>,
    },
    /// The lines that are left when a game of `selfplay --moves-left normal` starts
    #[command(after_help = EXAMPLES, allow_negative_numbers = true)]
    MovesLeft {
        /// Gives M, which is its lines minus 2
        #[arg(long, default_value = "5x5", value_parser = parsed::<StartingBoard>)]
        board: StartingBoard,
        /// [default: M / 2]
        #[arg(long)]
        mean: Option<f64>,
        /// [default: M / 8]
        #[arg(long)]
        deviation: Option<f64>,
        /// M itself: draws lie in 1..M-1
        #[arg(long, value_name = "M", conflicts_with = "board")]
        bins: Option<usize>,
    },
}

fn parse_lines(typed: &str) -> Result<usize> {
    number("it", typed, 1..=Board::MAX_LINES)
}

fn parse_alpha(typed: &str) -> Result<f32> {
    number("it", typed, ALPHAS)
}

impl SamplerArgs {
    fn to_sampler(&self) -> Result<Sampler> {
        match *self {
            SamplerArgs::Dirichlet { lines, alpha } => Ok(Sampler::dirichlet(lines, alpha)),
            SamplerArgs::MovesLeft { board, mean, deviation, bins } => {
                Sampler::moves_left(board, bins, mean, deviation)
            }
        }
    }
}

impl Args {
    pub fn run(self) -> Result<()> {
        let sampler = self.sampler.to_sampler().map_err(usage)?;
        let options = SampleOptions { sampler, draws: self.count, seed: self.seed.or_drawn() };
        remark(format!("seed {}", options.seed));

        let progress = ProgressDisplay::idle();
        let columns = sample(&options, &progress, &new_stop())?;
        progress.finish();

        let expected = |from, to| options.draws as f64 * sampler.chance(from, to);
        self.format.print(&columns, |name| name != SUM_OF_SHARES, Some(&expected))
    }
}
