//! A network on a GPU, which all searching threads share, as in KataGo and kZero.
//!
//! A searching thread's `evaluator` encodes its leaves, sends them off as a parcel, and goes on with other games. The
//! device's own `thread` joins the parcels in its `queue` into large batches, and fills one while the other runs.

mod busy_time;
mod evaluator;
mod mock;
mod queue;
mod thread;

#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;

pub use self::busy_time::CardAtWork;
pub use self::evaluator::DeviceEvaluator;
pub use self::mock::{Delays, MockDevice};
use self::thread::DeviceThread;
use crate::Logits;
use crate::encoding::{Batch, Encoding};

/// What a back end provides: a model on a device that works while the host does.
pub trait DevicePass {
    /// Joins batches in a spare buffer. The device may be running meanwhile.
    fn fill(&mut self, batches: &[&Batch]) -> Result<()>;

    /// Starts on what was filled, without waiting for it. The batch before must be finished.
    fn start(&mut self) -> Result<()>;

    /// Sleeps until what was started is done.
    fn finish(&mut self) -> Result<Logits>;
}

#[derive(Debug, thiserror::Error)]
#[error("the device ran out of memory; {advice}")]
pub struct OutOfMemory {
    pub advice: &'static str,
}

/// Puts the model on the device with this index.
type Opener = dyn Fn(usize) -> Result<Box<dyn DevicePass>> + Send + Sync;

/// One model on one or more devices.
pub struct DevicePool {
    encoding: Encoding,
    open: Arc<Opener>,
    /// Each starts when it is first needed.
    threads: Mutex<Vec<Option<Arc<DeviceThread>>>>,
}

impl DevicePool {
    pub fn new(
        encoding: Encoding,
        devices: usize,
        open: impl Fn(usize) -> Result<Box<dyn DevicePass>> + Send + Sync + 'static,
    ) -> DevicePool {
        DevicePool { encoding, open: Arc::new(open), threads: Mutex::new(vec![None; devices]) }
    }

    /// For the calling thread. The threads of a pool take the devices in turn.
    pub fn evaluator(&self) -> Result<DeviceEvaluator> {
        let mut threads = self.threads.lock().unwrap_or_else(PoisonError::into_inner);
        let index = rayon::current_thread_index().unwrap_or(0) % threads.len();

        let thread = match &threads[index] {
            Some(thread) => thread.clone(),
            None => {
                let open = self.open.clone();
                threads[index].insert(Arc::new(DeviceThread::start(move || open(index))?)).clone()
            }
        };
        Ok(DeviceEvaluator { encoding: self.encoding, thread })
    }
}
