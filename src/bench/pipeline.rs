//! How fast the cores feed a GPU, measured on a mock that costs them next to nothing.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use bytesize::ByteSize;
use cpu_time::ProcessTime;
use dotzero_core::game::MARGIN_BINS;
use dotzero_core::rng::Rng;
use dotzero_core::stop::Stopped;
use dotzero_engine::host::parallel_map;
use dotzero_network::device::{Delays, DevicePool, MockDevice};
use dotzero_network::encoding::{Batch, BatchSizes};
use dotzero_network::{Logits, Network};
use dotzero_solver::TranspositionTable;
use rand::RngExt;

use super::Bench;
use crate::training::{ShardId, ShardPlayers, play_shard, shard_threads};

/// About as fast as two cores, so that either side's waiting shows.
const SLOW_GPU: Delays = Delays { batch: Duration::from_millis(1), leaf: Duration::from_micros(5) };
/// Late enough in a run for games to start anywhere.
const STAGE: u32 = 1000;
/// Makes priors about as uneven as a trained network's, and so the trees about as deep.
const LARGEST_LOGIT: f32 = 3.0;

/// What a stretch of training's self-play came to.
#[derive(Default)]
struct Counts {
    leaves: AtomicUsize,
    batches: AtomicUsize,
}

/// All the work of the host, the device's own thread and the solver's rows included.
pub fn host(bench: &Bench) -> Result<f64> {
    let began = ProcessTime::try_now()?;
    let counts = play(bench, Delays::default())?;
    Ok(counts.leaves.load(Ordering::Relaxed) as f64 / began.try_elapsed()?.as_secs_f64())
}

pub fn pipeline(bench: &Bench) -> Result<f64> {
    let began = Instant::now();
    let counts = play(bench, SLOW_GPU)?;
    Ok(counts.leaves.load(Ordering::Relaxed) as f64 / began.elapsed().as_secs_f64())
}

/// The mean size, in a run like that of [`pipeline`].
pub fn batches(bench: &Bench) -> Result<f64> {
    let Counts { leaves, batches } = &*play(bench, SLOW_GPU)?;
    Ok(leaves.load(Ordering::Relaxed) as f64 / batches.load(Ordering::Relaxed).max(1) as f64)
}

/// Plays shard after shard on as many threads as training does, for long enough to take in their thin ends.
fn play(bench: &Bench, delays: Delays) -> Result<Arc<Counts>> {
    let counts = Arc::new(Counts::default());
    let mut model = (*bench.network.model).clone();
    model.training.stage = STAGE;

    let shared = counts.clone();
    let devices = DevicePool::new(model.graph()?.encoding(), 1, move |_| {
        Ok(Box::new(MockDevice::new(delays, random_answers(shared.clone()))))
    });
    let network = Network::on_devices(Arc::new(model), devices);
    let threads = shard_threads(network.backend, bench.job.threads);

    // So late in a run, the difficulty would have grown until the solver's work hid all else.
    let mut settings = bench.settings.clone();
    settings.selfplay.growth = 0.0;
    let players = ShardPlayers::new(&settings, network, &TranspositionTable::new(ByteSize::mib(64))?);

    let played = parallel_map(threads, threads, &bench.job.stop.within(5 * bench.time), |thread, stop| {
        for generation in (thread as u32..).step_by(threads) {
            play_shard(&settings, &players, ShardId { generation, index: 0 }, |_| (), stop)?;
        }
        Ok(())
    });

    match played {
        Err(error) if !error.is::<Stopped>() => Err(error),
        _ => Ok(counts),
    }
}

fn random_answers(counts: Arc<Counts>) -> impl FnMut(&[&Batch]) -> Result<Logits> {
    let mut rng = Rng::seeded(0);
    let mut noise = Vec::new();

    move |batches| {
        let BatchSizes { option: options, position: leaves, .. } = BatchSizes::of_joined(batches);
        counts.leaves.fetch_add(leaves, Ordering::Relaxed);
        counts.batches.fetch_add(1, Ordering::Relaxed);

        let margins = leaves * MARGIN_BINS;
        noise.resize_with(noise.len().max(options.max(margins)), || {
            rng.random_range(-LARGEST_LOGIT..LARGEST_LOGIT)
        });
        Ok(Logits { options: noise[..options].to_vec(), margins: noise[..margins].to_vec() })
    }
}
