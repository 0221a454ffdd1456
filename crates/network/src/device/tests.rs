//! Many threads on mock devices, against each position's evaluation on its own.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

use anyhow::{bail, ensure};
use dotzero_core::game::Position;
use dotzero_core::rng::Rng;
use dotzero_core::search::Evaluator;
use dotzero_core::testing::{board, random_position};
use rand::RngExt;
use rayon::ThreadPoolBuilder;

use super::queue::{Parcel, Queue, Request};
use super::*;
use crate::cpu::{CpuNetwork, Kernel};
use crate::encoding::BatchSizes;
use crate::{GraphModel, NetworkEvaluator, NetworkShape};

const DELAYS: Delays = Delays { batch: Duration::from_micros(300), leaf: Duration::from_micros(1) };
const THREADS: usize = 4;

fn model() -> GraphModel {
    GraphModel::untrained(
        NetworkShape { width: 8, layers: 1, features: true, ..NetworkShape::GRAPH },
        &mut Rng::seeded(1),
    )
}

/// In int8 a position's answer does not depend on its batch.
fn network() -> CpuNetwork {
    CpuNetwork::in_int8(&model(), Kernel::chosen().unwrap())
}

/// `check` is told the device and the leaves of each batch, and may fail it.
fn pool(devices: usize, check: impl Fn(usize, usize) -> Result<()> + Send + Sync + 'static) -> DevicePool {
    let check = Arc::new(check);

    DevicePool::new(model().encoding(), devices, move |device| {
        let mut pass = network().forward_pass();
        let check = check.clone();

        Ok(Box::new(MockDevice::new(DELAYS, move |batches| {
            check(device, BatchSizes::of_joined(batches).position)?;

            let mut all = Logits::default();
            for batch in batches {
                let logits = pass.run(batch)?;
                all.options.extend(logits.options);
                all.margins.extend(logits.margins);
            }
            Ok(all)
        })))
    })
}

fn positions(count: usize, rng: &mut Rng) -> Vec<Position> {
    (0..count).map(|_| random_position(board("3x3"), rng.random_range(1..=24), rng)).collect()
}

/// Each thread keeps three parcels under way, and checks every answer. The last two are never collected.
fn search_on_threads(pool: &DevicePool) -> Vec<Result<()>> {
    ThreadPoolBuilder::new().num_threads(THREADS).build().unwrap().broadcast(|thread| {
        let mut rng = Rng::seeded(thread.index() as u64);
        let mut evaluator = pool.evaluator()?;
        let mut alone = NetworkEvaluator(network().forward_pass());
        let mut under_way = VecDeque::new();

        for _ in 0..30 {
            let sent = positions(rng.random_range(0..100), &mut rng);
            under_way.push_back((evaluator.send_for_evaluation(&sent)?, sent));

            if under_way.len() == 3 {
                let (pending, sent) = under_way.pop_front().unwrap();
                assert_eq!(format!("{:?}", pending()?), format!("{:?}", alone.evaluate(&sent)?));
            }
        }
        Ok(())
    })
}

#[test]
fn every_leaf_gets_its_own_answer_from_joined_batches_on_every_device() {
    let largest = Arc::new([0, 0].map(AtomicUsize::new));
    let seen = largest.clone();
    let pool = pool(2, move |device, leaves| {
        seen[device].fetch_max(leaves, Ordering::Relaxed);
        Ok(())
    });

    assert!(search_on_threads(&pool).iter().all(Result::is_ok));
    assert!(largest.iter().all(|leaves| leaves.load(Ordering::Relaxed) > 100), "{largest:?}");
}

#[test]
fn a_device_that_runs_out_of_memory_gets_smaller_batches_and_no_leaf_is_lost() {
    let with_memory_for = |most| {
        pool(1, move |_, leaves| {
            ensure!(leaves <= most, OutOfMemory { advice: "buy more" });
            Ok(())
        })
    };
    assert!(search_on_threads(&with_memory_for(40)).iter().all(Result::is_ok));

    for ending in search_on_threads(&with_memory_for(0)) {
        assert_eq!(ending.unwrap_err().to_string(), "the device ran out of memory; buy more");
    }
}

#[test]
fn every_thread_hears_of_a_device_that_fails_or_panics() {
    for (panics, message) in [(false, "it fell off the bus"), (true, "the device's thread has ended")] {
        let batches = AtomicUsize::new(0);
        let pool = pool(1, move |_, _| {
            let is_broken = batches.fetch_add(1, Ordering::Relaxed) >= 3;
            assert!(!(is_broken && panics));
            ensure!(!is_broken, "it fell off the bus");
            Ok(())
        });

        for ending in search_on_threads(&pool) {
            assert_eq!(ending.unwrap_err().to_string(), message);
        }
    }

    let pool = DevicePool::new(model().encoding(), 1, |_| bail!("it is not there"));
    assert_eq!(pool.evaluator().err().unwrap().to_string(), "it is not there");
}

#[test]
fn a_batch_waits_until_it_is_full_or_awaited_and_leaves_the_rest_for_the_next() {
    let thousand = positions(1000, &mut Rng::seeded(1));
    let request = || Request {
        parcel: Arc::new(Parcel {
            batch: Batch::new(&thousand, model().encoding()),
            is_awaited: AtomicBool::new(false),
        }),
        // So that it does not age during the test.
        sent: Instant::now() + Duration::from_hours(1),
        reply: channel().0,
    };
    let is_due = |queue: &Queue| queue.patience(usize::MAX).is_zero();

    let mut queue = Queue((0..8).map(|_| request()).collect());
    assert!(!is_due(&queue));
    queue.0.extend((0..4).map(|_| request()));
    assert!(is_due(&queue));

    assert_eq!(queue.take_batch(usize::MAX).len(), 9);
    assert!(!is_due(&queue));
    queue.0[2].parcel.is_awaited.store(true, Ordering::Relaxed);
    assert!(is_due(&queue));
    assert_eq!(queue.take_batch(2500).len(), 2);
}
