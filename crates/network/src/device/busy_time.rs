//! For how long this process has kept a card at work, evaluating or fitting.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

static BUSY: Mutex<BusyTime> = Mutex::new(BusyTime { jobs: 0, since: None, before: Duration::ZERO });

struct BusyTime {
    jobs: usize,
    /// When the card was last idle. `None` while it is.
    since: Option<Instant>,
    before: Duration,
}

/// While any of these exists, the card has work. Work that overlaps counts once.
pub struct CardAtWork(());

impl CardAtWork {
    pub fn begin() -> CardAtWork {
        let mut busy = lock();
        busy.jobs += 1;
        busy.since.get_or_insert_with(Instant::now);
        CardAtWork(())
    }

    /// Since the process began.
    pub fn time() -> Duration {
        let busy = lock();
        busy.before + busy.since.map_or(Duration::ZERO, |since| since.elapsed())
    }
}

impl Drop for CardAtWork {
    fn drop(&mut self) {
        let mut busy = lock();
        busy.jobs -= 1;

        if busy.jobs == 0
            && let Some(since) = busy.since.take()
        {
            busy.before += since.elapsed();
        }
    }
}

fn lock() -> MutexGuard<'static, BusyTime> {
    BUSY.lock().unwrap_or_else(PoisonError::into_inner)
}
