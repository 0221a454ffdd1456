//! This machine's speed at each part of the work. Every figure is the sum over all threads.

use std::hint::black_box;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::Result;
use bytesize::ByteSize;
use dotzero_core::game::{Board, Game, Position};
use dotzero_core::rng::Rng;
use dotzero_core::search::{Evaluation, Evaluator, Rollouts, SearchOptions, Tree, grow, playout};
use dotzero_core::solver::{Solver, TranspositionTable};
use dotzero_core::stop::Stopped;
use dotzero_network::Model;
use dotzero_network::encoding::Batch;
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::base::stop::Stop;
use crate::base::threads::{JobOptions, parallel_map};
use crate::dataset::{PackedRows, ReplayBuffer, Row};
use crate::network::{Backend, Learner, Network};
use crate::player::{Driver, Player, PlayerSpec, sloppy_line};
use crate::training::{GamePlan, SelfPlay, Settings, Start};

type Measure = fn(&Bench) -> Result<f64>;

/// Each figure's name and unit, and how it is measured.
pub const FIGURES: [(&str, &str, Measure); 8] = [
    ("playouts", "games/s", |bench| bench.playouts()),
    ("search", "simulations/s", |bench| bench.search(|_| Box::new(Free))),
    ("rollout", "simulations/s", |bench| bench.search(|rng| Box::new(Rollouts(Rng::seeded(rng.seed()))))),
    ("features", "positions/s", |bench| bench.features()),
    ("forward", "positions/s", |bench| bench.forward()),
    ("selfplay", "evaluations/s", |bench| bench.selfplay()),
    ("fit", "rows/s", |bench| bench.fit()),
    ("solver", "positions/s", |bench| bench.solver()),
];

const CPU_BATCHES: [usize; 6] = [1, 8, 32, 64, 128, 256];
const MOST_MET: usize = 2_000_000;
const GPU_BATCHES: [usize; 4] = [256, 1024, 4096, 16_384];

pub struct Bench<'a> {
    pub settings: Settings,
    pub model: Arc<Model>,
    pub backend: Backend,
    /// For each figure.
    pub time: Duration,
    /// Of one search, in `search` and `rollout`.
    pub sims: u32,
    pub job: JobOptions<'a>,
    /// Empty at first.
    pub positions: OnceLock<Vec<Position>>,
}

/// An evaluator that costs nothing.
struct Free;

impl Evaluator for Free {
    fn evaluate(&mut self, positions: &[Position]) -> Result<Vec<Evaluation>> {
        Ok(positions.iter().map(|position| Evaluation::new(position, |_| 0.0, [])).collect())
    }
}

