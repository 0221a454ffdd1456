use anyhow::Result;
use dotzero_core::game::Board;
use dotzero_core::rng::Rng;
use dotzero_core::search::{ALPHAS, default_alpha, dirichlet};
use dotzero_core::words::number;

use super::Usage;
use super::options::{Seed, count, parsed};
use super::output::remark;
use super::progress::ProgressDisplay;
use super::stats::Format;
use crate::base::progress::Progress;
use crate::stats::{Columns, CutNormal, dirichlet_chance};

const EXAMPLES: &str = "Examples:
  dotzero sample dirichlet --lines 20 --alpha 0.1
  dotzero sample moves-left --mean 12 --deviation 3 --bins 24 --gnuplot | scripts/plot-sample starts.svg";

/// Draws from training's own samplers, and summarises the draws
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    sampler: Sampler,
    /// How many draws
    #[arg(long, global = true, value_name = "N", default_value_t = 100_000, value_parser = count)]
    count: usize,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    seed: Seed,
}

#[derive(clap::Subcommand)]
enum Sampler {
    /// The noise at the root: the first line's share, the largest share, and the sum of all
    #[command(after_help = EXAMPLES)]
    Dirichlet {
        /// The lines that share the noise
        #[arg(long, value_name = "N", default_value_t = 20, value_parser = |typed: &str| number("it", typed, 1..=Board::MAX_LINES))]
        lines: usize,
        /// The concentration [default: 10 / lines]
        #[arg(long, value_parser = |typed: &str| number("it", typed, ALPHAS))]
        alpha: Option<f32>,
    },
    /// The lines that are left at a `normal` start
    #[command(after_help = EXAMPLES, allow_negative_numbers = true)]
    MovesLeft {
        /// Gives M, which is its lines minus 2
        #[arg(long, default_value = "5x5", value_parser = parsed::<Board>)]
        board: Board,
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

type Draw = Box<dyn Fn(&mut Columns, &mut Rng)>;
/// The chance that the first column lies from one value up to another.
type Chance = Box<dyn Fn(f64, f64) -> f64>;

impl Sampler {
    fn prepare(&self) -> Result<(Draw, Chance)> {
        match *self {
            Sampler::Dirichlet { lines, alpha } => {
                let alpha = alpha.unwrap_or(default_alpha(lines)).into();
                let draw = move |columns: &mut Columns, rng: &mut Rng| {
                    let shares = dirichlet(lines, alpha, rng);
                    columns.add("share", shares[0]);
                    columns.add("largest", shares.iter().copied().fold(0.0, f64::max));
                    columns.add("sum", shares.iter().sum());
                };
                Ok((Box::new(draw), Box::new(move |from, to| dirichlet_chance(lines, alpha, from, to))))
            }
            Sampler::MovesLeft { board, mean, deviation, bins } => {
                let usual = bins.map_or(CutNormal::for_board(board), CutNormal::for_bins);
                let normal = CutNormal::new(
                    mean.unwrap_or(usual.mean),
                    deviation.unwrap_or(usual.deviation),
                    usual.bins,
                )?;
                let draw = move |columns: &mut Columns, rng: &mut Rng| {
                    columns.add("moves_left", normal.draw(rng) as f64)
                };
                Ok((Box::new(draw), Box::new(move |from, to| normal.chance(from, to))))
            }
        }
    }
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (draw, chance) = self.sampler.prepare().map_err(Usage)?;
        let seed = self.seed.or_drawn();
        remark(format!("seed {seed}"));
        let (mut rng, mut columns) = (Rng::seeded(seed), Columns::default());
        let progress = ProgressDisplay::new("drawing", self.count, "draws");
        for done in 1..=self.count {
            draw(&mut columns, &mut rng);
            if done % 4096 == 0 {
                progress.advance(4096);
            }
        }
        progress.finish();
        let columns: Vec<_> = columns.all().iter().collect();
        let expected = |from, to| self.count as f64 * chance(from, to);
        self.format.print(&columns, |column| column.name != "sum", Some(&expected))
    }
}
