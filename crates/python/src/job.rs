//! Runs long work on other threads, without the GIL.
//!
//! The caller's thread stays behind. Only it can see a Ctrl-C, and it alone runs Python for the work. So a user's
//! evaluator needs no lock, and keeps what is set for its thread, such as `torch.no_grad()`.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread;
use std::time::Duration;

use dotzero::host::{ProgressBoard, new_stop, this_machine};
use dotzero_core::stop::Stopped;
use dotzero_core::words::within;
use dotzero_engine::host::{Event, Host, MOST_THREADS, Progress, cores};
use pyo3::prelude::*;

use crate::error::{Result, warn};
use crate::progress::ProgressPrinter;

const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(50);
/// As much as the command line's main thread has.
const STACK_BYTES: usize = 8 << 20;

type Call = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

/// The way back to the caller's thread. `None` tells it that the work is done.
#[derive(Clone)]
pub struct Caller(Sender<Option<Call>>);

impl Caller {
    /// An exception ends the job. From then on, calls are dropped.
    pub fn call(&self, call: impl FnOnce(Python) -> PyResult<()> + Send + 'static) {
        _ = self.0.send(Some(Box::new(call)));
    }

    /// The same for a call with a result. What it returns waits for that, so the worker can go on in between.
    pub fn ask<T: Send + 'static>(
        &self,
        call: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
    ) -> Awaited<T> {
        let (sender, answer) = channel();
        self.call(move |py| call(py).map(|result| _ = sender.send(result)));
        Awaited(answer)
    }
}

pub struct Awaited<T>(Receiver<T>);

impl<T> Awaited<T> {
    pub fn wait(self) -> std::result::Result<T, Stopped> {
        self.0.recv().or(Err(Stopped))
    }
}

struct Watcher {
    caller: Caller,
    board: ProgressBoard,
}

impl Progress for Watcher {
    fn show(&self, event: Event) {
        match event {
            Event::Remark(message) => self.caller.call(move |py| warn(py, message)),
            step => self.board.show(step),
        }
    }
}

pub struct Job {
    pub caller: Caller,
    calls: Receiver<Option<Call>>,
    threads: Option<usize>,
    shows_progress: bool,
}

impl Job {
    pub fn new(threads: Option<i64>, shows_progress: bool) -> Result<Job> {
        let threads =
            threads.map(|threads| within("threads", threads, 1..=MOST_THREADS as i64)).transpose()?;
        let (sender, calls) = channel();

        Ok(Job {
            caller: Caller(sender),
            calls,
            threads: threads.map(|threads| threads as usize),
            shows_progress,
        })
    }

    pub fn run<T: Send>(self, py: Python, work: impl FnOnce(Host) -> anyhow::Result<T> + Send) -> Result<T> {
        let Job { caller, calls, threads, shows_progress } = self;
        let watcher = Watcher { caller, board: ProgressBoard::new(false) };
        let stop = new_stop();
        let host = this_machine(threads.unwrap_or_else(cores), &watcher, &stop);

        let work_and_report = || {
            let result = catch_unwind(AssertUnwindSafe(|| work(host)));
            _ = watcher.caller.0.send(None);
            result
        };

        let mut printer = ProgressPrinter::new(shows_progress.then_some(&watcher.board));
        let result = py.detach(|| {
            thread::scope(|scope| {
                let worker =
                    thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work_and_report)?;

                let served = serve(calls, &mut printer).inspect_err(|_| stop.request());
                let result = worker.join().flatten().unwrap_or_else(|panic| resume_unwind(panic));

                // The exception is the cause of whatever the work says.
                served?;
                Ok(result?)
            })
        });
        printer.clear(py);
        result
    }
}

/// Runs calls and signal handlers, until one raises an exception or the work is done.
fn serve(calls: Receiver<Option<Call>>, printer: &mut ProgressPrinter) -> PyResult<()> {
    loop {
        let call = match calls.recv_timeout(BETWEEN_SIGNAL_CHECKS) {
            Ok(None) | Err(RecvTimeoutError::Disconnected) => return Ok(()),
            Ok(call) => call,
            Err(RecvTimeoutError::Timeout) => None,
        };

        Python::attach(|py| {
            call.map_or(Ok(()), |call| call(py))?;
            printer.refresh(py)?;
            py.check_signals()
        })?;
    }
}
