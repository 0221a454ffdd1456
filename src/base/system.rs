//! The system's clock and its chance, which the engine must be given.

use std::sync::LazyLock;
use std::time::Instant;

use dotzero_engine::host::{Clock, Stop};
use rand::RngExt;
use rand::rand_core::UnwrapErr;
use rand::rngs::SysRng;

static START: LazyLock<Instant> = LazyLock::new(Instant::now);

/// One that is due only on request.
pub fn new_stop() -> Stop {
    Stop::new(Clock(|| START.elapsed()))
}

/// Short enough to type. It comes from the system, since forked processes would share the state of any generator of ours.
pub fn drawn_seed() -> u64 {
    UnwrapErr(SysRng).random_range(0..1_000_000_000)
}
