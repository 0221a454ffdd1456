//! Stopping long work, on request or at a deadline.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use dotzero_core::stop::{ShouldStop, Stopped};

use crate::host::Clock;

/// Tells work when to stop. Clones share the request.
#[derive(Clone, Debug)]
pub struct Stop {
    pub clock: Clock,
    requested: Arc<AtomicBool>,
    /// By that clock.
    deadline: Option<Duration>,
    parent: Option<Arc<Stop>>,
}

impl Stop {
    /// One that is due only on request.
    pub fn new(clock: Clock) -> Stop {
        Stop { clock, requested: Arc::default(), deadline: None, parent: None }
    }

    /// Asks everything that watches this, or a child of it, to stop.
    pub fn request(&self) {
        self.requested.store(true, Ordering::Relaxed);
    }

    /// For a signal handler, which requests it by setting this.
    pub fn flag(&self) -> Arc<AtomicBool> {
        self.requested.clone()
    }

    /// A stop for part of the work. It follows this one, and can also be requested alone.
    pub fn child(&self) -> Stop {
        Stop { parent: Some(Arc::new(self.clone())), ..Stop::new(self.clock) }
    }

    /// A child that is also due after `time`, if one is given.
    pub fn within(&self, time: impl Into<Option<Duration>>) -> Stop {
        let deadline = time.into().and_then(|time| self.clock.now().checked_add(time));
        Stop { deadline, ..self.child() }
    }

    pub fn is_due(&self) -> bool {
        self.requested.load(Ordering::Relaxed)
            || self.deadline.is_some_and(|deadline| self.clock.now() >= deadline)
            || self.parent.as_ref().is_some_and(|parent| parent.is_due())
    }

    /// The time until this stop's own deadline, if it has one.
    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_sub(self.clock.now()))
    }

    pub fn check(&self) -> Result<(), Stopped> {
        if self.is_due() { Err(Stopped) } else { Ok(()) }
    }
}

impl ShouldStop for Stop {
    fn should_stop(&self) -> bool {
        self.is_due()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::stop;

    #[test]
    fn a_stop_reaches_children_but_not_parents() {
        let parent = stop();
        let first = parent.child();
        let second = parent.within(Duration::MAX);

        first.request();
        assert!(first.is_due());
        assert!(!second.is_due());
        assert!(!parent.is_due());
        assert!(parent.within(Duration::ZERO).is_due());

        parent.request();
        assert!(second.is_due());
    }
}
