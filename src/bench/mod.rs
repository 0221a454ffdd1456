//! This machine's speed at each part of the work. Every figure is the sum over all threads.

mod figures;
mod pipeline;

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::Result;
use bytesize::ByteSize;
use dotzero_core::game::{Game, Position, StartingBoard};
use dotzero_core::rng::Rng;
use dotzero_core::stop::Stopped;
use dotzero_engine::host::{JobOptions, Progress, parallel_map};
use dotzero_engine::player::{Driver, Player, PlayerSpec};
use dotzero_engine::rows::Row;
use dotzero_engine::self_play::{SelfPlayGame, SelfPlaySetup};
use dotzero_network::{Architectures, Backend, Model, Network};
use dotzero_solver::TranspositionTable;
use rand::seq::SliceRandom;
use serde::Serialize;

pub use self::figures::{Benchmark, EXTRA_FIGURES, FIGURES, MOCK_GPU_FIGURES};
use crate::dataset::RowWriter;
use crate::training::Settings;

const CPU_BATCH_SIZES: [usize; 6] = [1, 8, 32, 64, 128, 256];
const GPU_BATCH_SIZES: [usize; 4] = [256, 1024, 4096, 16_384];

/// The most positions that the sample is drawn from.
const MOST_COLLECTED: usize = 2_000_000;
const SAMPLED_GAMES_ON_A_GPU: usize = 128;

pub struct BenchOptions {
    /// The board is the first of theirs.
    pub settings: Settings,
    /// Without one, the weights are random.
    pub model: Option<Model>,
    pub backend: Backend,
    /// About how long to measure each figure.
    pub time: Duration,
    /// Of one search, in `search` and `rollout`.
    pub sims: u32,
}

#[derive(Clone, Debug, Serialize)]
pub struct Measurement {
    pub name: &'static str,
    pub value: f64,
    pub unit: &'static str,
}

/// What the figures share.
pub struct Bench<'a> {
    settings: Settings,
    network: Network,
    time: Duration,
    sims: u32,
    job: JobOptions<'a>,
    /// Sampled when they are first needed.
    positions: OnceLock<Vec<Position>>,
}

impl<'a> Bench<'a> {
    pub fn new(options: BenchOptions, job: JobOptions<'a>) -> Result<Bench<'a>> {
        let BenchOptions { settings, model, backend, time, sims } = options;
        let model = model.map_or_else(
            || Architectures::default().untrained(settings.network, &mut Rng::seeded(job.seed)),
            Ok,
        )?;
        let network = Network::new(Arc::new(model), backend)?;
        Ok(Bench { settings, network, time, sims, job, positions: OnceLock::new() })
    }

    /// What the user should know about how the network runs.
    pub fn remark(&self) -> Option<String> {
        self.network.remark()
    }

    pub fn measure(&self, figure: &Benchmark, progress: &dyn Progress) -> Result<Measurement> {
        progress.begin(figure.name, 0, "");
        let value = (figure.measure)(self)?;
        Ok(Measurement { name: figure.name, value, unit: figure.unit })
    }

    /// Writes the positions that `forward` uses, for another program to be timed on.
    pub fn write_positions(&self, path: &Path) -> Result<()> {
        let rows: Vec<Row> = self.positions()?.iter().copied().map(row_of).collect();
        RowWriter::save(path, &rows)
    }

    fn board(&self) -> StartingBoard {
        self.settings.boards[0]
    }

    /// Smallest first.
    fn batch_sizes(&self) -> &'static [usize] {
        if self.network.backend.is_cpu() { &CPU_BATCH_SIZES } else { &GPU_BATCH_SIZES }
    }

