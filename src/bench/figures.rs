//! The figures, and how each is measured.

use std::hint::black_box;
use std::time::Duration;

use anyhow::Result;
use bytesize::ByteSize;
use dotzero_core::game::Position;
use dotzero_core::rng::Rng;
use dotzero_core::search::{Evaluation, Evaluator, Rollouts, SearchOptions, Tree, grow, playout};
use dotzero_engine::host::JobOptions;
use dotzero_engine::player::{Agent, Budget, GameMemory, Player, PlayerKind, PlayerSpec, sloppy_line};
use dotzero_engine::rows::Row;
use dotzero_network::cpu::{Kernel, matrix_products, multiply_in_registers};
use dotzero_network::encoding::Batch;
use dotzero_network::planes::Planes;
use dotzero_network::{Architectures, Checkpoint};
use dotzero_solver::{Solver, TranspositionTable};
use rand::RngExt;

use super::{Bench, pipeline, row_of};
use crate::dataset::{PackedRows, ReplayBuffer};

pub struct Benchmark {
    pub name: &'static str,
    pub unit: &'static str,
    pub(super) measure: fn(&Bench) -> Result<f64>,
}

pub const FIGURES: [Benchmark; 8] = [
    Benchmark { name: "playouts", unit: "games/s", measure: playouts },
    Benchmark { name: "search", unit: "simulations/s", measure: search },
    Benchmark { name: "rollout", unit: "simulations/s", measure: rollout },
    Benchmark { name: "features", unit: "positions/s", measure: features },
    Benchmark { name: "forward", unit: "positions/s", measure: forward },
    Benchmark { name: "selfplay", unit: "evaluations/s", measure: selfplay },
    Benchmark { name: "fit", unit: "rows/s", measure: fit },
    Benchmark { name: "solver", unit: "positions/s", measure: solver },
];

/// Those that are measured only when they are named.
pub const EXTRA_FIGURES: [Benchmark; 6] = [
    Benchmark { name: "single", unit: "positions/s", measure: single },
    Benchmark { name: "nodes", unit: "nodes/s", measure: nodes },
    Benchmark { name: "products", unit: "million multiply-adds/s", measure: products },
    Benchmark { name: "matmul", unit: "million multiply-adds/s", measure: matmul },
    Benchmark { name: "peak", unit: "million multiply-adds/s", measure: peak },
    Benchmark { name: "shared", unit: "evaluations/s", measure: shared },
];

/// So are these, which need no GPU.
pub const MOCK_GPU_FIGURES: [Benchmark; 3] = [
    Benchmark { name: "host", unit: "evaluations/core-second", measure: pipeline::host },
    Benchmark { name: "pipeline", unit: "evaluations/s", measure: pipeline::pipeline },
    Benchmark { name: "batches", unit: "evaluations/batch", measure: pipeline::batches },
];

/// Random games from the empty board.
fn playouts(bench: &Bench) -> Result<f64> {
    // So many at a time that reading the clock costs nothing.
    const GAMES: usize = 100;
    let empty = bench.board().position();

    bench.rate(bench.time / 2, |mut rng| {
        Ok(move || {
            for _ in 0..GAMES {
                black_box(playout(&empty, &mut rng));
            }
            Ok(GAMES)
        })
    })
}

/// An evaluator that costs next to nothing.
struct UniformEvaluator;

impl Evaluator for UniformEvaluator {
    fn evaluate(&mut self, positions: &[Position]) -> Result<Vec<Evaluation>> {
        Ok(positions.iter().map(|position| Evaluation::new(position, |_| 0.0, [])).collect())
    }
}

/// The tree search alone.
fn search(bench: &Bench) -> Result<f64> {
    search_with(bench, |_| Box::new(UniformEvaluator))
}

/// The tree search, with a random game for each leaf.
fn rollout(bench: &Bench) -> Result<f64> {
    search_with(bench, |rng| Box::new(Rollouts(Rng::seeded(rng.seed()))))
}

/// Searches from the empty board, where a node has the most lines.
fn search_with(bench: &Bench, new_evaluator: fn(&mut Rng) -> Box<dyn Evaluator>) -> Result<f64> {
    bench.rate(bench.time, |mut rng| {
        let mut evaluator = new_evaluator(&mut rng);

        Ok(move || {
            let mut tree = Tree::new(bench.board().position(), SearchOptions::default());
            grow(&mut tree, evaluator.as_mut(), bench.sims)?;
            Ok(tree.sims() as usize)
        })
    })
}

/// Encoding positions for the network.
fn features(bench: &Bench) -> Result<f64> {
    let positions = bench.positions()?;

    let encoding = bench.network.model.graph().ok().map(|model| model.encoding());
    let encode_all = || {
        for batch in positions.chunks(64) {
            match encoding {
                Some(encoding) => _ = black_box(Batch::new(batch, encoding)),
                None => _ = black_box(Planes::of(batch)),
            }
        }
        Ok(positions.len())
    };
    bench.rate(bench.time / 2, |_| Ok(encode_all))
}

/// The network's forward pass, at the batch size that does best in a short trial.
fn forward(bench: &Bench) -> Result<f64> {
    let mut best_size = 1;
    let mut best_rate = 0.0;

    for &size in bench.batch_sizes() {
        let rate = forward_in_batches(bench, size, bench.time / 8)?;
        if rate >= best_rate {
            best_size = size;
            best_rate = rate;
        }
    }
    forward_in_batches(bench, best_size, bench.time)
}

