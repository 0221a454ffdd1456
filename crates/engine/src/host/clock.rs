//! The host's clock. The standard library's panics in a browser.

use std::time::Duration;

/// Tells the time since some fixed moment. It never goes back.
#[derive(Clone, Copy, Debug)]
pub struct Clock(pub fn() -> Duration);

impl Clock {
    pub fn now(self) -> Duration {
        (self.0)()
    }

    pub fn stopwatch(self) -> Stopwatch {
        Stopwatch { clock: self, began: self.now() }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Stopwatch {
    clock: Clock,
    began: Duration,
}

impl Stopwatch {
    pub fn elapsed(&self) -> Duration {
        self.clock.now().saturating_sub(self.began)
    }

    pub fn restart(&mut self) {
        self.began = self.clock.now();
    }
}