impl Bench<'_> {
    fn board(&self) -> Board {
        self.settings.boards[0]
    }

    /// On each thread, `prepare`s a step and repeats it for `time`. A step returns how much it did.
    fn rate<S: FnMut() -> Result<usize>>(
        &self,
        time: Duration,
        prepare: impl Fn(Rng) -> Result<S> + Sync,
    ) -> Result<f64> {
        let seeds = std::sync::Mutex::new(Rng::seeded(self.job.seed));
        let work = |_, stop: &Stop| {
            let mut step = prepare(Rng::seeded(seeds.lock().map_or(0, |mut seeds| seeds.seed())))?;
            let (began, mut done) = (Instant::now(), step()?);
            while began.elapsed() < time {
                stop.check()?;
                done += step()?;
            }
            Ok(done as f64 / began.elapsed().as_secs_f64())
        };
        Ok(parallel_map(self.job.threads, self.job.threads, self.job.stop, work)?.iter().sum())
    }

    fn playouts(&self) -> Result<f64> {
        let empty = Position::new(self.board());
        self.rate(self.time / 2, |mut rng| {
            Ok(move || Ok((0..100).map(|_| black_box(playout(&empty, &mut rng))).count()))
        })
    }

    /// Searches from the empty board, where a node has the most lines.
    fn search(&self, evaluator: fn(&mut Rng) -> Box<dyn Evaluator>) -> Result<f64> {
        self.rate(self.time, |mut rng| {
            let mut evaluator = evaluator(&mut rng);
            Ok(move || {
                let mut tree = Tree::new(Position::new(self.board()), SearchOptions::default());
                grow(&mut tree, evaluator.as_mut(), self.sims).map(|()| tree.sims() as usize)
            })
        })
    }

    /// A random sample of the positions that self-play evaluates.
    pub fn positions(&self) -> Result<&[Position]> {
        if let Some(known) = self.positions.get() {
            return Ok(known);
        }
        let (mut met, mut rng) = (Vec::new(), Rng::seeded(self.job.seed));
        let mut keep = |position: &Position| met.extend((met.len() < MOST_MET).then_some(*position));
        self.play(
            if self.backend.is_cpu() { self.settings.selfplay.parallel } else { 128 },
            &mut rng,
            &mut keep,
        )?;
        met.shuffle(&mut rng);
        // The smallest boards have few positions, or none with a choice.
        met.push(Position::new(self.board()));
        let count = 2 * self.batches()[self.batches().len() - 1].max(512);
        Ok(self.positions.get_or_init(|| met.iter().copied().cycle().take(count).collect()))
    }

    fn batches(&self) -> &[usize] {
        if self.backend.is_cpu() { &CPU_BATCHES } else { &GPU_BATCHES }
    }

    fn features(&self) -> Result<f64> {
        let positions = self.positions()?;
        let step = || {
            Ok(positions
                .chunks(64)
                .map(|batch| (black_box(Batch::new(batch, self.model.encoding())), batch.len()).1)
                .sum())
        };
        self.rate(self.time / 2, |_| Ok(step))
    }

    /// At the batch size that does best in a short trial.
    fn forward(&self) -> Result<f64> {
        let (sizes, positions) = (self.batches(), self.positions()?);
        let at_size = |size: usize, time: Duration| {
            self.rate(time, |_| {
                let mut network = Network::new(self.model.clone(), self.backend).forward_pass()?;
                let mut batches: Vec<Batch> =
                    positions.chunks(size).map(|batch| Batch::new(batch, network.encoding())).collect();
                network.run(&mut batches[0])?;
                let mut turns = (0..batches.len()).cycle();
                Ok(move || network.run(&mut batches[turns.next().unwrap_or(0)]).map(|_| size))
            })
        };
        let trials = sizes
            .iter()
            .map(|&size| Ok((at_size(size, self.time / 8)?, size)))
            .collect::<Result<Vec<_>>>()?;
        at_size(trials.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map_or(1, |best| best.1), self.time)
    }

    /// Training's self-play of whole games, without the solver. It is cut off after long enough for games
    /// on the usual boards to go through all their stages.
    fn play(&self, games: usize, rng: &mut Rng, watch: &mut dyn FnMut(&Position)) -> Result<()> {
        let spec = PlayerSpec { solve: Some(0), ..self.settings.spec() };
        let player = &Player::with_network(
            spec,
            Network::new(self.model.clone(), self.backend),
            TranspositionTable::new(ByteSize(0))?,
        );
        let (board, start) = (self.board(), Start::Left(usize::MAX));
        let plan = GamePlan { board, number: 0, start, sloppy_opening: true, for_training: true };
        let mut driver = Driver::new(&[player], self.settings.selfplay.parallel, rng)?;
        driver.watch = Some(watch);
        let games =
            (0..games).map(|index| (index, SelfPlay::new(plan, player, rng), Rng::seeded(rng.seed())));
        let played = driver.run(games, |_, _| Ok(()), &self.job.stop.within(3 * self.time));
        played.or_else(|error| error.downcast::<Stopped>().map(drop))
    }

    fn selfplay(&self) -> Result<f64> {
        self.rate(2 * self.time, |mut rng| {
            Ok(move || {
                let mut evaluations = 0;
                self.play(self.settings.selfplay.parallel, &mut rng, &mut |_| evaluations += 1)?;
                Ok(evaluations)
            })
        })
    }

    fn fit(&self) -> Result<f64> {
        let (mut packed, mut window) = (PackedRows::default(), ReplayBuffer::default());
        for &position in self.positions()? {
            let policy = Some(position.free_lines().map(|line| (line, 1.0)).collect());
            let margin = Some(position.open_boxes() as i32 % 2);
            packed.push(&Row { policy, margin, ..Row::new(Game::starting_at(position, Vec::new())) });
        }
        window.push(packed);
        let (mut learner, mut rng) = (Learner::new(&self.model, self.backend)?, Rng::seeded(self.job.seed));
        let batch = || (0..self.settings.fit.batch).map(|_| rng.random_range(0..window.len())).collect();
        let mut batches = std::iter::repeat_with(batch);
        learner.fit(
            &window,
            batches.by_ref().take(1),
            &self.settings.fit,
            self.job.threads,
            self.job.stop,
        )?;
        let (began, before) = (Instant::now(), learner.training.rows_fitted);
        learner.fit(
            &window,
            batches,
            &self.settings.fit,
            self.job.threads,
            &self.job.stop.within(self.time),
        )?;
        Ok((learner.training.rows_fitted - before) as f64 / began.elapsed().as_secs_f64())
    }

    /// Every line's margin, of positions where training's solver takes over.
    fn solver(&self) -> Result<f64> {
        let table = &TranspositionTable::new(ByteSize::mib(64))?;
        self.rate(self.time, |mut rng| {
            let mut solver = Solver::new(table.clone(), 1);
            Ok(move || {
                let mut position = Position::new(self.board());
                while Solver::difficulty(&position)
                    .is_none_or(|difficulty| difficulty > self.settings.selfplay.difficulty)
                {
                    sloppy_line(&position, &mut rng).map(|line| position.draw(line));
                }
                Ok(solver.margins(&position, self.job.stop).map(|_| 1)?)
            })
        })
    }
}