    /// On each thread, `prepare`s a step and repeats it for `time`. A step returns how much it did.
    fn rate<Step: FnMut() -> Result<usize>>(
        &self,
        time: Duration,
        prepare: impl Fn(Rng) -> Result<Step> + Sync,
    ) -> Result<f64> {
        let JobOptions { seed, threads, stop } = self.job;
        let mut rng = Rng::seeded(seed);
        let seeds: Vec<u64> = (0..threads).map(|_| rng.seed()).collect();

        let rates = parallel_map(threads, threads, stop, |thread, stop| {
            let mut step = prepare(Rng::seeded(seeds[thread]))?;

            let began = stop.clock.stopwatch();
            let mut done = step()?;
            while began.elapsed() < time {
                stop.check()?;
                done += step()?;
            }
            Ok(done as f64 / began.elapsed().as_secs_f64())
        })?;
        Ok(rates.iter().sum())
    }

    /// A random sample of the positions that self-play evaluates.
    fn positions(&self) -> Result<&[Position]> {
        if let Some(positions) = self.positions.get() {
            return Ok(positions);
        }

        let is_cpu = self.network.backend.is_cpu();
        let games = if is_cpu { self.settings.selfplay.parallel } else { SAMPLED_GAMES_ON_A_GPU };
        let mut rng = Rng::seeded(self.job.seed);
        let mut collected = Vec::new();
        self.play(games, &mut rng, &mut |position| {
            if collected.len() < MOST_COLLECTED {
                collected.push(*position);
            }
        })?;

        collected.shuffle(&mut rng);
        // The smallest boards have few positions, or none with a choice.
        collected.push(self.board().position());

        let count = 2 * self.batch_sizes().iter().copied().fold(512, usize::max);
        Ok(self.positions.get_or_init(|| collected.iter().copied().cycle().take(count).collect()))
    }

    /// Training's self-play of whole games, without the solver. It is cut off after long enough for games
    /// on the usual boards to go through all their stages. `watch` is shown each position that is evaluated.
    fn play(&self, games: usize, rng: &mut Rng, watch: &mut dyn FnMut(&Position)) -> Result<()> {
        let spec = PlayerSpec { solve: Some(0), ..self.settings.spec() };
        let player = Player::with_network(spec, self.network.clone(), TranspositionTable::new(ByteSize(0))?);
        let mut driver = Driver::new(&[&player], self.settings.selfplay.parallel, self.job.stop.clock, rng)?;
        driver.watch = Some(watch);

        let games = (0..games).map(|index| {
            let game = SelfPlayGame::new(SelfPlaySetup::whole_game(self.board()), &player, rng);
            (index, game, Rng::seeded(rng.seed()))
        });

        match driver.run(games, |_, _| Ok(()), &self.job.stop.within(3 * self.time)) {
            Err(error) if error.is::<Stopped>() => Ok(()),
            played => played,
        }
    }
}

fn row_of(position: Position) -> Row {
    Row::new(Game::starting_at(position, Vec::new()))
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use dotzero_engine::host::{Clock, Silent, Stop};

    use super::*;

    /// Each look at it takes a quarter of a second, so a measurement of one second is four steps in five quarters.
    const TICKING: Clock = Clock(|| {
        thread_local!(static LOOKS: Cell<u32> = const { Cell::new(0) });
        Duration::from_millis(250) * LOOKS.replace(LOOKS.get() + 1)
    });

    #[test]
    fn a_figure_is_the_work_of_all_threads_over_the_time() {
        let stop = &Stop::new(TICKING);

        for threads in [1, 3] {
            let time = Duration::from_secs(1);
            let options = BenchOptions {
                settings: Settings::default(),
                model: None,
                backend: Backend::CPU,
                time,
                sims: 50,
            };
            let bench = Bench::new(options, JobOptions { seed: 1, threads, stop }).unwrap();

            for (name, work_a_step) in [("search", 50), ("rollout", 50), ("single", 1), ("solver", 1)] {
                let figure = FIGURES.iter().chain(&EXTRA_FIGURES).find(|figure| figure.name == name).unwrap();
                let found = bench.measure(figure, &Silent).unwrap().value;
                assert!((found - 3.2 * (threads * work_a_step) as f64).abs() < 1e-9, "{name}: {found}");
            }
        }
    }
}
