//! How the solver's longest work outlives a process. The solver has no files and no clock, so its caller decides.

use std::io::{self, Read, Write};

/// A place for one checkpoint.
pub trait Checkpoints: Send + Sync {
    /// The last one that was saved. The solver asks when such work begins, and ignores one that is damaged or not its own.
    fn load(&self) -> Option<Box<dyn Read>>;

    /// Called many times a second. Most are not worth saving.
    fn offer(&self, checkpoint: Checkpoint);
}

pub struct Checkpoint<'a> {
    /// About so many.
    pub bytes: usize,
    /// Whether the work ends or stops here.
    pub is_last: bool,
    pub write: &'a dyn Fn(&mut dyn Write) -> io::Result<()>,
}
