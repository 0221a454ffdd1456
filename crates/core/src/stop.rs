//! How long work is told to stop.

/// Long work asks this now and then. A closure will do.
pub trait ShouldStop: Sync {
    fn should_stop(&self) -> bool;

    /// [`ShouldStop::should_stop`] as an error, for use with `?`.
    fn check(&self) -> Result<(), Stopped> {
        if self.should_stop() { Err(Stopped) } else { Ok(()) }
    }
}

impl<F: Fn() -> bool + Sync> ShouldStop for F {
    fn should_stop(&self) -> bool {
        self()
    }
}

/// Lets work run to its end.
pub const NEVER: &dyn ShouldStop = &|| false;

/// The error of work that was told to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("stopped")]
pub struct Stopped;
