//! Stopping long work, on request or at a deadline.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use dotzero_core::stop::{ShouldStop, Stopped};

/// Tells work when to stop. Clones share the request.
#[derive(Clone, Debug, Default)]
pub struct Stop {
    requested: Arc<AtomicBool>,
    deadline: Option<Instant>,
    parent: Option<Arc<Stop>>,
}

impl Stop {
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
        Stop { parent: Some(Arc::new(self.clone())), ..Stop::default() }
    }

    /// A child that is also due after `time`, if one is given.
    pub fn within(&self, time: impl Into<Option<Duration>>) -> Stop {
        let deadline = time.into().and_then(|time| Instant::now().checked_add(time));
        Stop { deadline, ..self.child() }
    }

    pub fn is_due(&self) -> bool {
        self.requested.load(Ordering::Relaxed)
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
            || self.parent.as_ref().is_some_and(|parent| parent.is_due())
    }

    /// The time until this stop's own deadline, if it has one.
    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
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

    #[test]
    fn a_stop_reaches_children_but_not_parents() {
        let parent = Stop::default();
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
