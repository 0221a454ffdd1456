//! How the solver's longest work outlives a process. The solver has no files and no clock, so its caller decides.

use std::io::{self, Read, Write};

/// A place for a checkpoint of each sweep.
pub trait Checkpoints: Send + Sync {
    /// The last one that was saved. The solver asks when a sweep begins, and ignores one that is damaged.
    fn load(&self, sweep: u64) -> Option<Box<dyn Read>>;

    /// Called many times a second. Most are not worth saving.
    fn offer(&self, checkpoint: SweepCheckpoint);
}

pub struct SweepCheckpoint<'a> {
    /// Tells the work of one position from that of another.
    pub sweep: u64,
    /// About so many.
    pub bytes: usize,
    /// Whether the work ends or stops here.
    pub is_last: bool,
    pub write: &'a dyn Fn(&mut dyn Write) -> io::Result<()>,
}
