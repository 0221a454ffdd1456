//! Runs long work on other threads, without the GIL.
//!
//! The caller's thread stays behind. Only it can see a Ctrl-C, and it alone runs Python for the work. So a user's
//! evaluator needs no lock, and keeps what is set for its thread, such as `torch.no_grad()`.

use std::panic::resume_unwind;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread;
use std::time::Duration;

use dotzero::unstable::{JobOptions, MOST_THREADS, Progress, Stop, cores};
use dotzero_core::words::within;
use pyo3::prelude::*;
use rand::RngExt;
use rand::rand_core::UnwrapErr;
use rand::rngs::SysRng;

use crate::error::{Result, warn};

const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(50);
/// As much as the command line's main thread has.
const STACK_BYTES: usize = 8 << 20;

type Call = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

/// The way back to the caller's thread.
#[derive(Clone)]
pub struct Caller(Sender<Call>);

impl Caller {
    /// An exception ends the job. From then on, calls are dropped.
    pub fn call(&self, call: impl FnOnce(Python) -> PyResult<()> + Send + 'static) {
        _ = self.0.send(Box::new(call));
    }
}

impl Progress for Caller {
    fn remark(&self, text: &str) {
        let text = text.to_owned();
        self.call(move |py| warn(py, &text));
    }
}

pub struct Job {
    seed: u64,
    threads: Option<usize>,
}

impl Job {
    pub fn new(seed: Option<i64>, threads: Option<i64>) -> Result<Job> {
        // From the system, since forked workers would share the state of any generator of ours.
        let seed = seed.unwrap_or_else(|| UnwrapErr(SysRng).random_range(0..i64::MAX));
        let seed = within("seed", seed, 0..=i64::MAX)?;
        let threads =
            threads.map(|threads| within("threads", threads, 1..=MOST_THREADS as i64)).transpose()?;

        Ok(Job { seed: seed as u64, threads: threads.map(|threads| threads as usize) })
    }

    /// The result of `work`, which must not hold on to the [`Caller`].
    pub fn run<T: Send>(
        self,
        py: Python,
        work: impl FnOnce(JobOptions, &Caller) -> anyhow::Result<T> + Send,
    ) -> Result<T> {
        let stop = &Stop::default();
        let options = JobOptions { seed: self.seed, threads: self.threads.unwrap_or_else(cores), stop };
        let (sender, calls) = channel();

        py.detach(|| {
            thread::scope(|scope| {
                let builder = thread::Builder::new().stack_size(STACK_BYTES);
                let worker = builder.spawn_scoped(scope, move || work(options, &Caller(sender)))?;

                let served = serve(calls).inspect_err(|_| stop.request());
                let result = worker.join().unwrap_or_else(|panic| resume_unwind(panic));

                // The exception is the cause of whatever the work says.
                served?;
                Ok(result?)
            })
        })
    }
}

/// Runs calls and signal handlers, until one raises an exception or every [`Caller`] is gone.
fn serve(calls: Receiver<Call>) -> PyResult<()> {
    loop {
        match calls.recv_timeout(BETWEEN_SIGNAL_CHECKS) {
            Ok(call) => Python::attach(|py| call(py).and_then(|()| py.check_signals()))?,
            Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())?,
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
    }
}
