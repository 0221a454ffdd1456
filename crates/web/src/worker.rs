//! All that the engine gets from `page/worker.js`: bytes, a clock, and word that the page has moved on.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use dotzero_engine::host::{Clock, Stop};

/// To ask whether a request is abandoned takes about a millisecond.
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);

#[link(wasm_import_module = "worker")]
unsafe extern "C" {
    safe fn milliseconds() -> f64;
    safe fn is_abandoned() -> bool;
    safe fn next_length() -> usize;
    fn copy_next(to: *mut u8);
    fn take_row(start: *const u8, length: usize);
}

thread_local! {
    /// That of the request under way.
    static STOP: RefCell<Stop> = RefCell::new(Stop::new(CLOCK));
    static NEXT_LOOK: Cell<Duration> = Cell::default();
}

/// No message reaches a worker while it computes. But all long work watches the clock, which therefore looks out for it.
const CLOCK: Clock = Clock(|| {
    let time = || Duration::from_secs_f64(milliseconds() / 1000.0);
    let now = time();

    if now >= NEXT_LOOK.get() {
        if is_abandoned() {
            STOP.with_borrow(Stop::request);
        }
        NEXT_LOOK.set(time() + BETWEEN_LOOKS);
    }
    now
});

/// For a new request. Give it a deadline, so that the clock is read.
pub fn new_stop() -> Stop {
    STOP.set(Stop::new(CLOCK));
    STOP.with_borrow(Stop::clone)
}

/// The next of the call's inputs.
pub fn receive() -> Vec<u8> {
    let mut bytes = vec![0; next_length()];
    // SAFETY: the worker copies as many bytes as it said.
    unsafe { copy_next(bytes.as_mut_ptr()) };
    bytes
}

pub fn send(row: String) {
    // SAFETY: the worker only reads it, before it returns.
    unsafe { take_row(row.as_ptr(), row.len()) };
}
