//! What the training loop tells whoever shows its progress.

use super::{Metrics, ShardJob};

pub enum Event<'a> {
    /// A phase of a generation begins. It has `steps` steps, which are counted in `unit`.
    /// Generation 0 stands for work that belongs to none.
    Phase { generation: u32, name: &'static str, steps: usize, unit: &'static str },
    /// So many more steps of the phase are done.
    Steps(usize),
    /// A generation is finished and saved.
    Generation(&'a Metrics),
    /// A shard that another process is to play.
    Pending(&'a ShardJob),
    /// Something that the user should read.
    Remark(String),
}

/// It is called from every thread that works.
pub type EventHandler<'a> = &'a (dyn Fn(Event) + Sync);