fn forward_in_batches(bench: &Bench, size: usize, time: Duration) -> Result<f64> {
    let positions = bench.positions()?;

    if !bench.network.model.shape.is_graph() {
        // Its encoding cannot be timed apart.
        return bench.rate(time, |_| {
            let mut evaluator = bench.network.evaluator()?;
            Ok(move || Ok(evaluator.evaluate(&positions[..size])?.len()))
        });
    }

    bench.rate(time, |_| {
        let mut network = bench.network.forward_pass()?;
        let batches: Vec<Batch> =
            positions.chunks(size).map(|batch| Batch::new(batch, network.encoding())).collect();

        // The first pass is slow, and is not timed.
        network.run(&batches[0])?;

        let mut next = 0;
        Ok(move || {
            network.run(&batches[next])?;
            next = (next + 1) % batches.len();
            Ok(size)
        })
    })
}

/// The same, one position at a time.
fn single(bench: &Bench) -> Result<f64> {
    forward_in_batches(bench, 1, bench.time)
}

/// The same in nodes, by which boards can be compared.
fn nodes(bench: &Bench) -> Result<f64> {
    let sizes = Batch::new(bench.positions()?, bench.network.model.graph()?.encoding()).real;
    Ok(forward(bench)? * sizes.node as f64 / sizes.position as f64)
}

/// The same in the multiply-adds of the network's matrices. All else that the pass does counts as time lost.
fn products(bench: &Bench) -> Result<f64> {
    let model = bench.network.model.graph()?;
    let batch = Batch::new(bench.positions()?, model.encoding());
    Ok(forward(bench)? * model.shape.multiply_adds(&batch) as f64 / batch.real.position as f64 / 1e6)
}

/// The kernel's matrix products alone, at the network's width, with their quantising and scaling.
fn matmul(bench: &Bench) -> Result<f64> {
    let kernel = Kernel::chosen()?;

    let rate = bench.rate(bench.time, |_| {
        let mut step = matrix_products(kernel, bench.network.model.shape.width);
        Ok(move || Ok(step()))
    })?;
    Ok(rate / 1e6)
}

/// The kernel's products of bytes alone, in registers.
fn peak(bench: &Bench) -> Result<f64> {
    let kernel = Kernel::chosen()?;
    Ok(bench.rate(bench.time, |_| Ok(move || Ok(multiply_in_registers(kernel))))? / 1e6)
}

/// The distinct evaluations of one search from the empty board, which all threads share.
fn shared(bench: &Bench) -> Result<f64> {
    let JobOptions { seed, threads, stop } = bench.job;
    let spec = PlayerSpec { time: Some(bench.time), solve: Some(0), ..PlayerSpec::new(PlayerKind::Mcts) };
    let budget = Budget { analyse: true, ..Budget::of(&spec) };
    let player = Player::with_network(spec, bench.network.clone(), TranspositionTable::new(ByteSize(0))?);

    let mut rng = Rng::seeded(seed);
    let mut agent = Agent::new(&player, threads, stop.clock, &mut rng)?;
    let game = bench.board().game();

    let began = stop.clock.stopwatch();
    let decision = agent.decide(&mut GameMemory::default(), &game, budget, &mut rng, stop, |_| ())?;
    Ok(decision.cost.evaluations as f64 / began.elapsed().as_secs_f64())
}

fn selfplay(bench: &Bench) -> Result<f64> {
    bench.rate(2 * bench.time, |mut rng| {
        Ok(move || {
            let mut evaluations = 0;
            bench.play(bench.settings.selfplay.parallel, &mut rng, &mut |_| evaluations += 1)?;
            Ok(evaluations)
        })
    })
}

fn fit(bench: &Bench) -> Result<f64> {
    let JobOptions { seed, threads, stop } = bench.job;
    let settings = &bench.settings.fit;
    let rows = with_made_up_targets(bench.positions()?);
    let mut learner = Architectures::default()
        .learner(Checkpoint::starting_from((*bench.network.model).clone()), bench.network.backend)?;

    let mut rng = Rng::seeded(seed);
    let random_batch = || (0..settings.batch).map(|_| rng.random_range(0..rows.len())).collect();
    let mut batches = std::iter::repeat_with(random_batch);

    // The first step is slow, and is not timed.
    learner.fit(&rows, &mut batches.by_ref().take(1), settings, threads, stop)?;

    let began = stop.clock.stopwatch();
    let rows_before = learner.training().rows_fitted;
    learner.fit(&rows, &mut batches, settings, threads, &stop.within(bench.time))?;
    Ok((learner.training().rows_fitted - rows_before) as f64 / began.elapsed().as_secs_f64())
}

fn with_made_up_targets(positions: &[Position]) -> ReplayBuffer {
    let mut packed = PackedRows::default();
    for &position in positions {
        let policy = Some(position.free_lines().map(|line| (line, 1.0)).collect());
        let margin = Some(position.open_boxes() as i32 % 2);
        packed.push(&Row { policy, margin, ..row_of(position) });
    }

    let mut rows = ReplayBuffer::default();
    rows.push(packed);
    rows
}

/// Every line's margin, of positions where training's solver takes over.
fn solver(bench: &Bench) -> Result<f64> {
    let table = TranspositionTable::new(ByteSize::mib(64))?;
    let reach = bench.settings.selfplay.difficulty;

    bench.rate(bench.time, |mut rng| {
        let mut solver = Solver::new(table.clone(), 1);

        Ok(move || {
            let mut position = bench.board().position();
            while Solver::difficulty(&position).is_none_or(|difficulty| difficulty > reach)
                && let Some(line) = sloppy_line(&position, &mut rng)
            {
                position.draw(line);
            }

            solver.margins(&position, bench.job.stop)?;
            Ok(1)
        })
    })
}
